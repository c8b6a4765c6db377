"""What the map shows: counts of crashes in grid cells, never their own positions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pyproj import Proj

from crashstats.fusion.places import Places
from crashstats.stats.design import Floats, Integers
from crashstats.stats.stacking import stacked

_CELLS_KM = (0.5, 1, 2, 5, 10, 20, 50, 100)
_MOST_CELLS_ACROSS = 100


def map_frames(places: Mapping[str, Places], rows: Integers) -> dict[str, pd.DataFrame]:
    """Return the cells of those crashes, and the sites, in km east and north of their middle."""
    lon, lat = (
        round(float(np.median(a[rows])), 1) for a in (places["crashes"].lon, places["crashes"].lat)
    )
    project = Proj(proj="aeqd", lon_0=lon, lat_0=lat, ellps="WGS84", units="km")

    def in_km(role: str) -> Floats:
        return np.column_stack(project(places[role].lon, places[role].lat)).round(4)

    crashes = in_km("crashes")[rows]
    span = np.ptp(crashes, axis=0).max()
    size = next((km for km in _CELLS_KM if span / km <= _MOST_CELLS_ACROSS), _CELLS_KM[-1])
    cells = pd.DataFrame((crashes // size + 0.5) * size, columns=["east_km", "north_km"])
    counts = cells.value_counts().sort_index().reset_index(name="n").assign(cell_km=float(size))
    sites = {
        role: pd.DataFrame(in_km(role), columns=["east_km", "north_km"]).dropna().drop_duplicates()
        for role in places
        if role != "crashes"
    }
    return {"map_cells": counts, "map_sites": stacked(sites, "source")}
