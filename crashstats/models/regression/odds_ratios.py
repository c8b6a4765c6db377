"""Crude odds ratios beside adjusted ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.sample import Sample, require_variables
from crashstats.core.tally import Tally, Unknown, check_unknown
from crashstats.errors import DataError, suggestion
from crashstats.inference.variance import design_columns
from crashstats.inference.wald import as_ratios
from crashstats.models.regression.logit import coefficient_columns, fit_regression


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
    whole, names = Tally.of(sample), sample.variables
    gaps = {name for name, column in whole.patterns.items() if column.hasnans}

    def tally(variables: list[str]) -> Tally:
        if unknown == "drop" and gaps.intersection(variables):
            return Tally.of(sample.select(variables), "drop")
        return whole if variables == names else whole.select(variables)

    parts = [_ratios("crude", tally([name])) for name in names]
    if adjusted:
        parts.append(_ratios("adjusted", tally(adjusted)))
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


def _ratios(name: str, tally: Tally) -> dict[str, Any]:
    columns = as_ratios(coefficient_columns(fit_regression(tally)))
    shown = columns["role"] != "intercept"
    return {"model": np.repeat(name, shown.sum())} | {k: v[shown] for k, v in columns.items()}
