"""A detector archive, streamed by DuckDB and never held whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import pyarrow as pa

from crashstats.data.sql import clear_errors, connect
from crashstats.errors import DataError
from crashstats.fusion.clocks import MINUTE
from crashstats.fusion.readings import define_readings
from crashstats.fusion.settings import Traffic
from crashstats.fusion.source import Source
from crashstats.fusion.steps import check_steps

QUARTER = 15 * MINUTE


# Counters write 0, or 255 and up, for a speed that they did not measure.
_MEASURED = {
    "n": "n >= 0 and n < 1e12",
    "speed": "speed > 0 and speed < 255",
    "heavy": "heavy >= 0 and heavy < 1e12",
    "sd": "sd >= 0 and sd < 255",
}

_SURVEY = """
select detector, count(*) as n, count(t) as timed, min(t) as first, max(t) as last,
    bit_or(1::bigint << abs(t // {tick} % 60)) as marks
from "fusion readings" group by detector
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
    select "window", t, speed, heavy, same, count(*) as rows from hits group by all
), paired as (
    select *, if(t - lag(t) over like_it = 1000000, rows * lag(rows) over like_it / 2, 0) as pairs
    from alike window like_it as (partition by "window", same order by t)
), judged as (
    select *, sum(pairs) over whole as by_chance, sum(rows - 1) over whole as repeats,
        count(*) over whole >= 10 and bool_and(rows % 2 = 0) over whole as doubled
    from paired window whole as (partition by "window")
)
select "window", rows, 0 as conflicts, speed, 0 as sd,
    case when repeats > by_chance + 3 * sqrt(by_chance) then 1
        when doubled then rows // 2 else rows end as kept,
    kept as n, judged.heavy * kept as heavy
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
    Its `marks` have a bit for each minute of the hour at which an interval starts, or for each
    second of the minute at which a vehicle passes. Their number is the detector's rhythm.
    """

    source: Source
    keys: Traffic
    connection: duckdb.DuckDBPyConnection
    zone: ZoneInfo
    survey: pa.Table

    @classmethod
    @contextmanager
    def open(cls, source: Source, keys: Traffic) -> Iterator[Self]:
        tables = source.tables()
        files = [table.parquet for table in tables if table.parquet]
        with TemporaryDirectory() as scratch, connect([Path(scratch), *files]) as connection:
            with clear_errors(str(source)):
                zone = define_readings(connection, source, tables, keys, Path(scratch))
                tick = MINUTE if keys.interval_min else MINUTE // 60
                survey = connection.sql(_SURVEY.format(tick=tick)).to_arrow_table()
                check_steps(connection, survey, source, keys)
            yield cls(source, keys, connection, zone, survey)

    def sums(self, pieces: pa.Table) -> pd.DataFrame:
        """Return sums over the readings in each `window`, in one pass over the archive.

        A piece is the part of a window, from `low` up to `high`, within one `quarter` of an hour.
        Vehicles alike in every column are copies if a window has more of them than chance would
        give, unless times are only to the minute.
        """
        once, same = _AGREED_INTERVALS, "hash(n, speed, heavy, sd)"
        if self.keys.interval_min is None:
            precise = any(marks not in (1, None) for marks in self.survey["marks"].to_pylist())
            once, same = (
                (_DISTINCT_VEHICLES, "hash(all_but_time)") if precise else (_EVERY_ROW, "0")
            )
        measures = ", ".join(
            f"if({test}, {name}, null) as {name}" for name, test in _MEASURED.items()
        )
        self.connection.register("fusion pieces", pieces)
        with clear_errors(str(self.source)):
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
