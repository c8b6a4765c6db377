"""One source of a fusion, and its columns as numbers and times."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.data.cells import Cells
from crashstats.data.columns import Needs, Role
from crashstats.data.headers import find_column, folded
from crashstats.data.inputs import Input
from crashstats.data.raw import RawTable, from_frame, to_frame
from crashstats.data.reader import open_files, read_files
from crashstats.data.sql import columns_used_as_text, run_sql
from crashstats.data.stack import Stack
from crashstats.errors import DataError
from crashstats.fusion.settings import Timed

_EVERY_COLUMN = re.compile(r"columns\s*\(|unpivot|#\d")


@dataclass(frozen=True)
class Source:
    """A frame or files, under the `name` by which its own sql knows it."""

    name: str
    spec: Input
    data: pd.DataFrame | Sequence[Path]

    def __str__(self) -> str:
        return f'The input "{self.name}"' + (
            f" ({self.spec.path})" if self.spec.path != self.name else ""
        )

    def tables(self) -> list[RawTable]:
        if isinstance(self.data, pd.DataFrame):
            return [RawTable.held(self.name, from_frame(self._given))]
        return open_files(self.data, self.spec)

    def frame(self, needs: Needs | None = None) -> pd.DataFrame:
        """Return the whole table, after its sql. A frame's columns are typed as they are used."""
        needs = self.before_sql(needs or Needs())
        if not isinstance(self.data, pd.DataFrame):
            frame = read_files(self.data, self.spec, replace(needs, wanted=lambda _: True))
        elif self.spec.sql is None:
            frame = self._without_codes(self._given)
        else:
            frame = self._without_codes(self._given)
            frame = frame.assign(**self._typed(frame, needs))
        if self.spec.sql is None:
            return frame
        frame = run_sql(self.spec.sql, {self.name: frame}, f'The sql of "{self.name}"').frame
        if frame.empty:
            raise DataError(f"{self} has no rows after its sql. Check its conditions.")
        return frame

    def before_sql(self, needs: Needs) -> Needs:
        """Return those needs, for the columns that the source's sql names."""
        if (sql := self.spec.sql) is None:
            return needs
        text, (parsed, joined) = folded(sql), columns_used_as_text(sql, f'The sql of "{self.name}"')
        return replace(
            needs,
            sql=f"{needs.sql} {text}",
            roles={name: role for name, role in needs.roles.items() if name not in text},
            undated=joined,
            verbatim=parsed.__contains__,
            wanted=lambda name: name in text or _EVERY_COLUMN.search(text) is not None,
        )

    def crs(self) -> str | None:
        """Return the reference system that was stated, or else the one that its GIS files state."""
        if self.spec.crs or isinstance(self.data, pd.DataFrame):
            return self.spec.crs
        stated = {table.crs for table in self.tables()}
        return stated.pop() if len(stated) == 1 else None

    def column(self, frame: pd.DataFrame, name: str, key: str) -> pd.Series:
        return frame[name if name in frame else find_column(name, frame.columns, str(self), key)]

    def ids(self, frame: pd.DataFrame, name: str, key: str) -> pd.Series:
        return self._in_roles(frame, {key: (name, "id")})[0]

    def levels(self, frame: pd.DataFrame, name: str, key: str) -> pd.Series:
        column = self.column(frame, name, key)
        return self._typed(column.to_frame(), Needs())[column.name]

    def numbers(self, frame: pd.DataFrame, name: str, key: str) -> NDArray[np.float64]:
        """Return a column as floats. Infinite values are missing, and words are an error."""
        [column] = self._in_roles(frame, {key: (name, "number")})
        values = column.to_numpy(float, na_value=np.nan)
        return np.asarray(np.where(np.isfinite(values), values, np.nan))

    def times(self, frame: pd.DataFrame, keys: Timed, *, events: bool) -> pd.Series:
        """Return dates and times: from one column, or from a `date` and a time of day."""
        times, *clocks = self._in_roles(frame, time_roles(keys), events)
        return times + pd.to_timedelta(clocks[0], "us") if clocks else times

    def needs(
        self, columns: Sequence[str], roles: Mapping[str, tuple[str, Role]], events: bool
    ) -> Needs:
        """Return the needs of the keys in `roles`, each of which names one of the `columns`."""
        by_name = {
            folded(find_column(name, columns, str(self), key)): role
            for key, (name, role) in roles.items()
        }
        return Needs(by_name, wanted=by_name.__contains__, events=events)

    @property
    def _given(self) -> pd.DataFrame:
        assert isinstance(self.data, pd.DataFrame)
        if self.data.empty or not self.data.columns.is_unique:
            raise DataError(f"{self} needs at least one row, and a different name for each column.")
        return self.data.reset_index(drop=True).rename(columns=str)

    def _in_roles(
        self, frame: pd.DataFrame, roles: Mapping[str, tuple[str, Role]], events: bool = False
    ) -> list[pd.Series]:
        typed = self._typed(frame, self.needs(frame.columns, roles, events))
        return [typed[self.column(frame, name, key).name] for key, (name, _) in roles.items()]

    def _typed(self, frame: pd.DataFrame, needs: Needs) -> dict[str, pd.Series]:
        """Return the wanted columns as the reader types them."""
        used = [n for n, c in frame.items() if needs.wanted(folded(n)) or c.dtype == "str"]
        table = RawTable.held(self.name, from_frame(frame[used]))
        options = self.spec.model_copy(
            update={"text": [n for n in self.spec.text if folded(n) in map(folded, used)]}
        )
        typed = to_frame(Stack(str(self), [table], options, needs).whole()) if used else frame[[]]
        given = dict(zip(table.schema.names, used, strict=True))
        return {given[name]: column.set_axis(frame.index) for name, column in typed.items()}

    def _without_codes(self, frame: pd.DataFrame) -> pd.DataFrame:
        for name in frame.columns if self.spec.missing else ():
            table = RawTable.held(name, from_frame(frame[[name]]))
            cells = [Cells.of(rows[0], table, self.spec.missing, True) for rows in table.batches()]
            coded = np.concatenate([one.by_row(one.values).is_null() for one in cells])
            frame[name] = frame[name].mask(coded)
        return frame


def time_roles(keys: Timed) -> dict[str, tuple[str, Role]]:
    if keys.date is None:
        return {"time": (keys.time, "time")}
    return {"date": (keys.date, "day"), "time": (keys.time, "time of day")}


def time_needs(keys: Timed, *, events: bool, site: str | None = None) -> Needs:
    """Return what the reading of a file must know of its times, and of its column of sites."""
    roles: dict[str, Role] = {} if site is None else {folded(site): "id"}
    return Needs(roles, dated=folded(keys.date or keys.time), events=events and not keys.date)
