"""Parquet files, batch by batch."""

import glob
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from crashstats.data.headers import column_names
from crashstats.data.limits import check_size, check_width
from crashstats.data.options import ReadOptions
from crashstats.data.raw import BATCH_ROWS, RawTable, is_text
from crashstats.data.unpack import Content

_BATCH_CELLS = 8 * BATCH_ROWS


def read(content: Content, options: ReadOptions) -> RawTable:
    source = content.path or pa.py_buffer(content.read())
    stored = pq.read_schema(source)
    fields = [field for field in stored if not field.name.startswith("__index_level_")]
    check_width(content.name, len(fields))
    names = column_names([field.name for field in fields], len(fields))
    stored_as = {name: field.name for name, field in zip(names, fields, strict=True)}

    def batches(columns: list[str], coded: list[str]) -> Iterator[pa.Table]:
        size = min(BATCH_ROWS, _BATCH_CELLS // len(columns))
        with pq.ParquetFile(source, read_dictionary=coded, pre_buffer=False) as file:
            for batch in file.iter_batches(size, columns=[stored_as[name] for name in columns]):
                yield pa.table(batch.columns, names=columns)

    schema = pa.schema([field.with_name(name) for name, field in zip(names, fields, strict=True)])
    texts = [field.name for field in fields if is_text(field.type)]
    is_plain = names == stored.names[: len(names)] and not glob.has_magic(str(content.path))
    return RawTable(
        content.name,
        schema,
        lambda: batches(names, []),
        check_size=lambda: _check_size(content, pq.read_metadata(source)),
        select=lambda columns: batches(columns, texts),
        parquet=content.path if is_plain else None,
    )


def _check_size(content: Content, metadata: pq.FileMetaData) -> None:
    packed = (metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    check_size(
        content.name, max(sum(packed), metadata.num_rows * metadata.num_columns), "unpacks to"
    )
