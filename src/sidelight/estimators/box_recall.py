"""How far samples lie from hyperboxes, and which box each sample belongs to most."""

import numpy as np

from sidelight.estimators.hyperboxes import ROUNDING
from sidelight.estimators.inputs import Array

_CELLS = 64
_FLOATS_IN_CACHE = 2**16
_BOUNDS_AT_ONCE = 2**21
_LARGEST_TABLE = 2**24
_TOP_BOUND = np.iinfo(np.uint16).max


def _gaps(low: Array, high: Array, other_low: Array, other_high: Array, reach: float) -> Array:
    gaps: Array = np.maximum(other_low - high, low - other_high)
    return np.clip(gaps, 0, reach, out=gaps)


def box_distances(samples: Array, low: Array, high: Array, reach: float) -> Array:
    """The Manhattan distance to each box, with each dimension counted up to `reach`: (samples, boxes)."""
    distances = np.empty((len(samples), len(low)))
    low, high = (np.ascontiguousarray(corner.T)[:, None, :] for corner in (low, high))
    step = max(1, _FLOATS_IN_CACHE // low.size)
    for start in range(0, len(samples), step):
        points = samples[start : start + step].T[:, :, None]
        distances[start : start + step] = _gaps(points, points, low, high, reach).sum(axis=0)
    return distances


def winning_boxes(samples: Array, low: Array, high: Array, reach: float) -> Array:
    """The nearest box to each sample; of equals, the one with the nearest centre, and then the oldest.

    Cheap lower bounds rule out nearly every box, and only the rest are measured. The result is exact.
    """
    cells, tables, unit = _bound_tables(samples, low, high, reach)
    winners = np.empty(len(samples), np.intp)
    step = max(1, _BOUNDS_AT_ONCE // low.size)
    for start in range(0, len(samples), step):
        block = slice(start, start + step)
        points = samples[block]
        bounds = tables[0][cells[0, block]]
        for table, cell in zip(tables[1:], cells[1:, block], strict=True):
            bounds += table[cell]
        guess = bounds.argmin(axis=1)
        to_beat = _gaps(points, points, low[guess], high[guess], reach).sum(axis=1)
        limit = np.minimum((to_beat + ROUNDING) / unit + 1, _TOP_BOUND).astype(np.uint16)
        sample, box = np.divmod(np.flatnonzero(bounds <= limit[:, None]), len(low))

        pairs = points[sample]
        distance = _gaps(pairs, pairs, low[box], high[box], reach).sum(axis=1)
        sample, box = _least_of_each(sample, box, distance)
        to_centre = np.abs(points[sample] - (low[box] + high[box]) / 2).sum(axis=1)
        sample, box = _least_of_each(sample, box, to_centre)
        winners[block] = box[_run_starts(sample)]
    return winners


def _bound_tables(samples: Array, low: Array, high: Array, reach: float) -> tuple[Array, Array, float]:
    """Sort each dimension's values into a few cells, and tabulate the gap from each cell to each box.

    Returns each sample's cell (dimensions, samples), the gaps rounded down to 16-bit units (dimensions,
    cells, boxes), and the unit.
    """
    count, dimensions = samples.shape
    cell_count = max(1, min(_CELLS, count, _LARGEST_TABLE // low.size))
    cell_of_rank = np.arange(count) * cell_count // count
    first = _run_starts(cell_of_rank)
    last = np.append(first[1:], count) - 1
    unit = reach * dimensions / _TOP_BOUND
    cells = np.empty((dimensions, count), np.intp)
    tables = np.empty((dimensions, cell_count, len(low)), np.uint16)
    for i, values in enumerate(samples.T):
        order = values.argsort()
        cells[i, order] = cell_of_rank
        cell_low, cell_high = values[order[first], None], values[order[last], None]
        tables[i] = _gaps(cell_low, cell_high, low[:, i].copy(), high[:, i].copy(), reach) / unit
    return cells, tables, unit


def _run_starts(ascending: Array) -> Array:
    return np.flatnonzero(np.diff(ascending, prepend=-1))


def _least_of_each(sample: Array, box: Array, cost: Array) -> tuple[Array, Array]:
    """Keep the (sample, box) pairs that tie for their sample's lowest cost."""
    kept = cost <= np.minimum.reduceat(cost, _run_starts(sample))[sample] + ROUNDING
    return sample[kept], box[kept]
