"""CSV and TSV files, to a table of text cells."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mode

import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from clevercsv import Detector

from crashstats.data.headers import HEAD_ROWS, Rows, column_names, reach, split_header
from crashstats.data.limits import check_width
from crashstats.data.options import ReadOptions
from crashstats.errors import DataError

_HEAD_BYTES = 2**22


def read_delimited(name: str, content: bytes, options: ReadOptions) -> tuple[pa.Table, str]:
    """Return the cells below the header, all as text, and the delimiter."""
    content = _utf8(name, content, options.encoding)
    head = io.StringIO(content[:_HEAD_BYTES].decode(errors="ignore"), newline="")
    lines = list(islice(head, HEAD_ROWS + (options.header or 0)))
    try:
        delimiter = options.delimiter or _delimiter(lines)
        records = list(_records(lines, delimiter))
    except csv.Error as error:
        raise DataError(f"{name} is not a table of text: {error}. Save it as CSV.") from None
    rows = [row for row, _ in records]
    header, skipped = split_header(name, rows, options)
    width = _width(name, rows[skipped:], header)
    check_width(name, width)
    above = lines[: records[skipped - 1][1]] if skipped else []
    body = memoryview(content)[len("".join(above).encode()) :]
    if above and above[-1].count(delimiter + " ") >= max(1, len(header) - 1):
        # Arrow would take a quote that follows a space as plain text.
        body = memoryview(re.sub(b'(?<=%s) +(?=")' % re.escape(delimiter.encode()), b"", body))
    return _parse(name, body, column_names(header, width), delimiter), delimiter


def _utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    if encoding is None:
        usual = ["utf_8", "utf_16", "cp1252"]
        found = from_bytes(content, cp_isolation=usual, threshold=1, preemptive_behaviour=False)
        # Text that is valid UTF-8 is UTF-8, even if it looks tidier in another encoding.
        if any("utf_8" in match.could_be_from_charset for match in found):
            return content.removeprefix(BOM_UTF8)
        encoding = found[0].encoding if found else "utf_8"
    try:
        text = content.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"{name} could not be read as text ({error}). Save it as UTF-8, or give its "
            "`encoding`, such as cp1250 or shift_jis."
        ) from None
    return text.removeprefix("\ufeff").encode()


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Yield each row with the number of the line on which it ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    for row in reader:
        yield row, reader.line_num


def _delimiter(lines: list[str]) -> str:
    sample = "".join(lines)[: 2**17].replace("\0", "")
    dialect = Detector().detect(sample, list(",;\t|"), method="consistency")
    return (dialect and dialect.delimiter) or ","


def _width(name: str, rows: Rows, header: Sequence[str]) -> int:
    """Return the usual number of cells in a row, which counts any empty ones at its end."""
    filled = [row for row in rows if reach(row)]
    if header and filled and min(map(reach, filled)) > len(header):
        raise DataError(
            f"{name} has {len(header)} column names, but more cells in each row. Add the names "
            "that are missing, or give the file's `delimiter` or its `header` row."
        )
    return max(reach(header), mode(map(len, filled or [[]])))


def _parse(name: str, body: memoryview, names: list[str], delimiter: str) -> pa.Table:
    ragged = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(delimiter, "").strip('" \t\x1a'):
            return "skip"
        ragged.append(row)
        return "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise _open_quote(name) from None
        raise DataError(
            f'{name}: the row that starts "{ragged[0].text[:60]}" has {ragged[0].actual_columns} '
            f"cells, and the table has {len(names)} columns. Correct or remove that row. If the "
            "whole file is misread, give its `delimiter` or its `header` row."
        ) from None
    swallowed_the_end = len(table) and table[-1][-1].as_py().endswith(("\n", "\r"))
    if swallowed_the_end and not bytes(body[-80:]).rstrip().endswith(b'"'):
        raise _open_quote(name)
    return table


def _open_quote(name: str) -> DataError:
    return DataError(
        f"{name}: a cell opens a quote that is never closed, so the rows after it cannot be told "
        'apart. Find the lone " and remove it.'
    )
