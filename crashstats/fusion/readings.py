"""Detector readings in any format, as one DuckDB view with fixed columns."""

import re
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import pyarrow as pa

from crashstats.data.headers import find_column, sql_name
from crashstats.data.numbers import code_pattern, numeric_codes
from crashstats.data.sql import require_select
from crashstats.errors import DataError
from crashstats.fusion.clocks import MINUTE, time_zone
from crashstats.fusion.settings import Traffic
from crashstats.fusion.source import Source

LARGEST_READ_WHOLE = 50 * 2**20  # bytes of text files; Parquet is always streamed

_NUMBER_TYPES = {"float", "double", "decimal"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_TEXT = (".csv", ".tsv", ".txt", ".gz")
_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$")


def streamed_files(source: Source) -> list[Path]:
    """Return the files that DuckDB reads itself: none, if the source is small enough to hold."""
    files = [] if isinstance(source.data, pd.DataFrame) else [f.resolve() for f in source.data]
    suffixes = {file.suffix.lower() for file in files}
    large = (
        sum(f.stat().st_size * (5 if f.suffix == ".gz" else 1) for f in files) > LARGEST_READ_WHOLE
    )
    return files if suffixes == {".parquet"} or (large and suffixes <= set(_TEXT)) else []


def source_rows(
    connection: duckdb.DuckDBPyConnection, source: Source, keys: Traffic, files: list[Path]
) -> duckdb.DuckDBPyRelation:
    """Return the source after its sql, which can reach nothing but the source's own files."""
    spec = source.spec
    if not files:
        frame = source.raw()
        if spec.sql is None:
            frame[source.column(frame, keys.time, "time").name] = source.times(
                frame, keys.time, keys.date
            )
        rows = connection.from_arrow(pa.Table.from_pandas(frame, preserve_index=False))
    elif files[0].suffix.lower() == ".parquet":
        rows = connection.read_parquet([str(file) for file in files], union_by_name=True)
    else:
        rows = _large_text(connection, source, files)
    if files and spec.missing:
        rows = _without_codes(rows, spec.missing)
    if spec.sql is None:
        return rows
    require_select(connection, spec.sql, f'The sql of "{source.name}"')
    rows.create_view(source.name)
    if files:
        return connection.sql(spec.sql)
    connection.sql(spec.sql).create("fusion rows")
    return connection.sql('from "fusion rows"')


def _without_codes(rows: duckdb.DuckDBPyRelation, codes: list[str]) -> duckdb.DuckDBPyRelation:
    def masked(name: str, kind: str) -> duckdb.Expression:
        column = duckdb.SQLExpression(sql_name(name))
        if kind == "varchar":
            pattern = duckdb.ConstantExpression(code_pattern(codes))
            coded = duckdb.FunctionExpression("regexp_full_match", column, pattern)
        elif kind in _NUMBER_TYPES and (values := numeric_codes(codes)):
            # A code such as -99.9 equals a single-precision value only in single precision.
            constants = (duckdb.ConstantExpression(value) for value in values)
            coded = column.isin(*(c.cast("float") if kind == "float" else c for c in constants))
        else:
            return column
        nothing = duckdb.ConstantExpression(None)
        return duckdb.CaseExpression(coded, nothing).otherwise(column).alias(name)

    return rows.select(*map(masked, rows.columns, (kind.id for kind in rows.types)))


def _large_text(
    connection: duckdb.DuckDBPyConnection, source: Source, files: list[Path]
) -> duckdb.DuckDBPyRelation:
    """Dates stay text, so that DuckDB never guesses whether the day or the month comes first."""
    spec = source.spec
    stated = {"delimiter": spec.delimiter, "decimal": spec.decimal, "encoding": spec.encoding}
    options = {key: value for key, value in stated.items() if value is not None} | {
        "header": spec.header is not False,
        "skiprows": (spec.header or 1) - 1,
        "na_values": ["", "NA", *spec.missing],
        "auto_type_candidates": ["DOUBLE", "VARCHAR"],
        "union_by_name": True,
        "dtype": dict.fromkeys(spec.text, "VARCHAR") or None,
    }
    rows = connection.read_csv([str(file) for file in files], **options)  # type: ignore[arg-type]
    if spec.header is False:
        return rows.select(
            ", ".join(f"#{at} as column{at}" for at in range(1, len(rows.columns) + 1))
        )
    return rows


def define_readings(
    rows: duckdb.DuckDBPyRelation, source: Source, keys: Traffic, streamed: bool
) -> ZoneInfo:
    """Make the view "fusion readings", in which an interval is timed at its start."""

    def column(key: str, otherwise: str = "null") -> str:
        if (name := getattr(keys, key)) is None:
            return otherwise
        return sql_name(find_column(name, rows.columns, str(source), key))

    time = column("time")
    untimed = [name for name in map(sql_name, rows.columns) if name != time]
    if keys.date and (streamed or source.spec.sql):  # otherwise the two were joined on reading
        twelve_hours = f"try_strptime({time}::varchar, ['%I:%M %p', '%I:%M:%S %p'])::time"
        clock = f"coalesce(try_cast({time} as time), {twelve_hours}, {time}::time)"
        time = f"({column('date')}::date + {clock})"
    example = rows.select(f"{time}::varchar").filter("#1 is not null").limit(1).fetchall()
    if not example or not re.match(r"\d{4}\D\d\d?\D\d\d?.\d\d?:", example[0][0]):
        found = f'"{example[0][0]}"' if example else "nothing"
        raise DataError(
            f"{source}: {time} should hold dates and times such as 2024-05-31 17:30:05, and has "
            f"{found}. Name a column of dates with date, or convert them with strptime in sql."
        )
    in_utc = _OFFSET.search(example[0][0]) is not None
    to_start = round((keys.interval_min or 0) * MINUTE) if keys.stamp == "end" else 0
    # Intervals with no count weigh alike; a single vehicle is an interval with a count of one.
    rows.select(f"""
        {column("detector")} as detector,
        epoch_us({time}::{"timestamptz" if in_utc else "timestamp"}) - {to_start} as t,
        {column("count", "1")}::double as n, {column("speed")}::double as speed,
        {column("heavy")}::double as heavy,
        {column("speed_sd", "null" if keys.interval_min else "0")}::double as sd,
        row({", ".join(untimed)}) as all_but_time
    """).create_view("fusion readings")
    return ZoneInfo("UTC") if in_utc else time_zone(source)
