"""Each variable against the outcome: counts, shares, rates and a test."""

from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.crosstab import Crosstab, share
from crashstats.core.design import Floats, Survey
from crashstats.core.sample import Sample, is_factor, require_variables
from crashstats.core.unknown import Unknown, check_unknown
from crashstats.descriptive import association
from crashstats.descriptive.summaries import factor_difference, number_difference, summarise
from crashstats.errors import DataError, suggestion
from crashstats.inference import variance
from crashstats.inference.few_clusters import FEW
from crashstats.inference.highlights import FEWEST_EVENTS, survives
from crashstats.inference.proportions import Groups, design_interval, wilson
from crashstats.levels import unknown_name
from crashstats.parallel import importing
from crashstats.seeds import step_seed

_CORRECTIONS = {"holm": "holm", "bonferroni": "bonferroni", "fdr": "fdr_bh"}
TEST_COLUMNS = ("statistic", "df", "df_denominator", "p_value", "method")
EVENT_COLUMNS = (
    "events",
    "estimate",
    "std_error",
    "conf_low",
    "conf_high",
    "rate_unweighted",
    "clusters",
)
Columns = dict[str, Any]


def describe(
    sample: Sample,
    unknown: Unknown = "level",
    *,
    seed: int = 0,
    differences: bool = False,
    correction: str | None = None,
) -> pd.DataFrame:
    """Return a row for each variable and level, with `role` "level", "number" or "unknown".

    `n` and `n:<class>` are unweighted counts. Shares and summaries are weighted under a design.
    With two classes, `events` counts the second, and `estimate` is its rate with a 95% interval.
    A variable's test is repeated on each of its rows. Unknown values always have a row; with
    `unknown="drop"` they are left out of a factor's test and of the shares within a class.
    """
    require_variables(sample.predictors)
    check_unknown(unknown)
    classes, parts = sample.classes, []
    for name in sample.variables:
        column = sample.predictors[name]
        table = Crosstab.of(column, sample)
        if is_factor(column):
            part = _factor(table, classes, sample.survey, unknown, step_seed(seed, "fisher", name))
            tested = table.weights if unknown == "level" else table.weights[:-1]
            part |= {"smd": factor_difference(tested)} if differences else {}
        else:
            part = _number(table, classes, sample.survey, unknown, differences)
        parts.append({"variable": name} | part)
    if correction is not None:
        _correct(parts, correction)
    design = variance.design_columns(sample.survey and sample.survey.of("levels"))
    _highlight(parts, classes)
    return pd.DataFrame(_stacked(parts) | design)


def _highlight(parts: list[Columns], classes: list[str]) -> None:
    """Mark the well-filled levels of each variable whose test survives. A factor needs two."""
    for part in parts:
        filled = np.min([part[f"n:{name}"] for name in classes], axis=0) >= FEWEST_EVENTS
        thin = np.less(part.get("clusters", np.inf), FEW)
        part["highlight"] = filled & (part["role"] != "unknown") & ~thin
    usable = [part["highlight"].sum() > (part["role"][0] != "number") for part in parts]
    p_values = [
        np.maximum(part["p_value"], _among_marked(part, classes) if is_usable else 0)
        for part, is_usable in zip(parts, usable, strict=True)
    ]
    kept = survives(np.array(p_values), np.array(usable))
    for part, is_kept in zip(parts, kept, strict=True):
        part["highlight"] &= is_kept


def _among_marked(part: Columns, classes: list[str]) -> float:
    """Return Pearson's p for the marked levels alone, lest the others carry the test; or else 0."""
    marked = part["highlight"]
    if marked.sum() < 2 or not part["n"][~marked].any():
        return 0.0
    shares = np.column_stack([part[f"row_share:{name}"][marked] for name in classes])
    return association.pearson_p(shares * part["n"][marked, None])


def _factor(
    table: Crosstab, classes: list[str], survey: Survey | None, unknown: Unknown, seed: int
) -> Columns:
    levels = len(table.values)
    tested = levels + (unknown == "level")
    covariance = None
    if survey is None:
        test = association.independence_test(table.counts[:tested], seed)
    else:
        covariance = variance.group_covariance(survey, table.cell, table.counts.size)
        test = association.design_test(table, tested, survey, covariance)
    return {
        "level": np.array([*table.values, unknown_name(table.values)], object),
        "role": np.array(["level"] * levels + ["unknown"], object),
        **_counts(table, classes, survey, covariance, tested),
        **dict.fromkeys(TEST_COLUMNS, np.nan) | {"method": None} | test,
    }


def _number(
    table: Crosstab, classes: list[str], survey: Survey | None, unknown: Unknown, differences: bool
) -> Columns:
    counts, weights = table.counts[:-1], table.weights[:-1]
    if survey is None:
        test = association.rank_test(counts)
    else:
        test = association.design_rank_test(table, survey)
    by_class = [
        summarise(table.values, w, n) for w, n in zip(weights.T, counts.sum(0), strict=True)
    ]
    summaries = summarise(table.values, weights.sum(axis=1), counts.sum())
    for name, summary in zip(classes, by_class, strict=True):
        summaries |= {f"{key}:{name}": value for key, value in summary.items()}
    halves = [
        np.array([cells[:-1].sum(axis=0), cells[-1]]) for cells in (table.counts, table.weights)
    ]
    known = Crosstab([None], (table.code == len(counts)).astype(np.intp), table.y, *halves)
    covariance = survey and variance.group_covariance(survey, known.cell, known.counts.size)
    return {
        "level": np.array([None, unknown_name([])], object),
        "role": np.array(["number", "unknown"], object),
        **_counts(known, classes, survey, covariance, 1 + (unknown == "level")),
        **dict.fromkeys(TEST_COLUMNS, np.nan) | {"method": None} | test,
        **{key: np.array([value, np.nan]) for key, value in summaries.items()},
        **({"smd": number_difference(by_class)} if differences else {}),
    }


def _counts(
    table: Crosstab, classes: list[str], survey: Survey | None, covariance: Any, counted: int
) -> Columns:
    """Return counts and shares. Shares within a class are of the first `counted` rows."""
    counts, weights = table.counts.astype(np.int64), table.weights
    sizes = weights.sum(axis=1)
    included = np.where(np.arange(len(sizes))[:, None] < counted, weights, np.nan)
    columns: Columns = {"n": counts.sum(axis=1)}
    if len(classes) == 2:
        columns |= {"events": counts[:, 1], **_rates(table, survey, covariance)}
    columns["share"] = share(included.sum(axis=1), sizes[:counted].sum())
    by_class: dict[str, Any] = {
        "n": counts,
        "row_share": share(weights, sizes[:, None]),
        "column_share": share(included, weights[:counted].sum(axis=0)),
    }
    if survey is not None and survey.design.weights is not None:
        columns["n_weighted"], by_class["n_weighted"] = sizes, weights
    for key, cells in by_class.items():
        columns |= {f"{key}:{name}": cells[:, at] for at, name in enumerate(classes)}
    return columns


def _rates(table: Crosstab, survey: Survey | None, covariance: Floats) -> Columns:
    sizes = table.weights.sum(axis=1)
    rate = share(table.weights[:, 1], sizes)
    if survey is None:
        return wilson(rate, sizes)
    size = len(rate)
    gradient = share(np.column_stack([-rate, 1 - rate]), sizes[:, None])
    blocks = covariance.reshape(size, 2, size, 2)
    by_level = survey.of("levels")
    variances = np.einsum("ij,ijik,ik->i", gradient, blocks, gradient)
    error = variance.standard_errors(variances * by_level.effect / survey.effect)
    groups = Groups.of(by_level, table.code, size)
    unweighted = share(table.counts[:, 1], table.counts.sum(axis=1))
    about = {"rate_unweighted": unweighted, "clusters": groups.clusters}
    return design_interval(rate, error, groups) | about


def _correct(parts: list[Columns], correction: str) -> None:
    """Add `q_value` to each variable's columns. Variables with no test do not count."""
    with importing:
        from statsmodels.stats.multitest import multipletests

    if correction not in _CORRECTIONS:
        raise DataError(
            f'"{correction}" is not a correction. {suggestion(correction, _CORRECTIONS)}'
        )
    p_values = np.array([part["p_value"] for part in parts])
    tested = ~np.isnan(p_values)
    if tested.any():
        p_values[tested] = multipletests(p_values[tested], method=_CORRECTIONS[correction])[1]
    for part, q_value in zip(parts, p_values, strict=True):
        part |= {"q_value": q_value, "correction": correction}


def _stacked(parts: list[Columns]) -> Columns:
    """Return the variables' columns end to end, without the unknown rows that are empty."""
    sizes = [len(part["n"]) for part in parts]
    columns = {}
    for key in dict.fromkeys(key for part in parts for key in part):
        pieces = [part.get(key, np.nan) for part in parts]
        columns[key] = np.concatenate(
            [
                piece if isinstance(piece, np.ndarray) else np.full(size, piece)
                for piece, size in zip(pieces, sizes, strict=True)
            ]
        )
    shown = (columns["role"] != "unknown") | (columns["n"] > 0)
    return {key: values[shown] for key, values in columns.items()}
