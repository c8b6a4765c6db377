"""A made-up rural corridor, as the raw sources that an agency would hold.

Severity follows the six rules that the severity paper (doi:10.1038/s41598-022-24102-y) reports, at
its thresholds, except that for low flow. The rules act on the traffic at the crash, which a
detector sees less well the farther away it is. Shares and risks are ours, set so that
wasteland stands out as it does in the paper, with about 43% of its crashes severe.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SPEED_SD, MEAN_SPEED, TEMPERATURE, HEAVY_PCT, FLOW = 12.7, 92.68, 36.0, 5.11, 80.0

_CRASHES, _SITES, _LENGTH_M = 5_000, 16, 80_000
_START, _DAYS = pd.Timestamp("2019-01-01"), 1_461
_ROUNDED_SHARE = 0.5321
_KEPT_MIN = 75  # of vehicles before each recorded time; a whole archive would be far larger
_USES = [*["scrub", "residential", "farmland"] * 3, "scrub", "industrial"]
_ORIGIN, _METRES_A_DEGREE = np.array([-3.6, 39.0]), np.array([86_626.0, 111_015.0])


@dataclass(frozen=True)
class Corridor:
    tables: dict[str, pd.DataFrame]
    land_use: dict[str, Any]


def write(folder: Path) -> None:
    corridor = simulate(2022)
    for name, table in corridor.tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
    (folder / "land_use.geojson").write_text(json.dumps(corridor.land_use), "utf-8")


def simulate(seed: int) -> Corridor:
    """Return crashes on Madrid's clock, vehicles and weather in UTC, their sites, and polygons."""
    rng = np.random.default_rng(seed)
    sites = (np.arange(_SITES) + 0.5 + rng.uniform(-0.2, 0.2, _SITES)) * _LENGTH_M / _SITES
    edges = np.linspace(0, _LENGTH_M, 43)
    truth = _crashes(rng, sites, edges)
    stations, weather, regional = _weather(rng)
    truth["temperature"] = regional[truth.second // 10_800]
    detectors = pd.concat(
        _lon_lat(sites, _northing(sites)).assign(
            detector=[f"{site + 1:02}{way[0]}" for site in range(_SITES)], direction=way
        )
        for way in ("East", "West")
    )
    tables = {"crashes": _records(rng, truth), "vehicles": _vehicles(rng, truth)}
    tables |= {"detectors": detectors, "stations": stations, "weather": weather}
    return Corridor(tables, _polygons(edges))


def _northing(easting: Floats) -> Floats:
    return 7_000 * np.sin(easting / 13_000)


def _lon_lat(easting: Floats, northing: Floats) -> pd.DataFrame:
    degrees = _ORIGIN + np.column_stack([easting, northing]) / _METRES_A_DEGREE
    return pd.DataFrame(degrees.round(5), columns=["lon", "lat"])


def _crashes(rng: Generator, sites: Floats, edges: Floats) -> pd.DataFrame:
    """Return the crashes, with the traffic at the nearest site and, as `own_`, at the crash."""
    n = _CRASHES
    easting = rng.uniform(0, _LENGTH_M, n)
    gaps = np.hypot(easting[:, None] - sites, _northing(easting)[:, None] - _northing(sites))
    second = np.sort(rng.integers(86_400, (_DAYS - 1) * 86_400, n))
    step = np.where(rng.random(n) < (30 * _ROUNDED_SHARE - 1) / 29, 1_800, 60)
    truth = pd.DataFrame({"easting": easting, "site": gaps.argmin(axis=1), "second": second})
    truth["recorded"] = (second + step // 2) // step * step
    truth["use"] = np.resize(_USES, len(edges))[np.searchsorted(edges, easting) - 1]
    truth["direction"] = rng.choice(["East", "West"], n)
    for name, mean, spread, reach_m in (("speed", 88, 9, 1_500), ("sd", 11.5, 2.8, 12_000)):
        alike = np.exp(-((gaps.min(axis=1) / reach_m) ** 2))
        seen, unseen = rng.normal(size=(2, n)).clip(-3, 3)
        truth[name] = mean + spread * seen
        truth[f"own_{name}"] = mean + spread * (alike * seen + np.sqrt(1 - alike**2) * unseen)
    truth["flow"] = rng.lognormal(np.log(110), 0.45, n)
    truth["heavy_pct"] = rng.gamma(1.5, 4, n)
    return truth


def _records(rng: Generator, truth: pd.DataFrame) -> pd.DataFrame:
    faded, barrier, paved = rng.random((3, len(truth))) < [[0.15], [0.4], [0.5]]
    waste, homes, works = (truth.use == use for use in ("scrub", "residential", "industrial"))
    rules = [
        (waste & (truth.own_sd > SPEED_SD), 0.78),
        (waste & (truth.own_speed > MEAN_SPEED), 0.65),
        (homes & faded, 0.65),
        (homes & paved & (truth.flow <= FLOW), 0.55),
        (works & (truth.heavy_pct > HEAVY_PCT), 0.55),
        (~waste & ~homes & ~barrier & (truth.temperature > TEMPERATURE), 0.65),
    ]
    risk = np.select([rule for rule, _ in rules], [risk for _, risk in rules], 0.08)
    worse = rng.random(len(truth)) < 0.25
    severe = rng.random(len(truth)) < risk
    easting = truth.easting.to_numpy()
    records = _lon_lat(easting, _northing(easting) + rng.normal(0, 15, len(truth)))
    records[rng.random(len(truth)) < 0.004] = 0  # as when a device has no fix
    clock = pd.DatetimeIndex(_instants(truth.recorded), tz="UTC").tz_convert("Europe/Madrid")
    return records.assign(
        time=clock.tz_localize(None),
        direction=truth.direction,
        severity=np.array(["Damage only", "Slight", "Serious", "Fatal"])[2 * severe + worse],
        markings=np.where(faded, "Faded", "Clear"),
        barrier=np.where(barrier, "Installed", "None"),
        shoulder=np.where(paved, "Paved", "Unpaved"),
        alignment=rng.choice(["Straight", "Curve"], len(truth), p=[0.8, 0.2]),
    )


def _vehicles(rng: Generator, truth: pd.DataFrame) -> pd.DataFrame:
    """Traffic slows once the crash has happened, which is what the buffer is there to keep out."""
    truth = truth[rng.random(len(truth)) > 0.02]  # outages
    names = [
        f"{site + 1:02}{way[0]}" for site, way in zip(truth.site, truth.direction, strict=True)
    ]
    counts = rng.poisson(truth.flow * _KEPT_MIN / 60)
    each = truth[["recorded", "second", "speed", "sd", "heavy_pct"]].iloc[
        np.repeat(np.arange(len(truth)), counts)
    ]
    second = each.recorded.to_numpy() - rng.integers(1, _KEPT_MIN * 60 + 1, len(each))
    speed = rng.normal(each.speed, each.sd) * np.where(second > each.second, 0.6, 1)
    vehicles = {
        "detector": pd.Series(names).repeat(counts).array,
        "time": _instants(second),
        "speed": speed.clip(5).round().astype(int),
        "heavy": (100 * rng.random(len(each)) < each.heavy_pct.to_numpy()).astype(int),
    }
    return pd.DataFrame(vehicles)


def _weather(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame, Floats]:
    """Return four stations, their readings every three hours, and the region's temperature."""
    day = np.arange(_DAYS * 8) / 8
    regional = (
        23 - 12 * np.cos(2 * np.pi * (day - 15) / 365.25) - 7 * np.cos(2 * np.pi * (day - 0.125))
    )
    regional += rng.normal(0, 2.5, _DAYS).repeat(8)
    wet = rng.random(len(day)) < 0.08
    stations = _lon_lat(np.linspace(6_000, 74_000, 4), np.array([-6e3, -4e3, 6e3, 5e3]))
    stations["station"] = list("ABCD")
    readings = []
    for station in stations.station:
        rain = (wet * rng.exponential(2, len(day))).round(1)
        values = {
            "station": station,
            "time": _instants(np.arange(len(day)) * 10_800),
            "temperature": (regional + rng.normal(0, 0.5, len(day))).round(1),
            "precipitation": rain,
            "visibility": (rng.uniform(8, 20, len(day)) / (1 + rain)).round(1),
            "sky": np.where(wet, "Rain", rng.choice(["Clear", "Cloudy"], len(day), p=[0.7, 0.3])),
        }
        readings.append(pd.DataFrame(values)[rng.random(len(day)) > 0.03])
    return stations, pd.concat(readings), regional


def _polygons(edges: Floats) -> dict[str, Any]:
    features = []
    for west, east, use in zip(edges, edges[1:], np.resize(_USES, len(edges)), strict=False):
        easting = np.array([west, east, east, west, west])
        ring = _lon_lat(easting, _northing(easting) + 800 * np.array([-1, -1, 1, 1, -1]))
        geometry = {"type": "Polygon", "coordinates": [ring.to_numpy().tolist()]}
        tags = {"natural" if use == "scrub" else "landuse": str(use)}
        features.append({"type": "Feature", "properties": tags, "geometry": geometry})
    return {"type": "FeatureCollection", "features": features}


def _instants(seconds: Any) -> Any:
    return _START.to_datetime64() + np.asarray(seconds).astype("timedelta64[s]")
