"""Binary and multinomial logit fitted to counts, by maximum likelihood or by Firth's method.

`counts` has a row for each row of `matrix` and a column for each class; the first class is the
reference. Coefficients have a row for each other class. The matrix has full rank, and its first
column is the intercept.

Sources: Firth (1993), Biometrika 80, 27-38; for many classes, Bull, Mak and Greenwood (2002),
Computational Statistics & Data Analysis 39, 57-74.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crashstats.core.design import Floats, Mask
from crashstats.core.matrices import Matrix, gram, inverse, quadratic_forms
from crashstats.errors import DataError

# At some coefficients: the objective, and a function for its gradient and inverse curvature.
Objective = Callable[[Floats], tuple[float, Callable[[], tuple[Floats, Floats]]]]
_MEMORY = 10


@dataclass(frozen=True)
class LogitFit:
    """`separated` marks coefficients with no finite maximum-likelihood estimate.

    If there is any, all the coefficients are Firth's. `covariance` is model-based, in the order
    of `coefficients.ravel()`.
    """

    coefficients: Floats
    covariance: Floats
    separated: Mask


def fit_counts(matrix: Matrix, counts: Floats) -> LogitFit:
    """Return the maximum-likelihood fit, or Firth's if the classes are separated."""
    start = np.zeros((counts.shape[1] - 1, matrix.shape[1]))
    totals = counts.sum(axis=0) + 0.5
    start[:, 0] = np.log(totals[1:] / totals[0])

    def shift(step: Floats) -> float:
        return float(np.abs(step.reshape(start.shape) @ matrix.T).max())

    likelihood = _likelihood(matrix, counts)
    found, covariance, drift = maximise(likelihood, start.ravel(), shift)
    separated = np.zeros(start.shape, bool)
    if drift.any():
        # Two levels that both lack events drift together: only their variance shows it.
        _, at_start = likelihood(start.ravel())[1]()
        vague = (np.diag(covariance) > 1e3 * np.diag(at_start)).reshape(start.shape)
        separated = vague | diverging(matrix, drift.reshape(start.shape))
        found, covariance, _ = maximise(_penalised(matrix, counts), start.ravel(), shift, True)
    return LogitFit(found.reshape(start.shape), covariance, separated)


def log_probabilities(matrix: Matrix, coefficients: Floats) -> Floats:
    """Return the log of each class's probability, for each row."""
    logits = np.zeros((len(coefficients) + 1, matrix.shape[0]))
    logits[1:] = coefficients @ matrix.T
    logits -= logits.max(axis=0)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=0))).T


def diverging(matrix: Matrix, drift: Floats) -> Mask:
    """Return which coefficients take part in a drift to infinity, whatever their units."""
    squares = np.asarray((matrix * matrix).sum(axis=0))
    return np.asarray(np.abs(drift) * np.sqrt(squares / (matrix != 0).sum(axis=0)) > 1e-3)


def maximise(
    objective: Objective, start: Floats, shift: Callable[[Floats], float], finite: bool = False
) -> tuple[Floats, Floats, Floats]:
    """Return the maximiser by Newton's method, its inverse curvature, and its drift.

    Under separation the likelihood stops rising while the steps stay long: the drift is that
    step, and otherwise zero. `shift` gives the most that a step changes any row's log-odds, and
    `finite` says that a maximum is known to exist, and that the curvature is only approximate.
    """
    point, (value, derivatives), radius = start, objective(start), 4.0
    path: list[tuple[Floats, Floats]] = []
    settled = 0
    for _ in range(500):
        gradient, covariance = derivatives()
        path.append((point, gradient))
        step = _corrected_step(covariance, path[-_MEMORY:]) if finite else covariance @ gradient
        gain, length = abs(gradient @ step), shift(step)
        if gain < 1e-7 and length > 0.5 and not finite:
            return point, covariance, step
        # Approximate steps converge slowly enough for the last digits to depend on the processor.
        settled += int(gain < 1e-15)
        if settled > _MEMORY * finite or gain < 1e-24:
            return point + step, covariance, np.zeros(len(step))
        if length > radius:  # a long first step can land where probabilities round to 0 or 1
            step, radius = step * radius / length, radius * 1.5
        floor = value - 1e-11 * (1 + abs(value))
        for _ in range(60):
            value, derivatives = objective(point + step)
            if value >= floor:
                break
            step /= 2
        point = point + step
    raise DataError(
        "The model did not converge. Look for extreme values, such as codes for unknown, among "
        "the numeric variables, or use fewer variables."
    )


def _corrected_step(covariance: Floats, path: list[tuple[Floats, Floats]]) -> Floats:
    """Return the last point's step, with the curvature corrected by the path to it, as in L-BFGS.

    Firth's curvature leaves out part of the prior's, and plain steps crawl where that matters.
    """
    moves = [(after - before, old - new) for (before, old), (after, new) in pairwise(path)]
    moves = [(move, fall) for move, fall in moves if move @ fall > 0]
    step, sizes = path[-1][1], []
    for move, fall in reversed(moves):
        sizes.append(move @ step / (move @ fall))
        step = step - sizes[-1] * fall
    step = covariance @ step
    for (move, fall), size in zip(moves, reversed(sizes), strict=True):
        step = step + move * (size - fall @ step / (move @ fall))
    return step


def _spread(shares: Floats) -> Floats:
    """Return the covariance of one draw's class indicators, for each row."""
    return np.asarray(shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None, :]))


def _likelihood(matrix: Matrix, counts: Floats) -> Objective:
    size = counts.sum(axis=1, keepdims=True)

    def objective(point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logs = log_probabilities(matrix, point.reshape(-1, matrix.shape[1]))

        def derivatives() -> tuple[Floats, Floats]:
            shares = np.exp(logs[:, 1:])
            gradient = (counts[:, 1:] - size * shares).T @ matrix
            return gradient.ravel(), inverse(gram(matrix, size[:, None] * _spread(shares)))

        return float((counts * logs).sum()), derivatives

    return objective


def _penalised(matrix: Matrix, counts: Floats) -> Objective:
    """Return the likelihood under Jeffreys' prior.

    The prior acts as extra rows, in proportion to leverage. The curvature counts those rows, as
    R's logistf does: in a two-way table, that adds a half to each cell.
    """
    size, classes = counts.sum(axis=1, keepdims=True), counts.shape[1]

    def objective(point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logs = log_probabilities(matrix, point.reshape(-1, matrix.shape[1]))
        shares = np.exp(logs[:, 1:])
        spread = _spread(shares)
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
