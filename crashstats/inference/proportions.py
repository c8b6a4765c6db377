"""95% intervals for proportions."""

from typing import Any

import numpy as np
from scipy import special

from crashstats.core.crosstab import share
from crashstats.core.design import Floats, Integers, Survey
from crashstats.inference.wald import critical_value


def wilson(rate: Floats, n: Floats) -> dict[str, Any]:
    """Return rates with binomial standard errors and Wilson's score intervals."""
    from statsmodels.stats.proportion import proportion_confint

    size = np.where(n > 0, n, np.nan)
    low, high = proportion_confint(rate * size, size, method="wilson")
    return {
        "estimate": rate,
        "std_error": np.sqrt(rate * (1 - rate) / size),
        "conf_low": np.where(rate == 0, 0, low),
        "conf_high": np.where(rate == 1, 1, high),
    }


def design_interval(
    rate: Floats, std_error: Floats, df: Floats, effective_n: Floats
) -> dict[str, Any]:
    """Return rates with t intervals on the logit scale, as R's `svyciprop` gives.

    A rate of 0 or 1 has no logit, and gets Wilson's interval on the effective sample size.
    """
    inside = (rate > 0) & (rate < 1)
    safe = np.where(inside, rate, 0.5)
    margin = critical_value(df) * std_error / (safe * (1 - safe))
    edge = wilson(rate, effective_n)
    return {
        "estimate": rate,
        "std_error": std_error,
        "conf_low": np.where(inside, special.expit(special.logit(safe) - margin), edge["conf_low"]),
        "conf_high": np.where(
            inside, special.expit(special.logit(safe) + margin), edge["conf_high"]
        ),
    }


def effective_sizes(survey: Survey, group: Integers, size: int) -> Floats:
    """Return Kish's effective number of rows in each group, over any stated design effect."""
    total, squares = (np.bincount(group, survey.weights**power, size) for power in (1, 2))
    return share(total.astype(float) ** 2, squares * survey.design.design_effect)
