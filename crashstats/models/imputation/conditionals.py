"""The model of one incomplete variable given the rest, and random draws from it.

`matrix` has a row for each case, and only its `columns` are predictors. Coefficients have a normal
prior, which keeps them finite where a level is perfectly predicted.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.matrices import gram, inverse

_PRIOR_SD = 2.5
_DONORS = 5


@dataclass(frozen=True)
class Equations:
    """Each equation fits a column of `targets` on the rows marked in that column of `used`.

    They are logits, or with `linear` one least-squares line. `covariances` are kept from the last
    `refitted`, so that following a change in the predictors takes one cheap step.
    """

    columns: Integers
    targets: Floats
    used: Mask
    linear: bool
    coefficients: Floats
    covariances: Floats

    @classmethod
    def of(cls, columns: Integers, targets: Floats, used: Mask, linear: bool = False) -> Self:
        coefficients = np.zeros((targets.shape[1], len(columns)))
        if not linear:
            coefficients[:, 0] = special.logit((targets.sum(0) + 0.5) / (used.sum(0) + 1))
        return cls(columns, targets, used, linear, coefficients, np.empty(0))

    def refitted(self, matrix: Floats) -> Self:
        """Return the fit by Newton's method."""
        fit, own = self, matrix[:, self.columns]
        for _ in range(1 if self.linear else 15):
            means = fit._means(matrix)
            spreads = np.ones_like(means) if self.linear else means * (1 - means)
            grams = [
                gram(own[rows], spread[rows, None, None]) + np.diag(self._penalty)
                for rows, spread in zip(self.used.T, spreads.T, strict=True)
            ]
            last, fit = fit, replace(fit, covariances=np.array([*map(inverse, grams)]))
            fit = fit.stepped(matrix, means)
            if np.abs(fit.coefficients - last.coefficients).max() < 0.05:
                break
        return fit

    def stepped(self, matrix: Floats, means: Floats | None = None) -> Self:
        residuals = (self.targets - (self._means(matrix) if means is None else means)) * self.used
        gradients = (residuals.T @ matrix)[:, self.columns] - self._penalty * self.coefficients
        steps = np.einsum("ijk,ik->ij", self.covariances, gradients)
        if not self.linear:
            steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True) / 1.5, 1)
        return replace(self, coefficients=self.coefficients + steps)

    def drawn(self, matrix: Floats, rng: np.random.Generator) -> Floats:
        """Return the linear predictors, under coefficients drawn from their posterior."""
        roots, noise = (
            np.linalg.cholesky(self.covariances),
            rng.normal(size=self.coefficients.shape),
        )
        if self.linear:
            noise *= (self.targets - self._means(matrix))[self.used].std()
        return self._linear(matrix, self.coefficients + np.einsum("ijk,ik->ij", roots, noise))

    @property
    def _penalty(self) -> Floats:
        return np.where(np.arange(len(self.columns)) > 0, _PRIOR_SD**-2, 1e-4)

    def _linear(self, matrix: Floats, coefficients: Floats) -> Floats:
        whole = np.zeros((len(coefficients), matrix.shape[1]))
        whole[:, self.columns] = coefficients
        return np.asarray(matrix @ whole.T)

    def _means(self, matrix: Floats) -> Floats:
        linear = self._linear(matrix, self.coefficients)
        return linear if self.linear else special.expit(linear)


def level_equations(columns: Integers, codes: Integers, levels: Integers) -> Equations:
    """Return a logit of each level against the first, which together are the multinomial logit.

    Source: Begg and Gray (1984), Biometrika 71, 11-18.
    """
    targets = codes[:, None] == levels[1:]
    return Equations.of(columns, targets.astype(float), targets | (codes == levels[0])[:, None])


def drawn_levels(log_odds: Floats, rng: np.random.Generator) -> Integers:
    """Return a random position for each row, given its log-odds against the first."""
    below = special.softmax(np.pad(log_odds, [(0, 0), (1, 0)]), axis=1).cumsum(axis=1)
    return np.asarray((rng.random((len(below), 1)) > below[:, :-1]).sum(axis=1))


def matched_donors(
    means: Floats, band: Integers, known: Integers, gaps: Integers, rng: np.random.Generator
) -> Integers:
    """Return, for each gap, one of the five known rows of its band with the nearest mean.

    This is predictive mean matching. Donors are a bootstrap sample, and ties are broken at random,
    so that the draws vary enough even where the predictors take few values.
    """
    donors = []
    for own in np.unique(band[gaps]):
        pool, takers = known[band[known] == own], np.flatnonzero(band[gaps] == own)
        pool = rng.choice(pool, len(pool))
        keys, wanted = (means[r] + 1e-5 * rng.random(len(r)) for r in (pool, gaps[takers]))
        order = np.argsort(keys)
        at = np.searchsorted(keys[order], wanted) - _DONORS // 2 - rng.integers(2, size=len(takers))
        first = np.clip(at, 0, max(len(pool) - _DONORS, 0))
        chosen = first + rng.integers(min(_DONORS, len(pool)), size=len(takers))
        donors.append((takers, pool[order[chosen]]))
    takers, rows = map(np.concatenate, zip(*donors, strict=True))
    return np.asarray(rows[np.argsort(takers)])
