"""A table of any size as a DuckDB relation, with its cells read by the same rules as any other."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp

import duckdb
import pyarrow as pa
import pyarrow.parquet

from crashstats.data.headers import sql_name
from crashstats.data.raw import BATCH_ROWS, RawTable
from crashstats.data.stack import Stack
from crashstats.whole_files import naming_failure

_WORKERS = 2  # each holds a batch, and more would wait for the reading


def streamed(
    stack: Stack, connection: duckdb.DuckDBPyConnection, scratch: Path
) -> duckdb.DuckDBPyRelation:
    """Return the rows, which DuckDB scans as Parquet and never holds.

    Parquet files in which the rules change no cell are scanned where they lie. Anything else is
    converted once, batch by batch, into the folder `scratch`.
    """
    stack.survey()
    files = [table.parquet for table in stack.tables]
    if not (all(files) and stack.is_as_stored):
        files = list(_converted(stack, Path(mkdtemp(dir=scratch))))
    if not files:
        raise stack.no_rows()
    paths = [str(file.resolve()) for file in files if file]
    return connection.read_parquet(paths, union_by_name=True, hive_partitioning=False)


def as_table(name: str, rows: duckdb.DuckDBPyRelation) -> RawTable:
    """Return a query's rows, for the reader to type what the query left as text."""

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        chosen = rows.select(*map(duckdb.SQLExpression, map(sql_name, columns)))
        return map(pa.table, chosen.to_arrow_reader(BATCH_ROWS))

    schema = rows.limit(0).to_arrow_table().schema
    return RawTable(name, schema, lambda: batches(rows.columns), select=batches)


def _converted(stack: Stack, folder: Path) -> Iterator[Path]:
    def write(number: int, table: RawTable, rows: pa.Table) -> Path:
        typed, path = stack.typed(table, rows), folder / f"{number:06}.parquet"
        with naming_failure(path):
            pyarrow.parquet.write_table(
                typed, path, 2**17, compression="none", use_dictionary=False, write_statistics=False
            )
        return path

    with ThreadPoolExecutor(_WORKERS) as pool:
        waiting: list[Future[Path]] = []
        for number, batch in enumerate(stack.batches()):
            waiting.append(pool.submit(write, number, *batch))
            if len(waiting) > _WORKERS:
                yield waiting.pop(0).result()
        yield from (future.result() for future in waiting)
