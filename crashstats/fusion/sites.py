"""Detectors and weather stations: their ids and positions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.data.columns import Needs
from crashstats.data.headers import folded
from crashstats.errors import DataError, listed
from crashstats.fusion.places import Places
from crashstats.fusion.settings import Detectors, OnRoad, Stations
from crashstats.fusion.source import Source
from crashstats.levels import level_name


@dataclass(frozen=True)
class Sites:
    """One row an id. `route` has the road and direction columns that were named."""

    source: Source
    ids: pd.Index
    places: Places
    route: pd.DataFrame

    @classmethod
    def read(cls, source: Source, keys: Detectors | Stations) -> Self:
        frame = source.frame(Needs({folded(keys.id): "id"}))
        places = Places.read(source, frame, keys)
        route = routes(source, frame, keys) if isinstance(keys, OnRoad) else frame[[]]
        ids = source.ids(frame, keys.id, "id").map(level_name, na_action="ignore")
        table = route.assign(id=ids, lon=places.lon, lat=places.lat)
        rows = np.flatnonzero(~table.duplicated() & ids.notna())
        if len(twice := ids.iloc[rows][ids.iloc[rows].duplicated()].unique()):
            raise DataError(
                f'{source}: "{keys.id}" has {listed(twice, 5)} at more than one position, road or '
                "direction. Give each its own id, here and in the readings, or keep one row for it."
            )
        rows = rows[np.argsort(ids.iloc[rows].to_numpy(str))]
        places = Places(places.lon[rows], places.lat[rows], places.fault[rows])
        return cls(
            source, pd.Index(ids.iloc[rows]), places, route.iloc[rows].reset_index(drop=True)
        )

    def positions(self, ids: pd.Series, readings: Source) -> NDArray[np.intp]:
        """Return the site of each id in the readings, or -1 if it has no known position."""
        codes, distinct = pd.factorize(ids)
        names = [level_name(value) for value in distinct]
        place = {folded(name): at for at, name in enumerate(self.ids)}
        found = np.array([place.get(folded(name), -1) for name in names], np.intp)
        found = np.where(self.places.fault[found] == "", found, -1)
        if (found < 0).all():
            raise DataError(
                f"{readings} names the sites {listed(sorted(names), 3)}. {self.source} has "
                f"{listed(self.ids, 3)}. None is in both. Spell the ids alike."
            )
        return np.asarray(np.append(found, -1)[codes])


def routes(source: Source, frame: pd.DataFrame, keys: OnRoad) -> pd.DataFrame:
    """Return the road and direction without regard to case or spacing, and "" where unknown."""
    names = {key: name for key in ("road", "direction") if (name := getattr(keys, key))}
    columns = {key: source.column(frame, name, key).astype(object) for key, name in names.items()}
    spelled = {
        key: column.map(lambda value: folded(level_name(value)), na_action="ignore").fillna("")
        for key, column in columns.items()
    }
    return pd.DataFrame(spelled, index=frame.index)
