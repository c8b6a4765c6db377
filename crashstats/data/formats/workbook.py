"""Excel and OpenDocument workbooks."""

import io
import logging
import re
from datetime import date
from zipfile import ZipFile

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.formats.choice import Candidate, chosen
from crashstats.data.headers import HEAD_ROWS, Rows, column_names, folded, split_header
from crashstats.data.options import ReadOptions
from crashstats.data.raw import EXCEL_DAY_ZERO, RawTable, is_text
from crashstats.data.unpack import Content, check_unpacked_size
from crashstats.errors import DataError

# It would warn of every empty column.
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)

_AS_A_DATE = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"  # a date cell, in a column that is read as text
_ON_DAY_ZERO = r"^(1899-12-3\d|1904-01-01) "
_AS_TYPED = r"^[<>≤≥]? ?\d+( ?[-–/.] ?\d+){1,2}([ ,T]+\d+:.*)?$"


def read(content: Content, options: ReadOptions) -> RawTable:
    """Return the cells below the header. A column of mixed cells comes as text."""
    name, data = content.name, content.read()
    check_unpacked_size(name, data)
    book = fastexcel.read_excel(data)
    sheet = _sheet(name, book, options)
    head, height = _head(book, sheet, options)
    header, skipped = split_header(name, head, options)
    if skipped == height:
        return RawTable.held(name, pa.table({n: [] for n in column_names(header, len(header))}))
    body = pa.table(
        book.load_sheet(sheet, header_row=None, skip_rows=skipped, schema_sample_rows=None)
    )
    names, as_text = column_names(header, body.num_columns), set(map(folded, options.text))
    columns = [_as_shown(column) for column in body.columns]
    for heading, column in zip(names, columns, strict=True):
        if is_text(column.type) and folded(heading) not in as_text:
            _check_not_half_converted(name, heading, column, options.missing)
    return RawTable.held(name, pa.table(columns, names=names), _day_zero(data))


def _head(book: fastexcel.ExcelReader, sheet: str, options: ReadOptions) -> tuple[Rows, int]:
    most = HEAD_ROWS + (options.header or 0)
    head = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=most, dtypes="string")
    rows = [[cell or "" for cell in row.values()] for row in pa.table(head).to_pylist()]
    return rows, head.total_height


def _sheet(name: str, book: fastexcel.ExcelReader, options: ReadOptions) -> str:
    def described(sheet: str) -> Candidate | None:
        loaded = book.load_sheet(sheet, header_row=None, n_rows=HEAD_ROWS, dtypes="string")
        if loaded.visible != "visible":
            return None
        rows = [[cell or "" for cell in row.values()] for row in pa.table(loaded).to_pylist()]
        try:
            header = split_header(name, rows, ReadOptions())[0]
        except DataError:
            header = []
        return Candidate(loaded.total_height * loaded.width, header)

    return chosen(name, "sheet", book.sheet_names, options.sheet, described)


def _day_zero(data: bytes) -> date:
    """Excel for the Mac counted days from 1904, and a workbook says if it does."""
    if data.startswith(b"PK"):
        with ZipFile(io.BytesIO(data)) as parts:
            data = b"".join(parts.read(n) for n in parts.namelist() if n.startswith("xl/workbook."))
    flags = rb"""date1904=["'](1|true)|\x22\x00\x02\x00\x01\x00\x0e\x00"""
    return date(1904, 1, 1) if re.search(flags, data) else EXCEL_DAY_ZERO


def _as_shown(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return clock times and whole numbers as text: Excel stores them as dates and floats."""
    if pa.types.is_timestamp(column.type):
        day_zero = pc.less(pc.year(column), 1900)
        day_zero = pc.or_(day_zero, pc.equal(column.cast(pa.date32()), date(1904, 1, 1)))
        if pc.all(day_zero).as_py():
            return pc.strftime(pc.round_temporal(column, unit="second").cast("timestamp[s]"), "%T")
    if is_text(column.type):
        return pc.replace_substring_regex(column, _ON_DAY_ZERO, "")
    if not pa.types.is_floating(column.type):
        return column
    try:
        return column.cast(pa.int64()).cast(pa.string())
    except pa.ArrowInvalid:
        return column


def _check_not_half_converted(
    name: str, heading: str, column: pa.ChunkedArray, missing: list[str]
) -> None:
    """Excel makes dates of what it can: 2 March of 03/02/2023, or 9 May of the ages 5-9."""
    dates = column.filter(pc.match_substring_regex(column, _AS_A_DATE))
    if not len(dates):
        return
    typed = column.filter(pc.match_substring_regex(column, _AS_TYPED)).unique().to_pylist()
    if others := [text for text in typed if text not in missing and not re.match(r"\d{4}-", text)]:
        raise DataError(
            f'{name}: in the column "{heading}", Excel turned some cells into dates, such as '
            f'{dates[0].as_py()[:10]}, and left others as typed, such as "{others[0]}". Those '
            "dates may have day and month swapped, or may have been no dates at all. Use the file "
            "that the workbook was made from, or list the column under `text`."
        )
