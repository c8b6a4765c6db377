"""Wald intervals and tests. An interval and its p-value always come from the same pivot."""

from typing import Any

import numpy as np
from scipy import special

from crashstats.core.design import Floats
from crashstats.inference.few_clusters import allowance


def critical_value(df: Floats | float) -> Floats:
    """Return the multiplier of a 95% interval: Student's, or the normal one for infinite `df`."""
    return np.asarray(special.stdtrit(np.where(np.greater(df, 0), df, np.nan), 0.975))


def wald(
    estimate: Floats, std_error: Floats, df: Floats | float, clusters: Floats | float = np.inf
) -> dict[str, Any]:
    """Return the columns of estimates with 95% intervals and two-sided tests against zero.

    `clusters` is the effective number that each estimate rests on.
    """
    factor, df = allowance(clusters, df)
    usable = np.where(std_error > 0, std_error * factor, np.nan)
    statistic = estimate / usable
    margin = critical_value(df) * usable
    return {
        "estimate": estimate,
        "std_error": std_error,
        "conf_low": estimate - margin,
        "conf_high": estimate + margin,
        "statistic": statistic,
        "df": np.where(np.isfinite(df) & np.isfinite(statistic), df, np.nan),
        "p_value": 2 * special.stdtr(np.where(np.greater(df, 0), df, np.nan), -np.abs(statistic)),
    }


def as_ratios(columns: dict[str, Any]) -> dict[str, Any]:
    """Return log ratios and their limits as ratios. `std_error` stays on the log scale."""
    with np.errstate(over="ignore"):
        return columns | {
            key: np.exp(columns[key]) for key in ("estimate", "conf_low", "conf_high")
        }


def chi_square(statistic: float, df: float, method: str) -> dict[str, Any]:
    p_value = special.chdtrc(df, statistic)
    return {"statistic": statistic, "df": df, "p_value": p_value, "method": method}


def f_test(statistic: float, df: float, df_denominator: float, method: str) -> dict[str, Any]:
    p_value = special.fdtrc(df, df_denominator, statistic) if df_denominator > 0 else np.nan
    return {
        "statistic": statistic,
        "df": df,
        "df_denominator": df_denominator,
        "p_value": p_value,
        "method": method,
    }


def wald_statistic(estimate: Floats, covariance: Floats) -> float:
    """Return `b' V⁻¹ b`, or NaN if there is nothing to test or V is singular."""
    variances = np.diag(covariance)
    if len(estimate) == 0 or not (variances > 0).all():
        return np.nan
    scale = np.sqrt(variances)
    values, vectors = np.linalg.eigh(covariance / np.outer(scale, scale))
    if values[0] < 1e-10 * values[-1]:
        return np.nan
    return float(((vectors.T @ (estimate / scale)) ** 2 / values).sum())


def joint_test(
    estimate: Floats, covariance: Floats, df: float, adjusted: bool = True
) -> dict[str, Any]:
    """Return the Wald test that all of `estimate` is zero.

    With a design's finite `df`, it is the `adjusted` F test, which allows for the noise in the
    covariance (Korn and Graubard 1990, The American Statistician 44, 270-276).
    """
    size, statistic = len(estimate), wald_statistic(estimate, covariance)
    if np.isinf(df):
        return chi_square(statistic, size, "Wald chi-square test")
    left = df - size + 1 if adjusted else df
    scaled = statistic * left / (df * size) if size and left > 0 else np.nan
    return f_test(scaled, size, left, "adjusted Wald F test")
