"""Made-up crashes against public files as they are published, checked with plain pandas."""

import pandas as pd
import pyogrio
import pytest
import shapely

import crashstats as cs


def crash_at(x, y, time, timezone):
    frame = pd.DataFrame({"x": x, "y": y, "time": pd.Timestamp(time)}, range(len(x)))
    return cs.Source(frame, crs="EPSG:4326", timezone=timezone)


def site_at(name, x, y):
    return cs.Source(pd.DataFrame({"id": [name], "x": [x], "y": [y]}), crs="EPSG:4326")


def test_single_vehicles_in_moers(real_data):
    path = real_data / "formats/moers-vehicles.txt"
    sql = """select column5 as detector, column1 as time, column3 as speed,
             column4::int >= 8 as heavy from traffic"""
    keys = {"header": False, "dates": "day-first", "speed": "speed", "heavy": "heavy"}
    found = cs.fuse(
        crash_at([6.63], [51.45], "2016-10-25 08:30", "Europe/Berlin"),
        detectors=site_at(1, 6.63, 51.451),
        traffic=cs.Source(path, sql=sql, timezone="Europe/Berlin", **keys),
    ).tidy()
    raw = pd.read_csv(path, sep=";", names=["time", "unused", "speed", "length", "direction"])
    time = pd.to_datetime(raw.time, format="%d.%m.%y %H:%M:%S")
    seen = raw[time.between("2016-10-25 07:45", "2016-10-25 08:15", "left") & (raw.direction == 1)]
    assert list(found.loc[0, ["flow", "mean_speed", "speed_sd", "heavy_pct"]]) == pytest.approx(
        [2 * len(seen), seen.speed.mean(), seen.speed.std(), 100 * (seen.length >= 8).mean()]
    )


@pytest.mark.parametrize("day", ["tag", "strptime(tag, '%d.%m.%Y')"], ids=["read", "parsed in sql"])
def test_hourly_counts_in_berlin(real_data, day):
    path = real_data / "formats/berlin-detectors-2023-01.csv.gz"
    sites = """select MQ_KURZNAME as id, avg("LÄNGE (WGS84)") as x, avg("BREITE (WGS84)") as y
               from detectors group by id"""
    keys = {"detector": "mq_name", "count": "q_kfz_mq_hr", "speed": "v_kfz_mq_hr"}
    keys |= {"heavy": "q_lkw_mq_hr", "interval_min": 60, "stamp": "start"}
    sql = f"select *, {day} + to_hours(stunde::int) as time from traffic"
    found = cs.fuse(
        crash_at([13.19258], [52.43387], "2023-01-10 09:20", "Europe/Berlin"),
        detectors=cs.Source(
            real_data / "formats/berlin-detector-sites.xlsx", sql=sites, crs="EPSG:4326"
        ),
        traffic=cs.Source(path, sql=sql, timezone="Europe/Berlin", **keys),
    ).tidy()
    hour = (
        pd.read_csv(path, sep=";")
        .set_index(["mq_name", "tag", "stunde"])
        .loc["TE001", "10.01.2023", 8]
    )
    assert list(found.loc[0, ["flow", "mean_speed", "heavy_pct"]]) == pytest.approx(
        [hour.q_kfz_mq_hr, hour.v_kfz_mq_hr, 100 * hour.q_lkw_mq_hr / hour.q_kfz_mq_hr]
    )
    assert "speed_sd" not in found


def test_noaa_weather_in_standard_time(real_data):
    path = real_data / "formats/noaa-lcd-atlanta.csv"
    sql = """select STATION, DATE as time,
             (try_cast(HourlyDryBulbTemperature as double) - 32) / 1.8 as celsius,
             try_cast(replace(HourlyPrecipitation, 'T', '0') as double) * 25.4 as rain_mm
             from weather where REPORT_TYPE = 'FM-15'"""
    found = cs.fuse(
        crash_at([-84.4], [33.7], "2020-01-02 21:10", "UTC"),
        stations=site_at("72219013874", -84.44, 33.63),
        weather=cs.Source(path, sql=sql, timezone="Etc/GMT+5", numbers=["celsius", "rain_mm"]),
    ).tidy()
    report = pd.read_csv(path, dtype=str).set_index("DATE").loc["2020-01-02T15:52:00"]
    assert found.celsius[0] == pytest.approx((float(report.HourlyDryBulbTemperature) - 32) / 1.8)
    assert found.rain_mm[0] == pytest.approx(float(report.HourlyPrecipitation) * 25.4)


@pytest.mark.filterwarnings("ignore:Non closed ring")
def test_openstreetmap_extract_of_rutland(real_data):
    path = real_data / "formats/rutland.osm.pbf"
    shapes = pyogrio.raw.read(path, layer="multipolygons", where="landuse = 'forest'")[2]
    largest = max(shapely.from_wkb(shapes), key=shapely.area)
    x, y = shapely.maximum_inscribed_circle(largest).coords[0]
    crashes = crash_at([x, -2.0], [y, 52.0], "2023-01-10 09:20", "Europe/London")
    found = cs.fuse(crashes, land_use=cs.Source(path, radius_m=50)).tidy()
    assert list(found.land_use) == ["Woodland", "Unmapped"]
    assert list(found.woodland_pct) == [100, 0]
