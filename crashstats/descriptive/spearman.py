"""Spearman's rank correlation, from the counts of each pair of values."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.crosstab import mid_ranks
from crashstats.core.design import Floats, Integers, Survey
from crashstats.inference import variance
from crashstats.inference.few_clusters import effective_clusters
from crashstats.inference.wald import critical_value, wald

COLUMNS = ("n", "estimate", "std_error", "conf_low", "conf_high", "statistic", "df", "p_value")
_RUNS = 50
Coded = tuple[Integers, Any]


def correlation(first: Coded, second: Coded, survey: Survey | None) -> dict[str, Any]:
    """Return rho with its interval and test, over the rows known in both. Ties share a rank."""
    (a, a_values), (b, b_values) = first, second
    if a.max(initial=0) == len(a_values) or b.max(initial=0) == len(b_values):
        known = (a < len(a_values)) & (b < len(b_values))
        a, b, survey = a[known], b[known], survey and survey.take(known)
    cell, size = a * len(b_values) + b, len(a_values) * len(b_values)
    cell, keys = pd.factorize(cell) if size > len(cell) else (cell, np.arange(size))
    weights = np.bincount(cell, None if survey is None else survey.weights, len(keys))
    row = dict.fromkeys(COLUMNS, np.nan) | {"n": len(cell)}
    method = {"method": "t approximation" if survey is None else "linearised"}
    sides = np.divmod(keys, max(len(b_values), 1))
    if any(np.count_nonzero(np.bincount(side, weights)) < 2 for side in sides):
        return row | method
    rho, ranks = _rho(sides, weights)
    counts = weights if survey is None else np.bincount(cell, minlength=len(keys))
    pooled = _pooled(sides, counts.astype(float))
    row["fewest_events"] = _fewest(*pooled)
    if survey is None:
        own = (rho, ranks) if pooled[0] is sides else _rho(*pooled)
        linearised = np.sqrt(pooled[1] @ _influence(*pooled, *own) ** 2)
        return row | _t_inference(rho, len(cell), linearised) | method
    clusters = min(_fewest_clusters(survey, side[cell]) for side in sides)
    influence = _influence(sides, weights.astype(float), rho, ranks)[cell]
    return row | _design_inference(rho, influence, survey, clusters) | method


def _rho(sides: Any, weights: Any) -> tuple[float, list[Floats]]:
    """Return the correlation in a table's cells, and each cell's two centred ranks."""
    shares = weights / weights.sum()
    ranks = [mid_ranks(np.bincount(side, shares))[side] - 0.5 for side in sides]
    spreads = [shares @ rank**2 for rank in ranks]
    return float(np.clip(shares @ (ranks[0] * ranks[1]) / np.sqrt(np.prod(spreads)), -1, 1)), ranks


def _pooled(sides: Any, counts: Floats) -> tuple[Any, Floats]:
    """Return the table with each variable's values in at most 50 runs, enough for an error."""
    if len(counts) <= _RUNS:
        return sides, counts
    a, b = (side * _RUNS // max(side.max() + 1, _RUNS) for side in sides)
    table = np.bincount(a * _RUNS + b, counts).astype(float)
    filled = np.flatnonzero(table)
    pooled = np.divmod(filled, _RUNS)
    return (pooled, table[filled]) if all(map(np.ptp, pooled)) else (sides, counts)


def _fewest(sides: Any, counts: Floats) -> float:
    """Return the least count in the table of each variable's rows below and above its middle.

    Where neither has two values, and so an event, it is the least of that table's margins.
    """
    a, b = (_halves(side, counts) for side in sides)
    table = np.bincount(2 * a + b, counts, 4).reshape(2, 2)
    if min(np.count_nonzero(np.bincount(side, counts)) for side in sides) == 2:
        return float(table.min())
    return float(min(table.sum(axis=0).min(), table.sum(axis=1).min()))


def _fewest_clusters(survey: Survey, codes: Integers) -> float:
    return float(effective_clusters(survey, _halves(codes, survey.weights), 2).min())


def _halves(codes: Integers, weights: Floats) -> Integers:
    """Return 1 above the cut that is nearest to halving the weight, and 0 below it."""
    below = np.bincount(codes, weights).cumsum()
    return np.asarray(codes > np.abs(below[:-1] - below[-1] / 2).argmin(), np.intp)


def _t_inference(rho: float, n: int, linearised: float) -> dict[str, Any]:
    """Return the usual t test, and the interval of the values that the same pivot accepts.

    The pivot is (r − ρ) √(n − 2) / √((1 − r²)(1 − ρ²)), after Kraemer (1973), Journal of the
    American Statistical Association 68, 1004-1008. With many ties the `linearised` error of a
    correlation may be the larger, and the interval then widens with it, but not across zero.
    """
    if n < 3:
        return {"estimate": rho}
    df = n - 2
    with np.errstate(divide="ignore"):
        z = np.arctanh(rho)
    critical = float(critical_value(df))
    statistic, margin = np.sinh(z) * np.sqrt(df), np.arcsinh(critical / np.sqrt(df))
    wider = max(margin, critical * linearised / max(1 - rho**2, 1e-12))
    limits = np.array([abs(z) - wider, abs(z) + wider])
    if limits[0] <= 0 < abs(z) - margin:  # it leaves out zero exactly when the test does
        limits[0] = 1e-12
    low, high = np.sort(np.tanh(np.copysign(1, z) * limits))
    return {
        "estimate": rho,
        "std_error": (1 - rho**2) / np.sqrt(df),
        "conf_low": low,
        "conf_high": high,
        "statistic": statistic,
        "df": df,
        "p_value": 2 * special.stdtr(df, -abs(statistic)),
    }


def _influence(sides: Any, weights: Floats, rho: float, ranks: list[Floats]) -> Floats:
    """Return the derivative of rho in each cell's weight, which also moves the ranks."""
    total = float(weights.sum())
    shares = weights / total
    spreads = [np.sqrt(shares @ rank**2) for rank in ranks]
    a, b = (rank / spread for rank, spread in zip(ranks, spreads, strict=True))
    derivative = a * b - rho / 2 * (a**2 + b**2)
    for side, residual, spread in zip(sides, (b - rho * a, a - rho * b), spreads, strict=True):
        mass = np.bincount(side, shares * residual)
        derivative -= ((mass.cumsum() - mass / 2) / spread)[side]
    return np.asarray((derivative - shares @ derivative) / total)


def _design_inference(
    rho: float, influence: Floats, survey: Survey, clusters: float
) -> dict[str, Any]:
    """Return the t test and interval on Fisher's z scale, with the design's degrees of freedom."""
    if abs(rho) > 1 - 1e-12:
        return {"estimate": rho}
    spread = variance.group_covariance(survey, np.zeros(len(influence), np.intp), 1, influence)
    error = variance.standard_errors(spread[0])
    found = wald(np.arctanh([rho]), error / (1 - rho**2), variance.design_df(survey), clusters)
    columns = {key: float(value[0]) for key, value in found.items()}
    limits = {key: np.tanh(columns[key]) for key in ("conf_low", "conf_high")}
    return columns | limits | {"estimate": rho, "std_error": float(error[0])}
