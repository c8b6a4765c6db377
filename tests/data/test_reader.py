import gzip
import zipfile

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import crashstats as cs
from crashstats.data import limits

CLEAN = (
    "id,date,speed,lanes,light\n"
    "001,2020-03-25,1.5,2,Dark\n"
    "002,2020-03-01,1200.25,,Día\n"
    "003,2020-04-02,3,4,Dark\n"
    "004,2020-04-02,,1,Dark\n"
)
EXPECTED = pd.DataFrame(
    {
        "id": ["001", "002", "003", "004"],
        "date": pd.to_datetime(["2020-03-25", "2020-03-01", "2020-04-02", "2020-04-02"]),
        "speed": [1.5, 1200.25, 3, None],
        "lanes": pd.array([2, None, 4, 1], "Int64"),
        "light": ["Dark", "Día", "Dark", "Dark"],
    }
)
SEMICOLONS = CLEAN.replace(",", ";")


def dated(*dates):
    spelt = dict(zip(["2020-03-25", "2020-03-01", "2020-04-02"], dates, strict=True))
    text = CLEAN
    for iso, date in spelt.items():
        text = text.replace(iso, date)
    return text


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "both decimal marks": SEMICOLONS.replace("1.5", "1,5"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\n002", "\n\n  \n,,,,\n002") + ",,,,\n,,\n\n",
    "row of dashes": CLEAN.replace("001", ",,-,-,\n001"),
    "title": "Crashes, by día\n\n" + CLEAN,
    "padded title": "Crashes;;;;\nExported;2020;;;\n;;;;\n" + SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("light,", "light"),
    "repeated header": CLEAN.replace("003,", "id,date,speed,lanes,light\n003,"),
    "totals row": CLEAN + "Total,,1204.75,7,\n",
    "source line": CLEAN + "\nSource: police, 2020\n",
    "a sentence with commas": CLEAN + "\nData are provisional, and may change\n",
    "numbered notes": CLEAN + ",,,,\nNotes,,,,\n1,Provisional figures,,,\n",
    "sqlcmd": CLEAN.replace("001", "--,----,-----,-----,-----\n001") + "\n(4 rows affected)\n",
    "units with digits": CLEAN.replace("001", ",,mph,1-8,\n001"),
    "padded notes": CLEAN + ",,,,\nFigures are provisional,,,,\n* estimated,,,,\n",
    "totals and a note": CLEAN + "Total,,1204.75,7,\nPrinted on 3 May\n",
    "units": CLEAN.replace("001", ",,km/h,,\n001"),
    "units in every column": CLEAN.replace("001", "[-],yyyy-mm-dd,[km/h],count,text\n001"),
    "summaries above": "Mean,0,401.6,2.3,0\n" + CLEAN,
    "serial dates": dated("43915", "43891", "43923"),
    "weekdays": dated('"Wed, 25 Mar 2020"', "Sunday 1 March 2020", "02APR2020"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",", ", ").replace("Día", '"Día"'),
    "letter case": CLEAN.replace("4,Dark", "4,DARK "),
    "padding NULs": CLEAN.replace("Dark", "Dark\0"),
    "full-width digits": CLEAN.replace("1.5", "１．５"),
    "separate accents": CLEAN.replace("í", "i\u0301"),
    "NA among numbers": CLEAN.replace("25,,", "25,NA,").replace("02,,", "02,#N/A,"),
    "day first": dated("25/03/2020", "1/3/2020", "02/04/2020"),
    "month first": dated("3/25/2020 12:00:00 AM", "3/1/2020 0:00", "4/2/2020"),
    "short years": dated("25.03.20", "01.03.2020", "02.04.20"),
    "year first": dated("2020/03/25", "2020/3/1", "2020/04/02"),
    "month names": dated("25 Mar 2020", '"March 1, 2020"', "02-APR-20"),
}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, way):
    assert_frame_equal(read(SAVED[way]), EXPECTED)


def test_compressed_files_read_as_plain_ones(read, tmp_path):
    assert_frame_equal(read(gzip.compress(CLEAN.encode()), "c.CSV.gz"), EXPECTED)
    members = {"a/C.csv": CLEAN, "__MACOSX/a/._C.csv": "x", "README.txt": "Notes"}
    assert_frame_equal(cs.read_table(zipped(tmp_path / "c.zip", members)), EXPECTED)


def test_a_member_is_found_by_its_base_name_in_any_case(tmp_path):
    path = zipped(tmp_path / "c.zip", {"2020/ACCIDENT.CSV": CLEAN, "2020/other.csv": "a\n1\n"})
    assert_frame_equal(cs.read_table(path, member="accident.csv"), EXPECTED)
    with pytest.raises(cs.CrashstatsError, match=r"several files.*`member`"):
        cs.read_table(path)


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "dta", "sav", "xpt"])
def test_other_formats_give_the_same_values(tmp_path, ending):
    path, frame = tmp_path / f"c.{ending}", EXPECTED.astype({"lanes": float})
    if ending == "xlsx":
        frame.to_excel(path, index=False, startrow=2)
    elif ending == "parquet":
        frame.set_axis([7, 3, 1, 9]).to_parquet(path)
    else:
        getattr(pyreadstat, f"write_{ending.replace('xpt', 'xport')}")(frame, str(path))
    assert_frame_equal(cs.read_table(path).astype({"lanes": float}), frame, check_dtype=False)


def test_identifiers_stay_text(read):
    rows = "".join(f"{n},{201800381338 + n},{n:05}\n" for n in range(30_000))
    table = read("late,long,zeros\n" + rows + "X1,201800000000,00007\n")
    assert table.iloc[1].tolist() == ["1", "201800381339", "00001"]


def test_none_and_na_are_levels_among_words(read):
    table = read("belt,n\nNone,1\nN/A,NA\nLap,2\n,3\n")
    assert table["belt"].tolist()[:3] == ["None", "N/A", "Lap"]
    assert table.isna().sum().tolist() == [1, 1]
    assert read("belt,n\nN/A,1\nLap,2\n", missing=["N/A"])["belt"].isna().tolist() == [True, False]


def test_true_and_false_are_booleans_and_a_real_minus_is_a_minus(read):
    assert read("a,b\nTRUE,−2\nfalse,1\n").to_dict("list") == {"a": [True, False], "b": [-2, 1]}


def test_days_and_months_are_never_swapped_by_a_guess(read):
    text = "n,date\n1,01/02/2024\n2,03/04/2024\n"
    with pytest.raises(cs.CrashstatsError, match=r'"date".*01/02/2024.*dates: day-first'):
        read(text)
    assert read(text, dates="day-first")["date"].dt.month.tolist() == [2, 4]
    assert read(text, dates="month-first")["date"].dt.month.tolist() == [1, 3]
    assert read(text, text=["DATE"])["date"][0] == "01/02/2024"
    with pytest.raises(cs.CrashstatsError, match="can only be day-first"):
        read(text + "3,25/04/2024\n", dates="month-first")


def test_clock_times_keep_their_half_of_the_day_and_their_offset(read):
    table = read("a,b\n04/13/2023 04:21:00 PM,2023-04-13T16:21:00+02:00\n")
    assert table["a"][0] == pd.Timestamp("2023-04-13 16:21")
    assert table["b"][0] == pd.Timestamp("2023-04-13 14:21", tz="UTC")


def test_a_glob_is_stacked_by_name_and_typed_as_one(tmp_path):
    (tmp_path / "a.csv").write_text("date,n,extra\n01/02/2024,1,x\n")
    (tmp_path / "b.csv").write_text("N;DATE\n2,5;13/02/2024\n")
    with pytest.warns(UserWarning, match=r'left out.*"extra".*missing from "b.csv"'):
        table = cs.read_table(tmp_path / "*.csv")
    assert table.to_dict("list") == {
        "date": [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-13")],
        "n": [1, 2.5],
    }


def test_blank_and_repeated_names_are_made_distinct(read):
    assert list(read(",a,A\n1,2,3\n")) == ["column1", "a", "A_2"]
    assert read("1;2\n3;4\n", header=False).to_dict("list") == {
        "column1": [1, 3],
        "column2": [2, 4],
    }


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("", "c.csv", {}, "is empty"),
        ("a,b\n", "c.csv", {}, "no rows"),
        ("1,2\n3,4\n", "c.csv", {}, "`header: false`"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8\n", "c.csv", {}, '"7,8" has 2 cells'),
        ("a,b\nr1,1,2\nr2,3,4\n", "c.csv", {}, "row 2 holds values"),
        ("a,b,c\nr1,1,2,3\nr2,3,4,5\n", "c.csv", {}, "3 column names, but more cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "c.csv", {}, "never closed"),
        (b"a,b\n\x81,1\n", "c.csv", {}, "`encoding`"),
        (CLEAN, "c.csv", {"encoding": "klingon"}, "`encoding`"),
        (CLEAN, "c.csv", {"delimeter": ";"}, 'Did you mean "delimiter"'),
        (CLEAN, "c.csv", {"dates": "dmy"}, "day-first"),
        (CLEAN, "c.xlsx", {}, "could not be read as a .xlsx"),
        (CLEAN, "c.parquet", {}, "could not be read as a .parquet"),
        (CLEAN, "c.sas7bdat", {}, "could not be read as a .sas7bdat"),
        (CLEAN, "c.zip", {}, "could not be opened"),
        (gzip.compress(CLEAN.encode())[:-20], "c.csv.gz", {}, "cut short"),
        (b"PK\x03\x04rest", "c.csv", {}, "not a text file"),
    ],
)
def test_bad_files_get_a_message_with_the_cause(read, content, name, options, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        read(content, name, **options)


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    (tmp_path / "crashes.csv").write_text(CLEAN)
    with pytest.raises(cs.CrashstatsError, match=r'Did you mean "crashes\.csv"'):
        cs.read_table(tmp_path / "crash.csv")


def test_files_past_the_limits_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(cs.CrashstatsError, match="5,001 columns"):
        read(",".join(["a"] * 5001) + "\n" + ",".join(["1"] * 5001))
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    large = "a\n" + "1\n" * 1000
    with pytest.raises(cs.CrashstatsError, match="is more than"):
        read(large)
    with pytest.raises(cs.CrashstatsError, match="unpacks to more than"):
        read(gzip.compress(large.encode()), "c.csv.gz")
    with pytest.raises(cs.CrashstatsError, match="unpacks to more than"):
        cs.read_table(zipped(tmp_path / "c.zip", {"c.csv": large}))


@given(
    rows=st.lists(
        st.tuples(
            st.integers(-(10**9), 10**9),
            st.floats(-1e6, 1e6).map(lambda x: round(x) + 0.25),
            st.sampled_from(["Dry", "Wet, icy", 'a "b"', "x;y", "Año"]),
        ),
        min_size=1,
    ),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_comes_back_from_any_dialect(tmp_path_factory, rows, dialect, encoding):
    frame = pd.DataFrame(rows, columns=["count", "speed", "surface"])
    path = tmp_path_factory.mktemp("dialect") / "c.csv"
    frame.to_csv(path, index=False, sep=dialect[0], decimal=dialect[1], encoding=encoding)
    assert_frame_equal(cs.read_table(path), frame)


def test_the_agencies_files_read_as_published(real_data):
    chicago = cs.read_table(real_data / "agencies/chicago-2019.csv")
    assert chicago["HIT_AND_RUN_I"].value_counts().to_dict() == {"Y": 2675, "N": 115}
    assert (chicago.columns[0], chicago["CRASH_DATE"][0].month) == ("RD_NO", 10)
    madrid = cs.read_table(real_data / "agencies/madrid-2020.csv")
    assert (len(madrid), madrid.columns[0]) == (14_499, "Nº EXPEDIENTE")
    assert "06" in set(madrid["LESIVIDAD*"])
    britain = cs.read_table(real_data / "agencies/stats19-casualties-2022.zip")
    assert (len(britain), britain["accident_reference"].dtype) == (61_352, "str")


def test_a_padded_code_erases_no_zero_and_bytes_become_text(tmp_path):
    (tmp_path / "c.csv").write_text("hhmm,killed\n0000,0\n1230,1\n0915,0\n")
    found = cs.read_table(tmp_path / "c.csv", missing=["0000"])
    assert (found["hhmm"].isna().tolist(), found["killed"].tolist()) == ([1, 0, 0], [0, 1, 0])
    pd.DataFrame({"id": [1, 2], "geometry": [b"\xff\x01", None]}).to_parquet(tmp_path / "g.parquet")
    assert cs.read_table(tmp_path / "g.parquet")["geometry"].dropna().tolist() == ["ff01"]
