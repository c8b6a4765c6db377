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
from crashstats.data.reader import read_files
from crashstats.data.sql import run_sql
from crashstats.errors import DataError, listed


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
        return self.data.reset_index(drop=True).rename(columns=str)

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

    def times(self, frame: pd.DataFrame, name: str) -> pd.Series:
        column = self._typed(self.column(frame, name, "time"))
        if column.dtype.kind != "M":
            raise DataError(
                f'{self}: "{name}" should hold a date and time in every filled row, such as '
                f"2024-05-31 17:30, and has {listed(column.dropna().unique(), 3)}. Build them with "
                "sql, as in strptime(day || ' ' || hour, '%d/%m/%Y %H:%M')."
            )
        return column

    def _typed(self, column: pd.Series) -> pd.Series:
        """Return text as the reader would have typed it."""
        if column.dtype.kind in "biufM":
            return column
        cells = Cells.of(
            column.name, pa.table({"text": column.astype("str")})["text"], self.spec.missing
        )
        return typed_columns(str(self), [cells], self.spec, None)[column.name].to_pandas()
