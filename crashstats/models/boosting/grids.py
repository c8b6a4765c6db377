"""The values of a variable at which its partial dependence is shown and compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Integers
from crashstats.core.sample import is_factor
from crashstats.levels import unknown_name


@dataclass(frozen=True)
class Grid:
    """`points` has a `level` or a `value` for each of `values`, and the `n` rows nearest to it."""

    values: pd.Series
    points: pd.DataFrame
    of_row: Integers

    @classmethod
    def of(cls, column: pd.Series, most_numbers: int) -> Self:
        """Take a factor's levels, or a number's values or quantiles, then unknown if it occurs."""
        if is_factor(column):
            levels = list(column.cat.categories)
            points = pd.DataFrame({"level": levels, "value": np.nan, "role": "level"})
            of_row = column.array.codes.astype(np.intp)
        else:
            levels, numbers = [], _numbers(column.dropna(), most_numbers)
            points = pd.DataFrame({"level": None, "value": numbers, "role": "number"})
            of_row = np.searchsorted((numbers[1:] + numbers[:-1]) / 2, column.to_numpy())
        values = points["level" if is_factor(column) else "value"].rename(column.name)
        if column.hasnans:
            of_row = np.where(column.isna(), len(points), of_row)
            points.loc[len(points)] = [unknown_name(levels), np.nan, "unknown"]
        counts = np.bincount(of_row, minlength=len(points))
        points = points.astype({"level": "str", "value": float}).assign(n=counts)
        return cls(values.reindex(points.index), points, of_row)


def _numbers(known: pd.Series, most: int) -> np.ndarray:
    distinct = known.unique()
    if len(distinct) <= most:
        return np.asarray(np.sort(distinct))
    inner = np.unique(np.quantile(known, np.linspace(0.025, 0.975, most), method="nearest"))
    return np.asarray(inner if len(inner) > 1 else np.unique([known.min(), *inner, known.max()]))


def contrasts(column: pd.Series, grid: Grid, reference: str | None) -> pd.DataFrame:
    """Return a variable's contrasts. Each sets one value (`at`) `against` another, per `step`.

    A level is set against `reference`. A number's ratio is for one unit, averaged between its
    quartiles, or over its range if they are equal. An unknown number is set against the mean.
    """
    points = grid.points.assign(at=grid.values, step=1.0)
    if is_factor(column):
        base = points["level"] == reference
        fewest = np.minimum(points["n"], points.loc[base, "n"].sum())
        status = np.where(base, "reference", "estimated")
        return points.assign(against=reference, fewest=fewest, status=status)
    low, high = column.quantile([0.25, 0.75])
    low, high = (low, high) if high > low else (column.min(), column.max())
    known = int(column.notna().sum())
    slope = {"role": "number", "n": known, "at": high, "against": low, "step": high - low or np.nan}
    unknown = points[points["role"] == "unknown"].assign(against=column.mean())
    rows = pd.concat([pd.DataFrame([slope]), unknown], ignore_index=True)
    return rows.assign(fewest=np.minimum(rows["n"], known), status="estimated")
