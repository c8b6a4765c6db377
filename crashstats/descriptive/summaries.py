"""Summaries of a variable from the weights of its values, and differences between classes."""

from itertools import combinations

import numpy as np

from crashstats.core.design import Floats

SUMMARIES = ("mean", "sd", "median", "q1", "q3")


def summarise(values: Floats, weights: Floats, n: float) -> dict[str, float]:
    """Return the weighted mean, standard deviation and quartiles of ordered distinct values.

    The variance is scaled by n / (n − 1). A quantile that falls between two values is their
    mean: Hyndman and Fan's type 2, as in gtsummary.
    """
    total = weights.sum()
    if total == 0:
        return dict.fromkeys(SUMMARIES, np.nan)
    mean = values @ weights / total
    sd = np.sqrt((values - mean) ** 2 @ weights / total * n / (n - 1)) if n > 1 else np.nan
    below, shares = weights.cumsum() / total, np.array([0.5, 0.25, 0.75])
    sides = [values[np.searchsorted(below, shares + nudge)] for nudge in (-1e-12, 1e-12)]
    return dict(zip(SUMMARIES, (mean, sd, *np.mean(sides, axis=0)), strict=True))


def number_difference(summaries: list[dict[str, float]]) -> float:
    """Return the absolute difference in means over the root of the two classes' mean variance.

    With more classes, it is the mean over all pairs.
    """
    pairs = [
        (abs(a["mean"] - b["mean"]), np.sqrt((a["sd"] ** 2 + b["sd"] ** 2) / 2))
        for a, b in combinations(summaries, 2)
    ]
    return float(np.mean([gap / sd if sd > 0 else np.nan for gap, sd in pairs]))


def factor_difference(weights: Floats) -> float:
    """Return the Mahalanobis distance between two classes' shares of the levels.

    With more classes, it is the mean over all pairs. Source: Yang and Dalton (2012), SAS Global
    Forum, paper 335.
    """
    if not weights.any(axis=0).all():
        return np.nan
    distances = []
    for a, b in combinations((weights / weights.sum(axis=0)).T, 2):
        if not (a * b).any():  # no level in common: the distance is infinite
            return np.inf
        spread = (np.diag(a + b) - np.outer(a, a) - np.outer(b, b)) / 2
        inverse = np.linalg.pinv(spread, rcond=1e-12, hermitian=True)
        distances.append(np.sqrt(max((a - b) @ inverse @ (a - b), 0)))
    return float(np.mean(distances))
