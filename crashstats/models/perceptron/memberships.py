"""A perceptron's output, which needs nothing but NumPy."""

import numpy as np

from crashstats.core.design import Floats


def sigmoid(values: Floats) -> Floats:
    result: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


def memberships(sums: Floats, outgoing: Floats, biases: Floats) -> Floats:
    """Return the softmax output for each row of the hidden units' summed inputs."""
    logits = sigmoid(sums) @ outgoing + biases
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
