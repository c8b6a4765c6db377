"""Which cases are clear and which need a person: confidence bands, and conformal sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.rates import group_rates, rate
from crashstats.inference.resamples import Resamples
from crashstats.scores.confusion import most_likely

BANDS = ("match", "reliable", "unclear", "unreliable")
REFERRALS = ("missing value", "low membership", "other classes possible", "atypical of its class")
UNTRIED = "no track record"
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


def referrals(memberships: Floats, sets: Mask, bands: Bands, complete: Mask) -> Integers:
    """Return each case's first reason in `REFERRALS` to go to a person, or −1 if it has none.

    A case is clear if its facts are complete, its band is match or reliable, and its prediction
    set holds its likeliest class and no other.
    """
    own = sets[np.arange(len(sets)), most_likely(memberships)]
    reasons = [~complete, ~bands.confident(memberships), sets.sum(axis=1) > own, ~own]
    return np.select(reasons, range(len(REFERRALS)), -1)


def advice(
    memberships: Floats, thresholds: pd.Series, bands: Bands, record: pd.DataFrame
) -> pd.DataFrame:
    """Return each complete case's class, band, set, referral and memberships, in words.

    `thresholds` is indexed by class. `record` is the `decisions` on past cases: a class that
    cleared none of them has no measured accuracy, so it clears no new case.
    """
    classes = thresholds.index.to_numpy(object)
    sets = prediction_sets(memberships, thresholds.to_numpy())
    reason = referrals(memberships, sets, bands, np.ones(len(sets), bool))
    tried = np.isin(
        classes, record.loc[(record["decision"] == "clear") & (record["n"] > 0), "level"].dropna()
    )
    reason[(reason < 0) & ~tried[most_likely(memberships)]] = len(REFERRALS)
    _, first, of_row = np.unique(sets @ 2 ** np.arange(len(classes)), True, True)
    words = {
        "predicted": classes[most_likely(memberships)],
        "refer": np.where(reason < 0, "no", "yes"),
        "reason": np.array([*REFERRALS, UNTRIED, None])[reason],
        "band": np.array(BANDS)[bands.of(memberships)],
        "prediction_set": np.array(["; ".join(classes[row]) for row in sets[first]])[of_row],
    }
    numbers = pd.DataFrame(memberships, columns=[f"membership:{name}" for name in classes])
    return pd.DataFrame(words, dtype="str").join(numbers)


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


def decisions(
    sample: Sample, memberships: Floats, sets: Mask, bands: Bands, resamples: Resamples
) -> pd.DataFrame:
    """Return the `share` and the accuracy (`estimate`) of each `decision`, and of each reason.

    Clear cases are also given by the class assigned, in `level`, since a rule that is accurate
    overall may clear only one class.
    """
    reason = referrals(memberships, sets, bands, sample.predictors.notna().all(axis=1).to_numpy())
    predicted, clear = most_likely(memberships), reason < 0
    groups: dict[tuple[str, str | None, str | None], Mask] = {("clear", None, None): clear}
    groups |= {("clear", None, c): clear & (predicted == k) for k, c in enumerate(sample.classes)}
    groups |= {("refer", None, None): ~clear}
    groups |= {("refer", text, None): reason == index for index, text in enumerate(REFERRALS)}
    names = pd.DataFrame(list(groups), columns=["decision", "reason", "level"], dtype="str")
    right = predicted == sample.y
    return names.join(pd.DataFrame(rate(right, rows, resamples) for rows in groups.values()))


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
