"""CSV and TSV files, block by block, as text cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from statistics import mode
from typing import TextIO

import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from crashstats.data.encoding import decoding, encoding_of
from crashstats.data.formats import quotes
from crashstats.data.headers import HEAD_ROWS, Rows, column_names, reach, split_header
from crashstats.data.limits import check_width
from crashstats.data.options import ReadOptions
from crashstats.data.padding import reads_as_note
from crashstats.data.raw import RawTable
from crashstats.data.unpack import Content
from crashstats.errors import DataError

BLOCK_CHARACTERS = 2**24
_LONGEST_LINE = 2**22


def read(content: Content, options: ReadOptions) -> RawTable:
    name, encoding = content.name, options.encoding or encoding_of(content)
    with _text(content, encoding) as text:
        most = HEAD_ROWS + (options.header or 0)
        lines = list(islice(iter(lambda: text.readline(_LONGEST_LINE), ""), most))
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    try:
        delimiter = options.delimiter or _delimiter(lines, spaces=content.suffix != ".csv")
        records = list(_records(_with_row_names(lines, delimiter), delimiter))
    except csv.Error as error:
        raise DataError(f"{name} is not a table of text: {error}. Save it as CSV.") from None
    rows = [row for row, _ in records]
    header, skipped = split_header(name, rows, options)
    width = _width(name, rows[skipped:], header)
    check_width(name, width)
    body = _Body(name, column_names(header, width), delimiter)
    above = records[skipped - 1][1] if skipped else 0

    def batches() -> Iterator[pa.Table]:
        with _text(content, encoding) as text:
            for _ in range(above):
                text.readline()
            yield from body.batches(text)

    schema = pa.schema(dict.fromkeys(body.names, pa.string()))
    return RawTable(name, schema, batches, delimiter=delimiter)


@contextmanager
def _text(content: Content, encoding: str) -> Iterator[TextIO]:
    with content.open() as stream, decoding(content.name):
        yield io.TextIOWrapper(stream, encoding, newline="")


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Yield each row with the number of the line on which it ends."""
    lines = [line.strip() + "\n" for line in lines] if delimiter == " " else lines
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        yield row, reader.line_num


def _with_row_names(lines: list[str], delimiter: str) -> list[str]:
    """R's write.table opens each row with its quoted number, and gives that column no name."""
    widths = [len(row) for row, _ in _records(lines[:2], delimiter)]
    is_numbered = len(widths) == 2 and re.match(rf'"\d+"{re.escape(delimiter)}', lines[1])
    return (
        [f'""{delimiter}{lines[0]}', *lines[1:]]
        if is_numbered and widths[1] == widths[0] + 1
        else lines
    )


def _delimiter(lines: list[str], spaces: bool) -> str:
    sample = "".join(lines)[: 2**17].replace("\0", "")
    dialect = Detector().detect(sample, list(",;\t|"), method="consistency")
    found = (dialect and dialect.delimiter) or ","
    if spaces and found not in next(filter(str.strip, lines), found):
        widths = [len(row) for row, _ in _records(lines[:20], " ") if row]
        is_even = len(set(widths[1:])) == 1 and 1 < widths[0] in (widths[-1], widths[-1] - 1)
        if is_even or re.match(r'"[^"]*" "', lines[0]):
            return " "
    return found


def _width(name: str, rows: Rows, header: Sequence[str]) -> int:
    """Return the usual number of cells in a row, which counts any empty ones at its end."""
    filled = [row for row in rows if reach(row)]
    if header and filled and min(map(reach, filled)) > len(header):
        raise DataError(
            f"{name} has {len(header)} column names, but more cells in each row. Add the names "
            "that are missing, or give the file's `delimiter` or its `header` row."
        )
    return max(reach(header), mode(map(len, filled or [[]])))


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    name: str
    names: list[str]
    delimiter: str

    def batches(self, text: TextIO) -> Iterator[pa.Table]:
        for block, following in pairwise(chain(self._blocks(text), [""])):
            table = self._parsed(block if following else self._without_notes(block))
            quotes.check_no_rows_are_swallowed(self.name, table, self.delimiter)
            yield table

    def _blocks(self, text: TextIO) -> Iterator[str]:
        """Yield whole rows. The last block is never short, so that it holds all the footnotes."""
        ahead = text.read(BLOCK_CHARACTERS).removeprefix("\ufeff")
        while block := ahead:
            block = quotes.whole_rows(self.name, block + text.readline(), text, self.delimiter)
            if len(ahead := text.read(BLOCK_CHARACTERS)) < BLOCK_CHARACTERS:
                block, ahead = block + quotes.whole_rows(self.name, ahead, text, self.delimiter), ""
            yield block

    def _without_notes(self, block: str) -> str:
        """Return the last block less the notes at its end that have other cells than a row has."""
        lines, notes = block[-(2**16) :].splitlines(keepends=True), 0
        for line in reversed(lines[1:] if len(self.names) > 1 else []):
            if line.strip(self.delimiter + " \r\n"):
                cells = next(csv.reader([line], delimiter=self.delimiter))
                if line.count('"') % 2 or len(cells) == len(self.names) or not reads_as_note(cells):
                    break
            notes += len(line)
        return block[: len(block) - notes]

    def _parsed(self, block: str) -> pa.Table:
        ragged = []

        def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
            if not row.text.replace(self.delimiter, "").strip('" \t\x1a'):
                return "skip"
            ragged.append(row)
            return "error"

        if self.delimiter == " ":  # columns may be lined up with several
            block = re.sub(r"(?m)^ +| +(?= |\r?$)", "", block)
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(block.encode() or b"\n"),
                pyarrow.csv.ReadOptions(
                    column_names=self.names, block_size=2**30, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_ragged,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string())),
            )
        except pa.ArrowInvalid:
            if not ragged:
                raise
            raise DataError(
                f'{self.name}: the row that starts "{ragged[0].text[:60]}" has '
                f"{ragged[0].actual_columns} cells, and the table has {len(self.names)} columns. "
                "Correct or remove that row. If the whole file is misread, give its `delimiter` "
                "or its `header` row."
            ) from None
