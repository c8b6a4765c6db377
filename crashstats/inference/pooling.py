"""Rubin's rules, for estimates and for joint tests. One fit is pooled with itself, unchanged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats
from crashstats.inference.few_clusters import FEW, FEWEST, allowance
from crashstats.inference.wald import joint_test, wald

_COUNTS = ("n", "events", "fewest_events")


def rubin(estimates: Floats, variances: Floats, df: float) -> tuple[Floats, Floats, Floats]:
    """Return the estimate, standard error and degrees of freedom, from a row for each imputation.

    `df` is that of complete data. Source: Barnard and Rubin (1999), Biometrika 86, 948-955.
    """
    m = len(estimates)
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    with np.errstate(invalid="ignore", divide="ignore"):
        missing = between / total
        pooled_df = 1 / (missing**2 / (m - 1) + 1 / _observed_df(df, missing))
    return estimates.mean(axis=0), np.sqrt(total), pooled_df


def pooled(frames: Sequence[pd.DataFrame], df: float) -> pd.DataFrame:
    """Return one frame of Wald estimates from each imputation's. Counts are means, rounded.

    A row that some imputation could not estimate has no estimate, and that one's `status`.
    """
    if len(frames) == 1:
        return frames[0]

    def each(key: str) -> Any:
        return np.array([frame[key] for frame in frames])

    usable = np.isin(statuses := each("status"), ["estimated", "reference"])
    variables = frames[0]["variable"]
    moved = variables.isin(variables[np.ptp((statuses == "reference") * 1, axis=0) > 0]).to_numpy()
    statuses = np.where(moved & usable, "aliased", statuses)  # they have no common reference
    usable &= ~moved
    estimates = np.where(usable, each("estimate"), np.nan)
    clusters = each("clusters").mean(axis=0)  # NaN without a design
    counts = {k: each(k).mean(axis=0).round() for k in _COUNTS if k in frames[0]}
    return frames[0].assign(
        **wald(*rubin(estimates, each("std_error") ** 2, df), clusters),
        **{key: values.astype(frames[0][key].dtype) for key, values in counts.items()},
        clusters=clusters,
        overlap=each("overlap").mean(axis=0) >= 0.5,
        status=statuses[usable.argmin(axis=0), np.arange(len(clusters))],
    )


@dataclass(frozen=True)
class Hypothesis:
    """That all of `estimate` is zero. A NaN is left out. Each has its effective `clusters`."""

    estimate: Floats
    covariance: Floats
    clusters: Floats


def pooled_test(each: Sequence[Hypothesis], df: float) -> dict[str, Any]:
    """Return the Wald test of one fit, or over imputations the D1 test.

    Source: Li, Raghunathan and Rubin (1991), J. American Statistical Association 86, 1065-1073.
    """
    if len({len(one.estimate) for one in each}) > 1:
        return joint_test(np.empty(0), np.empty((0, 0)), df)
    estimates = np.array([one.estimate for one in each])
    clusters = np.mean([one.clusters for one in each], axis=0)
    kept = np.isfinite(estimates).all(axis=0) & (clusters >= FEWEST)
    estimates, clusters = estimates[:, kept], clusters[kept]
    within = np.mean([one.covariance[np.ix_(kept, kept)] for one in each], axis=0)
    if len(each) == 1 or not kept.any():
        return _allowing(estimates[0], within, df, clusters)
    m, size = estimates.shape
    between = np.atleast_2d(np.cov(estimates.T))
    rise = (1 + 1 / m) * np.trace(np.linalg.pinv(within, hermitian=True) @ between) / size
    rise, t = max(rise, 1e-12), size * (m - 1)
    large = 4 + (t - 4) * (1 + (1 - 2 / t) / rise) ** 2
    own = large if t > 4 else t * (1 + 1 / size) * (1 + 1 / rise) ** 2 / 2
    left = 1 / (1 / own + 1 / _observed_df(df, rise / (1 + rise)))
    mean, total = estimates.mean(axis=0), (1 + rise) * within
    return _allowing(mean, total, left, clusters, df < np.inf) | {"method": "pooled F test"}


def _observed_df(df: float, missing: Any) -> Any:
    return np.inf if np.isinf(df) else (df + 1) / (df + 3) * df * (1 - missing)


def _allowing(
    estimate: Floats, covariance: Floats, df: float, clusters: Floats, adjusted: bool = True
) -> dict[str, Any]:
    """Return the joint test, with each estimate from few clusters worth only its own p-value.

    The variance that this adds may be its own or its reference's, so the larger p is taken.
    """
    if not (clusters < FEW).any():
        return joint_test(estimate, covariance, df, adjusted)
    variances, (factor, own_df) = np.diag(covariance), allowance(clusters, df)
    with np.errstate(invalid="ignore", divide="ignore"):
        t = np.maximum(np.abs(estimate) / np.sqrt(variances), 1e-3)
        wider = np.where(
            clusters < FEW, t / -special.stdtrit(df, special.stdtr(own_df, -t / factor)), 1
        )
    widened = covariance * np.outer(wider, wider), covariance + np.diag(variances * (wider**2 - 1))
    tests = (joint_test(estimate, one, df, adjusted) for one in widened)
    return max(tests, key=lambda test: test["p_value"])
