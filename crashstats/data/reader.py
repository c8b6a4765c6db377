"""The one reader of tables."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import ValidationError

from crashstats import progress
from crashstats.data.cells import Cells, typed_columns
from crashstats.data.formats import read_file
from crashstats.data.headers import find_column, folded
from crashstats.data.inputs import matching_files
from crashstats.data.numbers import without_codes
from crashstats.data.options import ReadOptions
from crashstats.data.padding import is_text, without_padding
from crashstats.errors import DataError, MissingInputError, listed, suggestion


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Return the table in a file, or in all the files that a glob matches.

    It reads CSV and TSV, Excel, Parquet, Stata, SAS and SPSS files, plain, zipped or gzipped. The
    encoding, delimiter, header row, decimal mark and order of dates are worked out from the file.
    Where it leaves one open, the error names the option that settles it: `member`, `sheet`,
    `encoding`, `delimiter`, `header`, `decimal`, `dates`, `text` or `missing`.

    Empty cells are missing, as is NA among numbers; "None" and "N/A" among words are kept. Whole
    numbers with a leading zero or 12 digits are identifiers, and stay text. Stray spaces go, and
    levels that differ only in letter case take their commonest spelling.
    """
    return read_files(files_at(path), read_options(options))


def column_names_of(path: str | os.PathLike[str], **options: Any) -> list[str]:
    """Return the columns that `read_table` finds, without typing their cells."""
    files, checked = files_at(path), read_options(options)
    return list(_stacked(files, [_read(file, checked)[0] for file in files]).column_names)


def files_at(path: str | os.PathLike[str]) -> list[Path]:
    """Return the file, or the files of the glob, at a path that a user gave."""
    wanted = Path(path).expanduser()
    if files := matching_files(str(wanted), Path()):
        return files
    if wanted.is_dir():
        raise DataError(f'{path} is a folder. Name a file in it, or several with "{path}/*.csv".')
    beside = sorted(file.name for file in wanted.parent.glob("*.*"))
    hint = suggestion(wanted.name, beside) if beside else "Check the path."
    raise MissingInputError(f"{path} was not found. {hint}")


def read_files(files: Sequence[Path], options: ReadOptions) -> pd.DataFrame:
    """Return the files as one table, of the columns that all have. It is typed after stacking."""
    source = files[0].name + (f" and {len(files) - 1:,} more files" if len(files) > 1 else "")
    with progress.task(f"Reading {source}"):
        tables, delimiters = zip(*(_read(file, options) for file in files), strict=True)
        table = _stacked(files, tables)
        del tables
        if not len(table):
            raise DataError(f"{source} has column names but no rows. Check how it was exported.")
        columns = {name: table[name] for name in table.column_names}
        del table
        return to_frame(pa.table(_typed(source, columns, options, delimiters[0])))


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Return an Arrow table as a frame. Whole numbers stay whole where some are missing."""
    columns = zip(table.column_names, table.columns, strict=True)
    return pd.DataFrame({name: _series(column) for name, column in columns}, copy=False)


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return column.to_pandas().map(bytes.hex, na_action="ignore").astype("str")
    if pa.types.is_decimal(column.type):
        whole = column.type.scale == 0
        column = column.cast(pa.int64() if whole else pa.string())
        column = column if whole else column.cast(pa.float64())
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", getattr(column.type, "tz", None)), safe=False)
    if pa.types.is_null(column.type) or is_text(column):
        return pd.Series(column.cast(pa.large_string()), dtype="str")
    if column.null_count and pa.types.is_integer(column.type):
        return column.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    if column.null_count and pa.types.is_boolean(column.type):
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    return column.to_pandas()


def read_options(options: dict[str, Any]) -> ReadOptions:
    """Return the options that a user gave, checked."""
    for key in options.keys() - ReadOptions.model_fields.keys():
        raise DataError(f'"{key}" is not an option. {suggestion(key, ReadOptions.model_fields)}')
    try:
        return ReadOptions(**options)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        meaning = ReadOptions.model_fields[key].description
        problem = error.errors()[0]["msg"]
        raise DataError(f"{key}={options[key]!r} is not valid. {problem}. {meaning}") from None


def _read(file: Path, options: ReadOptions) -> tuple[pa.Table, str | None]:
    table, delimiter = read_file(file, options)
    return without_padding(table), delimiter


def _stacked(files: Sequence[Path], tables: Sequence[pa.Table]) -> pa.Table:
    if len(tables) == 1:
        return tables[0]
    names = {folded(name): name for name in tables[0].column_names}
    for file, table in zip(files, tables, strict=True):
        own = set(map(folded, table.column_names))
        names = {key: name for key, name in names.items() if key in own}
        if 2 * len(names) <= max(len(own), tables[0].num_columns):
            raise DataError(
                f"{file.name} has other columns than {files[0].name}: "
                f"{listed(table.column_names)}. Narrow the glob, or make them separate inputs."
            )
    alike = [
        table.rename_columns([folded(name) for name in table.column_names])
        .select(list(names))
        .rename_columns(list(names.values()))
        for table in tables
    ]
    try:
        return pa.concat_tables(alike, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        mixed = {name for name in names.values() if len({t[name].type for t in alike}) > 1}
        return pa.concat_tables([_as_text(t, mixed) for t in alike], promote_options="default")


def _as_text(table: pa.Table, names: set[str]) -> pa.Table:
    fields = [(f.name, pa.string() if f.name in names else f.type) for f in table.schema]
    return table.cast(pa.schema(fields))


def _typed(
    source: str, columns: dict[str, Any], options: ReadOptions, delimiter: str | None
) -> dict[str, Any]:
    kept = {find_column(name, columns, source, "`text` entry") for name in options.text}
    untyped = []
    for name, column in columns.items():
        if name in kept:
            text = pc.utf8_trim_whitespace(column.cast(pa.string()))
            if pa.types.is_timestamp(column.type):
                text = pc.replace_substring_regex(
                    text, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1
                )
            columns[name] = pc.if_else(pc.is_in(text, pa.array(["", *options.missing])), None, text)
        elif is_text(column):
            untyped.append(Cells.of(name, column, options.missing))
            columns[name] = None  # frees the cells, and keeps the column's place
    typed = columns | typed_columns(source, untyped, options, delimiter)
    return {name: without_codes(column, options.missing) for name, column in typed.items()}
