"""Angle- and illumination-aware authentication, with one small network for each person."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from sidelight.errors import InvalidArgumentError, NotEnoughDataError, UnknownPersonError
from sidelight.estimators.image_features import ImageFeatures
from sidelight.estimators.inputs import Array, Table, check_amount, check_choice, check_count, check_labels
from sidelight.estimators.nearest import METRICS, NearestPersonMixin, chord, unit
from sidelight.estimators.networks import Networks, train_networks

SYSTEMS = ("plain", "I", "II")
DARKNESS = np.arange(0, 81, 4) / 100
"""The shares of its brightness that a face loses in training Systems I and II (section 4.4)."""
_PAPER_FALSE_ACCEPTS = 0.1
_PAIRS_AT_ONCE = 2**14
_THRESHOLD_PAIRS = 2**16


class AngleAwareVerifier(NearestPersonMixin, BaseEstimator):
    """Each person's network predicts how they look at the probe's angle; a close prediction accepts.

    From Kato, Chakraborty and Chakraborty, "A Real-Time Angle- and Illumination-Aware Face Recognition
    System Based on Artificial Neural Network", 2012, doi:10.1155/2012/274617.

    A row of X is `n_angle_features` angle features (see `AngleFeatures`) followed by the grey face's
    pixels. `fit` reduces the pixels to `n_components` image features on a `basis` that all people share
    (see `ImageFeatures`), and trains a network with `hidden` nodes for each person, from angle features
    to image features. `distances` compares each network's output with a probe's own image features;
    `verify` accepts a claim within `threshold`; `predict` names the nearest person.

    `system` chooses the answer to dim light (section 3.4). `"plain"` has none. `"I"` takes brightness as
    one more input. `"II"` passes the plain network's output, with the brightness, through a second
    network. Both learn from copies of the training faces darkened by 0 to 80%. Brightness is the mean of
    the probe's pixels.

    Departures from the paper:

    1. It gives 15 hidden nodes in section 3.3 and 16 in 4.3; the default is 16.
    2. Section 4.2 has the threshold's effect backwards: a lower one accepts fewer strangers.
    3. It sets the threshold where false accepts equal false rejects, which takes test images. With
       `threshold=None`, `threshold_` is the distance at which 10% of the training faces, the paper's
       error rate, pass as someone else.
    4. It trains by backpropagation alone for up to 5,000 epochs. Here the output layer is solved
       exactly at each of `epochs` epochs, weights decay by `alpha`, and inputs are standardised.
    5. `metric="cosine"` and `shrinkage` are beyond the paper: see `ImageFeatures`.
    """

    def __init__(
        self,
        n_angle_features: int = 12,
        n_components: int = 8,
        *,
        basis: str = "ica",
        shrinkage: float = 0.0,
        system: str = "plain",
        metric: str = "euclidean",
        threshold: float | None = None,
        hidden: int = 16,
        alpha: float = 0.3,
        epochs: int = 30,
        random_state: int | None = 0,
    ) -> None:
        self.n_angle_features = n_angle_features
        self.n_components = n_components
        self.basis = basis
        self.shrinkage = shrinkage
        self.system = system
        self.metric = metric
        self.threshold = threshold
        self.hidden = hidden
        self.alpha = alpha
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Table, y: Table) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_labels(y)
        self._check_parameters()
        self.classes_, labels = np.unique(y, return_inverse=True)
        rows = np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1])
        pixels = X[:, self.n_angle_features :]
        self.image_features_ = ImageFeatures(
            self.n_components, basis=self.basis, shrinkage=self.shrinkage, random_state=self.random_state
        ).fit(pixels)
        self._angle_scaler = StandardScaler().fit(X[:, : self.n_angle_features])
        self._full_brightness = float(np.abs(pixels.mean(axis=1)).mean()) or 1.0

        angles, brightness, features = self._measure(X)
        self._feature_scale = float(np.sqrt(features.var(axis=0).mean())) or 1.0
        if self.system != "I":
            self.networks_ = self._train([angles[own] for own in rows], [features[own] for own in rows])
        if self.system != "plain":
            self._train_on_darkened(angles, brightness, pixels, rows)
        self.threshold_ = self._training_threshold(X, labels) if self.threshold is None else self.threshold
        return self

    def distances(self, X: Table) -> Array:
        check_is_fitted(self)
        return self._distances(validate_data(self, X, reset=False, dtype=np.float64))

    def verify(self, X: Table, claimed: Table) -> Array:
        """Whether each probe is the person it claims to be. `claimed` is one name, or one for each probe."""
        distances = self.distances(X)
        if np.ndim(claimed) and np.shape(claimed) != (len(distances),):
            raise InvalidArgumentError(f"There are {len(distances)} probes but {np.size(claimed)} claims.")
        claims = np.broadcast_to(claimed, len(distances)).tolist()
        columns = {person: column for column, person in enumerate(self.classes_.tolist())}
        if unknown := [claim for claim in claims if claim not in columns]:
            raise UnknownPersonError(f"There is no network for {unknown[0]!r}.")
        if self.threshold_ is None:
            raise NotEnoughDataError("One person is too few to learn a threshold from; set `threshold`.")
        accepted: Array = distances[np.arange(len(claims)), [columns[c] for c in claims]] <= self.threshold_
        return accepted

    def _check_parameters(self) -> None:
        check_count("n_angle_features", self.n_angle_features)
        check_count("hidden", self.hidden)
        check_count("epochs", self.epochs, least=0)
        check_amount("alpha", self.alpha, zero=False)
        check_choice("system", self.system, SYSTEMS)
        check_choice("metric", self.metric, METRICS)
        if self.threshold is not None:
            check_amount("threshold", self.threshold, zero=True)
        if self.n_features_in_ <= self.n_angle_features:
            raise InvalidArgumentError(
                f"A row needs {self.n_angle_features} angle features and then the face's pixels, "
                f"but n_features = {self.n_features_in_}."
            )

    def _measure(self, X: Array) -> tuple[Array, Array, Array]:
        """Each face's standardised angle features, relative brightness and image features."""
        angles, pixels = np.hsplit(X, [self.n_angle_features])
        brightness = pixels.mean(axis=1, keepdims=True) / self._full_brightness
        return self._angle_scaler.transform(angles), brightness, self._features(pixels)

    def _features(self, pixels: Array) -> Array:
        basis = self.image_features_
        features: Array = basis.directions(pixels) if self.metric == "cosine" else basis.transform(pixels)
        return features

    def _train(self, inputs: list[Array], features: list[Array]) -> Networks:
        return train_networks(
            inputs,
            [own / self._feature_scale for own in features],
            hidden=self.hidden,
            alpha=self.alpha,
            epochs=self.epochs,
            random_state=self.random_state,
        )

    def _train_on_darkened(self, angles: Array, brightness: Array, pixels: Array, rows: list[Array]) -> None:
        remaining = (1 - DARKNESS)[:, None, None]
        inputs, targets = [], []
        for person, own in enumerate(rows):
            cues = angles[own]
            if self.system == "II":
                cues = self.networks_.of(slice(person, person + 1))(cues)[0]
            inputs.append(np.concatenate(_with_brightness(cues, remaining * brightness[own])))
            targets.append(self._features(np.concatenate(remaining * pixels[own])))
        if self.system == "I":
            self.networks_ = self._train(inputs, targets)
        else:
            self.second_networks_ = self._train(inputs, targets)

    def _distances(self, X: Array) -> Array:
        distances = np.empty((len(X), len(self.classes_)))
        angles, brightness, features = self._measure(X)
        step = max(1, _PAIRS_AT_ONCE // len(self.classes_))
        for start in range(0, len(X), step):
            block = slice(start, start + step)
            expected = self._expected(angles[block], brightness[block])
            if self.metric == "cosine":
                distances[block] = chord(np.vecdot(unit(expected), features[block])).T
            else:
                distances[block] = np.linalg.norm(expected - features[block], axis=2).T
        return distances

    def _expected(self, angles: Array, brightness: Array) -> Array:
        """Each person's image features at these angles and brightnesses: (people, samples, features)."""
        outputs = self.networks_(_with_brightness(angles, brightness) if self.system == "I" else angles)
        if self.system == "II":
            outputs = self.second_networks_(_with_brightness(outputs, brightness))
        return outputs * self._feature_scale

    def _training_threshold(self, X: Array, labels: Array) -> float | None:
        people = len(self.classes_)
        some = slice(None, None, 1 + len(X) * people // _THRESHOLD_PAIRS)
        impostors = self._distances(X[some])[labels[some, None] != np.arange(people)]
        return float(np.quantile(impostors, _PAPER_FALSE_ACCEPTS)) if people > 1 else None


def _with_brightness(cues: Array, brightness: Array) -> Array:
    """Append brightness as one more input, scaled so that the training range has about unit spread."""
    shape = np.broadcast_shapes(cues.shape[:-1], brightness.shape[:-1])
    parts = (cues, brightness / DARKNESS.std())
    return np.concatenate([np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts], axis=-1)
