from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from study_files import bundled, context_of

from analyses.replication import (
    extract,
    hit_and_run,
    labels,
    published,
    responsibility,
    severity,
    simulation,
)
from analyses.replication.accident_file import AccidentFile, subsets_with_sum
from analyses.replication.claims import (
    DIFFERS,
    REPRODUCED,
    UNCHECKED,
    Claim,
    claim_frame,
    tally,
    verdict,
)
from analyses.replication.compute import checks
from analyses.replication.schema import Recovered, Settings
from crashstats.bundle import BUNDLE
from crashstats.data.examples.hit_and_run import TABLE_3
from crashstats.data.inputs import locate
from crashstats.data.search import Search
from crashstats.errors import DataError, StudyError
from crashstats.results.store import read_frames
from crashstats.study.context import Context
from crashstats.study.loading import read_input


@pytest.fixture(scope="module")
def study():
    return bundled("replication")


@pytest.fixture(scope="module")
def rebuilt(study):
    files = {"rebuilt": locate("rebuilt", study.inputs["rebuilt"], Search(), download=False)}
    return hit_and_run.rebuilt_sample(read_input("rebuilt", study, Context("study", files)))


@pytest.fixture(scope="module")
def stored():
    return read_frames(BUNDLE / "tables" / "replication")


def settings_of(study):
    return Settings.given(study.analyses["checks"].model_extra | {"seed": study.seed}, "checks")


def differing(claims):
    return [(c.item, c.measure) for c in claims if verdict(c.published, c.estimate) == DIFFERS]


@pytest.mark.parametrize(
    ("printed", "ours", "expected"),
    [
        ("0.110", 0.1104, REPRODUCED),
        ("0.110", 0.1106, DIFFERS),
        ("0.11", 0.1106, REPRODUCED),
        ("0.9062", 116 / 128, REPRODUCED),
        ("0.9063", 116 / 128, REPRODUCED),
        ("-0.011", 0.011, DIFFERS),
        ("0.000", 1e-9, REPRODUCED),
        ("54187", 54188, DIFFERS),
        ("0.803", np.nan, UNCHECKED),
    ],
)
def test_a_verdict_follows_the_printed_decimals(printed, ours, expected):
    assert verdict(printed, ours) == expected


@given(st.floats(-1000, 1000), st.integers(0, 4))
def test_a_value_reproduces_its_own_rounding_and_not_two_units_away(value, digits):
    assert verdict(f"{value:.{digits}f}", value) == REPRODUCED
    assert verdict(f"{value + 2 * 10**-digits:.{digits}f}", value) == DIFFERS


def test_what_a_file_reproduces_is_counted_apart_from_what_the_paper_does():
    values = [(1, True), (1, False), (1, False), (2, True), (np.nan, False)]
    claims = claim_frame(Claim("check", "item", "", "Text", "1", *value) for value in values)
    assert tally(claims.assign(paper="p")).iloc[0].tolist() == ["p", "Text", 5, 1, 2, 1, 1]


def test_only_road_surface_differs_within_the_hit_and_run_paper(rebuilt):
    assert differing(hit_and_run.claims(rebuilt, 54_187, {})) == [
        ("Road surface (VC)", measure) for measure in ("Sum of crashes", "Coefficient", "p-value")
    ]


def test_a_count_that_the_file_does_not_give_differs(rebuilt):
    found = differing(hit_and_run.claims(rebuilt, 54_200, {("WD", 0): 40_458, ("WD", 1): 13_730}))
    assert found[:2] == [("Crashes", ""), ("Day of week (WD): weekend", "Crashes")]


def test_the_road_surface_coefficient_is_scipys_on_the_printed_counts(rebuilt):
    sizes = [8531 - 818, 818, 44846 - 5126, 5126]
    expected = stats.spearmanr(np.repeat([0, 0, 1, 1], sizes), np.repeat([0, 1, 0, 1], sizes))
    claims = claim_frame(hit_and_run.claims(rebuilt, 54_187, {}))
    found = claims[(claims["check"] == "spearman") & (claims["item"] == "Road surface (VC)")]
    assert found["estimate"].tolist() == pytest.approx(list(expected), rel=1e-6)


def test_crude_ratios_are_cross_products_of_the_second_column_against_the_first(rebuilt):
    found = hit_and_run.crude_ratios(rebuilt).set_index("variable")["estimate"]
    for variable, (first, second, _) in published.ODDS_RATIOS.items():
        (n, events), (n_first, events_first) = TABLE_3[variable][second], TABLE_3[variable][first]
        expected = events * (n_first - events_first) / (events_first * (n - events))
        assert found[variable] == pytest.approx(expected, rel=1e-6)


def test_no_model_scores_the_entropy_and_the_rate(rebuilt):
    rate = 5944 / 54187
    expected = [stats.entropy([rate, 1 - rate]), rate]
    assert hit_and_run.no_model(rebuilt)["estimate"].tolist() == pytest.approx(expected)


@given(st.lists(st.integers(1, 12), max_size=8), st.integers(0, 30))
def test_subsets_are_counted_as_by_listing_them(sizes, total):
    subsets = (part for k in range(len(sizes) + 1) for part in combinations(sizes, k))
    assert subsets_with_sum(sizes, total) == sum(sum(part) == total for part in subsets)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 30))
def test_counts_are_recovered_from_their_printed_scores(hits, misses, false_calls):
    sizes = [hits, misses, false_calls, 128 - hits - misses - false_calls]
    truth, called = np.repeat([1, 1, 0, 0], sizes), np.repeat([1, 0, 1, 0], sizes)
    scores = {
        "accuracy": metrics.accuracy_score(truth, called),
        "recall": metrics.recall_score(truth, called),
        "precision": metrics.precision_score(truth, called),
        "specificity": metrics.recall_score(truth, called, pos_label=0),
    }
    found = responsibility.implied_counts({k: f"{v:.4f}" for k, v in scores.items()}, 128)
    assert list(found.values()) == [hits, false_calls, hits + misses, 4]


def test_scores_that_fit_several_counts_are_refused():
    with pytest.raises(DataError, match="equally well"):
        responsibility.implied_counts({"recall": "0.5000"}, 128)


def test_table_6_implies_different_class_sizes_before_and_after():
    counts = responsibility.class_counts()
    assert counts["n"].tolist() == [93, 8, 13, 7, 7, 83, 14, 7, 14, 10]
    overall = responsibility.margins(counts)
    assert overall[["n", "called", "correct", "changed"]].to_numpy().tolist() == [
        [128, 128, 93, 0],
        [128, 128, 114, 16],
    ]
    recalls = [82 / 83, 11 / 14, 3 / 7, 11 / 14, 7 / 10]
    assert overall["balanced_accuracy"][1] == pytest.approx(np.mean(recalls))
    assert [item for item, _ in differing(responsibility.claims(counts, overall))] == [
        "Class C: recall",
        "Balanced accuracy after",
        "Training accuracy after, as the text quotes Table 5",
        "Band of pattern 243, with highest membership 0.7073",
    ]


def test_the_narrow_rule_relabels_the_one_worked_pattern_that_the_paper_does():
    low, high = simulation.RULES["narrow"]
    patterns = published.PATTERNS.items()
    assert [n for n, (_, memberships) in patterns if low <= max(memberships) <= high] == [306]


def test_the_stored_numbers_sum_as_their_sources_say():
    for _, memberships in published.PATTERNS.values():
        assert sum(memberships) == pytest.approx(1, abs=3e-4)
    for shares in published.SOURCE_SHARES.values():
        assert sum(map(float, shares.split())) == pytest.approx(100)
    assert {sum(counts.values()) for counts in published.VEHICLES_2021.values()} == {95_785}
    assert labels.quoted_vehicles()["known"].tolist() == [6896, 1638 + 156 + 969, 1149]
    assert differing(severity.claims()) == []


def test_each_rewritten_test_label_is_one_more_hit_for_the_original_network():
    scores = simulation.relabelling(2, seed=1).set_index(["model", "against", "rule"]).sort_index()
    circular = scores.loc["original", "rewritten"]
    assert circular["difference"].tolist() == pytest.approx(circular["changed"] / circular["n"])
    assert 0 < circular["changed"]["narrow"] < circular["changed"]["wide"]
    assert (scores.xs("recorded", level="against")["changed"] == 0).all()


def test_speed_limits_are_cut_in_each_unit_with_unknown_as_no_restriction():
    shares = labels.speed_limits(pd.DataFrame({"limit_mph": [np.nan, 15, 30, 50, 55]}))
    assert shares["mph"].tolist() == [0.2, 0.4, 0.2, 0.2]
    assert shares["kmh"].tolist() == [0.2, 0.2, 0.2, 0.4]


@pytest.mark.parametrize(
    ("name", "levels", "message"),
    [("WDD", {0: [2], 1: [1]}, 'Did you mean "WD"'), ("WD", {1: [1], 2: [2]}, "paper's codes")],
)
def test_a_coding_that_is_not_the_papers_is_refused(name, levels, message):
    columns = ["MAX_SEV", "HARM_EV", "WEIGHT", "PSUSTRAT", "PSU_VAR", "DAY_WEEK"]
    file = pd.DataFrame(dict.fromkeys(columns, (1, 2)))
    with pytest.raises(StudyError, match=message):
        AccidentFile.of(file, {name: Recovered(column="DAY_WEEK", levels=levels)})


def test_a_missing_input_is_named(study):
    inputs = {name: pd.DataFrame() for name in study.inputs if name != "crss2018"}
    with pytest.raises(StudyError, match='needs these inputs: "crss2018"'):
        checks(inputs, 1, **study.analyses["checks"].model_extra)


def test_the_stored_results_bear_out_what_the_document_says_in_words(stored):
    claims, levels = stored["claims"], stored["levels"]
    assert (claims.loc[claims["independent"], "verdict"] == REPRODUCED).all()
    assert set(levels.loc[levels["sets"] > 1, "variable"]) == {"H"}
    assert stored["margins"]["majority"][0] == stored["margins"]["accuracy"][0]
    assert stored["leakage"].query("leaks")["label"].tolist() == ["Body type", "Injury", "Drinking"]
    assert (stored["codings"]["difference_low"].dropna() > 0).all()
    limits = stored["speed_limits"].set_index("level")
    gaps = limits.sub(limits["published"], axis=0).abs().max()
    assert gaps["mph"] < 0.03 < 0.3 < gaps["kmh"]


def test_the_2021_codings_give_the_printed_counts_and_plain_weighted_shares(study, real_data):
    file = read_input("crss2021", study, context_of(study, real_data))
    levels = AccidentFile.of(file, settings_of(study).recovered).levels()
    assert levels["n"].tolist() == [
        n for v in settings_of(study).recovered for n, _ in TABLE_3[v].values()
    ]
    rows = file[file["MAX_SEV"] != 8]
    weekend = np.average(rows["DAY_WEEK"].isin([1, 7]), weights=rows["WEIGHT"])
    assert levels["estimate"][1] == pytest.approx(weekend)


def test_the_extract_keeps_each_first_vehicle_once(study, real_data):
    context = context_of(study, real_data)
    inputs = (read_input(name, study, context) for name in ("extract", "crss2020"))
    vehicles = extract.first_vehicles(*inputs)
    assert vehicles["CASENUM"].is_unique and vehicles["HOUR_IM"].notna().all()
    sample = [*extract.samples(settings_of(study), vehicles).values()][-1]
    unknown = vehicles["BODY_TYP"].isin([98, 99]).to_numpy()
    assert (sample.predictors["body"].isna() == unknown).all()
    assert (unknown.sum(), sample.y[unknown].sum()) == (240, 231)


def test_the_stored_slope_and_whole_counts_are_those_worked_by_hand():
    frames = read_frames(BUNDLE / "tables/replication")
    ratios, claims = frames["crude_odds_ratios"], frames["claims"].dropna(subset="out_of")
    slope = np.linalg.lstsq(np.log(ratios[["estimate"]]), np.log(ratios["published"]))[0][0]
    assert frames["log_slope"]["estimate"][0] == pytest.approx(slope)
    assert frames["log_slope"][["estimate", "std_error"]].round(2).iloc[0].tolist() == [1.76, 0.19]
    odd = claims.groupby("item")["no_whole_count"].all()
    assert odd["Training accuracy before"]  # 326 and 327 of 382 are 0.8534 and 0.8560
    assert not odd["Training accuracy after"]  # 347 of 382
    assert odd.filter(like="Accuracy of the").all()
