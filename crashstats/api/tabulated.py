"""Results that are a frame with its table, and what the API adds to their layout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from crashstats.api.result import Result
from crashstats.errors import DataError
from crashstats.present import formats
from crashstats.present.exhibits import Labels, Picture, Table
from crashstats.present.figures import theme

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Names = Mapping[str, str] | None


@dataclass(frozen=True, repr=False, eq=False)
class Tabulated(Result):
    """A tidy frame, and the table laid out from it when it is asked for."""

    frame: pd.DataFrame
    lay_out: Callable[[pd.DataFrame], Table]
    no_outcome: int = 0

    def tidy(self) -> pd.DataFrame:
        return self.frame.copy()

    def layout(self) -> Table:
        return noting_no_outcome(self.lay_out(self.frame), self.no_outcome)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Plotted(Tabulated):
    picture: Callable[[pd.DataFrame], Picture]

    def plot(self) -> "Figure":
        return theme.drawn(self.picture(self.frame))


def labelled(outcome: str, labels: Names, units: Names = None) -> Labels:
    """Return what to print for the outcome and the variables, from the user's mappings."""
    if not all(isinstance(given, Mapping | None) for given in (labels, units)):
        raise DataError('labels and units map columns to text, as in {"SPEED": "Speed limit"}.')
    names = {str(name): label for name, label in (labels or {}).items()}
    return Labels(names.get(str(outcome), str(outcome)), names, units or {})


def noting_no_outcome(table: Table, rows: int) -> Table:
    note = f"Rows left out because they have no outcome: {formats.count(rows)}."
    return replace(table, notes=[*table.notes, note]) if rows else table
