"""New rows, typed as those that a model was fitted to."""

import pandas as pd

from crashstats.core.sample import (
    as_factor,
    is_factor,
    require_columns,
    require_frame,
    typed_predictors,
)
from crashstats.errors import DataError, listed, suggestion


def typed_like(fitted: pd.DataFrame, data: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of `fitted` from `data`, with the same types and levels."""
    require_frame(data)
    data = data.rename(columns=str)
    require_columns(data, list(fitted.columns))
    typed = typed_predictors(data, list(fitted.columns))
    for name, column in typed.items():
        if is_factor(fitted[name]):
            levels = fitted[name].cat.categories
            typed[name] = known_levels(as_factor(column), levels).cat.set_categories(levels)
        elif is_factor(column) and column.notna().any():
            raise DataError(f'"{name}" holds text, and was fitted as a number. Convert it.')
        else:
            typed[name] = column.astype(float)
    return typed


def known_levels(factor: pd.Series, levels: pd.Index) -> pd.Series:
    """Return a factor as it is, or refuse it if any row has a level outside `levels`."""
    if new := list(factor[factor.notna() & ~factor.isin(levels)].unique()):
        raise DataError(
            f'"{factor.name}" has a new level, {listed(new)}. {suggestion(new[0], levels)}'
        )
    return factor
