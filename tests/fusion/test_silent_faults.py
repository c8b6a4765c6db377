"""Input that would give a plausible and wrong number, were it not caught."""

import numpy as np
import pandas as pd
import pytest

import crashstats as cs

PLACE, CLOCK = {"crs": "EPSG:4326"}, {"timezone": "UTC"}
SITE = pd.DataFrame({"id": ["a"], "x": [-3.7], "y": [40.4]})
QUARTERS = pd.DataFrame(
    {"detector": "a", "time": pd.date_range("2023-05-02", periods=96, freq="15min"), "n": 150}
)


def crashes(*times, **columns):
    return pd.DataFrame(
        {"x": -3.7, "y": 40.4, "time": [f"2023-05-02 {t}" for t in times]} | columns
    )


def steady(every="6s"):
    """600 vehicles an hour from 10:00 to 12:00, at 90."""
    times = pd.date_range("2023-05-02 10:00", "2023-05-02 12:00", freq=every)
    return pd.DataFrame({"detector": "a", "time": times, "speed": 90.0})


def joined(readings, events=None, sites=SITE, route=None, **keys):
    events, route = crashes("11:00") if events is None else events, route or {}
    return cs.fuse(
        cs.Source(events, **PLACE, **CLOCK, **route),
        detectors=cs.Source(sites, **PLACE, **route),
        traffic=cs.Source(readings, **CLOCK, **keys),
    ).tidy()


@pytest.mark.parametrize("form", ["frame", "parquet", "single", "csv"])
def test_a_code_under_missing_is_missing_in_any_format(form, tmp_path):
    readings = steady()
    readings.loc[::10, "speed"] = 199.9
    source = tmp_path / ("v.csv" if "csv" in form else "v.parquet")
    if "csv" in form:
        readings.to_csv(source, index=False, float_format="%.2f")
    else:
        readings.astype({"speed": "float32" if form == "single" else float}).to_parquet(source)
    found = joined(readings if form == "frame" else source, speed="speed", missing=[199.9]).iloc[0]
    assert [found.mean_speed, found.speed_sd, found.flow] == [90, 0, 600]
    assert cs.read_table(source, missing=["199.9"]).speed.max() == 90


@pytest.mark.parametrize("kind", ["float32", "Float64", "text"])
@pytest.mark.parametrize("streamed", [False, True])
def test_a_code_under_missing_is_missing_in_a_column_of_any_type(kind, streamed, tmp_path):
    readings = steady()
    readings.loc[::10, "speed"] = 199.9
    speed = readings.speed.map("{:.2f}".format) if kind == "text" else readings.speed.astype(kind)
    readings = readings.assign(speed=speed)
    readings.to_parquet(tmp_path / "v.parquet")
    source = tmp_path / "v.parquet" if streamed else readings
    assert joined(source, speed="speed", missing=[199.9, "no value", -9990]).mean_speed[0] == 90


def test_a_counters_code_for_no_speed_is_no_speed():
    readings = steady()
    readings.loc[::10, "speed"] = 255
    assert list(joined(readings, speed="speed").iloc[0][["mean_speed", "flow"]]) == [90, 600]


def test_a_window_that_the_archive_covers_in_part_gives_no_flow():
    found = joined(steady(), crashes("10:17", "10:45", "12:15", "12:43"))
    np.testing.assert_array_equal(found.flow, [np.nan, 600, 600, np.nan])
    assert found.traffic_status[0] == "Outside the period of the readings"


def test_nor_does_one_that_a_detectors_own_record_covers_in_part():
    sites = pd.concat([SITE, SITE.assign(id="b", y=40.41)])
    late = steady()[lambda v: v.time > "2023-05-02 10:40"]
    found = joined(pd.concat([late, steady("12s").assign(detector="b")]), sites=sites)
    assert [found.detector[0], found.flow[0]] == ["b", 300]


@pytest.mark.parametrize("minutes", [5, 60, None])
def test_an_interval_that_is_not_the_datas_is_refused(minutes):
    keys = {"interval_min": minutes, "stamp": "start", "count": "n"} if minutes else {}
    with pytest.raises(cs.CrashstatsError, match="readings are 15 minutes apart"):
        joined(QUARTERS, **keys)


@pytest.mark.parametrize(
    ("readings", "keys", "message"),
    [
        (QUARTERS.assign(trucks=0.12), {"heavy": "trucks"}, "holds shares"),
        (pd.concat([QUARTERS, QUARTERS.assign(n=90)]), {"window_min": 120}, "lanes or directions"),
    ],
)
def test_intervals_of_another_meaning_are_refused(readings, keys, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        joined(readings, interval_min=15, stamp="start", count="n", **keys)


def test_vehicles_alike_by_chance_all_count_and_a_doubled_export_counts_once():
    rng = np.random.default_rng(1)
    times = pd.Timestamp("2023-05-02 10:00") + pd.to_timedelta(rng.integers(7200, size=7000), "s")
    busy = pd.DataFrame({"detector": "a", "time": times, "heavy": rng.random(7000) < 0.1})
    inside = busy[busy.time.between("2023-05-02 10:15", "2023-05-02 10:45", "left")]
    found = joined(busy, heavy="heavy").iloc[0]
    assert found.flow == 2 * len(inside)
    assert found.heavy_pct == pytest.approx(100 * inside.heavy.mean())
    assert joined(pd.concat([steady()] * 2), speed="speed").flow[0] == 600


def test_a_blank_direction_is_not_given_one_of_two_by_chance():
    sites = pd.concat([SITE.assign(way="N"), SITE.assign(id="b", way="S")])
    readings = pd.concat([steady(), steady("12s").assign(detector="b")])
    events = crashes("11:00", "11:00", way=["S", None])
    found = joined(readings, events, sites, {"direction": "way"})
    np.testing.assert_array_equal(found.flow, [300, np.nan])
    assert found.traffic_status[1].startswith("Blank road or direction")


def test_midnight_as_a_stand_in_for_an_unknown_time_is_counted_and_not_joined():
    found = joined(steady(), crashes(*["00:00"] * 20, *["11:00"] * 20))
    assert found.traffic_status[0].startswith("Time of exactly midnight")
    assert found.flow.notna().sum() == 20


@pytest.mark.parametrize("clock", ["11:00", "11:00:00", "11:00 AM", "1899-12-31 11:00:00"])
@pytest.mark.parametrize("streamed", [False, True])
def test_a_date_and_a_time_of_day_may_have_a_column_each(clock, streamed, tmp_path):
    events = crashes("11:00").assign(day="2023-05-02", time=clock)
    readings = steady().assign(day=lambda v: v.time.dt.date, time=lambda v: v.time.dt.time)
    readings.to_parquet(tmp_path / "v.parquet")
    found = cs.fuse(
        cs.Source(events, date="day", **PLACE, **CLOCK),
        detectors=cs.Source(SITE, **PLACE),
        traffic=cs.Source(tmp_path / "v.parquet" if streamed else readings, date="day", **CLOCK),
    )
    assert found.tidy().flow[0] == 600


def test_a_weather_code_is_refused_until_it_is_listed_and_a_real_9999_is_not():
    def weather(values, **keys):
        times = pd.date_range("2023-05-02 09:00", periods=3, freq="h")
        readings = pd.DataFrame({"station": "a", "time": times, "value": values})
        return cs.fuse(
            cs.Source(crashes("11:00"), **PLACE, **CLOCK),
            stations=cs.Source(SITE, **PLACE),
            weather=cs.Source(readings, numbers=["value"], **CLOCK, **keys),
        ).tidy()["value"][0]

    with pytest.raises(cs.CrashstatsError, match="has the value -9999"):
        weather([12, 14, -9999])
    assert weather([12, 14, -9999], missing=[-9999]) == 14
    assert weather([400, 8000, 9999]) == 9999
    assert weather([800, 3000, 9999], real_values=[9999]) == 9999
    with pytest.raises(cs.CrashstatsError, match="has the value -9999"):
        weather([12, -8888, -9999])


@pytest.mark.parametrize("zone", ["MDT", "UTC-7"])
def test_no_zone_of_another_offset_is_suggested(zone):
    with pytest.raises(cs.CrashstatsError, match="Name a city"):
        cs.fuse(
            cs.Source(crashes("11:00"), timezone=zone, **PLACE),
            detectors=cs.Source(SITE, **PLACE),
            traffic=cs.Source(steady(), **CLOCK),
        )


def test_one_lane_is_not_taken_for_the_road_when_the_others_record_ends():
    lanes = pd.concat([SITE, SITE.assign(id="b")])
    ended = steady().assign(detector="b")[lambda v: v.time < "2023-05-02 10:40"]
    assert joined(pd.concat([steady(), ended]), sites=lanes).flow.isna().all()


def test_copies_are_found_by_a_record_id_or_by_all_coming_twice():
    rng = np.random.default_rng(2)
    times = pd.Timestamp("2023-05-02 10:00") + pd.to_timedelta(rng.integers(7200, size=7000), "s")
    bare = pd.DataFrame({"detector": "a", "time": times})
    numbered, flow = bare.reset_index(), joined(bare).flow[0]
    assert joined(pd.concat([numbered, numbered[::7]])).flow[0] == flow
    assert joined(pd.concat([bare, bare])).flow[0] == flow


def test_every_detectors_step_is_checked_unless_readings_are_samples():
    keys = {"interval_min": 15, "stamp": "start", "count": "n"}
    sites, hourly = pd.concat([SITE, SITE.assign(id="b", y=40.41)]), QUARTERS[::4]
    with pytest.raises(cs.CrashstatsError, match='"b", readings are 60 minutes apart'):
        joined(pd.concat([QUARTERS, hourly.assign(detector="b")]), sites=sites, **keys)
    with pytest.raises(cs.CrashstatsError, match=r"0\.5 minutes apart"):
        joined(steady("30s"))
    assert joined(QUARTERS, **keys | {"interval_min": 5, "step_min": 15}).flow[0] == 1800


def test_a_twelve_hour_clock_is_read_from_parquet_too(tmp_path):
    readings = steady().assign(day="2023-05-02", time=lambda v: v.time.dt.strftime("%I:%M:%S %p"))
    readings.to_parquet(tmp_path / "v.parquet")
    assert joined(tmp_path / "v.parquet", crashes("12:15"), date="day").flow[0] == 600
