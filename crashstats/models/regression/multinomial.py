"""The logits that statsmodels lacks: weighted ones of many classes, and Firth's.

`counts` has a row for each row of `matrix` and a column for each class; the first class is the
reference. Coefficients have a row for each other class. The matrix has full rank, and its first
column is the intercept.

Sources: Firth (1993), Biometrika 80, 27-38; for many classes, Bull, Mak and Greenwood (2002),
Computational Statistics & Data Analysis 39, 57-74.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from crashstats.core.design import Floats, Mask
from crashstats.core.matrices import Matrix, compressed, gram, inverse, quadratic_forms
from crashstats.models.regression.newton import Objective, diverging, maximise


@dataclass(frozen=True)
class LogitFit:
    """`separated` marks coefficients with no finite maximum-likelihood estimate.

    If there is any, all the coefficients are Firth's. `covariance` is model-based, in the order
    of `coefficients.ravel()`.
    """

    coefficients: Floats
    covariance: Floats
    separated: Mask
    statsmodels: Any = None


def fit_multinomial(matrix: Matrix, counts: Floats) -> LogitFit:
    """Return the maximum-likelihood fit, or Firth's if the classes are separated."""
    matrix, start = compressed(matrix), null_coefficients(matrix, counts)

    def shift(step: Floats) -> float:
        return float(np.abs(step.reshape(start.shape) @ matrix.T).max())

    likelihood = _likelihood(matrix, counts)
    point, covariance, drift = maximise(likelihood, start.ravel(), shift)
    separated = np.zeros(start.shape, bool)
    if drift.any():
        # Two levels that both lack events drift together: only their variance shows it.
        _, at_start = likelihood(start.ravel())[1]()
        vague = (np.diag(covariance) > 1e3 * np.diag(at_start)).reshape(start.shape)
        separated = vague | diverging(matrix, drift.reshape(start.shape))
        point, covariance, _ = maximise(
            penalised_likelihood(matrix, counts), start.ravel(), shift, True
        )
    return LogitFit(point.reshape(start.shape), covariance, separated)


def greatest_likelihood(matrix: Floats, counts: Floats) -> Floats:
    """Return coefficients at which the likelihood has stopped rising, finite or not."""
    start = null_coefficients(matrix, counts)
    point, _, _ = maximise(
        _likelihood(matrix, counts),
        start.ravel(),
        lambda step: float(np.abs(step.reshape(start.shape) @ matrix.T).max()),
        enough=1e-4,
    )
    return point.reshape(start.shape)


def fit_saturated(matrix: Floats, counts: Floats) -> LogitFit:
    """Return the fit of a square matrix to counts with no zero: the observed log-odds."""
    size = counts.sum(axis=1, keepdims=True)
    coefficients = np.linalg.solve(matrix, np.log(counts[:, 1:] / counts[:, :1])).T.astype(float)
    information = gram(matrix, size[:, None] * class_covariance(counts[:, 1:] / size))
    return LogitFit(coefficients, inverse(information), np.zeros(coefficients.shape, bool))


def null_coefficients(matrix: Matrix, counts: Floats) -> Floats:
    coefficients = np.zeros((counts.shape[1] - 1, matrix.shape[1]))
    totals = counts.sum(axis=0) + 0.5
    coefficients[:, 0] = np.log(totals[1:] / totals[0])
    return coefficients


def log_probabilities(matrix: Matrix, coefficients: Floats) -> Floats:
    """Return the log of each class's probability, for each row."""
    logits = np.zeros((len(coefficients) + 1, matrix.shape[0]))
    logits[1:] = coefficients @ matrix.T
    logits -= logits.max(axis=0)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=0))).T


def class_covariance(shares: Floats) -> Floats:
    """Return the covariance of one draw's class indicators, for each row."""
    return np.asarray(shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None, :]))


def _likelihood(matrix: Matrix, counts: Floats) -> Objective:
    size = counts.sum(axis=1, keepdims=True)

    def objective(point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logs = log_probabilities(matrix, point.reshape(-1, matrix.shape[1]))

        def derivatives() -> tuple[Floats, Floats]:
            shares = np.exp(logs[:, 1:])
            gradient = (counts[:, 1:] - size * shares).T @ matrix
            return gradient.ravel(), inverse(gram(matrix, size[:, None] * class_covariance(shares)))

        return float((counts * logs).sum()), derivatives

    return objective


def penalised_likelihood(matrix: Matrix, counts: Floats) -> Objective:
    """Return the likelihood under Jeffreys' prior.

    The prior acts as extra rows, in proportion to leverage. The curvature counts those rows, as
    R's logistf does: in a two-way table, that adds a half to each cell.
    """
    size, classes = counts.sum(axis=1, keepdims=True), counts.shape[1]

    def objective(point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logs = log_probabilities(matrix, point.reshape(-1, matrix.shape[1]))
        shares = np.exp(logs[:, 1:])
        spread = class_covariance(shares)
        information = gram(matrix, size[:, None] * spread)

        def derivatives() -> tuple[Floats, Floats]:
            forms = quadratic_forms(matrix, inverse(information))
            pull = np.einsum("ijj->ij", forms) - 2 * np.einsum("ijk,ik->ij", forms, shares)
            prior = np.einsum("ijk,ik->ij", spread, pull) / 2
            gradient = (counts[:, 1:] - size * (shares - prior)).T @ matrix
            extra = np.einsum("ijk,ijk->i", forms, spread)[:, None] * classes / (2 * classes - 2)
            return gradient.ravel(), inverse(gram(matrix, (size * (1 + extra))[:, None] * spread))

        return float((counts * logs).sum() + np.linalg.slogdet(information)[1] / 2), derivatives

    return objective
