"""The whole fusion against a slow, obvious one, on random cases around changes of the clock."""

import json
import math
import statistics
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod, Transformer

import crashstats as cs

GEOD = Geod(ellps="WGS84")
ZONE = ZoneInfo("Europe/Madrid")
NIGHTS = [datetime(2023, 3, 25, 22), datetime(2023, 10, 28, 22), datetime(2023, 6, 1, 8)]
TO_UTM = Transformer.from_crs(4326, 25830, always_xy=True)
WGS84 = {"crs": "EPSG:4326"}
LOCAL = {"timezone": "Europe/Madrid"}


def instants(clock):
    """Every instant at which Madrid's clock shows this time: none, one or two."""
    both = {clock.replace(tzinfo=ZONE, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return [t for t in both if t.astimezone(ZONE).replace(tzinfo=None) == clock]


def metres(a, b):
    return GEOD.inv(a["x"], a["y"], b["x"], b["y"])[2]


def scattered(rng, n, **columns):
    return pd.DataFrame(
        {"x": rng.uniform(-3.75, -3.65, n), "y": rng.uniform(40.4, 40.46, n), **columns}
    )


def clocks(rng, start, n, step):
    return pd.Timestamp(start) + pd.to_timedelta(rng.integers(0, 8 * 3600 // step, n) * step, "s")


def with_gaps(rng, values):
    return np.where(rng.random(len(values)) < 0.15, np.nan, values)


def road_case(seed):
    rng = np.random.default_rng(seed)
    start = NIGHTS[seed % 3]
    crashes = scattered(
        rng, 40, time=clocks(rng, start, 40, 300), road=rng.choice(["A", "b", None], 40)
    )
    detectors = scattered(rng, 9, id=range(9), road=rng.choice(["a", "B "], 9))
    return rng, start, crashes, detectors


def fused_traffic(crashes, detectors, readings, **keys):
    x, y = TO_UTM.transform(detectors.x, detectors.y)
    return cs.fuse(
        cs.Source(crashes, road="road", **WGS84, **LOCAL),
        detectors=cs.Source(detectors.assign(x=x, y=y), road="road", crs="EPSG:25830"),
        traffic=cs.Source(readings, speed="speed", heavy="heavy", **LOCAL, **keys),
    )


def in_reach(crash, detectors):
    road = crash["road"]
    suited = [
        d
        for d in detectors.to_dict("records")
        if pd.isna(road) or d["road"].strip().lower() == road.lower()
    ]
    return sorted((d for d in suited if metres(crash, d) <= 3000), key=lambda d: metres(crash, d))


def shown_twice(start, end):
    minutes = [
        start + timedelta(minutes=m) for m in range(int((end - start).total_seconds() // 60))
    ]
    return any(len(instants(t.astimezone(ZONE).replace(tzinfo=None))) == 2 for t in minutes)


def dated(readings):
    rows = readings.drop_duplicates().to_dict("records")
    return [r | {"at": at[0]} for r in rows if len(at := instants(r["time"].to_pydatetime())) == 1]


def check(result, expected):
    expected = pd.DataFrame(expected)
    assert expected.notna().any(axis=1).sum() > 5
    pd.testing.assert_frame_equal(
        result.tidy()[expected.columns], expected, check_dtype=False, atol=2e-3, rtol=0
    )
    totals = (
        result.linkage()
        .query("unit == 'crashes'")
        .groupby(["source", "variable"], dropna=False)
        .n.sum()
    )
    assert (totals == len(expected)).all()


@pytest.mark.parametrize("seed", range(6))
def test_single_vehicles(seed):
    rng, start, crashes, detectors = road_case(seed)
    vehicles = pd.DataFrame(
        {
            "detector": rng.integers(0, 10, 400),
            "time": clocks(rng, start, 400, 30),
            "speed": with_gaps(rng, rng.integers(40, 120, 400)),
            "heavy": rng.random(400) < 0.3,
        }
    )
    vehicles = pd.concat([vehicles, vehicles[:60]])
    readings, expected = dated(vehicles), []
    for crash in crashes.to_dict("records"):
        expected.append({})
        if len(at := instants(crash["time"].to_pydatetime())) != 1:
            continue
        end = at[0] - timedelta(minutes=15)
        begin = end - timedelta(minutes=20)
        for detector in [] if shown_twice(begin, end) else in_reach(crash, detectors):
            if seen := [
                r for r in readings if r["detector"] == detector["id"] and begin <= r["at"] < end
            ]:
                speeds = [r["speed"] for r in seen if not math.isnan(r["speed"])]
                expected[-1] = {
                    "distance_m": metres(crash, detector),
                    "mean_speed": statistics.mean(speeds) if speeds else math.nan,
                    "speed_sd": statistics.stdev(speeds) if len(speeds) > 1 else math.nan,
                    "log_flow": math.log(3 * len(seen)),
                    "heavy_pct": 100 * statistics.mean(r["heavy"] for r in seen),
                }
                break
    check(fused_traffic(crashes, detectors, vehicles, window_min=20), expected)


@pytest.mark.parametrize(
    ("seed", "minutes", "stamp"),
    [(0, 60, "end"), (1, 60, "start"), (2, 10, "end"), (3, 10, "start"), (4, 5, "start")],
)
def test_intervals_give_what_their_own_vehicles_would(seed, minutes, stamp):
    rng, start, crashes, detectors = road_case(seed)
    length, rows, passing = timedelta(minutes=minutes), [], {}
    for detector in range(9):
        for time in pd.date_range(start, periods=480 // minutes, freq=length):
            if rng.random() < 0.5:
                speeds = passing[detector, time] = list(rng.normal(80, 10, rng.integers(2, 6)))
                rows.append(
                    (detector, time, len(speeds), np.mean(speeds), np.std(speeds, ddof=1), 1)
                )
    intervals = pd.DataFrame(rows, columns=["detector", "time", "n", "speed", "sd", "heavy"])
    readings, expected, span = dated(intervals), [], max(length, timedelta(minutes=30))
    for crash in crashes.to_dict("records"):
        expected.append({})
        if len(at := instants(crash["time"].to_pydatetime())) != 1:
            continue
        end = at[0] - timedelta(minutes=15)
        if shown_twice(
            end - span - length + timedelta(minutes=1), end - length + timedelta(minutes=1)
        ):
            continue
        for detector in in_reach(crash, detectors):
            if seen := [
                r
                for r in readings
                if r["detector"] == detector["id"] and end - span < r["at"] + length <= end
            ]:
                speeds = [v for r in seen for v in passing[r["detector"], r["time"]]]
                expected[-1] = {
                    "mean_speed": statistics.mean(speeds),
                    "speed_sd": statistics.stdev(speeds),
                    "flow": len(speeds) / (len(seen) * minutes / 60),
                    "heavy_pct": 100 * len(seen) / len(speeds),
                }
                break
    stamped = intervals.assign(time=intervals.time + (length if stamp == "end" else timedelta()))
    keys = {"count": "n", "speed_sd": "sd", "interval_min": minutes, "stamp": stamp}
    check(fused_traffic(crashes, detectors, pd.concat([stamped, stamped[::4]]), **keys), expected)


@pytest.mark.parametrize("seed", range(3))
def test_weather(seed):
    rng, start, crashes, _ = road_case(seed)
    stations = scattered(rng, 6, id=list("abcdef"))
    weather = pd.DataFrame(
        {"station": rng.choice(list("abcdefg"), 90), "time": clocks(rng, start, 90, 1800)}
    ).drop_duplicates()
    weather["rain"] = with_gaps(rng, rng.random(len(weather)))
    weather["sky"] = rng.choice(["Fog", "Clear", None], len(weather))
    readings, expected = weather.to_dict("records"), []
    for crash in crashes.to_dict("records"):
        expected.append({})
        at = instants(crash["time"].to_pydatetime())
        for name in ("rain", "sky") if len(at) == 1 else ():
            found = []
            for station in stations.to_dict("records"):
                own = [r for r in readings if r["station"] == station["id"] and pd.notna(r[name])]
                usable = [(r["time"].replace(tzinfo=UTC), r[name]) for r in own]
                usable = [
                    pair for pair in usable if timedelta() <= at[0] - pair[0] <= timedelta(hours=1)
                ]
                if usable and metres(crash, station) <= 5000:
                    found.append((metres(crash, station), max(usable)[1]))
            if found := sorted(found)[:2]:
                expected[-1][name] = (
                    found[0][1]
                    if name == "sky"
                    else sum(v / d for d, v in found) / sum(1 / d for d, _ in found)
                )
    keys = {"numbers": ["rain"], "categories": ["sky"], "max_age_min": 60, "max_distance_m": 5000}
    result = cs.fuse(
        cs.Source(crashes, **WGS84, **LOCAL),
        stations=cs.Source(stations, **WGS84),
        weather=cs.Source(weather, timezone="UTC", **keys),
    )
    check(result, expected)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_land_use_agrees_with_counting_points_on_the_ground(crs, tmp_path):
    rng, _, crashes, _ = road_case(2)
    project = Transformer.from_crs(4326, crs, always_xy=True).transform
    corners = scattered(rng, 120).to_numpy()
    boxes = shapely.box(*corners.T, *(corners + rng.uniform(0.003, 0.012, (120, 2))).T)
    uses = rng.choice(["town", "field", "lake"], 120)
    features = [
        {
            "geometry": shapely.transform(box, project, interleaved=False).__geo_interface__,
            "properties": {"use": use},
        }
        for box, use in zip(boxes, uses, strict=True)
    ]
    (tmp_path / "land.geojson").write_text(
        json.dumps({"features": features, "crs": {"properties": {"name": crs}}})
    )
    classes = {"Town": {"use": ["town"]}, "Field": {"use": ["field"]}}
    found = cs.fuse(
        cs.Source(crashes, **WGS84, **LOCAL),
        land_use=cs.Source(tmp_path / "land.geojson", classes=classes, radius_m=400),
    ).tidy()
    spiral = np.arange(5000)
    town, field = (shapely.union_all(boxes[uses == use]) for use in ("town", "field"))
    for crash in found.itertuples():
        centre = np.full((5000, 2), (crash.x, crash.y)).T
        x, y, _ = GEOD.fwd(*centre, spiral * 137.50776405, 400 * np.sqrt((spiral + 0.5) / 5000))
        in_town, in_field = shapely.contains_xy(town, x, y), shapely.contains_xy(field, x, y)
        shares = 100 * np.mean([in_town, in_field & ~in_town, ~in_field & ~in_town], axis=1)
        assert [crash.town_pct, crash.field_pct, crash.unmapped_pct] == pytest.approx(
            shares, abs=0.3
        )
        assert shares[["Town", "Field", "Unmapped"].index(crash.land_use)] > shares.max() - 0.6
