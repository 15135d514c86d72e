"""The angle-aware paper's systems, the plain baselines, and the options beyond the paper."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from sklearn.base import clone

from sidelight.estimators import AngleAwareVerifier, AngleFeatures, Eigenfaces, ImageFeatures
from sidelight.estimators.inputs import Array
from sidelight.papers.angle_mlp import COMPONENTS, SHRINKAGE, tuned_verifier
from sidelight.papers.reproduce.views import System, Verifier, Views


def networks(
    verifier: AngleAwareVerifier,
    angles: str = "twelve",
    image: Callable[[Views], Array] = attrgetter("pixels"),
) -> System:
    def rows(views: Views) -> Array:
        return np.hstack([AngleFeatures(angles).fit_transform(views.parts), image(views)])

    def enroll(enrolled: Views) -> Verifier:
        fitted = clone(verifier).fit(rows(enrolled), enrolled.people)
        return lambda probes: fitted.distances(rows(probes))

    return enroll


PAPER = networks(AngleAwareVerifier())
EARLIER = networks(AngleAwareVerifier(6, basis="pca"), "six")
GALLERY = networks(tuned_verifier(), image=attrgetter("edges"))


def interpolation(enrolled: Views) -> Verifier:
    """Straight lines between a person's enrolled views, read at the probe's labelled angle."""
    basis = ImageFeatures(basis="whitened").fit(enrolled.pixels)
    features, poses = basis.transform(enrolled.pixels), enrolled.poses
    curves = [RBFInterpolator(poses[own], features[own], kernel="linear") for own in _each_person(enrolled)]

    def distances(probes: Views) -> Array:
        expected = np.array([curve(probes.poses) for curve in curves])
        return np.asarray(np.linalg.norm(expected - basis.transform(probes.pixels), axis=2).T)

    return distances


def nearest_view(enrolled: Views) -> Verifier:
    basis = ImageFeatures(basis="whitened").fit(enrolled.pixels)
    features = basis.transform(enrolled.pixels)

    def distances(probes: Views) -> Array:
        to_photos = cdist(basis.transform(probes.pixels), features)
        return np.column_stack([to_photos[:, own].min(axis=1) for own in _each_person(enrolled)])

    return distances


def mean_edges(enrolled: Views) -> Verifier:
    """The gallery method's image features with no network: it shows what the networks add."""
    fitted = Eigenfaces(COMPONENTS, whiten=True, shrinkage=SHRINKAGE, metric="cosine")
    fitted.fit(enrolled.edges, enrolled.people)
    return lambda probes: fitted.distances(probes.edges)


def brightness_divided_out(enrolled: Views) -> Verifier:
    def divided(views: Views) -> Views:
        return replace(views, pixels=views.pixels / np.maximum(views.pixels.mean(axis=1, keepdims=True), 1))

    verifier = PAPER(divided(enrolled))
    return lambda probes: verifier(divided(probes))


def _each_person(views: Views) -> Array:
    return np.asarray(np.unique(views.people)[:, None] == views.people)
