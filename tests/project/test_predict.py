import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from projects import crashstats, make_project
from pypdf import PdfReader

from crashstats.bundle import BUNDLE
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.results.store import read_frames
from crashstats.study.new_cases import NewCases, Seen
from crashstats.study.schema import Variable

STUDY = """\
kind: responsibility
simulated: The cases are simulated.
inputs: {cases: {path: crashes.csv, missing: [-9]}}
outcome: {column: ruling, label: Ruling}
shares: {A: {Driver: 100}, B: {Pedestrian: 100}, E: {Driver: 50, Pedestrian: 50}}
models: []
repeats: 0
variables:
  PLACE: {label: Place, levels: {Crossing: [1], Kerb: [2], Bridge: [4]}, other: Road, unknown: [9]}
  SPEED: {label: Speed, unit: km/h}
"""


def past_cases():
    """At a crossing it is the driver. Elsewhere it is the pedestrian, or at the kerb a toss-up."""
    place, speed = np.tile([1, 2, 3], 120), np.repeat([30, 50, 70], 120)
    toss = np.where(np.arange(360) % 2, "E", "B")
    ruling = np.select([place == 1, place == 2], ["A", toss], "B")
    return pd.DataFrame({"PLACE": place, "SPEED": speed, "ruling": ruling})


@pytest.fixture(scope="module")
def court(tmp_path_factory):
    study = STUDY + "keep_leaking: [PLACE]\n"
    folder = make_project(tmp_path_factory.mktemp("court"), study, past_cases())
    assert crashstats(folder, "run").code == 0
    (folder / "reports/crashes.csv").unlink()  # scoring needs no training data
    return folder


def run(folder, text, *options, study="small"):
    (folder / "new.csv").write_text(text, "utf-8")
    return crashstats(folder, "predict", study, "new.csv", *options)


def scored(folder, text, **keys):
    ran = run(folder, text, **keys)
    assert ran.code == 0, ran.err
    return pd.read_csv(io.StringIO(ran.out), dtype=str, keep_default_na=False)


def test_a_plain_case_is_clear_and_a_toss_up_goes_to_a_person(court):
    clear, doubtful, new = scored(court, "PLACE,SPEED\n1,50\n2,50\n1,45\n").to_dict("records")
    keys = ["predicted", "share:Driver", "share:Pedestrian", "band", "prediction_set", "refer"]
    assert [clear[key] for key in keys] == ["A", "100", "0", "match", "A", "no"]
    assert clear["identical_cases"] == "A: 40"
    assert clear["main_facts"].startswith("Place: Crossing (+0.6")
    assert (doubtful["refer"], doubtful["identical_cases"]) == ("yes", "B: 20; E: 20")
    assert sum(float(doubtful[f"membership:{c}"]) for c in "ABE") == pytest.approx(1, abs=1e-5)
    assert new["identical_cases"] == "fewer than 3"


def test_labels_and_level_names_may_be_typed_in_place_of_codes(court):
    coded = scored(court, "PLACE,SPEED\n1,50\n2,42.5\n")
    typed = scored(court, "New cases\n\n speed ;Place\n50; CROSSING \n42,5;kerb\n")
    pd.testing.assert_frame_equal(typed.iloc[:, 2:], coded.iloc[:, 2:])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (",50", "Place: missing"),
        ("9,50", "Place: missing"),
        ("Crosing,50", 'Place: "Crosing" is not a value'),
        ("Bridge,50", 'Place: "Bridge" is not a value'),  # declared, and never met
        ("1,500", 'Speed: "500" is not a number in the range that the model knows (30 to 70)'),
        ("TRUE,50", 'Place: "True" is not a value'),  # and not the code 1
        ("1,-9", "Speed: missing"),
        ("1,fast", 'Speed: "fast" is not a number'),
    ],
)
def test_a_missing_or_unseen_value_is_referred_and_never_guessed(court, row, reason):
    (found,) = scored(court, f"PLACE,SPEED\n{row}\n").iloc[:, 2:].to_dict("records")
    assert found.pop("reason").startswith(reason)
    assert found.pop("refer") == "yes"
    assert set(found.values()) == {""}


def test_other_columns_pass_through_as_typed_and_none_can_be_a_formula(court):
    text = "id,date,=note,band,PLACE,SPEED\n007,03/04/2026,=1+1,x,@a,50\n8,05/04/2026,-1+2,y,1,50\n"
    found = scored(court, text)
    assert found.iloc[0, :5].to_dict() == {
        "id": "007",
        "date": "03/04/2026",
        "'=note": "'=1+1",
        "band (input)": "x",
        "PLACE": "'@a",
    }
    assert not found.stack().str.match(r"[=+\-@]").any()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("PLACE,SPED\n1,50\n", [], 'lacks the column "SPEED"'),
        ("PLACE,SPEED\n", [], "no rows"),
        ("PLACE,SPEED\n1,50\n", ["-o", "new.csv"], "holds the cases"),
        ("PLACE,SPEED\n1,50\n", ["-o", "nowhere/out.csv"], "no folder nowhere"),
        ("PLACE,SPEED\n1,50\n", ["--case-sheets", "a.docx"], ".html or .pdf"),
        ("PLACE,SPEED\n" + "1,50\n" * 201, ["--case-sheets", "a.pdf"], "at most 200"),
    ],
    ids=range(6),
)
def test_bad_input_is_named(court, text, options, message):
    ran = run(court, text, *options)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_each_case_has_one_page_on_which_typed_text_stays_text(court):
    text = "id,PLACE,SPEED\n#panic() *a*,1,50\nb,2,50\nc,<b>@x,50\n"
    assert run(court, text, "--case-sheets", "sheets.pdf", "-o", "out.csv").code == 0
    pages = [
        " ".join(page.extract_text().split()) for page in PdfReader(court / "sheets.pdf").pages
    ]
    assert ["supports a decision" in page for page in pages] == [True] * 3
    assert ["Refer to a person" in page for page in pages] == [False, True, True]
    assert "#panic() *a*" in pages[0]
    assert "<b>@x" in pages[2]
    assert pd.read_csv(court / "out.csv")["refer"].tolist() == ["no", "yes", "yes"]


def test_a_contributors_study_gives_its_boosted_probability(project, tables):
    found = scored(project, "light,road\nnight,Road 1\nday,road 2\nday,Road 9\n")
    frames = {name.removeprefix("gbdt_"): frame for name, frame in read_frames(tables).items()}
    typed = pd.DataFrame({"light": ["Night", "Day"], "road": ["Road 1", "Road 2"]})
    expected = Ensemble.from_frames(frames).predict_proba(typed)[:, 1]
    np.testing.assert_allclose(found["probability"][:2].astype(float), expected, atol=1e-6)
    assert found["refer"].tolist() == ["no", "no", "yes"]
    assert scored(project, "light,road\ndusk,Road 1\n")["probability"].tolist() == [""]


def test_a_spacing_study_gives_the_rate_in_a_leaf_of_its_tree(tmp_path):
    shutil.copy(BUNDLE / "_quarto.yml", tmp_path)
    for part in ("reports", "tables/example-severity"):
        shutil.copytree(BUNDLE / part, tmp_path / part)
    frames = read_frames(tmp_path / "tables/example-severity")
    first = frames["variables"].drop_duplicates("variable").set_index("variable")["level"]
    case = first.fillna(frames["ranges"].set_index("variable")["highest"].astype(str)).to_frame().T
    cases = pd.concat([case, case.assign(speed_sd="750")]).to_csv(index=False)
    found, unseen = scored(tmp_path, cases, study="example-severity").to_dict("records")
    assert (unseen["refer"], unseen["probability"]) == ("yes", "")
    nodes = (
        frames["cart_node_classes"]
        .query("level == @found['probability_of']")
        .merge(frames["cart_nodes"].query("leaf"), on="node", suffixes=("_class", ""))
    )
    assert (abs(nodes["share"] - float(found["probability"])) < 1 / nodes["n"]).any()


def test_without_cases_it_lists_what_to_type_and_with_codes_it_says_how_they_were_read(court):
    place = "PLACE, Place: Crossing (or 1); Kerb (or 2); Road"
    listed = crashstats(court, "predict", "small").out
    assert place in listed and "SPEED, Speed: a number from 30 to 70 km/h" in listed
    assert place in run(court, "PLACE,SPEED\n1,50\n").err
    assert place not in run(court, "PLACE,SPEED\nKerb,50\n").err


def test_a_network_that_was_denied_a_decisive_fact_scores_nothing(tmp_path):
    make_project(tmp_path, STUDY, past_cases())
    assert crashstats(tmp_path, "run").code == 0
    ran = run(tmp_path, "PLACE,SPEED\n1,50\n")
    assert (ran.code, ran.out) == (2, "")
    assert '"PLACE"' in ran.err and "keep_leaking" in ran.err


def test_a_blank_that_is_a_level_is_scored_and_a_dash_may_be_typed_plainly(tmp_path):
    levels = "levels: {Crossing: [null], Kerb–side: [2]}, other: Road"
    study = re.sub(r"levels: .*, other: Road", levels, STUDY) + "keep_leaking: [PLACE]\n"
    make_project(tmp_path, study, past_cases().assign(PLACE=lambda c: c.PLACE.replace(1, None)))
    assert crashstats(tmp_path, "run").code == 0
    found = scored(tmp_path, "PLACE,SPEED\n,50\nkerb-side,50\n")
    assert found["identical_cases"].tolist() == ["A: 40", "B: 20; E: 20"]


def test_true_is_never_read_as_no():
    seen = {"x": Seen(Variable(levels={"No": [1], "Yes": [2]}), "X", ["No", "Yes"])}
    assert not NewCases.of(
        pd.DataFrame({"x": [True]}), seen, "", pd.Series([None], dtype="str")
    ).complete[0]
    seen = {"x": Seen(Variable(levels={"No": [0], "Yes": [1]}), "X", ["No", "Yes"])}
    assert list(
        NewCases.of(
            pd.DataFrame({"x": [True, False]}), seen, "", pd.Series([None] * 2, dtype="str")
        ).predictors.x
    ) == [
        "Yes",
        "No",
    ]


EXCLUDING = """\
keep_leaking: [PLACE]
sql: select *, count(*) over (partition by REPORT) as people from cases where YEAR > 2000
exclude:
  - {where: "TYPE <> 'Pedestrian'", reason: Not on foot}
  - {where: people > 1, reason: Several people}
"""


@pytest.fixture(scope="module")
def choosy(tmp_path_factory):
    past = past_cases().assign(TYPE="Pedestrian", REPORT=range(360), YEAR=2020)
    root = make_project(tmp_path_factory.mktemp("choosy"), STUDY + EXCLUDING, past)
    assert crashstats(root, "run").code == 0
    return root


def answers(root, text):
    (root / "new.csv").write_text(text)
    ran = crashstats(root, "predict", next(root.glob("reports/*.yml")).stem, "new.csv")
    assert ran.code == 0, ran.err
    return pd.read_csv(io.StringIO(ran.out)).astype(object).fillna(""), " ".join(ran.err.split())


def test_whoever_the_study_leaves_out_is_referred_and_not_scored(choosy):
    rows = [
        "1,2024,pedestrian",
        "2,2024,Cyclist",
        "3,2024,Pedestrian",
        "3,2024,Pedestrian",
        "4,1999,Pedestrian",
    ]
    found, said = answers(
        choosy, "REPORT,YEAR,TYPE,Place,Speed\n" + "".join(f"{row},Crossing,50\n" for row in rows)
    )
    by_query = "Left out by the study's query"
    assert list(found.reason) == ["", "Not on foot", "Several people", "Several people", by_query]
    assert list(found.predicted) == ["A", "", "", "", ""] and list(found.refer) == [
        "no",
        *["yes"] * 4,
    ]
    assert "Not checked" not in said and 'outside the study as "Not on foot": 1.' in said


def test_an_exclusion_that_cannot_be_checked_is_named_and_the_cases_are_still_scored(choosy):
    found, said = answers(choosy, "TYPE,Place,Speed\nCyclist,Crossing,50\nPedestrian,Crossing,50\n")
    assert list(found.reason) == ["Not on foot", ""] and found.predicted[1] == "A"
    assert 'Not checked: the exclusion "Several people", which needs "people"' in said
    assert "Not checked: the conditions in the study's `sql`" in said
