"""The rows of a regression, as class counts for each distinct pattern of predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample
from crashstats.errors import DataError, listed

Unknown = Literal["level", "drop"]


@dataclass(frozen=True)
class Tally:
    """`counts` and `weights` have a row for each of `patterns` and a column for each class.

    Weights are scaled to a mean of one, so that their units change no result.
    """

    sample: Sample
    patterns: pd.DataFrame
    of_row: Integers
    counts: Floats
    weights: Floats

    @classmethod
    def of(cls, sample: Sample, unknown: Unknown = "level") -> Self:
        """Return the tally of all rows, or with "drop" of those that have no unknown value."""
        check_unknown(unknown)
        if unknown == "drop":
            sample = _complete(sample)
        found = collapse(sample.predictors)
        shape = len(found), len(sample.classes)
        cell = found.of_row * shape[1] + sample.y
        counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape).astype(float)
        weights = counts
        if sample.survey is not None:
            weights = np.bincount(cell, sample.weights, counts.size).reshape(shape)
            weights = weights / weight_unit(sample)
        patterns = sample.predictors.iloc[found.first]
        patterns.columns = patterns.columns.astype(object)  # far quicker to look up than Arrow text
        return cls(sample, patterns, found.of_row, counts, weights)

    def select(self, variables: Sequence[str]) -> Self:
        """Return the tally of the same rows over fewer variables."""
        frame = self.patterns.take([self.patterns.columns.get_loc(name) for name in variables], 1)
        found = collapse(frame)
        counts = weights = np.column_stack([found.total(column) for column in self.counts.T])
        if self.weights is not self.counts:
            weights = np.column_stack([found.total(column) for column in self.weights.T])
        patterns, of_row = frame.take(found.first), found.of_row[self.of_row]
        return replace(self, patterns=patterns, of_row=of_row, counts=counts, weights=weights)


def weight_unit(sample: Sample) -> float:
    """Return the mean weight of the rows that have any."""
    weights = sample.weights
    if not weights.any():
        raise DataError("Every row that is left has a weight of zero. Check the weights.")
    return float(weights.sum() / np.count_nonzero(weights))


def check_unknown(unknown: str) -> None:
    if unknown not in ("level", "drop"):
        raise DataError(f'unknown is "{unknown}". It must be "level" or "drop".')


def _complete(sample: Sample) -> Sample:
    missing = sample.predictors.isna()
    complete = ~missing.any(axis=1).to_numpy()
    if not complete.any():
        worst = missing.sum().sort_values(ascending=False, kind="stable")
        raise DataError(
            f"Every row has an unknown value, most often in {listed(worst.index[worst > 0], 3)}. "
            'Leave such variables out, or keep unknown values with unknown="level".'
        )
    return sample if complete.all() else sample.take(complete)
