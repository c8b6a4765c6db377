"""95% intervals for proportions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from crashstats.core.crosstab import share
from crashstats.core.design import Floats, Integers, Survey
from crashstats.inference.few_clusters import FEW, allowance, effective_clusters
from crashstats.inference.variance import design_df, group_df
from crashstats.inference.wald import critical_value
from crashstats.parallel import importing


def wilson(rate: Floats, n: Floats) -> dict[str, Any]:
    """Return rates with binomial standard errors and Wilson's score intervals."""
    with importing:
        from statsmodels.stats.proportion import proportion_confint

    size = np.where(n > 0, n, np.nan)
    low, high = proportion_confint(rate * size, size, method="wilson")
    return {
        "estimate": rate,
        "std_error": np.sqrt(rate * (1 - rate) / size),
        "conf_low": np.where((rate == 0) & (n > 0), 0, low),
        "conf_high": np.where((rate == 1) & (n > 0), 1, high),
    }


@dataclass(frozen=True)
class Groups:
    """For each group of a survey's rows: its effective `clusters`, and what its intervals use.

    `multiplier` is on the standard error. `worth` is Kish's effective number of rows over any
    stated design effect; in few clusters, each counts as one row.
    """

    clusters: Floats
    df: Floats
    multiplier: Floats
    worth: Floats

    @classmethod
    def of(cls, survey: Survey, group: Integers, size: int) -> Self:
        clusters = effective_clusters(survey, group, size)
        held = group_df(survey, group, size)  # zero if each of its clusters has its own stratum
        own_df = np.where(
            (clusters < FEW) | (held < 1),
            np.minimum(design_df(survey), np.maximum(clusters - 1, 1)),
            held,
        )
        factor, df = allowance(clusters, own_df)
        total, squares = (np.bincount(group, survey.weights**power, size) for power in (1, 2))
        rows = np.where(clusters < FEW, clusters, share(total.astype(float) ** 2, squares))
        worth = np.where(np.isnan(factor), np.nan, rows / survey.effect)
        return cls(
            clusters, np.where(np.isnan(factor), np.nan, df), critical_value(df) * factor, worth
        )


def design_interval(rate: Floats, std_error: Floats, groups: Groups) -> dict[str, Any]:
    """Return rates with t intervals on the logit scale, as R's `svyciprop` gives.

    A rate of 0 or 1 has no logit, and gets Wilson's interval on the effective sample size.
    """
    inside = (rate > 0) & (rate < 1)
    safe = np.where(inside, rate, 0.5)
    margin = groups.multiplier * std_error / (safe * (1 - safe))
    edge = wilson(rate, groups.worth)
    return {
        "estimate": rate,
        "std_error": std_error,
        "conf_low": np.where(inside, special.expit(special.logit(safe) - margin), edge["conf_low"]),
        "conf_high": np.where(
            inside, special.expit(special.logit(safe) + margin), edge["conf_high"]
        ),
    }
