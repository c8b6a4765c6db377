"""New rows, typed as those that a regression was fitted to."""

import numpy as np
import pandas as pd

from crashstats.errors import DataError, listed
from crashstats.stats.design import Mask
from crashstats.stats.sample import as_factor, is_factor, require_columns, typed_predictors
from crashstats.stats.terms import Terms


def recoded(data: pd.DataFrame, terms: Terms) -> tuple[pd.DataFrame, Mask]:
    """Return the model's variables with its levels, and which rows it can score.

    A level that had no rows in the fit is refused. A row is not scored if it has an unknown value
    in a variable for which the model has no unknown level.
    """
    data = data.rename(columns=str)
    require_columns(data, list(terms.codings))
    frame, usable = typed_predictors(data, list(terms.codings)), np.ones(len(data), bool)
    for name, coding in terms.codings.items():
        if coding.slots[0].role == "number":
            frame[name] = _number(frame[name])
        else:
            frame[name] = _factor(frame[name], terms)
        if coding.slots[-1].role != "unknown":
            usable &= frame[name].notna().to_numpy()
    return frame, usable


def _number(column: pd.Series) -> pd.Series:
    if is_factor(column) and column.notna().any():
        raise DataError(
            f'"{column.name}" was a number when the model was fitted, but now holds '
            f"{listed(column.cat.categories, 5)}. Convert it to numbers."
        )
    return column.astype(float)


def _factor(column: pd.Series, terms: Terms) -> pd.Series:
    factor = as_factor(column).cat.remove_unused_categories()
    slots = [s for s in terms.slots if s.variable == column.name and s.role == "level"]
    fitted = [slot.level for slot in slots if slot.status != "empty"]
    if new := [level for level in factor.cat.categories if level not in fitted]:
        raise DataError(
            f'"{column.name}" holds {listed(new)}, which the model was not fitted to. Its levels '
            f"are {listed(fitted)}. Recode those rows, or leave them out."
        )
    return factor.cat.set_categories([slot.level for slot in slots])
