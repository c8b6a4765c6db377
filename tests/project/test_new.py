import numpy as np
import pandas as pd
import pytest
from study_files import loaded, sample_of, study_at
from typer.testing import CliRunner

from crashstats import CrashstatsError
from crashstats.cli import app
from crashstats.project.new import example_project, new_project

ODD = ['a: "b" #c', "No", "null", "[x], {y}", "1e3x", "ñ\\*", "- @&"]


def made_up(n=3000):
    random = np.random.default_rng(1)
    fled = random.random(n) < 0.2
    return pd.DataFrame(
        {
            "crash_id": np.arange(n) // 2 + 10_000,
            "Fled": np.where(fled, "Y", "N"),
            "severity": random.choice(["Slight", "Serious", "Fatal", "Unknown"], n),
            "day": random.choice(["01/02/2024", "03/04/2024"], n),
            "state": "MD",
            "lat": random.normal(39, 0.1, n),
            "notes": [f"The driver said {word}" for word in range(n)],
            "light": random.choice([1, 2, 3, 99], n),
            "light_name": "",
            "driver_age": random.choice([*range(16, 90), 999], n),
            "q7": random.normal(60, 12, n).round(),
            "q8": random.choice([1, 5, 12, 40], n),
            "q9": random.poisson(1, n),
            "hour": random.integers(0, 24, n),
            "weather": random.choice(
                ["CLEAR", "RAIN", "HAIL", "ASH"], n, p=[0.8, 0.196, 0.002, 0.002]
            ),
            "odd: name #1": random.choice(ODD, n),
            "charge": np.where(fled, "Leaving the scene", "Other"),
            "licence": np.where(
                fled & (random.random(n) < 0.7), None, random.choice(["A", "B"], n)
            ),
        }
    ).assign(
        light_name=lambda rows: rows["light"].map({1: "Day", 2: "Dusk", 3: "Dark", 99: "Unknown"})
    )


@pytest.fixture
def data(tmp_path):
    made_up().to_csv(tmp_path / "my crashes.csv", index=False)
    return tmp_path / "my crashes.csv"


def proposed(folder, data, outcome, event=(), blank=None):
    lines = new_project(folder, data, outcome, list(event), blank)
    [path] = (folder / "reports").glob("*.yml")
    study = study_at(path)
    reasons = dict(line.strip().rsplit(": it ", 1) for line in lines if ": it " in line)
    return study, sample_of(loaded(study, folder / "reports")), reasons


def test_columns_are_typed_or_left_out_with_a_reason(tmp_path, data):
    study, sample, reasons = proposed(tmp_path / "p", data, "fled", ["y"])
    assert (study.kind, study.design.clusters, sample.classes) == (
        "contributors",
        "crash_id",
        ["N", "Y"],
    )
    expected = {
        "crash_id": "design",
        "day": "dates",
        "state": "constant",
        "lat": "coordinates",
        "notes": "free text",
        "light": 'same as "light_name"',
        "charge": "restate",
        "licence": "being unknown",
    }
    assert list(reasons) == list(expected)
    assert all(words in reasons[name] for name, words in expected.items())
    columns = sample.predictors
    assert list(columns.select_dtypes(float)) == ["driver_age", "q7", "q9"]
    assert columns["driver_age"].max() == 89
    assert list(columns["weather"].cat.categories) == ["Clear", "Rain", "Rarer values"]
    assert columns["hour"].nunique() == 4
    assert columns["light_name"].isna().sum() == (made_up()["light"] == 99).sum()
    assert sorted(code for [code] in study.variables["odd: name #1"].levels.values()) == sorted(ODD)


def test_many_classes_and_no_event_make_a_study_of_them_all(tmp_path, data):
    study, sample, _ = proposed(tmp_path / "p", data, "severity")
    commonest_first = list(sample.outcome.value_counts().index)
    assert sorted(sample.classes) == ["Fatal", "Serious", "Slight"]
    assert (study.kind, sample.classes) == ("responsibility", commonest_first)


def test_a_tick_box_is_proposed_as_yes_against_no_or_blank(tmp_path):
    rows = made_up().assign(AT_JUNCTION_I=np.resize(["Y"] * 9 + ["N"] + [None] * 21, 3000))
    rows.to_csv(tmp_path / "c.csv", index=False)
    study, sample, _ = proposed(tmp_path / "p", tmp_path / "c.csv", "severity")
    assert study.variables["AT_JUNCTION_I"].label == "At junction"
    assert set(sample.predictors["AT_JUNCTION_I"]) == {"No or blank", "Yes"}


@pytest.mark.parametrize("values", [["a", "b", "c", "it's rare"], [1.0, 2.0, 3.0, 77.0]])
def test_a_class_too_rare_to_model_is_excluded_by_name(tmp_path, values):
    rows = made_up().assign(harm=np.resize(values[:3], 3000))
    rows.loc[:1, "harm"] = values[3]
    rows.to_csv(tmp_path / "c.csv", index=False)
    study, sample, _ = proposed(tmp_path / "p", tmp_path / "c.csv", "harm")
    assert (len(study.exclude), len(sample.classes), len(sample)) == (1, 3, 2998)


@pytest.mark.parametrize(
    ("outcome", "event", "message"),
    [
        ("Fleed", ["Y"], 'Did you mean "Fled"'),
        ("Fled", [], "--event"),
        ("Fled", ["Yes"], "not a value"),
        ("licence", ["A"], "--blank non-event"),
        ("state", ["MD"], "two classes"),
        ("weather", ["ASH"], "too few"),
    ],
)
def test_it_stops_and_writes_nothing_where_it_would_have_to_guess(
    tmp_path, data, outcome, event, message
):
    with pytest.raises(CrashstatsError, match=message):
        new_project(tmp_path / "p", data, outcome, event, None)
    assert not (tmp_path / "p").exists()


def test_it_adds_a_study_to_a_project_but_never_overwrites(tmp_path, data):
    new_project(tmp_path / "p", data, "Fled", ["Y"], None)
    (tmp_path / "p/reports/fled.yml").write_text("edited")
    with pytest.raises(CrashstatsError, match="exists already"):
        new_project(tmp_path / "p", data, "Fled", ["Y"], None)
    new_project(tmp_path / "p", data, "severity", ["Fatal"], None)
    assert (tmp_path / "p/reports/fled.yml").read_text() == "edited"
    assert [path.name for path in (tmp_path / "p/data").iterdir()] == [data.name]


def test_a_file_inside_the_project_is_not_copied(tmp_path, data):
    study, _, _ = proposed(tmp_path, data, "Fled", ["Y"])
    assert study.inputs["crashes"].path == "../my crashes.csv"


def test_an_example_is_copied_by_its_name(tmp_path):
    result = CliRunner().invoke(app, ["new", str(tmp_path), "--example", "hit-and-run"])
    assert result.exit_code == 0
    assert study_at(tmp_path / "reports/example-hit-and-run.yml").simulated
    with pytest.raises(CrashstatsError, match="example-hit-and-run"):
        example_project(tmp_path, "other")


def test_chicagos_blanks_are_non_events_and_its_injury_counts_leak(tmp_path, real_data):
    data = real_data / "agencies/chicago-2019.csv"
    _, sample, _ = proposed(tmp_path / "a", data, "HIT_AND_RUN_I", ["Y"], "non-event")
    assert (len(sample), sample.y.sum()) == (10_000, 2_675)
    _, sample, _ = proposed(tmp_path / "b", data, "MOST_SEVERE_INJURY")
    assert not [name for name in sample.variables if name.startswith(("INJURIES", "CRASH_TYPE"))]


@pytest.mark.parametrize(
    ("file", "outcome", "event", "cluster"),
    [
        ("agencies/madrid-2020.csv", "LESIVIDAD*", ["3", "4"], "Nº EXPEDIENTE"),
        ("agencies/stats19-casualties-2022.zip", "casualty_severity", ["1"], "accident_index"),
        ("montgomery/non-motorists.csv", "At Fault", ["Yes"], "Report Number"),
        ("nhtsa/crss2021/accident.csv.zip", "ALCHL_IM", ["1"], "PSU_VAR"),
    ],
)
def test_the_clusters_of_real_files_are_found(tmp_path, real_data, file, outcome, event, cluster):
    study, _, _ = proposed(tmp_path, real_data / file, outcome, event, "drop")
    assert study.design.clusters == cluster
