"""Finding the row of column names, and matching names as people type them."""

import unicodedata
from collections.abc import Iterable, Sequence

from crashstats.data.limits import check_width
from crashstats.data.options import ReadOptions
from crashstats.errors import DataError, suggestion

HEAD_ROWS = 60  # how far down a header is looked for
_TYPED = str.maketrans("‐‑–—−‘’“”", "-----''\"\"")
Rows = Sequence[Sequence[str]]


def tidy_text(text: str) -> str:
    """Return text with single spaces, none at either end, and accents composed."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """Return the form in which names and levels are compared, as if typed on any keyboard."""
    return tidy_text(unicodedata.normalize("NFKC", text)).casefold().translate(_TYPED)


def find_column(name: str, columns: Iterable[str], source: str, role: str) -> str:
    """Return the column that `name` means, whatever its letter case and spacing."""
    by_folded = {folded(column): column for column in columns}
    if folded(name) not in by_folded:
        raise DataError(
            f'{source}: {role} "{name}" is not a column. {suggestion(name, by_folded.values())}'
        )
    return by_folded[folded(name)]


def sql_name(name: str) -> str:
    """Return a column's name, quoted for SQL."""
    return '"' + name.replace('"', '""') + '"'


def reach(row: Sequence[str]) -> int:
    """Return the position, from 1, of the last cell that holds anything; 0 in a blank row."""
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)


def split_header(name: str, rows: Rows, options: ReadOptions) -> tuple[Sequence[str], int]:
    """Return the header's cells, and how many of the file's first `rows` come before the data.

    The header is the first row that spans the table. Titles and notes above it are narrower.
    """
    if not any(map(reach, rows)):
        raise DataError(f"{name} is empty. Check that it was saved or downloaded whole.")
    check_width(name, max(map(reach, rows)))
    if options.header is False:
        return [], 0
    if options.header is not None:
        if options.header > len(rows) or not reach(rows[options.header - 1]):
            raise DataError(f"{name}: `header` is {options.header}, but that row is empty.")
        return rows[options.header - 1], options.header
    place = _first_full_row(rows)
    named = [any(map(str.isalpha, cell)) for cell in rows[place] if cell.strip()]
    if not any(named) or (place and 2 * sum(named) <= len(named)):
        raise DataError(
            f"{name}: row {place + 1} holds values where column names were expected. Set "
            "`header: false` if the file has no names, or `header` to the number of their row."
        )
    return rows[place], place + 1


def column_names(header: Sequence[str], width: int) -> list[str]:
    """Return `width` distinct names. A blank one becomes column3, and a second NAME is NAME_2."""
    names: dict[str, str] = {}
    for place in range(width):
        given = tidy_text(header[place]) if place < len(header) else ""
        name = first = given or unnamed(place)
        copy = 1
        while folded(name) in names:
            copy += 1
            name = f"{first}_{copy}"
        names[folded(name)] = name
    return list(names.values())


def unnamed(place: int) -> str:
    return f"column{place + 1}"


def _first_full_row(rows: Rows) -> int:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    fullest = max(filled)
    span = reach(rows[filled.index(fullest)])
    return next(
        place
        for place, row in enumerate(rows)
        if filled[place] >= min(fullest, max(2, 0.6 * fullest), fullest - (not "".join(row[:1])))
        and reach(row) >= 0.75 * span
    )
