import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashstats import CrashstatsError
from crashstats.data.joins import JoinCount
from crashstats.data.sql import clear_errors, connect, inputs_named, rows_where, run_sql

CRASHES = pd.DataFrame({"id": [3, 1, 2], "light": ["Dark", None, "Day"]})
VEHICLES = pd.DataFrame({"id": [1, 1, 2], "no": [1, 2, 1]})


def run(sql, crashes=CRASHES):
    return run_sql(sql, {"vehicles": VEHICLES, "crashes": crashes}, "The sql")


def test_rows_keep_the_order_of_their_file_or_of_order_by():
    assert run("select id from crashes where id > 0;").frame["id"].tolist() == [3, 1, 2]
    assert run("from crashes cross join range(1) order by -id").frame["id"].tolist() == [3, 2, 1]


@given(st.permutations(range(3)))
def test_the_order_after_a_join_or_a_grouping_is_settled(order):
    joined = "from crashes left join vehicles on vehicles.id = crashes.id and no = 1"
    for sql in (joined, "select id, count(*) from crashes group by id"):
        assert run(sql, CRASHES.iloc[list(order)]).frame["id"].tolist() == [1, 2, 3]


def test_a_join_counts_its_matched_and_unmatched_rows():
    answer = run(
        "with first as (from vehicles where no = 1), "
        "both_ as (from crashes left join first using (id)) select * from both_"
    )
    assert (answer.first_input, answer.joins) == ("crashes", [JoinCount("first", 2, 1)])
    assert answer.frame["no"].tolist() == [1, 1, pd.NA]


@pytest.mark.parametrize(
    "sql",
    [
        "from crashes left join vehicles using (id)",
        "from crashes join vehicles using (id)",  # as many rows as before: one lost, one repeated
        "from crashes c, vehicles v where c.id = v.id",
        "select distinct id, no from crashes join vehicles using (id)",
        "with wide as (from crashes join (from vehicles) using (id)) select id from wide",
    ],
)
def test_a_join_never_repeats_rows_silently(sql):
    with pytest.raises(CrashstatsError, match=r'repeats rows.*"crashes"'):
        run(sql)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("from vehicles join crashes using (id)", 3),
        ("from crashes join vehicles using (id) where no = 1", 2),
        ("select id, max(no) from crashes join vehicles using (id) group by id", 2),
        ("select distinct id, light from crashes join vehicles using (id)", 2),
        ("from crashes semi join vehicles using (id)", 2),
        ("from crashes, range(2)", 6),
        ("unpivot vehicles on id, no", 6),
    ],
)
def test_rows_may_be_reshaped_on_purpose(sql, rows):
    assert len(run(sql).frame) == rows


def test_a_query_cannot_read_or_write_files_or_change_settings(tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    with pytest.raises(CrashstatsError, match="may not"):
        run(f"from read_csv('{tmp_path}/other.csv')")
    for sql in (f"copy crashes to '{tmp_path}/out.csv'", "set threads = 2", "select 1; select 2"):
        with pytest.raises(CrashstatsError, match="one SELECT"):
            run(sql)
    with pytest.raises(CrashstatsError, match="locked"), clear_errors("It"):
        connect().execute("set enable_external_access = true")
    assert not (tmp_path / "out.csv").exists()


def test_a_connection_reads_the_files_that_it_is_given(tmp_path):
    (tmp_path / "a.csv").write_text("a\n1\n")
    assert connect([tmp_path / "a.csv"]).sql(f"from '{tmp_path}/a.csv'").fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("selec 1", "syntax error"),
        ("select lihgt from crashes", '"light"'),
        ("from crash", "crashes"),
    ],
)
def test_a_faulty_query_is_named_with_its_fault(sql, message):
    with pytest.raises(CrashstatsError, match=f"(?s)The sql failed.*{message}"):
        run(sql)


def test_only_the_inputs_that_a_query_selects_from_are_named():
    sql = "select 'weather' as weather from CRASHES"
    assert inputs_named(sql, ["crashes", "weather"], "The sql") == ["crashes"]


def test_a_condition_is_false_where_it_is_null():
    assert rows_where("light <> 'Day' -- dark", CRASHES, "It").tolist() == [True, False, False]


def test_a_condition_with_a_subquery_stays_aligned_with_its_rows():
    condition = "id in (select max(id) from cases group by light having light = 'Dark')"
    assert rows_where(condition, CRASHES, "It").tolist() == [True, False, False]


@pytest.mark.parametrize("kind", ["str", "category"])
def test_a_condition_ignores_letter_case(kind):
    rows = pd.DataFrame({"harm": ["Fatal", "FATAL", "None", None]}, dtype=kind)
    assert rows_where("harm = 'fatal'", rows, "").tolist() == [True, True, False, False]
