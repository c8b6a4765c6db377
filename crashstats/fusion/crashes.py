"""Where and when each crash was."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from crashstats.errors import DataError
from crashstats.fusion.clocks import Times
from crashstats.fusion.places import Places
from crashstats.fusion.settings import Fusion
from crashstats.fusion.sites import routes
from crashstats.fusion.source import Source

_FEWEST_FOR_A_PATTERN = 3


@dataclass(frozen=True)
class Events:
    """The crashes' places, times, and roads and directions."""

    places: Places
    times: Times
    route: pd.DataFrame

    @classmethod
    def read(cls, source: Source, frame: pd.DataFrame, settings: Fusion) -> Self:
        keys = settings.crashes
        times = Times.read(source, frame, keys.time)
        known = times.clock.dropna()
        if len(known) >= _FEWEST_FOR_A_PATTERN and (known == known.normalize()).all():
            raise DataError(
                f'{source}: "{keys.time}" holds dates with no time of day. Add the time to it, '
                'with sql such as "select *, day + cast(hour as time) as time from crashes".'
            )
        return cls(Places.read(source, frame, keys), times, routes(source, frame, keys))

    def __len__(self) -> int:
        return len(self.route)
