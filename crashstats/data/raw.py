"""A table as its file holds it, before any cell is given a meaning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.headers import column_names
from crashstats.data.limits import check_width
from crashstats.levels import level_name

BATCH_ROWS = 2**20
EXCEL_DAY_ZERO = date(1899, 12, 30)


@dataclass(frozen=True)
class RawTable:
    """`batches` gives the rows in order, as often as it is called.

    `check_size` raises if they unpack to too much to hold. A format that can read some columns
    alone has `select`. `parquet` is the file, if DuckDB would find these same columns in it.
    `day_zero` is the day from which a workbook counts its dates, and `crs` the reference
    system of a GIS file's points.
    """

    name: str
    schema: pa.Schema
    batches: Callable[[], Iterable[pa.Table]]
    check_size: Callable[[], None] = lambda: None
    select: Callable[[list[str]], Iterable[pa.Table]] | None = None
    parquet: Path | None = None
    delimiter: str | None = None
    day_zero: date | None = None
    crs: str | None = None

    @classmethod
    def held(cls, name: str, table: pa.Table, day_zero: date | None = None) -> Self:
        check_width(name, table.num_columns)
        table = table.rename_columns(column_names(table.column_names, table.num_columns))
        starts = range(0, len(table), BATCH_ROWS)
        batches = [table.slice(start, BATCH_ROWS) for start in starts]
        return cls(name, table.schema, lambda: batches, day_zero=day_zero)


def from_frame(frame: pd.DataFrame) -> pa.Table:
    return pa.table([to_array(c) for _, c in frame.items()], names=list(map(str, frame.columns)))


def to_array(values: pd.Series | Sequence[Any]) -> pa.Array:
    """Return a column. One that mixes types, or holds lists, is the text of its cells."""
    column = values if isinstance(values, pd.Series) else pd.Series(values, dtype=object)
    # Arrow would give every cell of a column the type and the zone of its first date.
    if not pd.api.types.infer_dtype(column).startswith(("mixed", "date")) or column.dtype != object:
        try:
            return pa.array(column)
        except pa.ArrowException, OverflowError:
            pass
    return pa.array(
        column.astype(object).map(level_name, na_action="ignore"), pa.string(), from_pandas=True
    )


def is_text(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    )


def is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Return an Arrow table as a frame. Whole numbers stay whole where some are missing."""
    columns = zip(table.column_names, table.columns, strict=True)
    return pd.DataFrame({name: _series(column) for name, column in columns}, copy=False)


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return column.to_pandas().map(bytes.hex, na_action="ignore").astype("str")
    if pa.types.is_decimal(column.type) and column.type.scale:
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_decimal(column.type) or pa.types.is_uint64(column.type):
        fits = (pc.max(pc.abs(column)).as_py() or 0) < 2**63  # or else it is an identifier
        column = column.cast(pa.int64() if fits else pa.string())
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", getattr(column.type, "tz", None)), safe=False)
    if pa.types.is_null(column.type) or is_text(column.type):
        return pd.Series(column.cast(pa.large_string()), dtype="str")
    if column.null_count and pa.types.is_integer(column.type):
        return column.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    if column.null_count and pa.types.is_boolean(column.type):
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    return column.to_pandas()
