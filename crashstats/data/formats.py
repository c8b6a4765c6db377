"""Each file format, to an Arrow table whose text is not yet typed."""

import io
from pathlib import Path, PurePath

import pyarrow as pa

from crashstats.data.delimited import read_delimited
from crashstats.data.headers import column_names
from crashstats.data.limits import check_size, check_width
from crashstats.data.options import ReadOptions
from crashstats.data.unpack import unpack
from crashstats.errors import CrashstatsError, DataError
from crashstats.levels import level_name

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_STATISTICAL = {
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
    ".sav": "sav",
    ".zsav": "sav",
}
_SIGNATURES = (b"PK\x03\x04", b"PAR1", b"%PDF", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"\x89PNG")


def read_file(path: Path, options: ReadOptions) -> tuple[pa.Table, str | None]:
    """Return a file's table, and its delimiter if it is a text file."""
    name, content = unpack(path, options.member)
    suffix = PurePath(name).suffix.lower()
    if suffix not in (*_WORKBOOKS, *_PARQUET, *_STATISTICAL):
        if content.startswith(_SIGNATURES):
            raise DataError(
                f"{name} is not a text file. Give it the ending of its format, such as .xlsx, "
                ".parquet, .zip or .gz, or save the table as CSV."
            )
        return read_delimited(name, content, options)
    try:
        table = _binary(name, suffix, content, options)
    except (CrashstatsError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise DataError(
            f"{name} could not be read as a {suffix} file: {str(error).partition(chr(10))[0]}. "
            "Check that it is whole, and that its ending names its format."
        ) from None
    check_width(name, table.num_columns)
    return table.rename_columns(column_names(table.column_names, table.num_columns)), None


def _binary(name: str, suffix: str, content: bytes, options: ReadOptions) -> pa.Table:
    if suffix in _WORKBOOKS:
        from crashstats.data.workbook import read_workbook

        return read_workbook(name, content, options)
    if suffix in _PARQUET:
        return _parquet(name, content)
    import pyreadstat

    labelled = {"apply_value_formats": True, "formats_as_ordered_category": True}
    frame, _ = getattr(pyreadstat, f"read_{_STATISTICAL[suffix]}")(
        io.BytesIO(content),
        encoding=options.encoding,
        **(labelled if _STATISTICAL[suffix] in ("dta", "sav") else {}),
    )
    for column in frame.select_dtypes("category"):  # a code with no label stays a number
        frame[column] = frame[column].cat.rename_categories(level_name)
    return pa.Table.from_pandas(frame, preserve_index=False)


def _parquet(name: str, content: bytes) -> pa.Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    groups = [file.metadata.row_group(place) for place in range(file.num_row_groups)]
    check_size(name, sum(group.total_byte_size for group in groups), "unpacks to")
    check_size(name, file.metadata.num_rows * file.metadata.num_columns, "unpacks to")
    return file.read([n for n in file.schema_arrow.names if not n.startswith("__index_level_")])
