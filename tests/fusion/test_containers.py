"""The same readings, in each container and spelling, give the same answer or the same refusal."""

import gzip
import json
import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crashstats as cs
from crashstats.data.formats import delimited, parquet

ZONE = "Europe/Madrid"
PLACE = {"crs": "EPSG:4326"}
INTERVALS = {"count": "n", "speed": "v", "interval_min": 15, "stamp": "start", "timezone": ZONE}
SITE = pd.DataFrame({"id": ["21E012"], "x": [-3.7], "y": [40.4]})
CRASHES = pd.DataFrame(
    {"time": ["2024-05-13 05:50", "2024-05-13 17:50", "2024-05-13 00:40"], "x": -3.7, "y": 40.4}
)


def readings(seed=0, start="2024-05-12"):
    rng, times = (
        np.random.default_rng(seed),
        pd.Series(pd.date_range(start, periods=192, freq="15min")),
    )
    speeds = rng.integers(20, 120, 192) + rng.choice([0.25, 0.5], 192)
    return pd.DataFrame(
        {"detector": "21E012", "time": times, "n": rng.integers(900, 1500, 192), "v": speeds}
    )


def by_hand(frame):
    """The two quarter hours that end last before each crash's buffer."""
    starts = ["2024-05-13 05:00", "2024-05-13 17:00", "2024-05-12 23:45"]
    windows = [frame[frame.time >= start].head(2) for start in starts]
    return [[2.0 * w.n.sum(), np.average(w.v, weights=w.n)] for w in windows]


def joined(traffic, crashes=CRASHES, of_crashes=None, **keys):
    return cs.fuse(
        cs.Source(crashes, timezone=ZONE, **PLACE | (of_crashes or {})),
        detectors=cs.Source(SITE, **PLACE),
        traffic=cs.Source(traffic, **INTERVALS | keys),
    ).tidy()


def spelt(pattern, zone=None):
    return lambda t: {
        "time": (t.dt.tz_localize(ZONE).dt.tz_convert(zone) if zone else t).dt.strftime(pattern)
    }


def apart(day, clock):
    return lambda t: {"date": day(t), "time": clock(t)}


def serial(times):
    return (times - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)


TIMES = {
    "stored": lambda t: {"time": t},
    "stored with a zone": lambda t: {"time": t.dt.tz_localize(ZONE)},
    "ISO": spelt("%Y-%m-%dT%H:%M:%S"),
    "twelve hours": spelt("%Y-%m-%d %I:%M:%S %p"),
    "US": spelt("%m/%d/%Y %I:%M %p"),
    "day first": spelt("%d.%m.%y %H:%M"),
    "Z": spelt("%Y-%m-%dT%H:%M:%SZ", "UTC"),
    "GMT": spelt("%a, %d %b %Y %H:%M:%S GMT", "UTC"),
    "another offset": spelt("%Y-%m-%d %H:%M%z", "America/Denver"),
    "bare midnights": lambda t: {"time": t.astype(str).str.removesuffix(" 00:00:00")},
    "serial": lambda t: {"time": serial(t).round(5)},
    "HHMM": apart(lambda t: t.dt.strftime("%d/%m/%Y"), lambda t: 100 * t.dt.hour + t.dt.minute),
    "padded HHMM": apart(lambda t: t.dt.strftime("%Y%m%d"), lambda t: t.dt.strftime("%H%M")),
    "HHMMSS": apart(lambda t: t.dt.date, lambda t: t.dt.strftime("%H%M%S").astype(int)),
    "serial day and share": apart(lambda t: serial(t) // 1, lambda t: serial(t) % 1),
    "date with a zone": apart(
        lambda t: t.dt.normalize().dt.tz_localize(ZONE), lambda t: t.dt.strftime("%I:%M %p")
    ),
    "date at midnight UTC": apart(
        lambda t: t.dt.strftime("%Y/%m/%d 00:00:00+00"), lambda t: t.dt.time
    ),
}
REFUSED_TIMES = {
    "no order": lambda t: {"time": (t - pd.Timedelta(days=9)).dt.strftime("%d/%m/%Y %H:%M")},
    "an abbreviation": spelt("%Y-%m-%d %H:%M CEST"),
    "hours alone": apart(lambda t: t.dt.date, lambda t: t.dt.hour),
    "minutes of the day": apart(lambda t: t.dt.date, lambda t: 60 * t.dt.hour + t.dt.minute),
}
NUMBERS = {
    "stored": (lambda x: x, {}),
    "text": (lambda x: x.astype(str), {}),
    "thousands commas": (lambda x: x.map("{:,}".format), {}),
    "decimal commas": (
        lambda x: x.map(lambda v: f"{v:,}".translate(str.maketrans(",.", ".,"))),
        {"decimal": ","},
    ),
    "padded": (lambda x: x.map(" {} ".format), {}),
}


def as_csv(frame, path, **options):
    frame.to_csv(path / "t.csv", index=False, **options)
    return path / "t.csv"


def as_gzip(frame, path):
    (path / "t.csv.gz").write_bytes(gzip.compress(frame.to_csv(index=False).encode("utf-16")))
    return path / "t.csv.gz"


def as_parquet(frame, path):
    frame.to_parquet(path / "t.parquet")
    return path / "t.parquet"


def as_workbook(frame, path):
    zoned = frame.select_dtypes("datetimetz")  # Excel has no zones
    frame.assign(**zoned.astype(str)).to_excel(path / "t.xlsx", index=False)
    return path / "t.xlsx"


def as_json(frame, path):
    (path / "t.json").write_text(json.dumps(frame.to_dict("records"), default=str))
    return path / "t.json"


def as_glob(frame, path):
    as_csv(frame[: len(frame) // 2], path), as_parquet(frame[len(frame) // 2 :], path)
    return path / "t.*"


CONTAINERS = [lambda frame, _: frame, as_csv, as_gzip, as_parquet, as_workbook, as_json, as_glob]


def answers(frame, folders, **keys):
    """The answer from each container, and from those that are read in batches, in many of them."""
    found = []
    for container, rows in [*((c, 10**6) for c in CONTAINERS), (as_csv, 30), (as_parquet, 30)]:
        source = container(frame, folders.mktemp("readings"))
        with (
            patch.object(delimited, "BLOCK_CHARACTERS", 40 * rows),
            patch.object(parquet, "BATCH_ROWS", rows),
        ):
            try:
                found.append(joined(source, **keys)[["flow", "mean_speed"]].to_numpy())
            except cs.CrashstatsError as error:
                found.append(str(error).partition(": ")[2])
    return found


@pytest.mark.parametrize("time", TIMES)
@settings(max_examples=2)
@given(seed=st.integers(0, 999))
def test_every_container_gives_the_answer_worked_by_hand(tmp_path_factory, time, seed):
    frame, rng = readings(seed), np.random.default_rng([seed, len(time)])
    spell, keys = NUMBERS[rng.choice(list(NUMBERS))]
    times, ids = TIMES[time](frame.time), rng.choice(["21E012", "21E012 ", " 21E012"], len(frame))
    written = frame.assign(**times, detector=ids, n=spell(frame.n), v=spell(frame.v))
    keys = keys | ({"date": "date"} if "date" in times else {})
    for found in answers(written, tmp_path_factory, **keys):
        assert not isinstance(found, str), found
        np.testing.assert_allclose(found, by_hand(frame), rtol=1e-7)


@pytest.mark.parametrize("time", REFUSED_TIMES)
def test_every_container_gives_the_same_refusal(tmp_path_factory, time):
    times = REFUSED_TIMES[time](readings().time)
    keys = {"date": "date"} if "date" in times else {}
    found = answers(readings().assign(**times), tmp_path_factory, **keys)
    assert len({re.sub(r'"[\d/: CEST-]+"', "a value", message) for message in found}) == 1


def test_a_glob_may_mix_files_with_and_without_a_zone(tmp_path):
    frame = readings()
    frame[:100].to_parquet(tmp_path / "1.parquet")
    later = frame[100:].assign(time=lambda f: f.time.dt.tz_localize(ZONE).dt.tz_convert("UTC"))
    later.to_parquet(tmp_path / "2.parquet")
    found = joined(tmp_path / "*.parquet")[["flow", "mean_speed"]]
    np.testing.assert_allclose(found, by_hand(frame))
    with pytest.raises(cs.CrashstatsError, match="only some times"):
        joined(tmp_path / "*.parquet", timezone=None)


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_crash_with_a_date_and_no_time_has_no_time(container, tmp_path):
    crashes = CRASHES.assign(time=["2024-05-13 05:50", "2024-05-13", "2024-05-13 00:00"])
    source = container(crashes, tmp_path)
    assert list(joined(readings(), source).traffic_status[:3]) == ["Matched", "No time", "Matched"]
    with pytest.raises(cs.CrashstatsError, match="no time of day"):
        joined(readings(), container(CRASHES[:2].assign(time="2024-05-13"), tmp_path))


@pytest.mark.parametrize("copy", ["21E012 ", "21e012"])
def test_copies_under_another_spelling_of_the_id_count_once(copy, tmp_path):
    frame = readings()
    found = joined(as_parquet(pd.concat([frame, frame.assign(detector=copy)]), tmp_path))
    np.testing.assert_allclose(found[["flow", "mean_speed"]], by_hand(frame))


def test_a_date_alone_in_a_workbook_is_no_time(tmp_path):
    times = [pd.Timestamp("2024-05-13 05:50"), pd.Timestamp("2024-05-13").date()]
    found = joined(readings(), as_workbook(CRASHES[:2].assign(time=times), tmp_path))
    assert list(found.traffic_status) == ["Matched", "No time"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_ids_that_are_one_number_are_two_sites(container, tmp_path):
    frame = readings().assign(detector="1.10")
    both = container(pd.concat([frame, frame.assign(detector="1.1", v=9.0)]), tmp_path)
    SITE.assign(id="1.10").to_csv(tmp_path / "sites.csv", index=False)
    found = cs.fuse(
        cs.Source(CRASHES, timezone=ZONE, **PLACE),
        detectors=cs.Source(tmp_path / "sites.csv", **PLACE),
        traffic=cs.Source(both, **INTERVALS),
    )
    np.testing.assert_allclose(found.tidy()[["flow", "mean_speed"]], by_hand(frame))


def test_a_query_may_treat_digits_as_text():
    frame = readings().assign(v=lambda f: f.v.astype(str).str.replace(".", ","), lane="101")
    sql = "select * replace (replace(v, ',', '.')::double as v) from traffic where lane like '1%'"
    np.testing.assert_allclose(joined(frame, sql=sql)[["flow", "mean_speed"]], by_hand(readings()))


def test_a_speed_of_zero_is_no_speed():
    frame = readings().assign(v=67.0)
    frame.loc[frame.time == "2024-05-13 17:00", "v"] = 0
    assert joined(frame).mean_speed.tolist() == [67] * 3


def test_an_archive_may_be_in_any_encoding(tmp_path):
    frame = readings()
    path = as_csv(frame.rename(columns={"v": "速度"}), tmp_path, encoding="cp932")
    found = joined(path, speed="速度", encoding="cp932")[["flow", "mean_speed"]]
    np.testing.assert_allclose(found, by_hand(frame))


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_query_may_parse_dates_itself_or_use_them_as_dates(container, tmp_path):
    frame = readings(start="2024-05-12")
    written = frame.assign(
        day=frame.time.dt.strftime("%d/%m/%Y"), clock=frame.time.dt.strftime("%H:%M")
    )
    source = container(written.drop(columns="time"), tmp_path)
    for time in (
        "strptime(day || clock, '%d/%m/%Y%H:%M')",
        "day::date + clock::time",
        "day || ' ' || clock",
    ):
        found = joined(source, sql=f"select *, {time} as time from traffic")
        np.testing.assert_allclose(found[["flow", "mean_speed"]], by_hand(frame))


def test_a_gis_file_of_points_brings_its_own_reference_system(tmp_path):
    point = {"type": "Point", "coordinates": [-3.7, 40.4]}
    feature = {"geometry": point, "properties": {"time": "2024-05-13T05:50:00"}}
    (tmp_path / "c.geojson").write_text(json.dumps({"features": [feature]}))
    found = joined(readings(), tmp_path / "c.geojson", {"crs": None})
    assert found.flow[0] == by_hand(readings())[0][0]
