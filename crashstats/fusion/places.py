"""Coordinates in any reference system, checked, and distances between them in metres."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError
from scipy.spatial import KDTree

from crashstats.errors import DataError
from crashstats.fusion.settings import Located
from crashstats.fusion.source import Source

Floats = NDArray[np.float64]

NO_COORDINATES = "No coordinates"
ZERO_COORDINATES = "Coordinates of 0, 0"
IMPOSSIBLE_COORDINATES = "Coordinates outside the area of the CRS"

_RADIUS_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 6.69437999014e-3  # WGS 84
_NAMES_A_FILE = re.compile(r"(?i)(init|grids?|file)\s*=\s*\S*[/\\]|PARAMETERFILE")
_MARGIN_DEGREES = 10  # agencies use one UTM zone for a whole country


@dataclass(frozen=True)
class Places:
    """Longitudes and latitudes, missing where `fault` says why."""

    lon: Floats
    lat: Floats
    fault: NDArray[np.object_]

    @classmethod
    def read(cls, source: Source, frame: pd.DataFrame, keys: Located) -> Self:
        crs = reference_system(
            source, source.spec.crs or (source.crs() if (keys.x, keys.y) == ("x", "y") else None)
        )
        x, y = (source.numbers(frame, getattr(keys, key), key) for key in "xy")
        fault = np.full(len(frame), "", object)
        fault[(x == 0) & (y == 0)] = ZERO_COORDINATES
        fault[np.isnan(x + y)] = NO_COORDINATES
        given = fault == ""
        if not given.any():
            raise DataError(f'{source}: "{keys.x}" and "{keys.y}" are blank or 0, 0 in every row.')
        lon, lat = _in_degrees(crs, x, y)
        _check_plausible(source, keys, crs, x[given], y[given], np.isfinite(lon[given]).mean())
        fault[given & np.isnan(lon)] = IMPOSSIBLE_COORDINATES
        return cls(np.where(given, lon, np.nan), np.where(given, lat, np.nan), fault)

    @cached_property
    def xyz(self) -> Floats:
        """Points on the WGS 84 ellipsoid, in metres from the Earth's centre.

        The straight line between two is within 1 m of the distance over the ground up to 95 km.
        """
        lon, lat = np.radians(self.lon), np.radians(self.lat)
        normal = _RADIUS_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(lat) ** 2)
        flat, up = normal * np.cos(lat), normal * (1 - _ECCENTRICITY_SQUARED) * np.sin(lat)
        return np.column_stack([flat * np.cos(lon), flat * np.sin(lon), up])

    def metres_a_degree(self) -> tuple[Floats, Floats]:
        """Return the length of a degree of longitude, and of latitude, at each place."""
        squeeze = 1 - _ECCENTRICITY_SQUARED * np.sin(np.radians(self.lat)) ** 2
        degree = np.radians(_RADIUS_M) / np.sqrt(squeeze)
        return degree * np.cos(np.radians(self.lat)), degree * (1 - _ECCENTRICITY_SQUARED) / squeeze


def reference_system(source: Source, name: str | None) -> CRS:
    if name is None:
        raise DataError(
            f"{source} has no crs. State the reference system of its coordinates: "
            'crs "EPSG:4326" is longitude and latitude.'
        )
    try:
        crs = None if _NAMES_A_FILE.search(name) else CRS.from_user_input(name)
    except CRSError:
        crs = None
    if crs is None or not (crs.is_geographic or crs.is_projected):
        raise DataError(f'{source}: crs "{name}" is not a known map system, such as "EPSG:4326".')
    return crs


def require_nearby(crashes: Places, sites: Places, source: Source, reach_m: float) -> None:
    """Raise if no crash is within reach of any site, with the likely cause."""
    gap = _least_distance(crashes, sites)
    if gap <= reach_m:
        return
    cause = "Check the crs of both, and that x is the longitude or easting in both."
    if gap > 100_000 > _least_distance(Places(crashes.lat, crashes.lon, crashes.fault), sites):
        cause = "They would meet if latitude and longitude were swapped in one: x is longitude."
    elif gap > 100_000 > _least_distance(Places(-crashes.lon, crashes.lat, crashes.fault), sites):
        cause = "They would meet if longitudes changed sign in one of the two: west is negative."
    elif gap < 100_000:
        cause += " If those are right, raise max_distance_m."
    raise DataError(
        f"{source}: the nearest that any crash comes to one of these sites is "
        f"{gap / 1000:,.1f} km, and the limit is {reach_m / 1000:,g} km. {cause}"
    )


def _least_distance(one: Places, other: Places) -> float:
    tree = KDTree(other.xyz[other.fault == ""])
    return float(tree.query(one.xyz[one.fault == ""])[0].min())


def _in_degrees(crs: CRS, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return longitude and latitude, missing where the system cannot have meant them."""
    lon, lat = Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y)
    possible = (np.abs(lon) <= 360) & (np.abs(lat) <= 90)
    lon, lat = np.where(possible, lon, np.nan), np.where(possible, lat, np.nan)
    if (area := crs.area_of_use) is not None:
        width = (area.east - area.west) % 360 or 360
        possible &= (lon - area.west + _MARGIN_DEGREES) % 360 <= width + 2 * _MARGIN_DEGREES
        possible &= (area.south - _MARGIN_DEGREES <= lat) & (lat <= area.north + _MARGIN_DEGREES)
    return np.where(possible, lon, np.nan), np.where(possible, lat, np.nan)


def _check_plausible(
    source: Source, keys: Located, crs: CRS, x: Floats, y: Floats, share_possible: float
) -> None:
    typical = f'"{keys.x}" is about {np.median(x):,.6g} and "{keys.y}" about {np.median(y):,.6g}'
    like_degrees = np.median(np.maximum(np.abs(x), np.abs(y))) <= 360
    if like_degrees != crs.is_geographic:
        fix = 'Degrees need a crs such as "EPSG:4326".' if like_degrees else "Give their own crs."
        unit, name = crs.axis_info[0].unit_name, source.spec.crs or crs.name
        raise DataError(f"{source}: {typical}, but the unit of {name} is the {unit}. {fix}")
    named_swapped = keys.x.casefold().startswith("lat") and keys.y.casefold().startswith("lon")
    if named_swapped or (
        share_possible < 0.5 and np.isfinite(_in_degrees(crs, y, x)[0]).mean() > 0.5
    ):
        raise DataError(
            f"{source}: x and y look swapped, as {typical}. x is the longitude or easting, and y "
            "the latitude or northing."
        )
    if share_possible < 0.5:
        raise DataError(f"{source}: {typical}, outside the area of {crs.name}. Check its crs.")
