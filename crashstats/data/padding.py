"""The rows that a spreadsheet leaves in and under a table, and that hold no case."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.headers import folded
from crashstats.data.raw import is_text

Row = dict[int, str]  # the filled cells, by their places

_TOTALS = ("total", "totals", "grand total", "sum")
_MOST_NOTES = 30
_CASES_COMPARED = 200
# "Source: police", "* provisional", "(a) estimated" or "1) revised"
_OPENS_A_NOTE = re.compile(r"[*†‡©¹²³]|# |\(?\w\) |\[\w\]|[^\W\d][^:：\d]{1,30}(：|:(\s|$))")
_PROSE = re.compile(r"(?=.*[^\W\d]{2}).*\S\s+\S")


def without_padding(batches: Iterable[pa.Table], has_notes: bool) -> Iterator[pa.Table]:
    """Yield the rows less blank ones, repeated headers, and the totals and notes at the end."""
    before = None
    for batch, following in pairwise(chain(batches, [None])):
        assert batch is not None
        batch = batch if before is None else pa.concat_tables([before, batch])
        if before := batch if following is not None and len(following) < _CASES_COMPARED else None:
            continue  # the end is judged against the cases above it
        batch = _without_notes(batch) if has_notes and not following else batch
        batch = _without_rows(batch, lambda _, column: blank(column))
        if batch.num_columns > 1 and all(map(is_text, batch.schema.types)):
            batch = _without_rows(batch, lambda name, c: pc.equal(c, name).fill_null(False))
        yield batch[:-1] if not following and len(batch) > 1 and _ends_in_totals(batch) else batch


def reads_as_note(cells: Sequence[str]) -> bool:
    """Return whether a line with the wrong number of cells is a remark, and not a damaged row."""
    first = cells[0].strip() if cells else ""
    is_prose = _PROSE.match(first) and (len(cells) == 1 or all(c[:1] == " " for c in cells[1:]))
    return bool(_OPENS_A_NOTE.match(first) or is_prose)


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
    """Notes are the last rows that fill a cell or two, with nothing that the cases above have."""
    if table.num_columns < 2 or not len(table) or not any(map(is_text, table.schema.types)):
        return table
    filled = pc.indices_nonzero(pc.invert(_rows_where_all(table, lambda _, c: blank(c))))
    end = table[: filled[-1].as_py() + 1 if len(filled) else 0]
    rows, first = _filled_cells(end[-_CASES_COMPARED:]), 0
    for at in range(len(rows) - 1, max(0, len(rows) - _MOST_NOTES - 1), -1):
        if not _is_sparse_and_new(rows[at], rows[:at], table.num_columns):
            break
        follows_notes = first or not any(rows[at + 1 :])
        if rows[at] and (
            _opens_notes(rows[at:], rows[:at]) or (follows_notes and _is_note(rows[at], rows[:at]))
        ):
            first = at
    return end[: len(end) - len(rows) + first] if first else table


def _filled_cells(table: pa.Table) -> list[Row]:
    rows: list[Row] = [{} for _ in range(len(table))]
    for place, column in enumerate(table.columns):
        cells = column.to_pylist()
        for row in pc.indices_nonzero(pc.invert(blank(column))).to_pylist():
            rows[row][place] = str(cells[row]).strip()
    return rows


def _is_sparse_and_new(row: Row, above: list[Row], width: int) -> bool:
    words = {place: text for place, text in row.items() if _has_words(text)}
    is_sparse = len(row) <= 1 or (
        width > 2 and len(row) == 2 and max(row) in words and max(row) - min(row) == 1
    )
    return is_sparse and not any(
        cells.get(p) == text for cells in above for p, text in words.items()
    )


def _opens_notes(rows: list[Row], above: list[Row]) -> bool:
    """Return whether those rows stand apart, after a blank one, and are words."""
    texts = [" ".join(row.values()) for row in rows if row]
    under_figures = not any(_has_words(cells.get(min(rows[0]), "")) for cells in above)
    is_prose = under_figures or any(_PROSE.match(t) or _OPENS_A_NOTE.match(t) for t in texts)
    return not above[-1] and all(map(_has_words, texts)) and is_prose


def _is_note(row: Row, above: list[Row]) -> bool:
    """Return whether a row opens as a note does, or is more of a sentence than its column has."""
    place, text = next(iter(row.items()))
    column = [cells[place] for cells in above if len(cells) > len(row) and place in cells]
    if _OPENS_A_NOTE.match(text):
        return any(map(_has_words, row.values())) and not any(map(_OPENS_A_NOTE.match, column))
    most_words = max((len(cell.split()) for cell in column), default=0)
    return len(row) == 1 and bool(_PROSE.match(text)) and len(text.split()) >= 2 * most_words


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _ends_in_totals(table: pa.Table) -> bool:
    before, last = _filled_cells(table[-2:])
    words = [
        place for place, text in last.items() if _has_words(text) and is_text(table[place].type)
    ]
    if len(words) != 1 or folded(last[words[0]]).rstrip(":") not in _TOTALS:
        return False
    # "Total" is also a grade of damage, but then other rows have it too, or it has its own id.
    has_id = any(place < words[0] and text != before.get(place) for place, text in last.items())
    column = table[words[0]]
    return not has_id and bool(pc.sum(pc.equal(column, column[-1])).as_py() == 1)
