"""A table in a web page, which is what many systems export under the ending .xls."""

import re

import lxml.html
import pyarrow as pa

from crashstats.data.encoding import text_of
from crashstats.data.formats.choice import Candidate, chosen
from crashstats.data.headers import HEAD_ROWS, column_names, split_header
from crashstats.data.limits import MAX_COLUMNS, check_width
from crashstats.data.options import ReadOptions
from crashstats.data.raw import RawTable
from crashstats.data.unpack import Content
from crashstats.errors import DataError


def read(content: Content, options: ReadOptions) -> RawTable:
    """Tables are named by their place in the page, from 1."""
    name, stated = content.name, re.search(rb"charset=[\"']?([\w-]+)", content.head())
    text = text_of(content, options.encoding or (stated and stated[1].decode()) or None)
    page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    found = page.xpath("//table[not(.//table)][.//tr]")
    tables = {str(place): _rows(name, table) for place, table in enumerate(found, 1)}
    if not tables:
        raise DataError(
            f"{name} is a web page with no table. If you downloaded it, the site may have sent an "
            "error or a login page: fetch it again."
        )

    def described(place: str) -> Candidate:
        return Candidate(sum(map(len, tables[place])), tables[place][0])

    rows = tables[chosen(name, "table", list(tables), options.sheet, described)]
    header, skipped = split_header(name, rows[: HEAD_ROWS + (options.header or 0)], options)
    names = column_names(header, max(map(len, rows)))
    cells = [
        [row[at] if at < len(row) else "" for row in rows[skipped:]] for at in range(len(names))
    ]
    return RawTable.held(name, pa.table([pa.array(c, pa.string()) for c in cells], names=names))


def _rows(name: str, table: lxml.html.HtmlElement) -> list[list[str]]:
    """A cell that spans columns fills the first of them. One that spans rows fills each."""
    rows: list[list[str]] = []
    spanning: dict[int, tuple[int, str]] = {}
    for line_break in table.iter("br"):
        line_break.tail = " " + (line_break.tail or "")
    for number, element in enumerate(table.iter("tr")):
        row: list[str] = []
        for cell in [*element.iterchildren("td", "th"), None]:
            while spanning.get(len(row), (0, ""))[0] > number:
                row.append(spanning[len(row)][1])
            if cell is None:
                break
            down, across = (_span(cell.get(key, "")) for key in ("rowspan", "colspan"))
            for text in [str(cell.text_content()), *[""] * (across - 1)]:
                spanning[len(row)] = (number + down, text if cell.tag == "td" else "")
                row.append(text)
            check_width(name, len(row))
        rows.append(row)
    return rows


def _span(value: str) -> int:
    return min(max(int(value), 1), MAX_COLUMNS + 1) if value.strip().isdecimal() else 1
