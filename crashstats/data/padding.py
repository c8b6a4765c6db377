"""The rows and columns that a spreadsheet leaves around a table, and that hold no case."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.headers import folded, unnamed

_TOTALS = ("total", "totals", "grand total", "sum")


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def without_padding(table: pa.Table) -> pa.Table:
    """Return a table less blank rows, repeated headers, a totals row and nameless blank columns."""
    table = table.select(
        [
            place
            for place, name in enumerate(table.column_names)
            if name != unnamed(place) or not pc.all(_blank(table[place]), min_count=0).as_py()
        ]
    )
    if not len(table):
        return table
    table = _without_rows(table, lambda _, column: _blank(column))
    if table.num_columns > 1 and all(map(is_text, table.columns)):
        table = _without_rows(table, lambda name, column: pc.equal(column, name).fill_null(False))
    return table[:-1] if len(table) > 1 and _ends_in_totals(table) else table


def _blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_text(column):
        return column.is_null(nan_is_null=True)
    return pc.or_(
        pc.is_in(column, pa.array(["", "-"], column.type)), pc.utf8_is_space(column)
    ).fill_null(True)


def _without_rows(
    table: pa.Table, test: Callable[[str, pa.ChunkedArray], pa.ChunkedArray]
) -> pa.Table:
    """Return a table less the rows in which every cell passes the test."""
    passing = pa.scalar(True)
    for name, column in zip(table.column_names, table.columns, strict=True):
        passing = pc.and_(passing, test(name, column))
        if not pc.any(passing).as_py():
            return table
    return table.filter(pc.invert(passing))


def _ends_in_totals(table: pa.Table) -> bool:
    cells = [column[-1].as_py() for column in table.columns]
    words = [
        at for at, cell in enumerate(cells) if isinstance(cell, str) and any(map(str.isalpha, cell))
    ]
    if len(words) != 1 or folded(cells[words[0]]).rstrip(":") not in _TOTALS:
        return False
    # "Total" is also a grade of damage, but then other rows have it too.
    return bool(pc.sum(pc.equal(table[words[0]], cells[words[0]])).as_py() == 1)
