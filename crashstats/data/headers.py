"""Finding the row of column names, and matching names as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from crashstats.data.limits import check_width
from crashstats.data.options import ReadOptions
from crashstats.errors import DataError, suggestion
from crashstats.levels import says_unknown

HEAD_ROWS = 60  # how far down a header is looked for
_TYPED = str.maketrans("‐‑–—−‘’“”", "-----''\"\"")
Rows = Sequence[Sequence[str]]

_FIGURE = re.compile(r"[-+−]?[\d.,:/ -]*\d[\d.,:/ TZ+-]*( ?[AaPp][Mm])?")  # a number, date or time
_NUMBER = re.compile(r"[-+−]?[\d.,]*\d")
_NO_VALUE = re.compile(r"(?i)#?n/?a|nan|null|none|nil|[-–.?]*|#.*[!?]")
_STATISTIC = re.compile(r"(?i)mean|average|median|m(in|ax)(imum)?|std?\.? ?dev\.?|sd|sum|total")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|(in )?(\w{1,8}/\w{1,6}|[kcm]?m|mi|ft|mph|kmh|kph|kg|h|min|s|%|°\w?|deg"
    r"|degrees|years?|yrs?|days|hours|minutes|miles|met(er|re)s|vehicles|persons|count|number)"
)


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

    The header is the first row that spans the table. Titles and notes above it are narrower. It may
    take several rows, with a heading over each group of columns, and a row of units may follow.
    """
    if not any(map(reach, rows)):
        raise DataError(f"{name} is empty. Check that it was saved or downloaded whole.")
    check_width(name, max(map(reach, rows)))
    if options.header is False:
        return [], 0
    if options.header is not None:
        if options.header > len(rows) or not reach(rows[options.header - 1]):
            raise DataError(f"{name}: `header` is {options.header}, but that row is empty.")
        return rows[options.header - 1], _past_units(rows, options.header)
    place = _first_full_row(rows)
    while place + 1 < len(rows) and _summarises(rows[place]):
        place += 1
    named = [any(map(str.isalpha, cell)) for cell in rows[place] if cell.strip()]
    if not any(named) or (place and 2 * sum(named) <= len(named)):
        raise DataError(
            f"{name}: row {place + 1} holds values where column names were expected. Set "
            "`header: false` if the file has no names, or `header` to the number of their row."
        )
    first, last = place, place + 1
    while first and _continues(rows[first - 1], rows[first], rows[last:], upwards=True):
        first -= 1
    while last < len(rows) and _continues(_merged(rows[first:last]), rows[last], rows[last + 1 :]):
        last += 1
    return _merged(rows[first:last]), _past_units(rows, last)


def column_names(header: Sequence[str], width: int) -> list[str]:
    """Return `width` distinct names. A blank one becomes column3, and a second NAME is NAME_2."""
    names: dict[str, str] = {}
    for place in range(width):
        given = tidy_text(header[place]) if place < len(header) else ""
        name = first = given or f"column{place + 1}"
        copy = 1
        while folded(name) in names:
            copy += 1
            name = f"{first}_{copy}"
        names[folded(name)] = name
    return list(names.values())


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"column\d+", name) is not None


def _first_full_row(rows: Rows) -> int:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    # A remark beside a few rows does not widen the table.
    reaches = sorted(filter(None, map(reach, rows)))
    usual = [
        n * (reach(row) <= reaches[len(reaches) * 4 // 5])
        for n, row in zip(filled, rows, strict=True)
    ]
    fullest = max(usual)
    span = reach(rows[usual.index(fullest)])
    return next(
        place
        for place, row in enumerate(rows)
        if filled[place] >= min(fullest, max(2, 0.6 * fullest), fullest - (not "".join(row[:1])))
        and reach(row) >= 0.75 * span
    )


def _summarises(row: Sequence[str]) -> bool:
    """Return whether a row has a statistic of each column, as some sheets put above the names."""
    label, *cells = [cell.strip() for cell in row if cell.strip()] or [""]
    return bool(cells and _STATISTIC.fullmatch(label) and all(map(_FIGURE.fullmatch, cells)))


def _columns(rows: Rows, width: int) -> list[list[str]]:
    """Return the filled cells of each of the first `width` columns."""
    cells = [
        [c.strip() for c in column if not _NO_VALUE.fullmatch(c.strip())]
        for column in zip_longest(*rows, fillvalue="")
    ]
    return [*cells, *[[]] * width][:width]


def _holds_figures(cells: Sequence[str]) -> bool:
    return bool(cells) and sum(map(bool, map(_FIGURE.fullmatch, cells))) >= 0.9 * len(cells)


def _is_no_case(row: Sequence[str], columns: Rows) -> bool:
    """Return whether no cell of a row is a number, or has the form of one that is below it."""
    cells = zip(map(str.strip, row), columns, strict=False)
    return not any(
        _NUMBER.fullmatch(cell) or _form(cell) in map(_form, column) for cell, column in cells
    )


def _form(cell: str) -> str:
    return re.sub(r"\d+", "9", cell)


def _continues(
    upper: Sequence[str], lower: Sequence[str], below: Rows, upwards: bool = False
) -> bool:
    """Return whether two rows are one header, as merged cells leave it.

    Each has a gap that the other fills, or going down, the lower names the columns of a group.
    """
    width = max(reach(upper), reach(lower))
    top, bottom = ([*map(str.strip, row), *[""] * width][:width] for row in (upper, lower))
    columns = _columns(below, width)
    grouped = any(
        bottom[at - 1] and bottom[at] and top[at - 1] and not top[at] for at in range(1, width)
    )
    if upwards:
        return grouped and any(top[at] and not bottom[at] and columns[at] for at in range(width))
    unlike_names = any(
        name and (_holds_figures(column) or 2 * len(set(column)) <= len(column) > 0)
        for name, column in zip(bottom, columns, strict=True)
    )
    has_gaps = 3 * top.count("") >= width or any(top[at] and not bottom[at] for at in range(width))
    return grouped and has_gaps and unlike_names and _is_no_case(bottom, columns)


def _merged(rows: Rows) -> Sequence[str]:
    """Return each column's lowest name, after that of its group if it would not be alone in it."""
    if len(rows) == 1:
        return rows[0]
    columns = [[cell.strip() for cell in column] for column in zip_longest(*rows, fillvalue="")]
    names = [
        next((c for c in reversed(column) if c and not _is_bracketed(c)), "") for column in columns
    ]
    tops = [column[0] for column in columns]
    groups = [next(filter(None, tops[at::-1]), "") for at in range(len(tops))]
    counts = Counter(map(folded, names))
    return [
        f"{group} {name}" if name and name != group and counts[folded(name)] > 1 else name
        for group, name in zip(groups, names, strict=True)
    ]


def _is_bracketed(cell: str) -> bool:
    return cell.startswith(("(", "["))


def _past_units(rows: Rows, first: int) -> int:
    """Return the place of the first case, which is one more than `first` if that row has units."""
    row = [cell.strip() for cell in rows[first]] if first < len(rows) else []
    if any(row) and not "".join(row).strip("-="):  # a rule under the names
        return _past_units(rows, first + 1)
    columns = _columns(rows[first + 1 :], len(row))
    words = [
        (c, _holds_figures(column))
        for c, column in zip(row, columns, strict=True)
        if not _NO_VALUE.fullmatch(c)
    ]
    units = {cell for cell, over_figures in words if over_figures and not says_unknown(cell)}
    plain = all(over_figures for _, over_figures in words) or any(map(_UNIT.fullmatch, units))
    plain &= not any(cell[0] in "<>≤≥" for cell in units)
    return first + bool(units and plain and _is_no_case(row, columns))
