"""Excel workbooks, to a table."""

import logging

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.headers import HEAD_ROWS, column_names, folded, split_header
from crashstats.data.options import ReadOptions
from crashstats.data.unpack import check_unpacked_size
from crashstats.errors import DataError, listed, suggestion

# It would warn of every empty column.
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)


def read_workbook(name: str, content: bytes, options: ReadOptions) -> pa.Table:
    """Return the cells below the header. A column of mixed cells comes as text."""
    check_unpacked_size(name, content)
    book = fastexcel.read_excel(content)
    sheet = _sheet(name, book, options.sheet)
    head = book.load_sheet(
        sheet,
        header_row=None,
        skip_rows=0,
        n_rows=HEAD_ROWS + (options.header or 0),
        dtypes="string",
    )
    rows = [[cell or "" for cell in row.values()] for row in pa.table(head).to_pylist()]
    header, skipped = split_header(name, rows, options)
    if skipped == head.total_height:
        return pa.table({column: [] for column in column_names(header, len(header))})
    body = pa.table(
        book.load_sheet(sheet, header_row=None, skip_rows=skipped, schema_sample_rows=None)
    )
    names = column_names(header, body.num_columns)
    return pa.table([_as_shown(column) for column in body.columns], names=names)


def _sheet(name: str, book: fastexcel.ExcelReader, wanted: str | None) -> str:
    names = book.sheet_names
    if wanted is not None:
        if found := [sheet for sheet in names if folded(sheet) == folded(wanted)]:
            return found[0]
        raise DataError(f'{name} has no sheet "{wanted}". {suggestion(wanted, names)}')
    if len(names) == 1:
        return names[0]
    sheets = [book.load_sheet(sheet, header_row=None, dtypes="string") for sheet in names]
    cells = {sheet.name: sheet.total_height * sheet.width for sheet in sheets}
    # A sheet of notes is far smaller than the table that it describes.
    tables = [sheet for sheet in names if 10 * cells[sheet] >= max(cells.values())]
    if len(tables) > 1:
        raise DataError(f"{name} has the sheets {listed(tables)}. Say which to read with `sheet`.")
    return tables[0]


def _as_shown(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return clock times and whole numbers as text: Excel stores them as dates and floats."""
    if pa.types.is_timestamp(column.type) and pc.all(pc.less(pc.year(column), 1900)).as_py():
        return pc.strftime(pc.round_temporal(column, unit="second").cast("timestamp[s]"), "%T")
    if not pa.types.is_floating(column.type):
        return column
    try:
        return column.cast(pa.int64()).cast(pa.string())
    except pa.ArrowInvalid:
        return column
