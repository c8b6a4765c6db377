"""One variable of a formula as columns: a factor's indicators, a number, or a spline's basis."""

import ast
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.core.design import Floats, Integers
from crashstats.core.expressions import finite_values
from crashstats.core.formula import Variable
from crashstats.core.sample import is_factor
from crashstats.core.splines import natural_spline
from crashstats.levels import unknown_name


class Coefficient(NamedTuple):
    """A row of a model's table.

    `role` is "intercept", "level", "number", "spline", "unknown", "interaction", or "nested" for
    an effect within each level of a factor. `status` is "estimated", "reference", "empty" (no
    rows) or "aliased" (a combination of earlier columns).
    """

    variable: str
    level: str | None
    role: str
    status: str = "estimated"


@dataclass(frozen=True)
class Coding:
    """A variable's coefficients. Unknown values, if any were seen, have the last.

    A number with unknown values has a `centre`, so that they are compared with its mean.
    """

    variable: Variable
    coefficients: tuple[Coefficient, ...]
    is_factor: bool
    centre: Floats | float = 0.0

    @classmethod
    def learn(cls, variable: Variable, frame: pd.DataFrame, weights: Floats, centred: bool) -> Self:
        name, column = variable.name, frame[variable.columns[0]]
        if isinstance(variable.expression, ast.Name) and not variable.df and is_factor(column):
            return cls(variable, _levels(column, weights, variable.blank), True)
        basis = [Coefficient(name, f"Basis {at + 1}", "spline") for at in range(variable.df)]
        coding = cls(variable, tuple(basis or [Coefficient(name, None, "number")]), False)
        numbers = coding._numbers(frame)
        known = ~np.isnan(numbers[:, 0])
        if known.all():
            return coding
        centre = weights[known] @ numbers[known] / (weights[known].sum() or 1) * centred
        last = Coefficient(name, variable.blank or unknown_name([]), "unknown")
        return replace(coding, coefficients=(*coding.coefficients, last), centre=centre)

    @property
    def cell_of(self) -> Integers:
        """For each coefficient, the cell of the rows that it is about."""
        if self.is_factor:
            return np.arange(len(self.coefficients))
        return np.array([c.role == "unknown" for c in self.coefficients], np.intp)

    def cells(self, frame: pd.DataFrame) -> Integers:
        """Return each row's level, or for a number whether it is unknown."""
        if not self.is_factor:
            return np.isnan(finite_values(self.variable.expression, frame)).astype(np.intp)
        return _codes(frame[self.variable.columns[0]])

    def columns(self, frame: pd.DataFrame, wanted: list[int]) -> dict[int, NDArray[Any]]:
        """Return the rows' values for each wanted coefficient."""
        if self.is_factor:
            cells = self.cells(frame)
            return {at: (cells == at).view(np.int8) for at in wanted}
        numbers = self._numbers(frame) - self.centre
        if self.coefficients[-1].role == "unknown":
            unknown = np.isnan(numbers[:, :1])
            numbers = np.hstack([np.where(unknown, 0, numbers), unknown])
        return {at: numbers[:, at] for at in wanted}

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        values = finite_values(self.variable.expression, frame)
        return natural_spline(values, self.variable.knots) if self.variable.df else values[:, None]


def _codes(factor: pd.Series) -> Integers:
    codes: Integers = factor.array.codes.astype(np.intp)
    codes[codes < 0] = len(factor.array.categories)
    return codes


def _levels(factor: pd.Series, weights: Floats, blank: str | None) -> tuple[Coefficient, ...]:
    """Return a factor's coefficients. Its reference is the first level that has any weight."""
    name, levels, codes = str(factor.name), factor.array.categories.tolist(), _codes(factor)
    rows = [Coefficient(name, level, "level") for level in levels]
    if codes.max() == len(levels):
        rows.append(Coefficient(name, unknown_name(levels, blank or "Unknown"), "unknown"))
    first = int(codes[weights > 0].min())
    rows[first] = rows[first]._replace(status="reference")
    return tuple(rows)
