"""The share of each class of land in a circle around a crash."""

import re

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from pyproj import Transformer

from crashstats.data.formats.layers import Shapes
from crashstats.errors import DataError, listed
from crashstats.fusion import linkage
from crashstats.fusion.linkage import Link, counted, first_reason
from crashstats.fusion.places import Floats, Places
from crashstats.fusion.polygons import Polygons
from crashstats.fusion.settings import LandUse
from crashstats.fusion.source import Source

UNMAPPED = "Unmapped"

_SIDES = 64
_BLOCK = 20_000


def link_land_use(crashes: Places, source: Source, keys: LandUse) -> Link:
    """Return the percentage of each class within the radius, and the largest as `land_use`.

    Land under several classes counts once, for the class listed first, which also wins a tie.
    Land under none is "Unmapped".
    """
    classes = [*keys.classes, UNMAPPED]
    names = share_columns(keys)
    if len(set(names)) < len(classes):
        raise DataError(f"The land-use classes {listed(classes)} need names that differ.")
    polygons = Polygons.read(source, keys)
    located = np.flatnonzero(crashes.fault == "")
    shares = np.full((len(crashes.fault), len(classes)), np.nan)
    shares[located, :-1] = _shares(crashes, located, polygons, keys)
    shares[:, -1] = np.maximum(100 - shares[:, :-1].sum(axis=1), 0)
    shares = shares.round(4)
    if not (shares[:, -1] < 100).any():
        west, south, east, north = shapely.total_bounds(polygons.shapes)
        raise DataError(
            f"{source}: no crash is within {keys.radius_m:,g} m of a polygon in any class. The "
            f"polygons span x {west:,.6g} to {east:,.6g} and y {south:,.6g} to {north:,.6g} in "
            f"{polygons.crs.name}. Check each crs, and that longitude and latitude are not swapped."
        )
    dominant = np.where(crashes.fault == "", shares.argmax(axis=1), -1)
    columns = pd.DataFrame(shares, columns=names)
    columns.insert(
        0, "land_use", pd.Categorical.from_codes(dominant, classes).remove_unused_categories()
    )
    reasons = first_reason(
        crashes.fault, (shares[:, -1] == 100, "No polygon in the circle: unmapped")
    )
    parts = [
        counted("land_use", "crashes", reasons),
        counted("land_use", "polygons", polygons.counts),
    ]
    return Link(columns, linkage.stacked(parts))


def share_columns(keys: LandUse) -> dict[str, str]:
    """Return each class by the name of its column: "Built up" has `built_up_pct`."""
    return {re.sub(r"\W+", "_", name.lower()) + "_pct": name for name in [*keys.classes, UNMAPPED]}


def _shares(crashes: Places, rows: NDArray[np.intp], polygons: Polygons, keys: LandUse) -> Floats:
    tree = shapely.STRtree(polygons.shapes)
    visible = np.full(len(polygons.shapes), None, object)
    shares = np.zeros((len(rows), len(keys.classes)))
    for start in range(0, len(rows), _BLOCK):
        circles = _circles(crashes, rows[start : start + _BLOCK], polygons, keys.radius_m)
        circle, polygon = tree.query(circles, "intersects")
        for index in np.unique(polygon[shapely.is_missing(visible[polygon])]):
            visible[index] = _uncovered(index, tree)
        part = np.ones(len(circle))
        edge = ~shapely.contains_properly(visible[polygon], circles[circle])
        pieces = shapely.intersection(visible[polygon[edge]], circles[circle[edge]])
        part[edge] = shapely.area(pieces) / shapely.area(circles)[circle[edge]]
        np.add.at(shares, (start + circle, polygons.class_of[polygon]), 100 * part)
    return shares


def _circles(
    crashes: Places, rows: NDArray[np.intp], polygons: Polygons, radius_m: float
) -> Shapes:
    """Return true circles on the ground, in the polygons' own coordinates.

    Over so small an area any map stretches evenly, so shares of area are the same in all.
    """
    east, north = (radius_m / metres[rows, None] for metres in crashes.metres_a_degree())
    angle = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    lon, lat = (
        crashes.lon[rows, None] + east * np.cos(angle),
        crashes.lat[rows, None] + north * np.sin(angle),
    )
    x, y = Transformer.from_crs(4326, polygons.crs, always_xy=True).transform(lon, lat)
    drawable = np.isfinite(x + y).all(axis=1)
    circles: Shapes = np.full(len(rows), None, object)
    circles[drawable] = shapely.polygons(np.stack([x, y], axis=-1)[drawable])
    return circles


def _uncovered(index: int, tree: shapely.STRtree) -> shapely.Geometry:
    """Return the part of a polygon that no earlier one covers."""
    shape = tree.geometries[index]
    others = tree.query(shape, "intersects")
    if len(earlier := np.sort(others[others < index])):
        shape = shapely.difference(shape, shapely.union_all(tree.geometries[earlier]))
    shapely.prepare(shape)
    return shape
