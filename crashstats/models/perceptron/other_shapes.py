"""Networks with more hidden layers or another transfer function, which scikit-learn fits."""

import warnings

import numpy as np

from crashstats.core.design import Floats
from crashstats.models.indicators import standards
from crashstats.parallel import importing


def fit_layers(
    inputs: Floats,
    counts: Floats,
    sizes: tuple[int, ...],
    transfer: str,
    penalty: float,
    restarts: int,
    seed: int,
) -> list[Floats]:
    """Return each layer's weights, biases first, under the loss of `MarquardtClassifier`."""
    with importing:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

    # A search tries shapes that fit badly, and their scores say so.
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.neural_network")
    centre, scale = standards(inputs, counts.sum(axis=1))
    row, y = np.nonzero(counts)
    fits = [
        MLPClassifier(
            sizes, transfer, solver="lbfgs", alpha=penalty, max_iter=1000, random_state=seed + start
        ).fit(((inputs - centre) / scale)[row], y, counts[row, y])
        for start in range(restarts)
    ]
    best = min(fits, key=lambda fit: round(fit.loss_, 6))
    layers = [np.vstack(layer) for layer in zip(best.intercepts_, best.coefs_, strict=True)]
    layers[0][1:] /= scale[:, None]
    layers[0][0] -= centre @ layers[0][1:]
    outgoing = np.zeros((len(layers[-1]), counts.shape[1]))
    outgoing[0, np.setdiff1d(range(counts.shape[1]), y)] = -30  # a class with no training row
    outgoing[:, best.classes_[-layers[-1].shape[1] :]] = layers[-1]
    return [*layers[:-1], outgoing]
