"""Each format, as the programs that write it do."""

import bz2
import datetime as dt
import json
import lzma
import resource
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pyreadstat
import pytest
import shapely
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from pandas.testing import assert_frame_equal

import crashstats as cs

R_FILES = Path(__file__).parent / "r_files"
FRAME = pd.DataFrame(
    {"id": ["007", "008", "009"], "light": ["Día", "Dark", "Dark"], "speed": [50.5, 30, 20]}
)
NAMES, ROWS = ["id", "light", "speed"], [[n, "Day", 50.5 + n] for n in range(400)]


def workbook(path, rows, epoch=None, **sheets):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    for title, own in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in own:
            sheet.append(row)
    book.save(path / "c.xlsx")
    return path / "c.xlsx"


def test_sheets_with_the_same_columns_are_a_question_however_small(tmp_path):
    path = workbook(tmp_path, [NAMES, *ROWS], Later=[NAMES, *ROWS[:3]])
    with pytest.raises(cs.CrashstatsError, match=r'"Sheet", "Later".*`sheet`'):
        cs.read_table(path)
    assert len(cs.read_table(path, sheet="later")) == 3


def test_hidden_sheets_and_notes_are_never_chosen(tmp_path):
    lookup = [["code", "street"], *([n, f"s{n}"] for n in range(3000))]
    path = workbook(tmp_path, [NAMES, *ROWS[:50]], Hidden=lookup, Notes=[["Made up"]])
    assert cs.read_table(path).shape == (50, 3)


@pytest.mark.parametrize(
    "rows",
    [
        [NAMES, [None, None, "km/h"], *ROWS],
        [NAMES, *ROWS, [], ["Source: police"], ["* provisional"]],
        [NAMES, *ROWS, ["Figures for the last month are provisional"]],
        [["id", "Conditions", None], [None, "light", "speed"], *ROWS],
        [
            ["Crashes"],
            [],
            ["id", "Conditions", None],
            [None, "light", "speed"],
            ["", "", "(mph)"],
            *ROWS,
        ],
        [[None, "Conditions", None], NAMES, *ROWS],
    ],
)
def test_units_footnotes_and_merged_headers_never_become_cases(tmp_path, rows):
    assert_frame_equal(cs.read_table(workbook(tmp_path, rows)), pd.DataFrame(ROWS, columns=NAMES))


def test_a_name_that_two_groups_share_takes_its_groups(tmp_path):
    head = [["id", "Driver", None, "Vehicle", None], [None, "age", "sex", "age", "kind"]]
    found = cs.read_table(workbook(tmp_path, [*head, *([n, 30, "F", 4, "Car"] for n in range(5))]))
    assert list(found) == ["id", "Driver age", "sex", "Vehicle age", "kind"]


@pytest.mark.parametrize("typed", ["14/02/2023", "14.02.2023 17:50", "15-19"])
def test_dates_that_excel_half_converted_are_refused(tmp_path, typed):
    path = workbook(tmp_path, [["id", "when"], [1, dt.datetime(2023, 3, 2)], [2, typed]])
    with pytest.raises(cs.CrashstatsError, match="Excel turned some cells into dates"):
        cs.read_table(path)
    assert cs.read_table(path, text=["when"])["when"][1] == typed


@pytest.mark.parametrize(("epoch", "serial"), [(None, 45434), (CALENDAR_MAC_1904, 43972)])
def test_a_workbooks_dates_count_from_its_own_day_zero(tmp_path, epoch, serial):
    row = [dt.datetime(2024, 5, 22, 17, 50), dt.time(17, 50), serial]
    found = cs.read_table(workbook(tmp_path, [["when", "clock", "date"], row], epoch))
    assert found.iloc[0].tolist() == [row[0], "17:50:00", pd.Timestamp("2024-05-22")]


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_codes_are_read_and_then_labelled(tmp_path, ending):
    frame = pd.DataFrame(
        {
            "light": [2, 1, 9, None, 1, 2],
            "age": [34, 999, 71, 18, None, 45],
            "years": [0, 98, 71, 18, 5, 45],
            "fear": [1, 2, 3, 4, 5, 3],
        }
    )
    labels = {
        "light": {1: "Day", 2: "Dark", 3: "Dusk"},
        "age": {999: "Sin datos"},
        "years": {98: "98 or more", 0: "Newborn"},
        "fear": {1: "Low", 5: "High"},
    }
    path = tmp_path / f"c.{ending}"
    getattr(pyreadstat, f"write_{ending}")(frame, str(path), variable_value_labels=labels)
    found = cs.read_table(path)
    assert found["light"].cat.codes.tolist() == [1, 0, 2, -1, 0, 1]
    assert list(found["light"].cat.categories) == ["Day", "Dark", "9"]
    assert found["age"].fillna(-1).tolist() == [34, -1, 71, 18, -1, 45]
    assert found["years"].tolist() == frame["years"].tolist()
    assert list(found["fear"].cat.categories) == ["Low", "2", "3", "4", "High"]


@pytest.mark.parametrize(
    ("name", "sheet"), [("crashes.rds", None), ("crashes.rda", None), ("both.RData", "crashes")]
)
def test_r_data_frames_keep_their_types(name, sheet):
    found = cs.read_table(R_FILES / name, sheet=sheet)
    assert found.iloc[0].tolist() == [
        "007",
        pd.Timestamp("2024-05-02"),
        pd.Timestamp("2024-05-02 17:50", tz="Europe/Madrid"),
        pd.Timestamp("2024-05-02 17:50"),
        *("Dark", "Slight", 2, 50.5, True, "Worn", 34),
    ]
    assert found.isna().sum().tolist() == [1] * 11
    assert list(found["light"].cat.categories) == ["Día", "Dark", "Dusk"]
    assert found["injury"].cat.ordered


@pytest.mark.parametrize(
    ("name", "message"), [("both.RData", "`sheet`"), ("list.rds", "no data frame")]
)
def test_an_r_file_needs_one_data_frame(name, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        cs.read_table(R_FILES / name)


RECORDS = FRAME.to_dict("records")
TEXTS = {
    "c.json": FRAME.to_json(orient="records"),
    "columns.json": FRAME.to_json(),
    "index.json": FRAME.to_json(orient="index"),
    "split.json": FRAME.to_json(orient="split"),
    "table.json": FRAME.to_json(orient="table", index=False),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "portal.json": json.dumps(
        {"ok": True, "result": {"fields": [{"id": "a"}], "records": RECORDS}}
    ),
    "c.jsonl": FRAME.to_json(orient="records", lines=True),
    "json.txt": FRAME.to_json(orient="records"),
    "page.xls": FRAME.to_html(index=False),
    "tabs.xls": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "spaces.txt": FRAME.to_csv(index=False, sep=" "),
    "lines.geojson": "\n".join(json.dumps({"type": "Feature", "properties": r}) for r in RECORDS),
    "aligned.prn": FRAME.to_string(index=False),
    "crashes.2024": FRAME.to_csv(index=False),
    "c.csv.bz2": bz2.compress(FRAME.to_csv(index=False).encode()),
    "c.json.xz": lzma.compress(FRAME.to_json(orient="records").encode()),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_formats_give_the_same_table(read, name):
    assert_frame_equal(read(TEXTS[name], name), FRAME)


def test_rs_write_table_has_a_column_of_row_names(read):
    found = read('"light" "speed"\n"1" "Day" 30\n"2" "Dark" 50\n', "c.txt")
    assert found[["light", "speed"]].to_numpy().tolist() == [["Day", 30], ["Dark", 50]]


def test_a_typed_file_has_no_footnotes_and_may_have_very_long_ids(tmp_path):
    ids = pd.array([2**63 + 1, *range(8), None], "UInt64")
    pd.DataFrame({"id": ids, "note": ["Dry"] * 9 + ["Source: radio"]}).to_parquet(tmp_path / "c.pq")
    found = cs.read_table(tmp_path / "c.pq")
    assert (len(found), found["id"][0]) == (10, str(2**63 + 1))


def test_json_may_nest_omit_and_mix(read):
    records = [{"id": 1, "road": {"lanes": 2}, "n": "3"}, {"id": 2, "n": 4, "tags": ["a"]}]
    found = read(json.dumps(records), "c.json")
    assert list(found) == ["id", "road.lanes", "n", "tags"]
    assert (found["n"].tolist(), found["road.lanes"].count()) == ([3, 4], 1)


def write_points(path, frame=FRAME, **options):
    points = shapely.to_wkb(shapely.points([1.5, 2, 3], [41, 42, 43]))
    values = [np.asarray(column) for _, column in frame.items()]
    pyogrio.raw.write(
        path, points, values, list(frame), geometry_type="Point", crs="EPSG:4326", **options
    )


@pytest.mark.parametrize("name", ["c.geojson", "c.gpkg", "c.shp", "c.dbf", "c.zip", "c.*"])
def test_points_give_coordinate_columns(tmp_path, name):
    write_points(tmp_path / (name if name in ("c.geojson", "c.gpkg") else "c.shp"))
    if name == "c.zip":
        parts = list(tmp_path.iterdir())
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for part in parts:
                archive.write(part, f"folder/{part.name}")
    assert_frame_equal(
        cs.read_table(tmp_path / name), FRAME.assign(x=[1.5, 2, 3], y=[41.0, 42, 43])
    )


def test_a_dbf_that_states_no_encoding_is_never_garbled(tmp_path):
    write_points(tmp_path / "c.shp", FRAME.assign(light=["白天", "夜间", "夜间"]), encoding="gbk")
    for name in ("c.cpg", "c.shp", "c.shx"):
        (tmp_path / name).unlink()
    with pytest.raises(cs.CrashstatsError, match="`encoding`"):
        cs.read_table(tmp_path / "c.dbf")
    assert cs.read_table(tmp_path / "c.dbf", encoding="gbk")["light"][0] == "白天"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.pdf", b"%PDF-1.4\n1 0 obj", "does not read .pdf files"),
        ("c.accdb", b"\x00\x01\x00\x00Standard ACE DB\x00" + bytes(range(256)), r"\.accdb files"),
        ("c.kml", '<?xml version="1.0"?>\n<kml><a>1,2</a></kml>', r"\.kml files"),
        ("c.md", "| a | b |\n|---|---|\n| 1 | 2 |\n", r"\.md files"),
        ("c.log", "started\nstopped\n", r"\.log files"),
        ("c.xls", '<?xml version="1.0"?>\n<Workbook><Table/></Workbook>', "is an XML document"),
        ("c.csv", "<!DOCTYPE html><html><body>Not found</body></html>", "web page with no table"),
        ("c.json", "[1, 2]", "holds no table"),
        ("c.gpkg", "<OGRVRTDataSource/>", "not a .gpkg file"),
    ],
)
def test_anything_else_is_refused_by_its_name(read, name, content, message):
    with pytest.raises(cs.CrashstatsError, match=message) as raised:
        read(content, name)
    assert "header" not in str(raised.value)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_gzip_past_the_limit_is_refused_without_being_held(tmp_path):
    packer = zlib.compressobj(1, wbits=31)
    (tmp_path / "c.csv.gz").write_bytes((packer.compress(b"1,2\n" * 2**24) + packer.flush()) * 140)
    done = subprocess.run(
        [sys.executable, "-m", "crashstats", "new", "p", "--data", "c.csv.gz", "--outcome", "x"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2),
        capture_output=True,
        text=True,
    )
    assert "unpacks to more than 8 GiB" in done.stderr
