"""Crude odds ratios beside adjusted ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.formula import Formula
from crashstats.core.matrices import Matrix, dense
from crashstats.core.pattern_counts import PatternCounts, complete_cases
from crashstats.core.sample import Sample, require_variables
from crashstats.core.unknown import Unknown, check_unknown
from crashstats.errors import DataError, suggestion
from crashstats.inference.variance import design_columns
from crashstats.inference.wald import as_ratios
from crashstats.models.regression.fitted import coefficient_columns
from crashstats.models.regression.logit import fit_counts, fit_regression
from crashstats.models.regression.multinomial import LogitFit, fit_saturated


def odds_ratios(
    sample: Sample, adjust_for: Sequence[str] | None = None, unknown: Unknown = "level"
) -> pd.DataFrame:
    """Return a row for each `model` ("crude" or "adjusted"), variable, level and `outcome` class.

    `estimate` is the odds ratio of `outcome` against the class `versus`, relative to the
    variable's reference level or for one unit of a number. Intervals and tests are Wald's, and
    `std_error` is that of the log odds ratio. `adjust_for` names the variables of the adjusted
    model, by default all. With `unknown="drop"`, each model uses the rows complete for it.
    """
    require_variables(sample.predictors)
    check_unknown(unknown)
    adjusted = _adjusted_variables(sample, adjust_for)
    whole, names = PatternCounts.of(sample), sample.variables
    gaps = {name for name, column in whole.patterns.items() if column.hasnans}

    def counted(variables: list[str]) -> PatternCounts:
        if unknown == "drop" and gaps.intersection(variables):
            own = sample.select(variables)
            return PatternCounts.of(own.take(complete_cases(own.predictors)))
        return whole if variables == names else whole.select(variables)

    parts = [_ratios("crude", counted([name])) for name in names]
    if adjusted:
        parts.append(_ratios("adjusted", counted(adjusted)))
    columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    return pd.DataFrame(columns | design_columns(sample.survey))


def _adjusted_variables(sample: Sample, adjust_for: Sequence[str] | None) -> list[str]:
    if adjust_for is None:
        return sample.variables
    names = [adjust_for] if isinstance(adjust_for, str) else list(map(str, adjust_for))
    for name in names:
        if name not in sample.variables:
            raise DataError(
                f'"{name}" is in adjust_for but not among the variables. '
                f"{suggestion(name, sample.variables)}"
            )
    return [name for name in sample.variables if name in names]


def _fit(matrix: Matrix, counts: Floats) -> LogitFit:
    """Return the fit, which for a lone factor with no empty cell is only arithmetic."""
    saturated = matrix.shape[0] == matrix.shape[1] and counts.all()
    return fit_saturated(dense(matrix), counts) if saturated else fit_counts(matrix, counts)


def _ratios(name: str, rows: PatternCounts) -> dict[str, Any]:
    columns = as_ratios(coefficient_columns(fit_regression(rows, Formula.of(rows.patterns), _fit)))
    shown = columns["role"] != "intercept"
    return {"model": np.repeat(name, shown.sum())} | {k: v[shown] for k, v in columns.items()}
