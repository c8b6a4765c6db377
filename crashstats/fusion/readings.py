"""Detector readings in any format, as one DuckDB view with fixed columns."""

from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb

from crashstats.data.columns import Role
from crashstats.data.headers import find_column, sql_name
from crashstats.data.raw import RawTable
from crashstats.data.sql import require_select
from crashstats.data.stack import Stack, shared_names
from crashstats.data.stream import as_table, streamed
from crashstats.data.zones import time_zone
from crashstats.fusion.clocks import MINUTE
from crashstats.fusion.settings import Traffic
from crashstats.fusion.source import Source, time_needs, time_roles


def define_readings(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    tables: list[RawTable],
    keys: Traffic,
    scratch: Path,
) -> ZoneInfo:
    """Make the view "fusion readings", in which an interval is timed at its start.

    Return the zone of its clock.
    """
    rows = _typed_rows(connection, source, tables, keys, scratch)

    def column(key: str, otherwise: str = "null") -> str:
        if (name := getattr(keys, key)) is None:
            return otherwise
        return sql_name(find_column(name, rows.columns, str(source), key))

    detector, time = column("detector"), column("time")
    micros = f"epoch_us({column('date')}) + {time}" if keys.date else f"epoch_us({time})"
    to_start = round((keys.interval_min or 0) * MINUTE) if keys.stamp == "end" else 0
    untimed = [name for name in map(sql_name, rows.columns) if name != time]
    # Intervals with no count weigh alike; a single vehicle is an interval with a count of one.
    rows.select(f"""
        {detector} as detector, {micros} - {to_start} as t,
        {column("count", "1")}::double as n, {column("speed")}::double as speed,
        {column("heavy")}::double as heavy,
        {column("speed_sd", "null" if keys.interval_min else "0")}::double as sd,
        row({", ".join(untimed)}) as all_but_time
    """).create_view("fusion readings")
    in_utc = "time zone" in str(rows.select(time).types[0]).lower()
    return ZoneInfo("UTC") if in_utc else time_zone(source.spec.timezone, str(source))


def _typed_rows(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    tables: list[RawTable],
    keys: Traffic,
    scratch: Path,
) -> duckdb.DuckDBPyRelation:
    """Return the source after its sql, with each column that a key names as that key needs it."""
    spec, events = source.spec, keys.interval_min is None
    if spec.sql is not None:
        needs = source.before_sql(time_needs(keys, events=events))
        rows = streamed(Stack(str(source), tables, spec, needs), connection, scratch)
        tables = [as_table(source.name, _queried(connection, source, rows))]
        spec = spec.model_copy(update={"text": []})
    measures: dict[str, tuple[str, Role]] = {
        key: (name, "number")
        for key in ("count", "speed", "heavy", "speed_sd")
        if (name := getattr(keys, key))
    }
    roles = {"detector": (keys.detector, "id"), **measures, **time_roles(keys)}
    needs = source.needs(shared_names(str(source), tables), roles, events)
    return streamed(Stack(str(source), tables, spec, needs), connection, scratch)


def _queried(
    connection: duckdb.DuckDBPyConnection, source: Source, rows: duckdb.DuckDBPyRelation
) -> duckdb.DuckDBPyRelation:
    """The sql can reach nothing but the source's own rows."""
    assert source.spec.sql is not None
    require_select(connection, source.spec.sql, f'The sql of "{source.name}"')
    rows.create_view(source.name)
    return connection.sql(source.spec.sql)
