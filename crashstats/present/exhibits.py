"""A laid-out table and a figure, described once for every output format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Column:
    """`align` "right" is for numbers, which never wrap. Neighbours with one `spanner` share it.

    `name` is the column's name in great-tables, where its spanner and label would not give it.
    """

    label: str
    align: Literal["left", "right", "center"] = "right"
    spanner: str = ""
    name: str = ""


@dataclass(frozen=True)
class Row:
    """Formatted cells as plain text, never markup. Cells left off the end are empty.

    A "group" row is one heading across the table. A "heading" row names a variable whose levels
    follow it, indented. A "total" row is bold.
    """

    cells: Sequence[str]
    style: Literal["plain", "group", "heading", "total"] = "plain"
    indent: int = 0


@dataclass(frozen=True)
class Table:
    """A table as it is printed. `sources` names the frames that its numbers come from."""

    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    sources: Sequence[str] = ()

    def cells(self, row: Row) -> list[str]:
        return [*row.cells, *[""] * (len(self.columns) - len(row.cells))]

    @property
    def spanners(self) -> list[tuple[str, int]]:
        """Each spanner ("" for none) with its number of columns; empty if there is none at all."""
        runs = [(key, len(list(run))) for key, run in groupby(c.spanner for c in self.columns)]
        return runs if any(label for label, _ in runs) else []


@dataclass(frozen=True)
class Picture:
    """A figure that is drawn only when needed.

    `draw` fills an empty matplotlib figure of `size` inches, under the shared theme and with
    constrained layout. A page holds 6.5 by 8 inches.
    """

    caption: str
    alt: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (6.5, 3.5)
    sources: Sequence[str] = ()


SUBGROUP = "(Subgroup)"  # the label under this name is the condition that chose the rows


@dataclass(frozen=True)
class Labels:
    """What to print for the outcome and for each variable, in place of column names."""

    outcome: str = "Outcome"
    variables: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    groups: Mapping[str, str] = field(default_factory=dict)

    def name(self, variable: str) -> str:
        """An interaction is named after its variables."""
        if variable in self.variables or " × " not in variable:
            return self.variables.get(variable, variable)
        return " × ".join(map(self.name, variable.split(" × ")))

    def event(self, level: str) -> str:
        """Return a class of the outcome in words, without saying one name twice."""
        return level if level == self.outcome else f"{self.outcome} = {level}"

    def captioned(self, caption: str) -> str:
        """Return a caption that states the subgroup, if there is one, in its first sentence."""
        first, stop, rest = caption.partition(". ")
        where = self.variables.get(SUBGROUP)
        return f"{first.rstrip('.')}, where {where}{stop}{rest}" if where else caption

    def with_unit(self, variable: str) -> str:
        unit = self.units.get(variable)
        return f"{self.name(variable)} ({unit})" if unit else self.name(variable)


MODEL_NAMES = {
    "gbdt": "Gradient boosting",
    "cart": "CART",
    "forest": "Random forest",
    "logit": "Logistic regression",
    "mlp": "Multilayer perceptron",
    "lda": "Linear discriminant",
    "knn": "k-nearest neighbours",
    "svm": "Support vector machine",
    "baseline": "No model",
}
