"""Columns of text cells, to numbers, dates or tidy text.

Each decision is made on a column's distinct values, so its cost does not grow with the rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data import dates, numbers
from crashstats.data.headers import folded
from crashstats.data.options import ReadOptions
from crashstats.errors import DataError
from crashstats.levels import MAX_LEVELS


class AmbiguousDatesError(DataError):
    """A column's dates may have the day or the month first, and nothing in its file says which."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True)
class Cells:
    """A column as its distinct `values`, trimmed and with blanks missing, and each row's code."""

    name: str
    values: pa.Array
    codes: pa.Array

    @classmethod
    def of(cls, name: str, column: pa.ChunkedArray, missing: list[str]) -> "Cells":
        coded = column.dictionary_encode().combine_chunks()
        values = coded.dictionary.cast(pa.large_string())
        if not pc.all(pc.ascii_is_decimal(values)).as_py():  # long ids need no tidying
            values = pc.replace_substring_regex(values, r"[\s\p{Z}\x00]+", " ")
            values = pc.utf8_normalize(pc.utf8_trim_whitespace(values), "NFC")
        blank = pc.is_in(values, pa.array(["", *missing], pa.large_string()))
        return cls(name, pc.if_else(blank, None, values), coded.indices)

    @cached_property
    def filled(self) -> pa.Array:
        return numbers.without_placeholders(self.values)

    @cached_property
    def marks(self) -> set[str]:
        return numbers.decimal_marks(self.filled)

    @cached_property
    def orders(self) -> set[str]:
        return dates.date_orders(self.filled)


def typed_columns(
    source: str, columns: list[Cells], options: ReadOptions, delimiter: str | None
) -> dict[str, pa.Array]:
    """Return each column typed. One that is in doubt follows those of the file that are not."""
    marks = _agreed([cells.marks for cells in columns])
    # Between commas, a cell such as "1,2" may be a list, and says nothing of other columns.
    mark = options.decimal or (None if marks == delimiter else marks)
    order = options.dates or _agreed([cells.orders for cells in columns])
    typed = {}
    for cells in columns:
        values = _as_numbers(source, cells, mark, delimiter)
        if values is None:
            values = _as_dates(source, cells, order, stated=options.dates is not None)
        if values is None and numbers.all_match(cells.filled, "(?i:true|false)"):
            values = cells.filled.cast(pa.bool_())
        typed[cells.name] = (_one_spelling(cells) if values is None else values).take(cells.codes)
    return typed


def _agreed(choices: list[set[str]]) -> str | None:
    settled = {choice for allowed in choices if len(allowed) == 1 for choice in allowed}
    return settled.pop() if len(settled) == 1 else None


def _as_numbers(
    source: str, cells: Cells, mark: str | None, delimiter: str | None
) -> pa.Array | None:
    values = cells.filled
    if not cells.marks:
        if numbers.mixes_marks(values):
            return numbers.to_numbers(pc.replace_substring(values, ",", "."), ".")
        return None
    if numbers.are_identifiers(values):
        return values
    example = numbers.first_with_mark(values)
    if len(cells.marks) == 1 or example is None:
        return numbers.to_numbers(values, min(cells.marks))
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark.
    usual = "," if delimiter == ";" else "."
    if mark is None and usual not in example:
        raise DataError(
            f'{source}: "{example}" in the column "{cells.name}" could have a decimal mark or a '
            'thousands mark. Say which the file uses, with `decimal: "."` or `decimal: ","`.'
        )
    return numbers.to_numbers(values, mark or usual)


def _as_dates(source: str, cells: Cells, order: str | None, *, stated: bool) -> pa.Array | None:
    if stated and cells.orders and order not in cells.orders:
        raise DataError(
            f'{source}: `dates` is {order}, but the column "{cells.name}" can only be '
            f"{min(cells.orders)}. Correct `dates`, or list the column under `text`."
        )
    if len(cells.orders) == 1:
        order = min(cells.orders)
    if order is None and cells.orders:
        raise AmbiguousDatesError(
            f'{source}: the dates in the column "{cells.name}", such as '
            f'"{cells.filled.drop_null()[0]}", could have the day or the month first. Say which, '
            "with `dates: day-first` or `dates: month-first`.",
            cells.name,
        )
    return dates.to_dates(cells.filled, order or "day-first")


def _one_spelling(cells: Cells) -> pa.Array:
    """Return levels that differ only in letter case under their commonest spelling."""
    if len(cells.values) > MAX_LEVELS:
        return cells.values
    values = cells.values.to_pylist()
    keys = [value and folded(value) for value in values]
    if len(set(keys)) == len(set(values)):
        return cells.values
    counts = np.bincount(cells.codes.drop_null(), minlength=len(values))
    rarest_first = sorted(range(len(values)), key=lambda at: (counts[at], values[at] or ""))
    spelling = {keys[at]: values[at] for at in rarest_first}
    return pa.array([spelling[key] for key in keys], pa.large_string())
