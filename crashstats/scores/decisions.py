"""Which cases are decided, and which are referred to a person."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.proportions import wilson
from crashstats.inference.rates import rate, worth
from crashstats.inference.resamples import Resamples
from crashstats.scores.confusion import most_likely
from crashstats.scores.triage import BANDS, Bands, highest, prediction_sets

REFERRALS = ("missing value", "class never decided", "low membership")


def decision_thresholds(train: Sample, held_out: Floats, accuracy: float) -> Floats:
    """Return the membership from which each class is decided, or NaN if it never is.

    It is the lowest at which the Wilson lower limit of the accuracy reaches `accuracy`, among
    complete cases given that class. `held_out` must come from models that did not see those rows.
    """
    predicted, top, weights = most_likely(held_out), highest(held_out), train.weights
    usable, right = _complete(train) & (weights > 0), predicted == train.y
    resamples, thresholds = Resamples.draw(train, 0, 1), np.full(held_out.shape[1], np.nan)
    for k in np.unique(predicted[usable]):
        own = usable & (predicted == k)
        values, place = np.unique(-top[own], return_inverse=True)
        total, squares, hits = (
            np.bincount(place, w[own]).cumsum() for w in (weights, weights**2, weights * right)
        )
        rates, kish = np.minimum(hits / total, 1), total**2 / squares
        whole = worth(right, own.astype(np.intp), np.full(2, rates[-1]), resamples)[1]
        reached = wilson(rates, kish * whole / kish[-1])["conf_low"] >= accuracy
        thresholds[k] = -values[reached][-1] if reached.any() else np.nan
    return thresholds


def referrals(memberships: Floats, thresholds: Floats, complete: Mask) -> Integers:
    """Return each case's first reason in `REFERRALS` to go to a person, or −1 if it is decided."""
    own = thresholds[most_likely(memberships)]
    reasons = [~complete, np.isnan(own), highest(memberships) < own - 1e-10]
    return np.select(reasons, range(len(REFERRALS)), -1)


def advice(memberships: Floats, thresholds: pd.DataFrame, bands: Bands) -> pd.DataFrame:
    """Return each complete case's class, referral, band, set and memberships, in words.

    `thresholds` has each class's `level`, its `threshold` for the sets, and `decide_from`.
    """
    classes = thresholds["level"].to_numpy(object)
    sets = prediction_sets(memberships, thresholds["threshold"].to_numpy())
    limits = thresholds["decide_from"].to_numpy(float)
    reason = referrals(memberships, limits, np.ones(len(sets), bool))
    _, first, of_row = np.unique(sets @ 2 ** np.arange(len(classes)), True, True)
    words = {
        "predicted": classes[most_likely(memberships)],
        "refer": np.where(reason < 0, "no", "yes"),
        "reason": np.array([*REFERRALS, None])[reason],
        "band": np.array(BANDS)[bands.of(memberships)],
        "prediction_set": np.array(["; ".join(classes[row]) for row in sets[first]])[of_row],
    }
    numbers = pd.DataFrame(memberships, columns=[f"membership:{name}" for name in classes])
    return pd.DataFrame(words, dtype="str").join(numbers)


def reasons_for(sample: Sample, memberships: Floats, thresholds: Floats) -> Integers:
    return referrals(memberships, thresholds, _complete(sample))


def decisions(
    sample: Sample, memberships: Floats, reason: Integers, resamples: Resamples
) -> pd.DataFrame:
    """Return the `share` and the accuracy (`estimate`) of each `decision`, and of each reason.

    Decided cases are also given by the class assigned, in `level`, since a rule that is accurate
    overall may be poor for one class.
    """
    predicted, decided = most_likely(memberships), reason < 0
    by_class = enumerate(sample.classes)
    groups: Mapping[tuple[str, str | None, str | None], Mask] = {
        ("decided", None, None): decided,
        **{("decided", None, level): decided & (predicted == k) for k, level in by_class},
        ("referred", None, None): ~decided,
        **{("referred", text, None): reason == at for at, text in enumerate(REFERRALS)},
    }
    names = pd.DataFrame(list(groups), columns=["decision", "reason", "level"], dtype="str")
    right = predicted == sample.y
    return names.join(pd.DataFrame(rate(right, rows, resamples) for rows in groups.values()))


def _complete(sample: Sample) -> Mask:
    return np.asarray(sample.predictors.notna().all(axis=1))
