"""A detector archive, streamed by DuckDB and never held whole."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from crashstats.data.headers import find_column
from crashstats.data.numbers import numeric_codes
from crashstats.data.sql import clear_errors, connect, require_select
from crashstats.errors import DataError
from crashstats.fusion.clocks import MINUTE, time_zone
from crashstats.fusion.settings import Traffic
from crashstats.fusion.source import Source

QUARTER = 15 * MINUTE
LARGEST_READ_WHOLE = 50 * 2**20  # bytes of text files; Parquet is always streamed

_FEWEST_GAPS = 5
# Counters write 255 and up for a speed that they did not measure.
_LIMITS = {"n": 1e12, "speed": 255, "heavy": 1e12, "sd": 255}
_NUMBER_TYPES = {"float", "double", "decimal"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_TEXT = (".csv", ".tsv", ".txt", ".gz")
_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$")

_SURVEY = """
select detector, count(*) as n, count(t) as timed, min(t) as first, max(t) as last,
    bool_or(t % 60000000 <> 0) as has_seconds
from "fusion readings" group by detector
"""
_TIMES = """
select t, count(*) from "fusion readings" semi join "fusion busiest" using (detector)
where t is not null group by t order by t
"""
_SUMS = """
with hits as (
    select "window", t, {measures}, {same} as same
    from "fusion readings" r join "fusion pieces" p
    on r.detector = p.detector and r.t // {quarter} = p.quarter and r.t >= p.low and r.t < p.high
), once as ({once})
select "window", sum(rows)::bigint as rows, sum(conflicts)::bigint as conflicts,
    sum(kept)::bigint as kept, count(n) as readings, sum(n) as vehicles,
    sum(n) filter (speed is not null) as timed, sum(n * speed) as speeds,
    sum(n) filter (speed + sd is not null) as spread, sum(n * speed + 0 * sd) as spread_speeds,
    sum(n * speed * speed + (n - 1) * sd * sd) as squares,
    sum(n) filter (heavy <= n) as classed, sum(heavy) filter (heavy <= n) as heavies,
    max(heavy / n) as heavy_each, max(heavy) as most_heavy, max(heavy % 1) as heavy_part
from once group by "window"
"""
_EVERY_ROW = "select *, 1 as rows, 0 as conflicts, 1 as kept from hits"
# Vehicles that pass in one second can be alike by chance, as often as those a second apart are.
_DISTINCT_VEHICLES = """
with alike as (
    select "window", t, speed, heavy, count(*) as rows from hits
    group by "window", t, speed, heavy, same
), paired as (
    select *, if(t - lag(t) over like_it = 1000000, rows * lag(rows) over like_it / 2, 0) as pairs
    from alike window like_it as (partition by "window", speed, heavy order by t, rows)
), judged as (
    select *, sum(pairs) over whole as by_chance, sum(rows - 1) over whole as repeats
    from paired window whole as (partition by "window")
)
select "window", rows, 0 as conflicts, speed, 0 as sd,
    if(repeats > by_chance + 3 * sqrt(by_chance), 1, rows) as kept, kept as n,
    judged.heavy * kept as heavy
from judged
"""
_AGREED_INTERVALS = """
select "window", count(*) as rows, (min(same) = max(same))::int as kept,
    rows * (1 - kept) as conflicts,
    if(kept = 1, min(n), null) as n, min(speed) as speed, min(heavy) as heavy, min(sd) as sd
from hits where n is not null group by "window", t
"""


@dataclass(frozen=True)
class Archive:
    """Readings on their own clock, `zone`, with an interval's time moved to its start.

    `survey` has a row for each detector id: its rows, those with a time, and the first and last.
    """

    source: Source
    keys: Traffic
    connection: duckdb.DuckDBPyConnection
    zone: ZoneInfo
    survey: pa.Table

    @classmethod
    @contextmanager
    def open(cls, source: Source, keys: Traffic) -> Iterator[Self]:
        files = _streamed_files(source)
        with connect(files) as connection:
            with _reading(source):
                rows = _rows(connection, source, keys, files)
                zone = _define_readings(rows, source, keys, bool(files))
                survey = connection.sql(_SURVEY).to_arrow_table()
                if keys.interval_min or not any(survey["has_seconds"].to_pylist()):
                    _check_interval(connection, survey, source, keys.interval_min)
            yield cls(source, keys, connection, zone, survey)

    def sums(self, pieces: pa.Table) -> pd.DataFrame:
        """Return sums over the readings in each `window`, in one pass over the archive.

        A piece is the part of a window, from `low` up to `high`, within one `quarter` of an hour.
        Vehicles alike in every column are copies if a window has more of them than chance would
        give, unless times are only to the minute.
        """
        once, same = _AGREED_INTERVALS, "hash(n, speed, heavy, sd)"
        if self.keys.interval_min is None:
            precise = any(self.survey["has_seconds"].to_pylist())
            once, same = (_DISTINCT_VEHICLES, "hash(whole_row)") if precise else (_EVERY_ROW, "0")
        measures = ", ".join(
            f"case when {name} >= 0 and {name} < {limit} then {name} end as {name}"
            for name, limit in _LIMITS.items()
        )
        self.connection.register("fusion pieces", pieces)
        with _reading(self.source):
            query = _SUMS.format(measures=measures, same=same, quarter=QUARTER, once=once)
            sums = self.connection.sql(query).df().set_index("window").astype(float)
        self._check_heavy(*(sums.pop(c).max() for c in ("heavy_each", "most_heavy", "heavy_part")))
        return sums

    def _check_heavy(self, each: float, most: float, fraction: float) -> None:
        column = f'{self.source}: heavy "{self.keys.heavy}"'
        if self.keys.interval_min is None and each > 1:
            raise DataError(
                f"{column} reaches {each:g}, but for single vehicles it must be 0 or 1. Derive it "
                'with sql, as in "length >= 8".'
            )
        if self.keys.interval_min and fraction > 0 and most <= 1:
            raise DataError(
                f"{column} holds shares, and must be a count of vehicles. Multiply it by the "
                "interval's count with sql."
            )


def _check_interval(
    connection: duckdb.DuckDBPyConnection, survey: pa.Table, source: Source, stated: float | None
) -> None:
    """Raise if the busiest detector's readings come at a regular step that was not `stated`."""
    connection.register("fusion busiest", survey.sort_by([("timed", "descending")])[:1])
    times, rows = connection.sql(_TIMES).fetchnumpy().values()
    gaps = np.diff(times) / MINUTE
    if len(gaps) < _FEWEST_GAPS or np.isclose(gaps, np.median(gaps), rtol=0.05).mean() <= 0.75:
        return
    step = np.median(gaps)
    # Single vehicles timed to the minute are regular too, but their number a minute varies.
    if abs(step / stated - 1) > 0.1 if stated else (rows == np.median(rows)).mean() > 0.9:
        found = f"interval_min is {stated:g}" if stated else "rows are taken as single vehicles"
        raise DataError(
            f"{source}: {found}, but a detector's readings are {step:g} minutes apart, so flows "
            "would be wrong. Set interval_min to the length of one reading, with stamp and count."
        )


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    with clear_errors(str(source)):
        try:
            yield
        except duckdb.ConversionException as error:
            raise DataError(
                f"{source}: {str(error).splitlines()[0].rstrip('.')}. Times must be like "
                "2024-05-31 17:30:05 and measures must be numbers. List codes under missing, or "
                "use sql."
            ) from None


def _streamed_files(source: Source) -> list[Path]:
    """Return the files that DuckDB reads itself: none, if the source is small enough to hold."""
    files = [] if isinstance(source.data, pd.DataFrame) else [f.resolve() for f in source.data]
    suffixes = {file.suffix.lower() for file in files}
    large = (
        sum(f.stat().st_size * (5 if f.suffix == ".gz" else 1) for f in files) > LARGEST_READ_WHOLE
    )
    return files if suffixes == {".parquet"} or (large and suffixes <= set(_TEXT)) else []


def _rows(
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
        column = duckdb.SQLExpression(_quoted(name))
        values = codes if kind == "varchar" else numeric_codes(codes) * (kind in _NUMBER_TYPES)
        if not values:
            return column
        # A code such as -99.9 equals a single-precision value only in single precision.
        constants = (duckdb.ConstantExpression(value) for value in values)
        coded = column.isin(*(c.cast("float") if kind == "float" else c for c in constants))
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


def _define_readings(
    rows: duckdb.DuckDBPyRelation, source: Source, keys: Traffic, streamed: bool
) -> ZoneInfo:
    def column(key: str, otherwise: str = "null") -> str:
        if (name := getattr(keys, key)) is None:
            return otherwise
        return _quoted(find_column(name, rows.columns, str(source), key))

    time = column("time")
    if keys.date and (streamed or source.spec.sql):  # otherwise the two were joined on reading
        time = f"({column('date')}::date + {time}::time)"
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
        row({", ".join(map(_quoted, rows.columns))}) as whole_row
    """).create_view("fusion readings")
    return ZoneInfo("UTC") if in_utc else time_zone(source)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
