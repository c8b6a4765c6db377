"""Where and when each crash was."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from crashstats.errors import DataError
from crashstats.fusion.clocks import STAND_IN, Times
from crashstats.fusion.places import Places
from crashstats.fusion.settings import Fusion
from crashstats.fusion.sites import routes
from crashstats.fusion.source import Source

_FEWEST_FOR_A_PATTERN = 3
# Rounding to the hour puts 4% of crashes at midnight. Far more means that it stands for unknown.
_MOST_AT_MIDNIGHT, _FEWEST_MIDNIGHTS = 0.12, 15


@dataclass(frozen=True)
class Events:
    """The crashes' places, times, and roads and directions."""

    places: Places
    times: Times
    route: pd.DataFrame

    @classmethod
    def read(cls, source: Source, frame: pd.DataFrame, settings: Fusion) -> Self:
        keys = settings.crashes
        times = Times.read(source, frame, keys, events=True)
        known, midnight = times.clock.notna().sum(), times.clock == times.clock.normalize()
        if midnight.sum() == known >= _FEWEST_FOR_A_PATTERN:
            raise DataError(
                f'{source}: "{keys.time}" holds dates with no time of day. Name it as the date, '
                "and the column of clock times as the time."
            )
        if midnight.sum() > max(_FEWEST_MIDNIGHTS, _MOST_AT_MIDNIGHT * known):
            times = replace(times, fault=np.where(midnight, STAND_IN, times.fault))
        return cls(Places.read(source, frame, keys), times, routes(source, frame, keys))

    def __len__(self) -> int:
        return len(self.route)
