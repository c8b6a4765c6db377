"""One variable counted against the outcome's classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample, is_factor


@dataclass(frozen=True)
class Crosstab:
    """`counts` and `weights` have a row for each of `values`, then a last one for unknown.

    `values` are a factor's levels, or a number's distinct values in rising order. `code` and `y`
    give each sample row's place in the table.
    """

    values: Any
    code: Integers
    y: Integers
    counts: Floats
    weights: Floats

    @classmethod
    def of(cls, column: pd.Series, sample: Sample) -> Self:
        (code, values), y, survey = ordered_codes(column), sample.y, sample.survey
        classes = len(sample.classes)
        cell, size = code * classes + y, (len(values) + 1) * classes
        counts = np.bincount(cell, sample.counts, size).astype(float).reshape(-1, classes)
        weights = counts if survey is None else np.bincount(cell, survey.weights, size)
        return cls(values, code, y, counts, np.reshape(weights, counts.shape).astype(float))

    @property
    def cell(self) -> Integers:
        return self.code * int(self.counts.shape[1]) + self.y


def ordered_codes(column: pd.Series) -> tuple[Integers, Any]:
    """Return each row's place among the column's ordered values; unknown comes after them."""
    if is_factor(column):
        codes, values = column.array.codes.astype(np.intp), column.array.categories.tolist()
    else:
        codes, values = pd.factorize(column.to_numpy(), sort=True)
    if codes.min(initial=0) < 0:
        codes[codes < 0] = len(values)
    return codes, values


def mid_ranks(weights: NDArray[Any]) -> Floats:
    """Return the share of weight below each ordered value, counting half of its own."""
    return np.asarray((weights.cumsum() - weights / 2) / weights.sum())


def share(part: Floats, whole: NDArray[Any] | float) -> Floats:
    """Return `part / whole`, or NaN where the whole is zero."""
    return np.asarray(part / np.where(np.greater(whole, 0), whole, np.nan))
