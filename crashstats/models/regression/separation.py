"""Profile intervals and tests for separated terms, where Wald's fail.

They are those of Firth's penalised likelihood, as R's logistf gives. Source: Heinze and Schemper
(2002), Statistics in Medicine 21, 2409-2419.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import special

from crashstats.core.design import Floats, Integers
from crashstats.core.matrices import Matrix, compressed
from crashstats.errors import DataError
from crashstats.models.regression.fitted import WIDEST
from crashstats.models.regression.multinomial import penalised_likelihood
from crashstats.models.regression.newton import Objective, maximise

_WORK, _LEAST_WORK = 4_000_000, 50_000  # in cells of the matrix, for each coefficient


def profiles(matrix: Matrix, counts: Floats, coefficients: Floats, wanted: Integers) -> Floats:
    """Return the limits, signed root statistic and p of each wanted coefficient, in rows.

    A limit past a ratio of a million is infinite. Work is bounded: those that it does not reach,
    in the order wanted, are NaN.
    """
    matrix, rows = compressed(matrix), np.full((len(wanted), 4), np.nan)
    affordable = _WORK // max(np.prod(matrix.shape) * len(coefficients) ** 2, _LEAST_WORK)

    def shift(step: Floats) -> float:
        return float(np.abs(step.reshape(coefficients.shape) @ matrix.T).max())

    objective = penalised_likelihood(matrix, counts)
    top, derivatives = objective(best := coefficients.ravel())
    covariance = derivatives()[1]
    for row, at in zip(rows[:affordable], wanted, strict=False):
        profile = _Profile(objective, shift, best, top, covariance[at], at)
        with suppress(DataError, np.linalg.LinAlgError), np.errstate(all="ignore"):
            root = np.sign(best[at]) * profile.root(0.0, best)[0]
            row[:] = profile.limit(-1), profile.limit(1), root, 2 * special.ndtr(-abs(root))
    return rows


@dataclass(frozen=True)
class _Profile:
    objective: Objective
    shift: Callable[[Floats], float]
    best: Floats
    top: float
    covariance: Floats  # of the coefficient `at` with each
    at: int

    def root(self, value: float, near: Floats) -> tuple[float, float, Floats]:
        """Return the root of twice the fall at that value, the profile's slope, and its point."""
        start = near + (value - near[self.at]) * self.covariance / self.covariance[self.at]
        point = maximise(self._held, start, self.shift, finite=True, enough=1e-10)[0]
        height, derivatives = self.objective(point)
        return np.sqrt(2 * max(self.top - height, 0)), derivatives()[0][self.at], point

    def limit(self, side: int) -> float:
        """Return one limit, by Newton's method on the root, kept within a bracket."""
        critical, estimate, point = special.ndtri(0.975), self.best[self.at], self.best
        inside, outside, farthest = 0.0, np.inf, WIDEST - side * estimate
        distance = min(critical * np.sqrt(self.covariance[self.at]), farthest)
        for _ in range(40):
            root, slope, point = self.root(estimate + side * distance, point)
            if root < critical and distance == farthest:
                return side * np.inf
            inside, outside = (distance, outside) if root < critical else (inside, distance)
            step = (critical - root) * root / (-side * slope)
            if abs(root - critical) < 1e-5:
                return float(estimate + side * (distance + step))
            fallback = 2 * distance if np.isinf(outside) else (inside + outside) / 2
            distance += step if inside < distance + step < outside else fallback - distance
            distance = min(distance, farthest)
        return np.nan

    def _held(self, point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        height, derivatives = self.objective(point)

        def free() -> tuple[Floats, Floats]:
            gradient, inverse = derivatives()
            own = inverse[self.at]
            gradient[self.at] = 0
            return gradient, inverse - np.outer(own, own) / own[self.at]

        return height, free
