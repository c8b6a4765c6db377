"""One source of a fusion, and its columns as numbers and times."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from crashstats.data.cells import Cells, typed_columns
from crashstats.data.headers import find_column
from crashstats.data.inputs import Input
from crashstats.data.numbers import code_pattern, without_codes
from crashstats.data.reader import read_files
from crashstats.data.sql import run_sql
from crashstats.errors import DataError, listed

# A spreadsheet puts a day of its own before a time of day.
_TIME_OF_DAY = (
    r"^(?:1899-12-3\d |1970-01-01 )?"
    r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?$"
)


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

    def raw(self) -> pd.DataFrame:
        if not isinstance(self.data, pd.DataFrame):
            return read_files(self.data, self.spec)
        if self.data.empty or not self.data.columns.is_unique:
            raise DataError(f"{self} needs at least one row, and a different name for each column.")
        frame, codes = self.data.reset_index(drop=True).rename(columns=str), self.spec.missing
        for name, column in frame.items() if codes else ():
            if column.dtype.kind in "iuf":
                frame[name] = column.mask(
                    without_codes(pa.array(column), codes).is_null().to_pandas()
                )
            elif column.dtype.kind == "O":
                frame[name] = column.mask(column.astype("str").str.fullmatch(code_pattern(codes)))
        return frame

    def frame(self) -> pd.DataFrame:
        """Return the whole table, after its sql."""
        if self.spec.sql is None:
            return self.raw()
        frame = run_sql(self.spec.sql, {self.name: self.raw()}, f'The sql of "{self.name}"').frame
        if frame.empty:
            raise DataError(f"{self} has no rows after its sql. Check its conditions.")
        return frame

    def column(self, frame: pd.DataFrame, name: str, key: str) -> pd.Series:
        return frame[name if name in frame else find_column(name, frame.columns, str(self), key)]

    def numbers(self, frame: pd.DataFrame, name: str, key: str) -> NDArray[np.float64]:
        """Return a column as floats. Infinite values are missing, and words are an error."""
        column = self._typed(self.column(frame, name, key))
        numbers = pd.to_numeric(column, errors="coerce")
        if len(words := column[numbers.isna() & column.notna()].unique()):
            raise DataError(
                f'{self}: "{name}" should hold numbers, and has {listed(words, 5)}. List such '
                "codes under missing, or convert them with sql."
            )
        values = numbers.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def times(self, frame: pd.DataFrame, name: str, date: str | None = None) -> pd.Series:
        """Return dates and times: from one column, or from a `date` and a time of day."""
        column = self._typed(self.column(frame, date or name, "date" if date else "time"))
        if column.dtype.kind != "M":
            advice = "" if date else "If the date has a column of its own, name it with date. "
            raise DataError(
                f'{self}: "{date or name}" should hold a date in every filled row, such as '
                f"2024-05-31 17:30, and has {listed(column.dropna().unique(), 3)}. {advice}"
                "Any other layout can be converted with strptime in sql."
            )
        if date is None:
            return column
        if column.dt.tz is not None:
            raise DataError(f'{self}: "{date}" has times with an offset. Name it as the time.')
        return column.dt.normalize() + self._times_of_day(self.column(frame, name, "time"))

    def _times_of_day(self, column: pd.Series) -> pd.Series:
        rows, values = pd.factorize(column.astype("str").str.strip().replace("", None))
        parts = pd.Series(values).str.lower().str.extract(_TIME_OF_DAY)
        hour, minute, second = (parts[at].astype(float) for at in range(3))
        hour = hour.mask(parts[3].notna(), hour % 12 + 12 * (parts[3] == "p"))
        seconds = 3600 * hour + 60 * minute + second.fillna(0)
        if len(wrong := values[~(seconds <= 86_400)]):
            raise DataError(
                f'{self}: "{column.name}" should hold times of day such as 17:30 or 5:30 PM, and '
                f"has {listed(wrong, 3)}. List such codes under missing, or convert them with sql."
            )
        return pd.Series(pd.to_timedelta(np.append(seconds, np.nan)[rows], "s"), column.index)

    def _typed(self, column: pd.Series) -> pd.Series:
        """Return text as the reader would have typed it."""
        if column.dtype.kind in "biufM":
            return column
        cells = Cells.of(
            column.name, pa.table({"text": column.astype("str")})["text"], self.spec.missing
        )
        return typed_columns(str(self), [cells], self.spec, None)[column.name].to_pandas()
