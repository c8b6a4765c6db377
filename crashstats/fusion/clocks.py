"""Clock times in a stated zone, as instants: microseconds since 1970, UTC."""

from dataclasses import dataclass
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.data.zones import time_zone
from crashstats.errors import DataError
from crashstats.fusion.settings import Timed
from crashstats.fusion.source import Source

Micros = NDArray[np.int64]

MINUTE = 60_000_000
NO_TIME = "No time"
REPEATED_HOUR = "Time in the hour that repeats when clocks go back"
SKIPPED_HOUR = "Time in the hour that is skipped when clocks go forward"
STAND_IN = "Time of exactly midnight, which is too common here to be real"
TIME_FAULTS = (NO_TIME, REPEATED_HOUR, SKIPPED_HOUR, STAND_IN)


@dataclass(frozen=True)
class Times:
    """Instants, which mean nothing where `fault` says why, and the `clock` times as recorded."""

    instant: Micros
    fault: NDArray[np.object_]
    clock: pd.DatetimeIndex

    @classmethod
    def read(cls, source: Source, frame: pd.DataFrame, keys: Timed, *, events: bool) -> Self:
        """A time in the repeated or the skipped hour names no one instant, and is not guessed."""
        clock = pd.DatetimeIndex(source.times(frame, keys, events=events)).as_unit("us")
        placed = skipped_only = clock
        if clock.tz is None:
            zone = time_zone(source.spec.timezone, str(source))
            placed = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
            skipped_only = clock.tz_localize(zone, np.ones(len(clock), bool), nonexistent="NaT")
        elif source.spec.timezone is not None:
            clock = clock.tz_convert(time_zone(source.spec.timezone, str(source)))
        faults = [clock.isna(), skipped_only.isna(), placed.isna()]
        fault = np.select(faults, [NO_TIME, SKIPPED_HOUR, REPEATED_HOUR], "").astype(object)
        if (fault != "").all():
            raise DataError(f'{source}: no row has a usable time in "{keys.time}".')
        return cls(np.where(fault == "", placed.asi8, 0), fault, clock)

    @property
    def period(self) -> tuple[int, int]:
        known = self.instant[self.fault == ""]
        return int(known.min()), int(known.max())


def on_clock(instants: Micros, zone: ZoneInfo) -> tuple[Micros, NDArray[np.bool_]]:
    """Return what the zone's clock shows at each instant, and whether it shows that twice."""
    clock = pd.to_datetime(instants, unit="us", utc=True).tz_convert(zone).tz_localize(None)
    return clock.as_unit("us").asi8, clock.tz_localize(zone, ambiguous="NaT").isna()


def require_shared_period(
    crashes: tuple[int, int], readings: tuple[int, int], source: Source
) -> None:
    """Raise if the two periods are more than a day apart."""
    if max(crashes[0] - readings[1], readings[0] - crashes[1]) > 1440 * MINUTE:
        days = [
            np.datetime64(int(end), "us").astype("datetime64[D]") for end in (*readings, *crashes)
        ]
        raise DataError(
            "{} runs from {} to {}, and the crashes from {} to {}: they share no period. Check "
            "the files, and how their dates were read.".format(source, *days)
        )
