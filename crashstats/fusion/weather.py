"""Weather at a crash, by inverse-distance weighting from the two nearest stations."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.errors import DataError
from crashstats.fusion import linkage
from crashstats.fusion.clocks import MINUTE, Times, require_shared_period
from crashstats.fusion.crashes import Events
from crashstats.fusion.linkage import Link, counted, first_reason
from crashstats.fusion.places import Floats, require_nearby
from crashstats.fusion.settings import Weather
from crashstats.fusion.sites import Sites
from crashstats.fusion.source import Source, time_needs

_AT_THE_STATION_M = 0.001
_CODES = (99, 99.9, 99.99, 999, 999.9, 8888, 9999, 9999.9, 99_999, 999_999)


def link_weather(crashes: Events, stations: Sites, source: Source, keys: Weather) -> Link:
    """Return each weather variable, from the stations with a valid reading of that variable.

    A station's reading is its latest at or before the recorded time. A number is the mean of the
    two nearest, weighted by 1/distance, or the value of the only one; a category is the nearest's.
    """
    require_nearby(crashes.places, stations.places, stations.source, keys.max_distance_m)
    frame = source.frame(time_needs(keys, events=False, site=keys.station))
    times = Times.read(source, frame, keys, events=False)
    require_shared_period(crashes.times.period, times.period, source)
    station = stations.positions(source.ids(frame, keys.station, "station"), source)
    status = first_reason(times.fault, (station < 0, linkage.UNPLACED))
    readings = pd.DataFrame({"station": station, "instant": times.instant})
    columns, parts = {}, []
    for name in [*keys.numbers, *keys.categories]:
        is_number = name in keys.numbers
        values = (
            _numbers(source, frame, name, keys.real_values)
            if is_number
            else source.levels(frame, name, "categories").array
        )
        valid, repeats = _without_repeats(readings.assign(value=values)[status == linkage.MATCHED])
        row, distance, in_reach = _two_nearest(crashes, stations, valid, keys)
        found = [valid.value.array.take(rows, allow_fill=True) for rows in row]
        columns[name] = _interpolated(np.array(found, float), distance) if is_number else found[0]
        reasons = first_reason(
            crashes.places.fault,
            crashes.times.fault,
            (~in_reach, f"No station that reports it within {keys.max_distance_m / 1000:,g} km"),
            (row[0] < 0, f"No reading in the {keys.max_age_min:,g} minutes before"),
        )
        parts += [counted("weather", "crashes", reasons, name)]
        parts += [counted("weather", "readings", repeats, name)]
    parts += [counted("weather", "readings", status)]
    parts += [counted("weather", "stations", stations.places.fault)]
    return Link(pd.DataFrame(columns), linkage.stacked(parts))


def _numbers(source: Source, frame: pd.DataFrame, name: str, real: list[float]) -> Floats:
    """Return a measure, unless it holds what looks like a code for "not measured"."""
    values = source.numbers(frame, name, "numbers")
    coded = np.isin(np.abs(values).round(2), _CODES) & ~np.isin(values, real)
    rest = values[~coded & ~np.isnan(values)]
    for code in np.unique(values[coded]) if len(rest) else ():
        low, high = np.quantile(rest, [0.01, 0.99], method="nearest")
        apart = max(low - code, code - high) > max(high - low, abs(code) / 2)
        if apart and not np.isclose(rest, code, rtol=0.1).any():
            raise DataError(
                f'{source}: "{name}" has the value {code:g}, far from its others (mostly {low:g} '
                f"to {high:g}). If it means that nothing was measured, list it under missing, and "
                "if it is real, under real_values."
            )
    return values


def _without_repeats(readings: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    readings = readings.dropna()
    distinct = readings.drop_duplicates()
    conflicting = distinct.duplicated(["station", "instant"], keep=False)
    counts = {linkage.COPIES: len(readings) - len(distinct), linkage.CONFLICTS: conflicting.sum()}
    return distinct[~conflicting].sort_values(["station", "instant"], ignore_index=True), counts


def _two_nearest(
    crashes: Events, stations: Sites, readings: pd.DataFrame, keys: Weather
) -> tuple[NDArray[np.intp], Floats, NDArray[np.bool_]]:
    """Return the two readings (-1 for none), their distances, and whether a station is in reach."""
    row, distance = np.full((2, len(crashes)), -1), np.full((2, len(crashes)), np.inf)
    in_reach = np.zeros(len(crashes), bool)
    when, timed = crashes.times.instant, crashes.times.fault == ""
    for station, instants in readings.instant.groupby(readings.station):
        metres = np.linalg.norm(crashes.places.xyz - stations.places.xyz[station], axis=1).round(6)
        near = metres <= keys.max_distance_m
        in_reach |= near
        at = np.flatnonzero(near & timed & (metres < distance[1]))
        latest = instants.searchsorted(when[at], "right") - 1
        fresh = (latest >= 0) & (
            when[at] - instants.to_numpy()[latest] <= keys.max_age_min * MINUTE
        )
        at = at[fresh]
        row[1, at], distance[1, at] = instants.index[latest[fresh]], metres[at]
        swap = at[distance[1, at] < distance[0, at]]
        row[:, swap], distance[:, swap] = row[::-1, swap], distance[::-1, swap]
    return row, distance, in_reach


def _interpolated(values: Floats, distance: Floats) -> Floats:
    """Return (w1/d1 + w2/d2) / (1/d1 + 1/d2), in a form that is exact where the two agree."""
    both = np.isfinite(distance[1]) & (distance[0] > _AT_THE_STATION_M)
    share = np.divide(distance[0], distance.sum(axis=0), np.zeros(len(both)), where=both)
    return np.asarray(
        np.where(both, values[0] + share * (values[1] - values[0]), values[0]).round(6)
    )
