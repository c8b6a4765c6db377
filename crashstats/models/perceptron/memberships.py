"""A perceptron's output, which needs nothing but NumPy."""

from collections.abc import Callable, Sequence

import numpy as np

from crashstats.core.design import Floats


def sigmoid(values: Floats) -> Floats:
    result: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


TRANSFERS: dict[str, Callable[[Floats], Floats]] = {
    "logistic": sigmoid,
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0),
    "identity": lambda values: values,
}


def memberships(sums: Floats, layers: Sequence[Floats], transfer: str = "logistic") -> Floats:
    """Return the softmax output, from the first layer's summed inputs and the later layers."""
    for layer in layers:
        sums = TRANSFERS[transfer](sums) @ layer[1:] + layer[0]
    odds = np.exp(sums - sums.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
