"""Fits what angle, light, blur and masks do to an embedding, whoever it shows."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from sidelight.methods.adaptive.fitting.faces import Faces, group_means
from sidelight.methods.adaptive.parameters import Compensation, with_covered
from sidelight.methods.adaptive.templates import Measures
from sidelight.types import Floats

_MOST_PHOTOS = 50
"""A person with more photos than this counts no more for them."""
_RIDGE = 3
_CONDITION_WEIGHT = 4
_DAMPING_FLOOR = 2
_UNSHIFTED = [Measures._fields.index(name) for name in ("cut_off", "faint")]
"""These also differ between people and sets, so a shift along them would make impostors alike."""


def fit_compensation(faces: Faces, centring: float) -> Compensation:
    """`centring` is the share of the mean embedding to keep."""
    cover = _fit_cover(faces)
    measures, raw = with_covered(faces.seen, cover), faces.seen.views[:, 0]
    weights = np.minimum(1, _MOST_PHOTOS / np.bincount(faces.person)[faces.person])

    def covariance(left: Floats, right: Floats) -> Floats:
        return np.asarray((left.T * weights) @ right)

    # Regressing within each person learns what conditions do, and not who was photographed in them.
    causes, effects = (each - group_means(each, faces.person)[faces.person] for each in (measures, raw))
    causes[:, _UNSHIFTED] = 0
    shifts = np.linalg.solve(
        covariance(causes, causes) + _RIDGE * np.eye(causes.shape[1]), covariance(causes, effects)
    )
    explained, shifted = causes @ shifts, raw - measures @ shifts
    noise = covariance(effects - explained, effects - explained)
    mean = shifted[faces.at_large].mean(axis=0)
    cameras = group_means(shifted, faces.source) - mean
    nuisance = (noise + _CONDITION_WEIGHT * covariance(explained, explained)) / np.trace(noise)
    # The directions in which most people differ are shared by whole groups, so they say less about anyone.
    shared = cameras.T @ cameras + np.cov(shifted[faces.at_large].T)
    nuisance += shared / shifted[faces.at_large].var(axis=0).sum()
    variances, axes = np.linalg.eigh(nuisance)
    # Whitening more directions than the people can support would part only those people, not others.
    directions = min(len(noise), len(np.unique(faces.person)) / 4)
    damping = axes / np.sqrt(variances + _DAMPING_FLOOR / directions) @ axes.T
    damping *= np.sqrt(shifted.var(axis=0).sum() / (shifted @ damping).var(axis=0).sum())
    references = faces.seen.views[faces.at_large & faces.augmented]
    view_shifts = (references - references[:, :1]).mean(axis=0)
    return Compensation(cover, shifts, view_shifts, damping, centring * mean - mean @ damping)


def _fit_cover(faces: Faces) -> Floats:
    raw = faces.seen.views[:, 0]
    # On one scale with the measures, so that the penalty treats them alike for any embedder.
    spread = np.sqrt(raw.var(axis=0).sum()) / 3
    features = np.hstack([raw / spread, faces.seen.measures])
    model = LogisticRegression(C=0.1, class_weight="balanced", max_iter=300).fit(
        features, faces.way == "masked"
    )
    model.coef_[0, : raw.shape[1]] /= spread
    return np.append(model.coef_, model.intercept_)
