"""`where`: the right rows, stated wherever the result shows."""

import pytest
from inference_cases import crashes
from projects import crashstats
from study_files import project_with

import crashstats as cs

DARK = "light = 'Dark'"


def test_tables_and_figures_state_their_subgroup():
    whole, part = (cs.logit(crashes(), "severe ~ wet + speed", where=w) for w in (None, DARK))
    for result in (part, part.marginal_effects()):
        assert f"where {DARK}" in result.layout().caption
        assert f"where {DARK}" in result.picture().caption
    both = cs.side_by_side({"All": whole, "Night": part}).layout()
    assert "where" not in both.caption and f"Night: rows where {DARK}." in both.notes


@pytest.mark.parametrize("where", ["light <> 'Drak'", "LIGHT not in ('dark', 'Drak')"])
def test_a_level_that_the_column_lacks_is_an_error(where):
    with pytest.raises(cs.CrashstatsError, match=r'"Drak" is not a level.*Did you mean "Dark"'):
        cs.describe(crashes(), "severe", ["wet"], where=where)


def test_columns_that_differ_only_in_letter_case_are_told_apart():
    data = crashes().assign(Light="Other")
    assert (
        cs.logit(data, "severe ~ wet", where=DARK)
        .glance()
        .equals(cs.logit(data[data.light == "Dark"], "severe ~ wet").glance())
    )


def test_a_class_named_like_a_column_is_no_column(tmp_path):
    rows = crashes().assign(injury=lambda d: d.severity.cat.codes.clip(0, 2))
    rows["injury"] = rows.injury.map({0: "Unhurt", 1: "Minor", 2: "Severe"})
    graded = {"use": "ordered_logit", "outcome": "injury", "order": ["Unhurt", "Minor", "Severe"]}
    study = {
        "outcome": {"column": "severe", "event": 1},
        "variables": {"wet": {}},
        "analyses": {"graded": graded, "dark": {"use": "logit", "where": DARK}},
    }
    project = project_with(tmp_path, rows, study)
    assert crashstats(project.root, "run", "--jobs", "1").code == 0
    assert "Severe" not in cs.load_study(project.study_file("s")).data
    assert DARK in (project.tables("s") / "datapackage.json").read_text()
