"""The rows that a spreadsheet leaves in and under a table, and that hold no case."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.headers import folded
from crashstats.data.raw import is_text

_TOTALS = ("total", "totals", "grand total", "sum")
_MOST_NOTES = 30
_CASES_COMPARED = 200
# "Source: police", "* provisional", "(a) estimated" or "1) revised"
_OPENS_A_NOTE = re.compile(r"[*†‡©#¹²³]|\(?\w\) |\[\w\]|[^\W\d][^:：\d]{1,30}(：|:(\s|$))")
_PROSE = re.compile(r"(?=.*[^\W\d]{2}).*\S\s+\S")


def without_padding(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yield the rows less blank ones, repeated headers, and the totals and notes at the end."""
    before = None
    for batch, following in pairwise(chain(batches, [None])):
        assert batch is not None
        batch = batch if before is None else pa.concat_tables([before, batch])
        if before := batch if following is not None and len(following) < _CASES_COMPARED else None:
            continue  # the end is judged against the cases above it
        batch = _without_rows(batch if following else _without_notes(batch), lambda _, c: blank(c))
        if batch.num_columns > 1 and all(map(is_text, batch.schema.types)):
            batch = _without_rows(batch, lambda name, c: pc.equal(c, name).fill_null(False))
        yield batch[:-1] if not following and len(batch) > 1 and _ends_in_totals(batch) else batch


def reads_as_note(cells: Sequence[str]) -> bool:
    """Return whether a line with the wrong number of cells is a remark, and not a damaged row."""
    first = cells[0].strip() if cells else ""
    return bool(_OPENS_A_NOTE.match(first) or (len(cells) == 1 and _PROSE.match(first)))


def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_text(column.type):
        return column.is_null(nan_is_null=True)
    return pc.or_(
        pc.is_in(column, pa.array(["", "-"], column.type)), pc.utf8_is_space(column)
    ).fill_null(True)


def _rows_where_all(
    table: pa.Table, test: Callable[[str, pa.ChunkedArray], pa.ChunkedArray]
) -> pa.ChunkedArray:
    passing = pa.scalar(True)
    for name, column in zip(table.column_names, table.columns, strict=True):
        passing = pc.and_(passing, test(name, column))
        if not pc.any(passing).as_py():
            break
    return passing


def _without_rows(
    table: pa.Table, test: Callable[[str, pa.ChunkedArray], pa.ChunkedArray]
) -> pa.Table:
    passing = _rows_where_all(table, test)
    return table.filter(pc.invert(passing)) if pc.any(passing).as_py() else table


def _without_notes(table: pa.Table) -> pa.Table:
    """Notes fill one or two cells, and follow a blank row or are unlike their column's values."""
    if table.num_columns < 2 or not len(table) or not any(map(is_text, table.schema.types)):
        return table
    filled = pc.indices_nonzero(pc.invert(_rows_where_all(table, lambda _, c: blank(c))))
    end = table[: filled[-1].as_py() + 1 if len(filled) else 0]
    rows = _filled_cells(end[-_CASES_COMPARED:])
    most = 2 if table.num_columns > 3 else 1
    cases = next((at for at in range(len(rows), 0, -1) if len(rows[at - 1]) > most), 0)
    for at in range(max(cases, len(rows) - _MOST_NOTES, 1), len(rows)):
        if rows[at] and _is_note(rows[at], rows[:at]):
            return end[: len(end) - len(rows) + at]
    return table


def _filled_cells(table: pa.Table) -> list[dict[int, object]]:
    rows: list[dict[int, object]] = [{} for _ in range(len(table))]
    for place, column in enumerate(table.columns):
        cells = column.to_pylist() if is_text(column.type) else [0] * len(column)
        for row in pc.indices_nonzero(pc.invert(blank(column))).to_pylist():
            rows[row][place] = cells[row]
    return rows


def _is_note(row: dict[int, object], above: list[dict[int, object]]) -> bool:
    place, text = next(iter(row.items()))
    column = [str(cells[place]).strip() for cells in above if place in cells]
    if not isinstance(text, str) or text.strip() in column:
        return False
    if _OPENS_A_NOTE.match(text.strip()):
        return not any(map(_OPENS_A_NOTE.match, column))
    if len(row) > 1 or not any(map(str.isalpha, text)):
        return False
    has_words = any(any(map(str.isalpha, cell)) for cell in column)
    if not above[-1]:
        return bool(_PROSE.match(text)) or not has_words
    return bool(_PROSE.match(text)) and not any(map(_PROSE.match, column))


def _ends_in_totals(table: pa.Table) -> bool:
    texts = {
        at: column[-1].as_py() or ""
        for at, column in enumerate(table.columns)
        if is_text(column.type)
    }
    words = [at for at, cell in texts.items() if any(map(str.isalpha, cell))]
    if len(words) != 1 or folded(texts[words[0]]).rstrip(":") not in _TOTALS:
        return False
    # "Total" is also a grade of damage, but then other rows have it too.
    return bool(pc.sum(pc.equal(table[words[0]], texts[words[0]])).as_py() == 1)
