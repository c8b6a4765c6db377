"""Rows collapsed to their distinct patterns, so that work grows with patterns and not rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import is_factor


@dataclass(frozen=True)
class Patterns:
    """`first` is the first row of each pattern, and `of_row` the pattern of each row."""

    first: Integers
    of_row: Integers

    def __len__(self) -> int:
        return len(self.first)

    def total(self, values: NDArray[Any] | None = None) -> Floats:
        """Return the sum of `values` in each pattern, or by default its number of rows."""
        return np.bincount(self.of_row, weights=values, minlength=len(self)).astype(float)


def collapse(frame: pd.DataFrame, *more: NDArray[Any]) -> Patterns:
    """Return the distinct rows of typed predictors and of `more` arrays, such as the outcome.

    Patterns are numbered as they first appear. Missing is a value like any other.
    """
    key, size = np.zeros(len(frame), np.int64), 1
    for codes, count in _coded(frame, more):
        if size * count >= 2**62:
            key, seen = pd.factorize(key)
            size = len(seen)
        key *= count
        key += codes
        size *= count
    of_row, distinct = pd.factorize(key)
    first = np.empty(len(distinct), np.intp)
    first[of_row[::-1]] = np.arange(len(frame))[::-1]
    return Patterns(first, of_row)


def _coded(frame: pd.DataFrame, more: Iterable[NDArray[Any]]) -> Iterable[tuple[Integers, int]]:
    for column in (*(column for _, column in frame.items()), *map(pd.Series, more)):
        if is_factor(column):
            yield column.array.codes + 1, len(column.array.categories) + 1
        else:
            codes, values = pd.factorize(column)
            yield codes + 1, len(values) + 1
