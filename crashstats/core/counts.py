"""Tables of counts, in which a row stands for several cases."""

from math import prod

import numpy as np
import pandas as pd

from crashstats.core.design import Design, Floats
from crashstats.errors import DataError, listed

MOST_EXPANDED = 20_000_000
_MOST_CODES = 30  # a column of whole numbers with no more values than this may be a factor


def case_counts(column: pd.Series) -> Floats:
    counts: Floats = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := ~(np.isfinite(counts) & (counts >= 0) & (counts.round() == counts))).any():
        raise DataError(
            f'The counts "{column.name}" are empty, negative or not whole in {wrong.sum():,} of '
            f"the rows, with the index {listed(column.index[wrong], 5)}. Correct them; or, if "
            "they are sampling weights, give them as the design's weights."
        )
    if not counts.any():
        raise DataError(f'The counts "{column.name}" are zero in every row.')
    return counts


def expanded(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return a row for each case."""
    counts = case_counts(table[name])
    if counts.sum() > MOST_EXPANDED:
        raise DataError(
            f'The counts "{name}" add up to {counts.sum():,.0f}. This needs a row for each case, '
            f"and takes {MOST_EXPANDED:,}. From Python, descriptives and regressions with no "
            "design and no imputation take any number."
        )
    return table.take(np.repeat(np.arange(len(table)), counts.astype(int))).reset_index(drop=True)


def refuse_counts_as_weights(table: pd.DataFrame, design: Design) -> None:
    """Ask, if the weights are whole and the rows are those of a cross-table: none is repeated."""
    if design.weights not in table or design.grouping or design.counts is not None:
        return
    weights = pd.to_numeric(table[design.weights], errors="coerce")
    if not ((weights % 1 == 0).all() and weights.max() > 1):
        return
    cells = table.drop(columns=design.weights)
    sizes = cells.nunique(dropna=False)
    numbers = cells.select_dtypes("number")
    fractional = (numbers % 1 > 0).any().reindex(cells.columns, fill_value=False)
    crossed = cells.loc[:, (sizes < len(cells)) & ~fractional]  # an id would make any rows differ
    all_factors = not (fractional.any() or (sizes[numbers.columns] > _MOST_CODES).any())
    is_full = 2 * len(cells) >= prod(sizes[crossed.columns].tolist())  # whatever else it has
    if (all_factors or is_full) and crossed.shape[1] and not crossed.duplicated().any():
        name = design.weights
        raise DataError(
            f'Is this a table of counts? The weights "{name}" are whole numbers, and no two rows '
            f'are alike. If a row stands for that many cases, give counts="{name}" in place of '
            "the weights. If they are sampling weights, add counts=False to the design. In a "
            "study file, either goes under `design`."
        )
