"""Spearman's rank correlation, from the counts of each pair of values."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.crosstab import mid_ranks, ordered_codes
from crashstats.core.design import Floats, Integers, Survey
from crashstats.core.sample import Sample, is_factor, require_variables
from crashstats.inference import variance
from crashstats.inference.wald import critical_value, wald

_COLUMNS = ("n", "estimate", "std_error", "conf_low", "conf_high", "statistic", "df", "p_value")
Coded = tuple[Integers, Any]


def spearman(sample: Sample) -> pd.DataFrame:
    """Return each variable's correlation with the outcome, over the rows where it is known.

    Ties get their mean rank. A factor is ranked in the order of its levels, of which it has
    `levels`. `outcome` is the class that ranks highest, and `classes` their number.
    """
    require_variables(sample.predictors)
    about = {"outcome": sample.classes[-1], "classes": len(sample.classes)}
    return spearman_with(sample.predictors, sample.outcome, sample.survey, about)


def spearman_with(
    columns: pd.DataFrame, outcome: pd.Series, survey: Survey | None, about: dict[str, Any]
) -> pd.DataFrame:
    """Return each typed column's correlation with a factor or a number, then `about`."""
    coded, about = ordered_codes(outcome), about | variance.design_columns(survey)
    return pd.DataFrame(
        {"variable": name, "levels": len(column.array.categories) if is_factor(column) else np.nan}
        | _correlation(ordered_codes(column), coded, survey)
        | about
        for name, column in columns.items()
    )


def spearman_matrix(columns: pd.DataFrame, survey: Survey | None) -> pd.DataFrame:
    """Return a row for each pair of typed columns, `variable` and `other`, pairwise complete."""
    coded = {name: ordered_codes(column) for name, column in columns.items()}
    design = variance.design_columns(survey)
    return pd.DataFrame(
        {"variable": a, "other": b} | _correlation(coded[a], coded[b], survey) | design
        for a, b in combinations(coded, 2)
    )


def _correlation(first: Coded, second: Coded, survey: Survey | None) -> dict[str, Any]:
    (a, a_values), (b, b_values) = first, second
    if a.max(initial=0) == len(a_values) or b.max(initial=0) == len(b_values):
        known = (a < len(a_values)) & (b < len(b_values))
        a, b, survey = a[known], b[known], survey and survey.take(known)
    cell, size = a * len(b_values) + b, len(a_values) * len(b_values)
    cell, keys = pd.factorize(cell) if size > len(cell) else (cell, np.arange(size))
    weights = np.bincount(cell, None if survey is None else survey.weights, len(keys))
    row = dict.fromkeys(_COLUMNS, np.nan) | {"n": len(cell)}
    method = {"method": "t approximation" if survey is None else "linearised"}
    sides = np.divmod(keys, max(len(b_values), 1))
    if any(np.count_nonzero(np.bincount(side, weights)) < 2 for side in sides):
        return row | method
    shares = weights / weights.sum()
    ranks = [mid_ranks(np.bincount(side, shares))[side] - 0.5 for side in sides]
    spreads = [shares @ rank**2 for rank in ranks]
    rho = float(np.clip(shares @ (ranks[0] * ranks[1]) / np.sqrt(np.prod(spreads)), -1, 1))
    if survey is None:
        return row | _t_inference(rho, len(cell)) | method
    influence = _influence(sides, ranks, shares, rho) / weights.sum()
    return row | _design_inference(rho, influence[cell], survey) | method


def _t_inference(rho: float, n: int) -> dict[str, Any]:
    """Return the usual t test, and the interval of the values that the same pivot accepts.

    The pivot is (r − ρ) √(n − 2) / √((1 − r²)(1 − ρ²)), after Kraemer (1973), Journal of the
    American Statistical Association 68, 1004-1008.
    """
    if n < 3:
        return {"estimate": rho}
    df = n - 2
    with np.errstate(divide="ignore"):
        z = np.arctanh(rho)
    statistic, margin = np.sinh(z) * np.sqrt(df), np.arcsinh(critical_value(df) / np.sqrt(df))
    return {
        "estimate": rho,
        "std_error": (1 - rho**2) / np.sqrt(df),
        "conf_low": np.tanh(z - margin),
        "conf_high": np.tanh(z + margin),
        "statistic": statistic,
        "df": df,
        "p_value": 2 * special.stdtr(df, -abs(statistic)),
    }


def _influence(sides: Any, ranks: list[Floats], shares: Floats, rho: float) -> Floats:
    """Return the derivative of rho in each cell's share, which also moves the ranks."""

    def moment(j: int, k: int) -> Floats:
        derivative = ranks[j] * ranks[k]
        for side, other in ((sides[j], ranks[k]), (sides[k], ranks[j])):
            mass = np.bincount(side, shares * other)
            derivative -= (mass.cumsum() - mass / 2)[side]
        return derivative - shares @ derivative

    a, b = (shares @ rank**2 for rank in ranks)
    return np.asarray(
        moment(0, 1) / np.sqrt(a * b) - rho / 2 * (moment(0, 0) / a + moment(1, 1) / b)
    )


def _design_inference(rho: float, influence: Floats, survey: Survey) -> dict[str, Any]:
    """Return the t test and interval on Fisher's z scale, with the design's degrees of freedom."""
    if abs(rho) > 1 - 1e-12:
        return {"estimate": rho}
    spread = variance.group_covariance(survey, np.zeros(len(influence), np.intp), 1, influence)
    error = variance.standard_errors(spread[0])
    found = wald(np.arctanh([rho]), error / (1 - rho**2), variance.design_df(survey))
    columns = {key: float(value[0]) for key, value in found.items()}
    limits = {key: np.tanh(columns[key]) for key in ("conf_low", "conf_high")}
    return columns | limits | {"estimate": rho, "std_error": float(error[0])}
