import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from crashstats.results import spreadsheet
from crashstats.results.changes import changes
from crashstats.results.store import result_id

AWKWARD = ["None", "NA", "007", "=1+1", "-3", "-x", "+65", "@a", "'q", " =b", 'a,"b"\nc', "1e5"]


def round_trip(frame):
    types = {name: spreadsheet.field_type(frame[name]) for name in frame}
    return spreadsheet.from_csv(spreadsheet.to_csv(frame), types)


def test_text_counts_and_gaps_come_back_as_they_were():
    frame = pd.DataFrame({"=level": [*AWKWARD, None], "n": range(13), "ok": True, "x": np.nan})
    pd.testing.assert_frame_equal(round_trip(frame), frame)


@given(st.lists(st.text("=+-@' \t1.a\",\n", min_size=1), min_size=1))
def test_any_text_comes_back_and_none_is_a_formula(texts):
    frame = pd.DataFrame({"text": texts, "n": 1})
    assert list(round_trip(frame)["text"]) == texts
    for cell, _ in list(csv.reader(io.StringIO(spreadsheet.to_csv(frame))))[1:]:
        assert not cell.lstrip().startswith(tuple("=+-@")) or float(cell) < 0


def test_the_result_id_ignores_noise_but_not_a_count_or_a_digit():
    def id_of(n=12_345_678, estimate=1.23456, zero=0.0):
        return result_id({"t": pd.DataFrame({"n": [n], "estimate": [estimate], "zero": [zero]})})

    assert id_of() == id_of(estimate=1.23456 + 1e-11) == id_of(zero=-1e-17)
    assert len({id_of(), id_of(n=12_345_679), id_of(estimate=1.23457)}) == 3


def test_a_count_must_be_equal_however_large():
    old, new = ({"t": pd.DataFrame({"n": [n]})} for n in (50_000_000, 50_000_001))
    assert [change.noise for change in changes(old, new)] == [False]


def test_an_added_row_is_one_change_and_shifts_no_other():
    old = pd.DataFrame({"level": ["a", "c"], "estimate": [1.5, np.nan]})
    new = pd.DataFrame({"level": ["a", "b", "c"], "estimate": [1.5, 2.5, np.nan]})
    (change,) = changes({"t": old}, {"t": new})
    assert (change.row, change.old, change.new) == ("level=b", "absent", "present")


def test_a_value_that_goes_missing_and_a_table_that_goes_are_changes():
    frame = pd.DataFrame({"estimate": [1.5]})
    found = changes({"t": frame, "u": frame}, {"t": frame * np.nan})
    assert [(change.table, change.noise) for change in found] == [("t", False), ("u", False)]
