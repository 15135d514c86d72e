"""One small regression network for each person, all trained at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sidelight.estimators.inputs import Array

_LEARNING_RATE = 0.02
_FIRST_WEIGHTS = 0.5
_ROWS_AT_ONCE = 2**13


@dataclass(frozen=True, eq=False)
class Networks:
    """Perceptrons with one tanh hidden layer. Each array's first axis is the person."""

    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array
    output_bias: Array

    def __call__(self, inputs: Array) -> Array:
        """(samples, inputs), or each person's (people, samples, inputs), to (people, samples, outputs)."""
        hidden = np.tanh(inputs @ self.hidden_weights + self.hidden_bias)
        outputs: Array = hidden @ self.output_weights + self.output_bias
        return outputs

    def of(self, people: Array | slice) -> "Networks":
        return Networks(*(weights[people] for weights in vars(self).values()))


def train_networks(
    inputs: Sequence[Array],
    targets: Sequence[Array],
    *,
    hidden: int = 16,
    alpha: float = 0.3,
    epochs: int = 30,
    random_state: int | None = 0,
) -> Networks:
    """Fit each person's (samples, inputs) to their (samples, outputs); both should have about unit scale.

    Each network minimises its squared error plus `alpha` times its squared weights. The hidden layer
    learns by backpropagation, with Adam. The output layer is linear, so at each epoch its best weights
    are solved for outright, which takes the place of thousands of epochs. Every network starts from
    the same weights, so a person's network does not depend on who is trained beside them.
    """
    width = inputs[0].shape[1]
    start = np.random.default_rng(random_state).normal(size=(width + 1, hidden))
    start *= _FIRST_WEIGHTS / np.sqrt(width)
    batches = _batches(np.array([len(samples) for samples in inputs]))
    trained = [
        _train_batch([inputs[i] for i in batch], [targets[i] for i in batch], start, alpha, epochs)
        for batch in batches
    ]
    joined = Networks(*map(np.concatenate, zip(*(vars(part).values() for part in trained), strict=True)))
    return joined.of(np.concatenate(batches).argsort())


def _batches(counts: Array) -> list[Array]:
    """Groups of people with like numbers of samples, so that padding wastes little."""
    sizes = 2 ** np.ceil(np.log2(np.maximum(counts, 8))).astype(int)
    batches = []
    for size in np.unique(sizes):
        people = np.flatnonzero(sizes == size)
        batches += np.array_split(people, min(len(people), 1 + len(people) * size // _ROWS_AT_ONCE))
    return batches


def _padded(arrays: Sequence[Array]) -> tuple[Array, Array]:
    """Each array less its mean, stacked with rows of zeros to fill up; and the means."""
    means = np.stack([array.mean(axis=0, keepdims=True) for array in arrays])
    stack = np.zeros((len(arrays), max(map(len, arrays)), arrays[0].shape[1]))
    for rows, array, mean in zip(stack, arrays, means, strict=True):
        rows[: len(array)] = array - mean
    return stack, means


def _train_batch(
    inputs: Sequence[Array], targets: Sequence[Array], start: Array, alpha: float, epochs: int
) -> Networks:
    x, input_mean = _padded(inputs)
    target, target_mean = _padded(targets)
    counts = np.array([len(samples) for samples in inputs])[:, None, None]
    real = (np.arange(x.shape[1])[:, None] < counts).astype(float)
    x = np.concatenate([x, real], axis=2)
    averaging = real.mT / counts

    weights = np.repeat(start[None], len(x), axis=0)
    momentum, power = np.zeros_like(weights), np.zeros_like(weights)
    for epoch in range(1, epochs + 2):
        hidden = np.tanh(x @ weights)
        hidden_mean = averaging @ hidden
        centred = (hidden - hidden_mean) * real
        output_weights = _ridge(centred, target, alpha)
        if epoch > epochs:
            break
        error = centred @ output_weights - target
        gradient = x.mT @ (error @ output_weights.mT * (1 - hidden**2)) + alpha * weights
        momentum += 0.1 * (gradient - momentum)
        power += 0.001 * (gradient**2 - power)
        step = _LEARNING_RATE * np.sqrt(1 - 0.999**epoch) / (1 - 0.9**epoch)
        weights -= step * momentum / (np.sqrt(power) + 1e-8)

    hidden_weights = weights[:, :-1]
    hidden_bias = weights[:, -1:] - input_mean @ hidden_weights
    return Networks(hidden_weights, hidden_bias, output_weights, target_mean - hidden_mean @ output_weights)


def _ridge(x: Array, target: Array, alpha: float) -> Array:
    """Each person's penalised least squares, by whichever of its two forms is the smaller system."""
    samples, width = x.shape[1:]
    if samples < width:
        solution: Array = x.mT @ np.linalg.solve(x @ x.mT + alpha * np.eye(samples), target)
        return solution
    return np.linalg.solve(x.mT @ x + alpha * np.eye(width), x.mT @ target)
