"""What a cell means: numbers, identifiers, dates and text."""

from datetime import date, timedelta

import pandas as pd
import pytest

import crashstats as cs
from crashstats.data.formats import delimited


def column(read, *cells, delimiter=",", name="x", **options):
    rows = "".join(f'{at}{delimiter}"{cell}"\n' for at, cell in enumerate(cells))
    return read(f"n{delimiter}{name}\n{rows}", **options)[name].tolist()


@pytest.mark.parametrize(
    ("cells", "delimiter", "options", "expected"),
    [
        (["12,500", "800"], ",", {}, [12500, 800]),
        (["12,500", "800"], ";", {}, [12.5, 800]),
        (["12.500", "800"], ",", {}, [12.5, 800]),
        (["12.500", "800"], ";", {"decimal": ","}, [12500, 800]),
        (["12,500", "0,250"], ",", {}, [12.5, 0.25]),
        (["12.500", "1.200.000"], ",", {}, [12500, 1200000]),
        (["12,500", "0.5"], ",", {}, [12500, 0.5]),
        (["12,500", "0.5"], ";", {"decimal": ","}, [12.5, 0.5]),
        (["1e+05", "2.5E3", "1e-2"], ",", {}, [100000, 2500, 0.01]),
        (["100001", "21E012", "12E345"], ",", {}, ["100001", "21E012", "12E345"]),
        (["1e5", "7"], ",", {}, ["1e5", "7"]),
    ],
)
def test_a_columns_own_cells_and_its_delimiter_give_its_numbers(
    read, cells, delimiter, options, expected
):
    assert column(read, *cells, delimiter=delimiter, **options) == expected


@pytest.mark.parametrize(
    "text",
    [
        "id;flow\n1;1.234\n2;900\n",
        "lat;flow\n52.5123;12.500\n52.4;800\n",
        "lat;flow\n52,5123;12.500\n52,4;800\n",
        "lat;flow\n52.5123;12,500\n52.4;0\n",
        'lat,flow\n"52,5123","12,500"\n"52,4",800\n',
        'lat,flow\n"52,5123",12.500\n"52,4",800\n',
        'id,flow\n1,"-3,703"\n',
        "id;flow\n1;12,500\n2;0.5\n",
        "id\tflow\n1\t12,500\n",
    ],
)
def test_another_columns_mark_can_raise_a_doubt_and_never_settles_one(read, text):
    with pytest.raises(cs.CrashstatsError, match=r'column "flow".*`decimal'):
        read(text)


def test_files_with_other_delimiters_do_not_settle_each_others_marks(tmp_path):
    (tmp_path / "a.csv").write_text("id,km\n1,1.200\n")
    (tmp_path / "b.csv").write_text("id;km\n2;2,5\n")
    pd.DataFrame({"id": [3], "km": [1.125]}).to_parquet(tmp_path / "c.parquet")
    assert cs.read_table(tmp_path / "*")["km"].tolist() == [1.2, 2.5, 1.125]


def test_a_letter_in_the_last_block_keeps_a_whole_column_text(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    ids = [*map(str, range(3000)), "A17"]
    assert column(read, *ids) == ids


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-05-22 05:50:07 PM", "2024-05-22 17:50:07"),
        ("22/05/2024 12:05 a. m.", "2024-05-22 00:05"),
        ("5/22/24 12:05 PM", "2024-05-22 12:05"),
        ("22.05.2024, 17:50:07,25", "2024-05-22 17:50:07.25"),
        ("2024-05-22 24:00", "2024-05-23"),
        ("2024-05-22 17:50:07.1234567", "2024-05-22 17:50:07.123457"),
        ("22MAY2024:17:50:07", "2024-05-22 17:50:07"),
        ("2024年5月22日 17:50", "2024-05-22 17:50"),
        ("2024-05-22T15:50:07Z", "2024-05-22 15:50:07Z"),
        ("Wed, 22 May 2024 15:50:07 GMT", "2024-05-22 15:50:07Z"),
        ("2024/05/22 17:50:07+02", "2024-05-22 15:50:07Z"),
        ("05/22/2024 10:20 AM GMT-0530", "2024-05-22 15:50Z"),
        ("25/03/55", "1955-03-25"),
        ("25-Mar-55", "1955-03-25"),
    ],
)
def test_each_spelling_of_a_time_is_the_time_it_says(read, cell, expected):
    assert column(read, cell) == [pd.Timestamp(expected)]


@pytest.mark.parametrize(
    "cell",
    ["2024-02-30", "13/13/2024", "2024-05-22 25:00", "2024-05-22 17:50 AM", "2024-05-22 9:00 CEST"],
)
def test_what_is_no_certain_time_stays_text(read, cell):
    assert column(read, cell) == [cell]


def test_a_short_year_never_lies_in_the_future(read):
    last_week, next_week = (date.today() + timedelta(days=n) for n in (-7, 7))
    found = column(read, f"{last_week:%d %b %y}", f"{next_week:%d %b %y}")
    assert [day.year for day in found] == [last_week.year, next_week.year - 100]


def test_short_years_that_may_come_first_are_a_question(read):
    days = ["24-05-02", "24-05-03", "24-05-13"]
    with pytest.raises(cs.CrashstatsError, match="year-first"):
        column(read, *days)
    assert column(read, *days, dates="year-first")[2] == pd.Timestamp("2024-05-13")


def test_times_with_and_without_an_offset_need_the_clocks_zone(read):
    times = ["2024-05-22 17:50", "2024-05-22T15:50Z"]
    with pytest.raises(cs.CrashstatsError, match="only some times"):
        column(read, *times)
    assert column(read, *times, timezone="Europe/Madrid") == [pd.Timestamp(times[0])] * 2


def test_numbers_are_serial_dates_only_under_the_name_of_a_date(read):
    assert column(read, "45434.74306", name="CrashDate") == [pd.Timestamp("2024-05-22 17:50")]
    assert column(read, "45434", name="updated") == [45434]
    assert column(read, "45434", name="cost_to_date") == [45434]
    assert column(read, "2024", name="date") == [2024]


WESTERN = {
    "French": "Chaussée mouillée|Manœuvre d’évitement|Piéton",
    "German": "Straße|Dämmerung|Fußgänger",
    "Italian": "Velocità|Nebbia|Città più",
    "Portuguese": "Colisão|Peão|Atenção",
    "Danish": "Mørke|Tåge|Fodgænger",
    "Icelandic": "Þoka|Hálka|Óþekkt",
    "signs": "5°C|µg/m³|£50 ½",
}
OTHERS = {
    "cp1250": "Srážka|Řidič|Chodec",
    "iso8859-2": "Łódź|światło|noc",
    "iso8859_2": "muž|žena|Šumperk",
    "cp850": "Caída|Colisión|Vuelco",
    "cp950": "是|否|是",
    "cp1254": "Çarpışma|Yağmurlu|Gündüz",
    "cp1251": "день|ночь|дождь",
    "cp932": "晴|雨|曇",
    "gbk": "晴|雨|白天",
    "big5": "晴|雨|夜間",
    "cp949": "맑음|비|흐림",
}


def saved(words, encoding):
    rows = "".join(f"{at},{word}\n" for at, word in enumerate(words.split("|") * 50))
    return f"id,word\n{rows}".encode(encoding)


@pytest.mark.parametrize("language", WESTERN)
def test_western_text_reads_unasked(read, language):
    found = read(saved(WESTERN[language], "cp1252"))["word"][:3]
    assert "|".join(found) == WESTERN[language]


@pytest.mark.parametrize("encoding", OTHERS)
def test_other_code_pages_are_asked_for_and_never_garbled(read, encoding):
    content = saved(OTHERS[encoding], encoding)
    with pytest.raises(cs.CrashstatsError, match="`encoding`"):
        read(content)
    assert "|".join(read(content, encoding=encoding)["word"][:3]) == OTHERS[encoding]


def test_an_accent_far_down_the_file_decides_its_encoding(read):
    text = "id,word\n" + "1,plain\n" * 300_000 + "2,Colisión frontal\n"
    assert read(text.encode("cp1252"))["word"].iloc[-1] == "Colisión frontal"


@pytest.mark.parametrize(
    "text",
    [
        'id,note,x\n1,"6 curb,a\n2,b,c\n3,12" pipe,d\n4,e,f\n',
        'id,note,x\n1,"6 curb,a\n2,b,c\n3,12",d\n4,e,f\n',
        'id,note\n1,"6 curb\n2,12" pipe\n3,e\n',
    ],
)
def test_a_stray_quote_never_merges_rows(read, text):
    with pytest.raises(cs.CrashstatsError, match="6 curb"):
        read(text)


@pytest.mark.parametrize("block", [7, 50, 2**24])
def test_cells_may_hold_quotes_and_lines_wherever_a_block_ends(read, monkeypatch, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    rows = '1,"one\ntwo, ""three""\nfour",a\n2,12" pipe,b\n3,"x, ""y""",c\n' * 9
    found = read("id,note,x\n" + rows)["note"].tolist()
    assert found == ['one two, "three" four', '12" pipe', 'x, "y"'] * 9


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("street,n\nHigh St,1\nMill Lane,2\nChurch Road,\n", 3),
        ("id,light,speed\n1,Day,30\n2,Day,40\n3,,\n", 3),
        ("id,light,speed\nA1,Day,unknown\nA2,Day,40\nA3,Dark,50\n", 3),
        ("ref,age,limit,y\n" + "1,20,30,Yes\n2,9,9,No\n" * 9 + "*20,,,Yes\n21,,,No\n", 20),
        ("ref,age,limit,y\n" + "1,20,30,Yes\n" * 9 + "Ramp: exit north,,,Yes\n", 10),
        ("ref,street,,light,y\nC0,Main,x,Dusk,Fatal\n" + "C1,Oak,y,Day,Slight\n" * 9, 10),
        ("ref,age,speed,y\nAnn,<1,>70,Fatal\n" + "Bo,30,50,Slight\n" * 9, 10),
        ("id,damage,age\n1,Minor,20\n2,Minor,30\n4,Total,40\n", 3),
        (
            "ref,light,y,,\n" + "A1,Day,No,,\n" * 9 + "A2,Dark,Yes,,check this\n" + "A1,Day,No,,\n",
            11,
        ),
        ("name,speed\nHigh St,fast\nMill Lane,40\nChurch Road,50\n", 3),
    ],
)
def test_a_case_with_little_in_it_is_no_note_and_no_row_of_units(read, text, rows):
    assert len(read(text)) == rows
