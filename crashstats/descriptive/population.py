"""Totals, means and proportions of a population, from a survey sample."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from crashstats.core.crosstab import ordered_codes, share
from crashstats.core.design import Floats, Integers, Mask, Survey
from crashstats.core.sample import is_factor
from crashstats.inference import variance
from crashstats.inference.proportions import Groups, design_interval
from crashstats.levels import unknown_name

Metric = Literal["total", "mean", "proportion"]
ALL_ROWS = "(All rows)"


def population_estimates(
    columns: pd.DataFrame, by: pd.Series | None, survey: Survey, metric: Metric
) -> pd.DataFrame:
    """Return a row for each variable, level and `group` of the factor `by`.

    Each group keeps the whole design. A variable's unknown rows are left out of its means and
    proportions, and have their own row among a factor's totals. `n` counts the sample rows behind
    an estimate. `deff` is its variance over that of simple random sampling with replacement.
    """
    group = np.zeros(len(columns), np.intp)
    names: list[str | None] = [None]
    if by is not None:
        group, levels = ordered_codes(by)
        names = [*levels, unknown_name(levels)]
    survey = survey.of("overall" if by is None else "levels")
    seen = np.bincount(group, minlength=len(names)) > 0
    frames = []
    for name, column in columns.items():
        for level, known, values in _measures(column, metric):
            found = _estimate(values[known], group[known], len(names), survey.take(known), metric)
            if is_factor(column):
                found["n"] = np.bincount(group, values, len(names)).astype(np.int64)
            about = {"variable": name, "level": level, "group": names, "metric": metric}
            frames.append(pd.DataFrame(about | found)[seen])
    return pd.concat(frames, ignore_index=True).assign(**variance.design_columns(survey))


def _measures(column: pd.Series, metric: Metric) -> Iterator[tuple[str | None, Mask, Floats]]:
    known = column.notna().to_numpy()
    if not is_factor(column):
        yield None, known, column.to_numpy()
        return
    codes, levels = ordered_codes(column)
    if metric == "total" and not known.all():
        levels, known = [*levels, unknown_name(levels)], np.ones(len(column), bool)
    for code, level in enumerate(levels):
        yield level, known, (codes == code).astype(float)


def _estimate(
    values: Floats, group: Integers, size: int, survey: Survey, metric: Metric
) -> dict[str, Any]:
    def sums(of: Floats | float) -> Floats:
        return np.bincount(group, survey.weights * of, size).astype(float)

    n, population, total = np.bincount(group, minlength=size), sums(1.0), sums(values)
    mean = share(total, population)
    residuals = values - np.nan_to_num(mean)[group]
    simple = share(share(sums(residuals**2), population), n - 1.0)
    if metric == "total":
        estimate, scores, simple = total, values, simple * population**2
    else:
        estimate, scores = mean, np.nan_to_num(share(residuals, population[group]))
    variances = np.diag(variance.group_covariance(survey, group, size, scores))
    error = np.where(population > 0, variance.standard_errors(variances), np.nan)
    groups = Groups.of(survey, group, size)
    margin = groups.multiplier * error
    found = {"conf_low": estimate - margin, "conf_high": estimate + margin}
    if metric == "proportion":
        found = design_interval(estimate, error, groups)
    columns = {"n": n, "estimate": estimate, "std_error": error}
    return (
        columns
        | found
        | {"df": groups.df, "deff": share(variances, simple), "clusters": groups.clusters}
    )
