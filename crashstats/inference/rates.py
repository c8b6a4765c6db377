"""Rates within groups of held-out rows, with intervals that hold at 0% and 100%."""

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.inference.proportions import wilson
from crashstats.inference.resamples import Resamples


def group_rates(event: Mask, group: Integers, groups: int, resamples: Resamples) -> pd.DataFrame:
    """Return each group's `n`, its `share` of the weight, and its rate as `estimate`.

    Limits are Wilson's, on the rows that the group is worth: Kish's effective number, over any
    stated design effect, and fewer where the rows come in clusters.
    """
    weights = resamples.weights
    totals = np.bincount(2 * group + event, weights, 2 * groups).reshape(groups, 2)
    weight = totals.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = totals[:, 1] / weight
        kish = weight**2 / np.bincount(group, weights**2, groups)
        worth = kish / resamples.design_effect
        if resamples.clustered:
            by_clusters = _clustered_worth(event, group, rates, resamples)
            worth = np.fmin(kish, by_clusters) / resamples.widening**2
        limits = wilson(rates, worth)
    sizes = {"n": np.bincount(group, minlength=groups), "share": weight / weight.sum()}
    return pd.DataFrame(sizes | limits).drop(columns="std_error")


def _clustered_worth(event: Mask, group: Integers, rates: Floats, resamples: Resamples) -> Floats:
    """Return the rows whose binomial variance is that between the group's clusters.

    At 0% or 100%, or in one cluster, that variance says nothing, and a cluster counts as one row.
    """
    cell, shape = resamples.unit * len(rates) + group, (len(resamples.times), len(rates))
    size, hits = (
        np.bincount(cell, resamples.weights * marked, np.prod(shape)).reshape(shape)
        for marked in (1, event)
    )
    squares, spread = size.sum(axis=0) ** 2, ((hits - rates * size) ** 2).sum(axis=0)
    telling = (rates > 0) & (rates < 1) & (np.count_nonzero(size, axis=0) > 1)
    worth = np.where(telling, rates * (1 - rates) / spread, 1 / (size**2).sum(axis=0))
    return np.asarray(worth * squares)


def rate(event: Mask, among: Mask, resamples: Resamples) -> dict[str, float]:
    """Return `group_rates` for one group of rows."""
    return dict(group_rates(event, among.astype(np.intp), 2, resamples).to_dict("records")[1])
