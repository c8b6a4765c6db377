"""Typed predictors as a numeric matrix, for the models that need one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import is_factor


@dataclass(frozen=True)
class Indicators:
    """A coding learned from training rows, held as plain data.

    `columns` has a row for each column of the matrix: its `variable`, its `role` ("level",
    "number" or "unknown"), its `level`, and the `fill` that stands in for an unknown number.
    A factor has a 0/1 column for each level, but one with two levels and no unknowns has only
    the second's. A variable with unknown training values has a 0/1 column that says so.
    """

    columns: pd.DataFrame

    @classmethod
    def learn(cls, predictors: pd.DataFrame) -> Self:
        rows: list[tuple[str, str, str | None, float]] = []
        for name in predictors.columns:
            column = predictors[name]
            unknown = column.isna()
            if is_factor(column):
                levels = list(column.cat.categories)
                skip = len(levels) == 2 and not unknown.any()
                rows += [(name, "level", level, np.nan) for level in levels[skip:]]
            else:
                rows.append((name, "number", None, 0.0 if unknown.all() else column.median()))
            if unknown.any():
                rows.append((name, "unknown", None, np.nan))
        return cls(pd.DataFrame(rows, columns=["variable", "role", "level", "fill"]))

    def matrix(self, predictors: pd.DataFrame) -> Floats:
        """Return the coded rows. Levels are matched by name."""
        matrix = np.empty((len(predictors), len(self.columns)), order="F")
        for index, (name, role, level, fill) in enumerate(self.columns.itertuples(index=False)):
            column = predictors[name]
            if role == "level":
                matrix[:, index] = column.array == level
            else:
                matrix[:, index] = column.isna() if role == "unknown" else column.fillna(fill)
        return matrix


def standards(inputs: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return each column's centre and scale. A 0/1 column's commoner value becomes its zero."""
    mean = np.average(inputs, axis=0, weights=weights)
    centre, scale = mean.round(9).round(), np.ones_like(mean)
    numbers = ((inputs != 0) & (inputs != 1)).any(axis=0)
    spread = np.average((inputs[:, numbers] - mean[numbers]) ** 2, axis=0, weights=weights) ** 0.5
    centre[numbers] = mean[numbers]
    scale[numbers] = np.where(np.ptp(inputs[:, numbers], axis=0) > 0, 2 * spread, np.inf)
    return centre, scale
