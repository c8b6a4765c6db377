"""Quoted cells in delimited text. A stray quote must not make one cell of several rows."""

import re
from itertools import islice
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from crashstats.errors import DataError

_MOST_LINES_IN_A_CELL = 10_000
_FEWEST_TELLING_DELIMITERS = 4


def whole_rows(name: str, block: str, rest: TextIO, delimiter: str) -> str:
    """Return `block`, and as many more lines as it takes to end outside a quoted cell."""
    if '"' not in block:
        return block
    for _ in range(20):
        if _is_closed(block, delimiter):
            return _without_spaces_before_quotes(block, delimiter)
        if not (more := _up_to_a_lone_quote(rest)):
            break
        block += more
    lines = re.split(r"[\r\n]+", block)
    opened = next((line for line in lines if _opens(line, delimiter)), "")
    raise _stray_quote(name, opened)


def check_no_rows_are_swallowed(name: str, table: pa.Table, delimiter: str) -> None:
    """Raise if a cell's lines are rows of the table, as between two stray quotes in one column."""
    for place, column in enumerate(table.columns):
        if not any(b"\n" in bytes(chunk.buffers()[2] or b"") for chunk in column.chunks):
            continue
        suspects = column.filter(pc.match_substring(column, "\n"))
        suspects = suspects.filter(pc.match_substring(suspects, delimiter))
        others = table.num_columns - 1
        for cell in suspects.to_pylist():
            counts = [line.count(delimiter) for line in cell.splitlines()]
            as_rows = [others - place, *[others] * (len(counts) - 2), place]
            if counts == as_rows and sum(counts) >= _FEWEST_TELLING_DELIMITERS:
                raise _stray_quote(name, cell.splitlines()[0])


def _cell(delimiter: str) -> str:
    """A cell that spans lines must end at its closing quote. Within a line, text may follow it."""
    between = rf"\x{ord(delimiter):02x}\r\n"
    tail = rf'[^"{between}][^{between}]*'
    gap = "" if delimiter == " " else " *"
    start = rf'{gap}(?:[^" {between}][^{between}]*)?'
    return rf'(?:{start}|{gap}"(?:[^"\r\n]|"")*"(?:{tail})?|{gap}"(?:[^"]|"")*"{gap})'


def _is_closed(text: str, delimiter: str) -> bool:
    cell = _cell(delimiter)
    pattern = rf"\A(?:{cell}[\x{ord(delimiter):02x}\r\n])*{cell}\z"
    return bool(pc.match_substring_regex(pa.scalar(text), pattern).as_py())


def _opens(line: str, delimiter: str) -> bool:
    return line.count('"') % 2 == 1 and not _is_closed(line, delimiter)


def _up_to_a_lone_quote(rest: TextIO) -> str:
    lines, quotes = [], 0
    for line in islice(iter(rest.readline, ""), _MOST_LINES_IN_A_CELL):
        lines.append(line)
        if (quotes := quotes + line.count('"')) % 2:
            return "".join(lines)
    return ""


def _without_spaces_before_quotes(block: str, delimiter: str) -> str:
    """Arrow would take a quote that follows a space as plain text."""
    if delimiter == " " or f'{delimiter} "' not in block:
        return block
    mark = re.escape(delimiter)
    return re.sub(rf'(?:^|(?<=[{mark}\r\n])) *("(?:[^"]|"")*")', r"\1", block)


def _stray_quote(name: str, line: str) -> DataError:
    return DataError(
        f"{name}: a cell opens a quote that is never closed, so the rows after it cannot be told "
        f'apart. Find the lone " and remove it. It may be in this line: {line[:80]}'
    )
