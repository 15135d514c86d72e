"""Finds the channel order and pixel scale that a network was trained on, by trying each on pairs of faces."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sidelight.engines.batch import in_parallel
from sidelight.engines.own_network import NotAnEmbedderError, OwnEmbedder, Signature
from sidelight.engines.record import InputFormat
from sidelight.engines.runtime import Network
from sidelight.methods.adaptive.templates import unit
from sidelight.types import Floats, Pixels

_SCALINGS = (
    ((127.5,), (128.0,)),
    ((0.0,), (1.0,)),
    ((0.0,), (255.0,)),
    ((127.5,), (1.0,)),
    ((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),  # ImageNet's
)
"""Means and scales, the commonest first."""
_FIRST_ROUND_PAIRS = 20
_MOST_FINALISTS = 3
_CLOSE = 0.75
"""A scaling that reaches this share of the best one's separation may only have been unlucky."""
_LEAST_SEPARATION = 1.5
"""Below this, more than a fifth of all decisions would be wrong. MobileFaceNet reaches 6 on LFW."""
_LEAST_LENGTH_SPREAD = 0.03


@dataclass(frozen=True)
class Overrides:
    """What the user knows of the network. The rest is read from its file or found by trial."""

    size: int | None = None
    channels_first: bool | None = None
    channels: str | None = None
    mean: tuple[float, ...] | None = None
    scale: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Trial:
    form: InputFormat
    separation: float
    """How far one person's pairs lie from strangers' pairs, in standard deviations: the field's d-prime."""
    usual_length: float | None


def best_input(
    network: Network,
    signature: Signature,
    overrides: Overrides,
    pairs: Sequence[tuple[Pixels, Pixels]],
    progress: Callable[[int, int], None],
) -> Trial:
    """Each pair is two aligned faces of one person."""
    orders = [overrides.channels] if overrides.channels else ["rgb", "bgr"]
    grey = signature.shape[1 if signature.channels_first else 3] == 1
    forms = dict.fromkeys(
        InputFormat(
            signature.shape,
            signature.channels_first,
            orders[0],
            overrides.mean or mean,
            overrides.scale or scale,
        )
        for mean, scale in _SCALINGS
        if not (grey and len(mean) > 1)
    )
    few = pairs[:_FIRST_ROUND_PAIRS]
    done, total = itertools.count(1), len(forms) + min(len(forms), _MOST_FINALISTS) * len(orders)

    def attempt(form: InputFormat, on: Sequence[tuple[Pixels, Pixels]]) -> Trial:
        trial = _trial(network, form, on)
        progress(next(done), total)
        return trial

    # A wrong scale shows on a few faces. A wrong order of channels costs little, so it takes many to tell.
    leader, *others = sorted((attempt(form, few) for form in forms), key=lambda trial: -trial.separation)
    close = [trial.form for trial in others if trial.separation >= _CLOSE * leader.separation]
    finalists = [leader.form, *close][:_MOST_FINALISTS]
    trials = [attempt(replace(form, channels=order), pairs) for form in finalists for order in orders]
    best = max(trials, key=lambda trial: trial.separation)
    if best.separation < _LEAST_SEPARATION:
        raise NotAnEmbedderError(
            "in no channel order and pixel scale that was tried do its numbers tell these people apart"
        )
    return best


def _trial(network: Network, form: InputFormat, pairs: Sequence[tuple[Pixels, Pixels]]) -> Trial:
    faces = (face[None] for pair in pairs for face in pair)
    try:
        embeddings = np.concatenate(list(in_parallel(OwnEmbedder(network, form), faces)))
    except NotAnEmbedderError:
        return Trial(form, 0, None)
    lengths = np.linalg.norm(embeddings.astype(np.float64), axis=1)
    varies = lengths.std() > _LEAST_LENGTH_SPREAD * lengths.mean()
    scaled = (embeddings / (lengths[:, None] + 1e-30)).astype(np.float32)
    return Trial(form, _separation(scaled), float(np.median(lengths)) if varies else None)


def _separation(embeddings: Floats) -> float:
    centred = unit(embeddings - embeddings.mean(axis=0))
    cosines = centred[::2] @ centred[1::2].T
    same = np.eye(len(cosines), dtype=bool)
    spread = np.sqrt((cosines[same].var() + cosines[~same].var()) / 2)
    return float((cosines[same].mean() - cosines[~same].mean()) / (spread + 1e-6))
