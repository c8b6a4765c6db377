"""Rates within groups of held-out rows, with intervals that hold at 0% and 100%."""

import numpy as np
import pandas as pd

from crashstats.stats.design import Integers, Mask
from crashstats.stats.proportions import wilson
from crashstats.stats.resamples import Resamples


def group_rates(event: Mask, group: Integers, groups: int, resamples: Resamples) -> pd.DataFrame:
    """Return each group's `n`, its `share` of the weight, and its rate as `estimate`.

    Limits are Wilson's, on the rows that the group is worth: Kish's effective number, or fewer
    where the resamples of clusters vary more than that implies.
    """
    totals = resamples.totals(2 * group + event, 2 * groups).reshape(-1, groups, 2)
    weight = totals[0].sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = totals[..., 1] / totals.sum(axis=2)
        variance = np.ma.masked_invalid(rates[1:]).var(axis=0).filled(np.nan)
        kish = weight**2 / np.bincount(group, resamples.weights**2, groups)
        worth = np.fmin(kish, rates[0] * (1 - rates[0]) / variance) / resamples.widening**2
        limits = wilson(rates[0], worth)
    sizes = {"n": np.bincount(group, minlength=groups), "share": weight / weight.sum()}
    return pd.DataFrame(sizes | limits).drop(columns="std_error")


def rate(event: Mask, among: Mask, resamples: Resamples) -> dict[str, float]:
    """Return `group_rates` for one group of rows."""
    return dict(group_rates(event, among.astype(np.intp), 2, resamples).to_dict("records")[1])
