"""The rows of a regression, counted for each distinct pattern of predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample, is_factor
from crashstats.errors import DataError, listed


@dataclass(frozen=True)
class PatternCounts:
    """`counts` and `weights` have a row for each of `patterns` and a column for each class.

    An outcome that is a number has one column, and is itself part of the pattern. Weights are
    scaled to a mean of one, so that their units change no result.
    """

    sample: Sample
    patterns: pd.DataFrame
    of_row: Integers
    counts: Floats
    weights: Floats

    @classmethod
    def of(cls, sample: Sample) -> Self:
        if is_factor(sample.outcome):
            distinct, width, column = collapse(sample.predictors), len(sample.classes), sample.y
        else:
            distinct = collapse(sample.predictors, sample.outcome.to_numpy())
            width, column = 1, np.zeros(len(sample), np.intp)
        cell, size = distinct.of_row * width + column, len(distinct) * width
        counts = weights = np.bincount(cell, sample.counts, size).reshape(-1, width).astype(float)
        if sample.survey is not None:
            weights = np.bincount(cell, sample.weights, size).reshape(-1, width)
            weights = weights / weight_unit(sample)
        patterns = sample.predictors.iloc[distinct.first]
        patterns.columns = patterns.columns.astype(object)  # far quicker to look up than Arrow text
        return cls(sample, patterns, distinct.of_row, counts, weights)

    @cached_property
    def sizes(self) -> Floats:
        """Each pattern's number of cases."""
        return np.asarray(self.counts @ np.ones(self.counts.shape[1]))

    @property
    def outcome(self) -> Floats:
        """Each pattern's outcome, where that is a number."""
        values = np.empty(len(self.counts))
        values[self.of_row] = self.sample.outcome.to_numpy()
        return values

    def select(self, variables: Sequence[str]) -> Self:
        """Return the class counts of the same rows over fewer variables."""
        frame = self.patterns.take([self.patterns.columns.get_loc(name) for name in variables], 1)
        distinct = collapse(frame)
        counts = weights = np.column_stack([distinct.total(column) for column in self.counts.T])
        if self.weights is not self.counts:
            weights = np.column_stack([distinct.total(column) for column in self.weights.T])
        patterns, of_row = frame.take(distinct.first), distinct.of_row[self.of_row]
        return replace(self, patterns=patterns, of_row=of_row, counts=counts, weights=weights)


def weight_unit(sample: Sample) -> float:
    """Return the mean weight of the rows that have any."""
    weights = sample.weights
    if not weights.any():
        raise DataError("Every row that is left has a weight of zero. Check the weights.")
    return float(weights.sum() / np.count_nonzero(weights))


def complete_cases(missing: pd.DataFrame) -> Mask:
    """Return which rows have no value that is marked as missing. There must be one."""
    complete: Mask = ~missing.any(axis=1).to_numpy()
    if not complete.any():
        worst = missing.sum().sort_values(ascending=False, kind="stable")
        raise DataError(
            f"Every row has an unknown value, most often in {listed(worst.index[worst > 0], 3)}. "
            'Leave such variables out, or use unknown="impute" or unknown="level".'
        )
    return complete
