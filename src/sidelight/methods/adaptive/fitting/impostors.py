"""Fits the impostor distribution to pairs of different people."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import lsq_linear, minimize_scalar

from sidelight.calibration.impostors import ImpostorDistribution, nearness
from sidelight.methods.adaptive.fitting.faces import Faces, Mask, Situation
from sidelight.methods.adaptive.references import References, cosines
from sidelight.methods.adaptive.templates import CONSTANT, COVARIATES, CROWDING, Measures
from sidelight.types import Floats, Scores

_FACES_A_SIDE = 1500
_PAIRS_AT_LARGE, _PAIRS_OF_A_FURTHER_SET = 24_000, 6_000
"""Drawn from each situation. A further set has few people, so its pairs say much less."""
_RIDGE = 30
_TAIL_SCORES = np.array([0.01, 0.1, 0.3, 0.6, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5])
_SAME_PERSON = 6
"""In deviations. Nearer pairs are twins, or one person under two names, which large face sets all have."""
_LEAST_PAIRS_BEYOND = 10
_LEAST_SHARED = Measures(turned=0.25, profile=0.15, up=0.1, down=0.1, dark=0.25, blurred=0.25)
"""What a flaw in both faces adds to the log-deviation, at least. Web photos show too little of it."""
_ALONE, _SHARED = slice(CONSTANT + 1), slice(CONSTANT + 1, 2 * CONSTANT + 1)
"""The regression's terms: each covariate of either face, and then its product over both."""


class _Block(NamedTuple):
    """Probes against references in one situation."""

    source: int
    cosines: Floats
    probes: Floats
    references: Floats
    impostors: Mask


def fit_impostors(faces: Faces, templates: Floats, generator: Generator) -> ImpostorDistribution:
    blocks = [_block(faces, templates, situation, generator) for situation in faces.situations()]
    location, log_scale = _regress(blocks, generator)
    model = ImpostorDistribution(_bilinear(location), _bilinear(log_scale), np.empty(0, np.float32))
    # Only set 0 has the people for the far end of the tail.
    at_large = [block for block in blocks if block.source == 0]
    location += _crowding_in_the_tail(model, at_large, len(location))
    model = replace(model, location=_bilinear(location))
    # Faces are drawn more than once, so a level with few distinct pairs beyond it would give a wild slope.
    people = len(np.unique(faces.person[faces.source == 0]))
    levels = _TAIL_SCORES[people**2 * 10.0**-_TAIL_SCORES >= _LEAST_PAIRS_BEYOND]
    standard = _standard_scores(model, at_large)
    knots = np.quantile(standard[standard < _SAME_PERSON], 1 - 10.0**-levels)
    return replace(model, tail=np.array([knots, levels]))


def _block(faces: Faces, templates: Floats, situation: Situation, generator: Generator) -> _Block:
    """Some references are made of several photos, as they are in a gallery."""
    candidates = np.flatnonzero(situation.references)
    firsts = generator.choice(candidates, _FACES_A_SIDE)
    probes = generator.permutation(np.flatnonzero(situation.probes))[:_FACES_A_SIDE]
    people = [
        templates[
            [first, *generator.choice(candidates[faces.person[candidates] == faces.person[first]], more)]
        ]
        for first, more in zip(firsts, generator.choice([0, 0, 0, 2, 8], len(firsts)), strict=True)
    ]
    references = References(people, faces.seen.views.shape[-1]).overall
    return _Block(
        situation.source,
        cosines(templates[probes], references),
        templates[probes, COVARIATES],
        references[:, COVARIATES],
        faces.person[probes, None] != faces.person[firsts],
    )


def _regress(blocks: Sequence[_Block], generator: Generator) -> tuple[Scores, Scores]:
    """The terms' weights for the mean and the log-deviation. Sharing a flaw can only bring faces nearer."""
    # What a set's one camera adds gets a term of its own, since each gallery measures that for itself.
    cameras = np.eye(max(block.source for block in blocks) + 1)[:, 1:]
    rows, targets = [], []
    for block in blocks:
        pairs = _PAIRS_OF_A_FURTHER_SET if block.source else _PAIRS_AT_LARGE
        row, column = generator.choice(np.argwhere(block.impostors), pairs).T
        left, right = block.probes[row], block.references[column]
        rows.append(np.hstack([left + right, (left * right)[:, :-1], cameras[[block.source] * len(row)]]))
        targets.append(nearness(block.cosines[row, column]))
    design, values = np.vstack(rows), np.concatenate(targets, dtype=np.float64)
    design[:, [CROWDING, _SHARED.start + CROWDING]] = 0  # it is fitted in the tail
    root = np.linalg.cholesky(design.T @ design + _RIDGE * np.eye(design.shape[1])).T

    def solve(target: Scores, least_shared: Measures) -> Scores:
        lowest = np.full(design.shape[1], -np.inf)
        lowest[_SHARED] = np.pad(least_shared, (0, CONSTANT - len(least_shared)))
        mean = target.mean()  # kept out of the ridge
        weights: Scores = lsq_linear(
            root, np.linalg.solve(root.T, design.T @ (target - mean)), (lowest, np.inf)
        ).x
        weights[CONSTANT] += mean / 2
        return weights

    location = solve(values, Measures())
    residuals = values - design @ location
    log_scale = np.zeros_like(location)
    log_scale[CONSTANT] = np.log(residuals.std()) / 2
    for _ in range(6):  # Fisher scoring for a normal distribution's log-deviation
        fitted = design @ log_scale
        log_scale = solve(fitted + ((residuals / np.exp(fitted)) ** 2 - 1) / 2, _LEAST_SHARED)
    return location, log_scale


def _bilinear(weights: Scores) -> Floats:
    matrix = np.diag([*weights[_SHARED], 0]).astype(np.float32)
    matrix[-1] += weights[_ALONE]
    matrix[:, -1] += weights[_ALONE]
    return matrix


def _standard_scores(model: ImpostorDistribution, blocks: Sequence[_Block]) -> Floats:
    return np.concatenate(
        [model.standard_scores(b.cosines, b.probes, b.references)[b.impostors] for b in blocks]
    )


def _crowding_in_the_tail(model: ImpostorDistribution, blocks: Sequence[_Block], terms: int) -> Scores:
    """The change of location that thins the tail most. Look-alikes lengthen it, yet hardly move the mean."""
    standard = _standard_scores(model, blocks)
    crowding = np.concatenate(
        [np.add.outer(b.probes[:, CROWDING], b.references[:, CROWDING])[b.impostors] for b in blocks]
    )
    usual, deviation, nearest = crowding.mean(), crowding.std(), len(standard) // 500 + 1
    candidates = standard > np.quantile(standard, 0.8)
    standard, crowding = standard[candidates], crowding[candidates] - usual

    def tail(weight: float) -> float:
        return float(np.partition(standard - weight * crowding, -nearest)[-nearest:].mean())

    weight = minimize_scalar(tail, bounds=(0, 5), options={"xatol": 0.01}).x
    # A rare group adds little to everyone's tail, so the best fit guards it too little where space is uneven.
    weight *= 1 + 2 * weight * deviation
    change = np.zeros(terms)
    change[[CROWDING, CONSTANT]] = weight, -weight * usual / 2
    return np.asarray(change * np.exp(np.mean(blocks[0].probes @ model.log_scale @ blocks[0].references.T)))
