"""Small cases worked by hand, and input that is wrong."""

import json

import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from pyproj import Transformer

import crashstats as cs
from crashstats.fusion import traffic

PLACE = {"crs": "EPSG:4326"}
CLOCK = {"timezone": "Europe/Madrid"}
CRASHES = pd.DataFrame({"x": [-3.7], "y": [40.4], "time": ["2023-05-02 10:00"]})
DETECTORS = pd.DataFrame({"id": ["007"], "x": [-3.7], "y": [40.401]})
VEHICLES = pd.DataFrame(
    {
        "detector": "007",
        "time": [f"2023-05-02 09:{t}" for t in ("14:59", "15:00", "30:07", "44:59", "45:00")],
        "speed": [10, 80, 90, 100, 10],
        "heavy": [1, 0, 1, 0, 1],
    }
)


def fuse(
    crashes=CRASHES,
    detectors=DETECTORS,
    vehicles=VEHICLES,
    of_crashes=None,
    of_detectors=None,
    **keys,
):
    return cs.fuse(
        cs.Source(crashes, **PLACE | CLOCK | (of_crashes or {})),
        detectors=cs.Source(detectors, **PLACE | (of_detectors or {})),
        traffic=cs.Source(vehicles, **CLOCK | {"speed": "speed", "heavy": "heavy"} | keys),
    )


def counts(result):
    return result.linkage().set_index("status").n.to_dict()


def assert_hand_values(result):
    found = result.tidy().iloc[0]
    assert [found.mean_speed, found.speed_sd, found.flow] == [90, 10, 6]
    assert [found.log_flow, found.heavy_pct] == pytest.approx([np.log(6), 100 / 3])
    assert found.distance_m == pytest.approx(111.04, abs=0.01)


def test_the_window_holds_its_start_and_not_its_end():
    before = CRASHES.copy(), VEHICLES.copy()
    result = fuse(CRASHES.set_axis(["k"]))
    assert_hand_values(result)
    assert list(result.tidy().index) == ["k"]
    assert CRASHES.equals(before[0]) and VEHICLES.equals(before[1])
    assert "Matched" in repr(result)
    assert result.plot().axes[0].patches[0].get_height() == 100


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet"])
@pytest.mark.parametrize("sql", [None, "select * from traffic where speed > 0;"])
def test_a_streamed_glob_gives_the_same(suffix, sql, tmp_path):
    for name, part in {"a": VEHICLES[:3], "b": VEHICLES[1:]}.items():
        write = part.to_parquet if suffix == "parquet" else part.to_csv
        write(tmp_path / f"{name}.{suffix}", index=False)
    result = fuse(vehicles=tmp_path / f"*.{suffix}", sql=sql)
    assert_hand_values(result)
    assert counts(result)["Copies of another row, counted once (in crashes' windows)"] == 2


def test_a_large_archive_is_summed_in_several_passes(monkeypatch):
    monkeypatch.setattr(traffic, "_READINGS_A_PASS", 1)
    assert list(fuse(pd.concat([CRASHES] * 3)).tidy().mean_speed) == [90] * 3


@pytest.mark.parametrize(
    "sql",
    [
        "select * from read_csv('{folder}/other.csv')",
        "select * from glob('{folder}/*')",
        "copy traffic to '{folder}/own.parquet'",
        "select * from traffic; copy traffic to '{folder}/own.parquet'",
    ],
)
def test_an_archives_sql_reaches_no_other_file_and_writes_none(sql, tmp_path):
    VEHICLES.to_parquet(tmp_path / "own.parquet")
    VEHICLES.to_csv(tmp_path / "other.csv")
    before = (tmp_path / "own.parquet").read_bytes()
    with pytest.raises(cs.CrashstatsError, match=r"reach a file|one SELECT"):
        fuse(vehicles=tmp_path / "own.parquet", sql=sql.format(folder=tmp_path))
    assert (tmp_path / "own.parquet").read_bytes() == before


def test_times_with_an_offset_need_no_zone(tmp_path):
    VEHICLES.assign(time=VEHICLES.time + "+02:00").to_parquet(tmp_path / "v.parquet")
    crashes = CRASHES.assign(time="2023-05-02T08:00:00Z")
    assert_hand_values(
        fuse(crashes, vehicles=tmp_path / "v.parquet", of_crashes={"timezone": None}, timezone=None)
    )


def test_vehicles_timed_to_the_minute_are_not_taken_for_copies():
    assert fuse(vehicles=VEHICLES.iloc[[1, 1, 1]]).tidy().flow[0] == 6


def test_lanes_at_one_position_are_pooled():
    lanes = pd.concat([DETECTORS, DETECTORS.assign(id="008")])
    assert_hand_values(
        fuse(detectors=lanes, vehicles=VEHICLES.assign(detector=["007", "008"] * 2 + ["007"]))
    )


def test_the_search_goes_past_any_number_of_silent_detectors():
    detectors = pd.DataFrame({"id": range(80), "x": -3.7, "y": 40.4 + np.arange(80) / 1e4})
    early = VEHICLES.iloc[[0] * 79].assign(detector=range(79))
    found = fuse(
        detectors=detectors, vehicles=pd.concat([early, VEHICLES.assign(detector=79)])
    ).tidy()
    assert [found.detector[0], found.mean_speed[0]] == ["79", 90]


def test_hourly_counts_come_from_the_last_whole_hour_and_invent_no_speed():
    hours = pd.DataFrame(
        {
            "detector": "007",
            "time": pd.date_range("2023-05-02 08:00", periods=4, freq="h"),
            "n": [8, 9, 10, 11],
        }
    )
    hours = pd.concat([hours, hours[3:].assign(n=12)])
    crashes = pd.concat([CRASHES] * 3).assign(
        time=[f"2023-05-02 {t}" for t in ("10:14", "10:15", "11:20")]
    )
    keys = {"speed": None, "heavy": None, "count": "n", "interval_min": 60, "stamp": "end"}
    result = fuse(crashes, vehicles=hours, **keys)
    assert list(result.tidy().flow.fillna(-1)) == [9, 10, -1]
    assert not {"mean_speed", "speed_sd", "heavy_pct"} & set(result.tidy())
    assert (
        counts(result)["Rows for one site and time that disagree, left out (in crashes' windows)"]
        == 2
    )


def test_every_crash_is_counted_under_its_reason():
    good = (-3.7, 40.4, "2023-05-02 10:00")
    cases = {
        "Matched": good,
        "No coordinates": (None, *good[1:]),
        "Coordinates of 0, 0": (0, 0, good[2]),
        "Coordinates outside the area of the CRS": (777.7777, 77.7777, good[2]),
        "No detector within 3,000 m": (40.4, -3.7, good[2]),
        "No time": (*good[:2], None),
        "Time in the hour that repeats when clocks go back": (*good[:2], "2023-10-29 02:30"),
        "Time in the hour that is skipped when clocks go forward": (*good[:2], "2023-03-26 02:30"),
        "Window in the hour that repeats when clocks go back": (*good[:2], "2023-10-29 03:20"),
        "Outside the period of the readings": (*good[:2], "2020-01-01 10:00"),
        "No detector in reach has readings in the window": (*good[:2], "2023-06-01 10:00"),
    }
    vehicles = pd.concat([VEHICLES, VEHICLES[:1].assign(time="2023-12-01 00:00:01")])
    result = fuse(pd.DataFrame(cases.values(), columns=["x", "y", "time"]), vehicles=vehicles)
    assert list(result.tidy().traffic_status) == list(cases)
    assert counts(result) == dict.fromkeys(cases, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"of_crashes": {"x": "y", "y": "x"}}, "latitude and longitude were swapped"),
        ({"crashes": CRASHES.assign(x=40.4, y=-103.7)}, "look swapped"),
        ({"crashes": CRASHES.assign(x=440_000, y=4_470_000)}, "unit of EPSG:4326 is the degree"),
        ({"of_crashes": {"crs": "EPSG:25830"}}, "Degrees need a crs"),
        (
            {
                "crashes": CRASHES.assign(x=440_000, y=4_470_000),
                "of_crashes": {"crs": "EPSG:25831"},
            },
            "Check the crs of both",
        ),
        ({"of_crashes": {"crs": "Madrid grid"}}, "not a known map system"),
        ({"of_detectors": {"crs": None}}, '"detectors" has no crs'),
        ({"crashes": CRASHES.assign(x=0, y=0)}, "0, 0 in every row"),
        ({"crashes": CRASHES.assign(x="3°42'W")}, "should hold numbers"),
        ({"crashes": CRASHES.assign(time="2019-05-02 10:00")}, "share no period"),
        ({"crashes": CRASHES.assign(time="02/05/2023 10:00")}, "day or the month first"),
        ({"crashes": CRASHES.assign(time=1000)}, "should hold a date"),
        ({"crashes": pd.concat([CRASHES] * 3).assign(time="2023-05-02")}, "no time of day"),
        ({"crashes": CRASHES.assign(Flow=1)}, 'adds "flow"'),
        ({"crashes": CRASHES[:0]}, "at least one row"),
        ({"of_crashes": {"timezone": None}}, '"crashes" has no timezone'),
        ({"timezone": None}, '"traffic" has no timezone'),
        ({"timezone": "Europe/Madird"}, 'Did you mean "Europe/Madrid"'),
        ({"speed": "sped"}, 'Did you mean "speed"'),
        ({"bufer_min": 5}, 'Did you mean "buffer_min"'),
        ({"interval_min": 5}, "with stamp"),
        ({"vehicles": VEHICLES.assign(detector=7)}, "None is in both"),
        ({"vehicles": VEHICLES.assign(heavy=5)}, "must be 0 or 1"),
        ({"vehicles": VEHICLES.assign(speed="fast")}, "should hold numbers, and has .fast"),
        ({"detectors": pd.concat([DETECTORS, DETECTORS.assign(y=40.5)])}, "more than one position"),
        ({"crashes": CRASHES.assign(r="A1"), "of_crashes": {"road": "r"}}, "for both the crashes"),
        (
            {
                "crashes": CRASHES.assign(r="A1"),
                "of_crashes": {"road": "r"},
                "detectors": DETECTORS.assign(r="A-1"),
                "of_detectors": {"road": "r"},
            },
            "Spell roads and directions alike",
        ),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        fuse(**changes)


def test_a_station_at_the_crash_gives_its_own_value_and_repeats_are_counted():
    stations = pd.DataFrame({"id": ["a", "b", "c"], "x": -3.7, "y": [40.4, 40.41, 40.43]})
    rows = [("a", 20, 1), ("a", 20, 2), ("b", 30, 4), ("c", 40, 8)]
    weather = pd.DataFrame(rows, columns=["station", "heat", "rain"]).assign(
        time="2023-05-02 09:00"
    )
    result = cs.fuse(
        cs.Source(CRASHES, **PLACE, **CLOCK),
        stations=cs.Source(stations, **PLACE),
        weather=cs.Source(weather, numbers=["heat", "rain"], **CLOCK),
    )
    assert result.tidy().heat[0] == 20
    assert result.tidy().rain[0] == pytest.approx((4 / 1 + 8 / 3) / (1 / 1 + 1 / 3), abs=1e-4)
    assert list(result.linkage().query("unit == 'readings'").n) == [1, 2]


def land(path, **keys):
    keys = {"classes": {"Town": {"use": ["town"]}}} | keys
    return cs.fuse(cs.Source(CRASHES, **PLACE, **CLOCK), land_use=cs.Source(path, **keys))


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
def test_a_self_crossing_polygon_is_repaired_in_any_format(suffix, tmp_path):
    x, y = Transformer.from_crs(4326, 25830, always_xy=True).transform(-3.7, 40.4)
    bow_tie = shapely.Polygon(np.array([(-1, -0.5), (1, 0.5), (1, -0.5), (-1, 0.5)]) * 900 + (x, y))
    pyogrio.raw.write(
        str(tmp_path / f"land.{suffix}"),
        shapely.to_wkb([bow_tie]),
        [np.array(["Town"], object)],
        ["use"],
        geometry_type="Polygon",
        crs="EPSG:25830",
    )
    result = land(tmp_path / f"land.{suffix}")
    assert result.tidy().town_pct[0] == pytest.approx(100 * 2 * np.arctan(0.5) / np.pi, abs=0.05)
    assert result.tidy().land_use[0] == "Unmapped"
    assert counts(result)["Invalid, repaired"] == 1


def geojson(shape, **properties):
    return json.dumps(
        {"features": [{"geometry": shape.__geo_interface__, "properties": properties}]}
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.geojson", "{", "could not be read"),
        ("a.gpkg", "not a database", "not a .gpkg file"),
        ("a.csv", "x,y", "must be a .geojson"),
        ("a.geojson", geojson(shapely.box(40, -4, 41, -3), use="town"), "not swapped"),
        ("a.geojson", geojson(shapely.box(-4, 40, -3, 41), use="farm"), "use = farm"),
        ("a.geojson", geojson(shapely.box(-4, 40, -3, 41), uses="town"), 'Did you mean "uses"'),
        ("a.geojson", geojson(shapely.Point(-3.7, 40.4), use="town"), "needs polygons"),
    ],
)
def test_bad_polygons_are_named(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(cs.CrashstatsError, match=message):
        land(tmp_path / name)
