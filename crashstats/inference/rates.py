"""Rates within groups of held-out rows, with intervals that hold at 0% and 100%."""

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Integers, Mask
from crashstats.inference.proportions import wilson
from crashstats.inference.resamples import Resamples


def group_rates(event: Mask, group: Integers, groups: int, resamples: Resamples) -> pd.DataFrame:
    """Return each group's `n`, its `share` of the weight, and its rate as `estimate`.

    Limits are Wilson's, on the rows that the group is worth: Kish's effective number, over any
    stated design effect, and fewer where the rows come in clusters.
    """
    totals = np.bincount(2 * group + event, resamples.weights, 2 * groups).reshape(groups, 2)
    weight = totals.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = totals[:, 1] / weight
        limits = wilson(rates, worth(event, group, rates, resamples))
    sizes = {"n": np.bincount(group, minlength=groups), "share": weight / weight.sum()}
    return pd.DataFrame(sizes | limits).drop(columns="std_error")


def worth(event: Mask, group: Integers, rates: Floats, resamples: Resamples) -> Floats:
    """Return the number of independent, equally weighted rows that each group is worth."""
    total, squares = (np.bincount(group, resamples.weights**p, len(rates)) for p in (1, 2))
    with np.errstate(invalid="ignore", divide="ignore"):
        kish = total**2 / squares
        if not resamples.clustered:
            return np.asarray(kish / resamples.design_effects["levels"])
        by_clusters = _clustered_worth(event, group, rates, resamples)
    return np.asarray(np.fmin(kish, by_clusters) / resamples.widening("levels") ** 2)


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


def against_the_rest(event: Mask, among: Mask, resamples: Resamples) -> dict[str, float]:
    """Return the score test that a group has the other rows' rate, and its fewest events."""
    group, weights = among.astype(np.intp), resamples.weights
    cells = 2 * group + event
    totals, overall = np.bincount(cells, weights, 4).reshape(2, 2), np.average(event, None, weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = totals[:, 1] / totals.sum(axis=1)
        spread = overall * (1 - overall) * (1 / worth(event, group, rates, resamples)).sum()
        p_value = 2 * special.ndtr(-np.abs(rates[1] - rates[0]) / np.sqrt(spread))
    fewest = np.bincount(cells, minlength=4)[2 * among.all() :].min()
    return {"overall": float(overall), "p_value": float(p_value), "fewest_events": int(fewest)}
