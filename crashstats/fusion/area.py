"""What the map shows: counts of crashes in grid cells, never their own positions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyproj import Proj

from crashstats.fusion.places import Floats, Places

_CELLS_KM = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
_MOST_CELLS_ACROSS = 100
_LEAST_SHARE_SHOWN = 0.9
FEWEST_IN_A_CELL = 5


def map_frames(places: Mapping[str, Places], rows: NDArray[np.intp]) -> dict[str, pd.DataFrame]:
    """Return the cells of those crashes, and the sites, in km east and north of their middle.

    A cell of under five crashes could point to one of them, and is left out. Cells are the
    smallest that then still show nine crashes in ten.
    """
    lon, lat = (
        round(float(np.median(a[rows])), 1) for a in (places["crashes"].lon, places["crashes"].lat)
    )
    project = Proj(proj="aeqd", lon_0=lon, lat_0=lat, ellps="WGS84", units="km")

    def in_km(role: str) -> Floats:
        return np.column_stack(project(places[role].lon, places[role].lat)).round(4)

    crashes = in_km("crashes")[rows]
    span = np.ptp(crashes, axis=0).max()
    for size in [km for km in _CELLS_KM if span / km <= _MOST_CELLS_ACROSS] or _CELLS_KM[-1:]:
        cells = pd.DataFrame((crashes / size).round() * size + 0.0, columns=["east_km", "north_km"])
        counts = cells.value_counts().sort_index().reset_index(name="n").assign(cell_km=float(size))
        counts = counts[counts.n >= FEWEST_IN_A_CELL].reset_index(drop=True)
        if counts.n.sum() >= _LEAST_SHARE_SHOWN * len(crashes):
            break
    sites = {
        role: pd.DataFrame(in_km(role), columns=["east_km", "north_km"]).dropna().drop_duplicates()
        for role in places
        if role != "crashes"
    }
    stacked = pd.concat(sites, names=["source"]).reset_index("source").reset_index(drop=True)
    return {"map_cells": counts, "map_sites": stacked}
