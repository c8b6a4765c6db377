"""Training rows as distinct rows with a count for each class, and no more than a model can use."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample


def effective_rows(sample: Sample) -> float:
    """Return Kish's effective sample size."""
    weights = sample.weights
    return float(weights.sum() ** 2 / (weights @ weights))


@dataclass(frozen=True)
class Counted:
    """`counts` has a row for each row of `predictors`, and a column for each class."""

    predictors: pd.DataFrame
    counts: Floats

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Return the distinct rows. Weights are scaled to sum to Kish's effective sample size."""
        patterns, classes = collapse(sample.predictors), len(sample.classes)
        scaled = sample.weights * (effective_rows(sample) / sample.weights.sum())
        cells = np.bincount(patterns.of_row * classes + sample.y, scaled, len(patterns) * classes)
        counts = cells.astype(float).reshape(-1, classes)
        used = counts.any(axis=1)
        return cls(sample.predictors.iloc[patterns.first[used]], counts[used])

    def at_most(self, rows: int, seed: int) -> Self:
        """Return a systematic sample of that many rows, if there are more.

        Common patterns and rare classes are the likeliest to be kept. Counts are divided by the
        chance of being kept, so that they stay in proportion, and shrunk with the number of rows.
        """
        if len(self.counts) <= rows:
            return self
        totals = self.counts.sum(axis=0)
        size = self.counts @ (1 / np.where(totals > 0, totals, 1))
        descending = np.sort(size)[::-1]
        rates = (rows - np.arange(rows)) / np.cumsum(descending[::-1])[::-1][:rows]
        chance = np.minimum(size * rates.max(), 1)
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(size))
        passed = np.floor(np.cumsum(chance[order]) + rng.random())
        kept = np.sort(order[np.diff(passed, prepend=0) > 0])
        counts = self.counts[kept] / chance[kept, None] * (rows / len(size))
        return type(self)(self.predictors.iloc[kept], counts)
