"""What may be done with the rows in which a variable is unknown, or does not apply."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from crashstats.core.design import Mask
from crashstats.errors import DataError, listed

Unknown = Literal["level", "drop"]
Treatment = Literal["level", "drop", "impute", "auto"]
DOES_NOT_APPLY = "Does not apply"

_ALL_BLANK, _FEWEST_ROWS, _CHANCE = 0.95, 10, 1e-6


def check_unknown(unknown: str, choices: object = Unknown) -> None:
    if unknown not in get_args(choices):
        raise DataError(f'unknown is "{unknown}". It must be one of {listed(get_args(choices))}.')


def not_applicable(predictors: pd.DataFrame, by: pd.DataFrame | None = None) -> dict[str, Mask]:
    """Return, for each variable that has any, the blanks where it does not apply.

    Those fill a level of another factor, as a seat belt's do among pedestrians, while most other
    rows have a value. `by` has the factors to try, by default the predictors.
    """
    by, masks = predictors if by is None else by, {}
    for name, column in predictors.items():
        blank = column.isna().to_numpy()
        others = (other for key, other in by.items() if key != name and blank.any())
        filled = [_filled_levels(blank, other) for other in others]
        if np.any(filled):
            masks[name] = blank & np.any(filled, axis=0)
    return masks


def unticked(predictors: pd.DataFrame) -> dict[str, Mask]:
    """Return the blanks of each factor that has one value otherwise, as a tick box has."""
    return {
        str(name): column.isna().to_numpy()
        for name, column in predictors.select_dtypes("category").items()
        if column.hasnans and column.nunique() == 1
    }


def _filled_levels(blank: Mask, other: pd.Series) -> Mask:
    if isinstance(other.dtype, pd.CategoricalDtype):
        codes = other.array.codes.astype(np.intp) + 1
    elif other.iloc[:1000].nunique() <= 2 and other.nunique() == 2:
        codes = pd.factorize(other)[0] + 1
    else:
        return np.zeros(len(blank), bool)
    rows, blanks = np.bincount(codes), np.bincount(codes, blank)
    filled = (blanks >= _ALL_BLANK * rows) & (rows >= _FEWEST_ROWS)
    filled[0] = False  # unknown in both is no evidence
    elsewhere = blanks[~filled].sum() / np.maximum(rows[~filled].sum(), 1)
    return np.asarray((filled & (elsewhere**rows < _CHANCE) & (elsewhere < 0.8))[codes])
