"""How sure a network is of each case: confidence bands, and conformal sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.highlights import highlighted_by
from crashstats.inference.rates import group_rates
from crashstats.inference.resamples import Resamples
from crashstats.scores.confusion import most_likely

BANDS = ("match", "reliable", "unclear", "unreliable")
_DECIMALS = 9


def highest(memberships: Floats) -> Floats:
    """Return each row's highest membership, rounded so that noise cannot cross a limit."""
    return np.asarray(memberships.max(axis=1).round(_DECIMALS))


@dataclass(frozen=True)
class Bands:
    """Limits on the highest membership. The defaults are Moreno-Sanfélix et al.'s (2026)."""

    match: float = 0.85
    reliable: float = 0.75
    unclear: float = 0.60

    def of(self, memberships: Floats) -> Integers:
        """Return each row's position in `BANDS`. The first two lie above their limits."""
        top = highest(memberships)
        return (top <= self.match).astype(np.intp) + (top <= self.reliable) + (top < self.unclear)

    def confident(self, memberships: Floats) -> Mask:
        return highest(memberships) > self.reliable


def conformal_thresholds(y: Integers, held_out: Floats, weights: Floats, coverage: float) -> Floats:
    """Return the least membership with which each class enters a prediction set.

    `held_out` memberships must come from models that did not see those rows. Of a class's n cases,
    the threshold is the floor((1 − coverage)(n + 1))-th lowest membership (Vovk 2012; Sadinle et
    al. 2019), or 0 if there are too few. Weights enter as in Tibshirani et al. (2019), with the
    new case given the mean weight of a weighted draw.
    """
    thresholds = np.zeros(held_out.shape[1])
    for k in np.flatnonzero(np.bincount(y, weights)):
        scores, own = held_out[y == k, k], weights[y == k]
        order, new = np.argsort(scores, kind="stable"), own @ own / own.sum()
        below = (np.cumsum(own[order]) / (own.sum() + new)).round(_DECIMALS)
        rank = np.searchsorted(below, round(1 - coverage, _DECIMALS), side="right")
        thresholds[k] = scores[order[rank - 1]] if rank else 0
    return thresholds


def prediction_sets(memberships: Floats, thresholds: Floats) -> Mask:
    return memberships >= thresholds - 10.0**-_DECIMALS


def coverage(sample: Sample, sets: Mask, resamples: Resamples) -> pd.DataFrame:
    """Return how often each class's sets hold it, and their mean `size`. The last row is all."""
    y, weights = sample.y, sample.weights
    held, sizes = sets[np.arange(len(y)), y], sets.sum(axis=1)
    parts = []
    for group, levels in ((y, sample.classes), (np.zeros_like(y), [None])):
        with np.errstate(invalid="ignore"):
            size = np.divide(
                *(np.bincount(group, w, len(levels)) for w in (weights * sizes, weights))
            )
        rates = group_rates(held, group, len(levels), resamples)
        parts.append(pd.DataFrame({"level": levels}, dtype="str").join(rates).assign(size=size))
    return pd.concat(parts, ignore_index=True)


def with_shortfalls(coverage: pd.DataFrame, target: float) -> pd.DataFrame:
    """Return the coverage with a highlight on each class that falls short of the target."""
    margins = coverage[["estimate", "conf_low", "conf_high"]] - target
    margins = highlighted_by(
        margins.assign(rows=coverage["rows"]), "rows", coverage["level"].notna()
    )
    return coverage.assign(highlight=margins["highlight"] & (margins["estimate"] < 0))


def triage_curve(y: Integers, memberships: Floats, weights: Floats) -> pd.DataFrame:
    """Return the `share` of cases above each `threshold` in steps of 0.01, and their `accuracy`.

    A threshold that fewer than ten cases pass is left out.
    """
    step = np.ceil((highest(memberships) * 100).round(7)).astype(int) - 1
    right = most_likely(memberships) == y
    n, total, hits = (
        np.bincount(step, w, 100)[::-1].cumsum()[::-1] for w in (None, weights, weights * right)
    )
    kept = (n >= 10) & (n > np.append(n[1:], 0)) & (total > 0)
    curve = {"threshold": np.arange(100) / 100, "n": n, "share": total / total[0]}
    frame = pd.DataFrame(curve)[kept].assign(accuracy=hits[kept] / total[kept])
    return frame.reset_index(drop=True)
