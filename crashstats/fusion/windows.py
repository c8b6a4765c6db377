"""The pre-crash window: the span of readings that ends a buffer before the recorded time."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from crashstats.fusion.archive import QUARTER
from crashstats.fusion.clocks import MINUTE, Micros, on_clock
from crashstats.fusion.settings import Traffic


def window_minutes(keys: Traffic) -> float:
    """Return the window's length: with intervals, the whole ones that fit, and at least one."""
    interval = float(keys.interval_min or keys.window_min)
    return interval * max(1, int(keys.window_min / interval + 1e-9))


def pre_crash_window(recorded: Micros, keys: Traffic) -> tuple[Micros, Micros]:
    """Return the instants from which, and up to but not at which, a reading may start.

    Intervals are the last whole ones that end at or before the start of the buffer.
    """
    cutoff = recorded - round(keys.buffer_min * MINUTE)
    if keys.interval_min is None:
        return cutoff - round(keys.window_min * MINUTE), cutoff
    interval = round(keys.interval_min * MINUTE)
    end = cutoff - interval + 1
    return end - round(window_minutes(keys) * MINUTE), end


def clock_pieces(start: Micros, end: Micros, zone: ZoneInfo) -> pd.DataFrame:
    """Return each crash's window on the zone's clock, cut at every quarter of an hour.

    Clocks change only on quarter hours, so each piece has one offset, and the archive's times need
    no converting. A piece is `repeated` if the clock shows its times twice.
    """
    first = start // QUARTER
    counts = (end - 1) // QUARTER - first + 1
    crash = np.repeat(np.arange(len(start)), counts)
    step = np.arange(len(crash)) - np.repeat(np.cumsum(counts) - counts, counts)
    opens = (first[crash] + step) * QUARTER
    clock, repeated = on_clock(opens, zone)
    return pd.DataFrame(
        {
            "crash": crash,
            "quarter": clock // QUARTER,
            "low": clock + np.maximum(start[crash] - opens, 0),
            "high": clock + np.minimum(end[crash] - opens, QUARTER),
            "repeated": repeated,
        }
    )
