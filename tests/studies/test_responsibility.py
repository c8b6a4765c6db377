import re

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold
from study_files import bundled, compute, loaded, sample_of

from crashstats import CrashstatsError
from crashstats.bundle import BUNDLE
from crashstats.core.sample import make_sample
from crashstats.data.examples.responsibility import cases
from crashstats.models.perceptron.perceptron import fit_mlp
from crashstats.models.training.splits import holdout
from crashstats.seeds import step_seed
from crashstats.study.context import Context
from crashstats.study.presets.responsibility import ResponsibilityStudy

QUICK = {"models": ["lda"], "repeats": 0, "network": {"restarts": 1}}


def frames_of(data, folder, **keys):
    data.to_csv(folder / "cases.csv", index=False)
    given = bundled("example-responsibility").model_dump(exclude_unset=True) | QUICK | keys
    study = ResponsibilityStudy(**given | {"inputs": {"cases": {"path": "cases.csv"}}})
    found = compute(study, Context("study", {"cases": [folder / "cases.csv"]}))
    return {name: frame.data for name, frame in found.items()}, found


def score(frames, model):
    return frames["comparison"].set_index(["model", "metric"]).loc[model, "accuracy"]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return frames_of(cases(), tmp_path_factory.mktemp("example"), repeats=1)


def test_the_example_has_the_papers_class_shares_and_sources():
    data = cases()
    shares = 100 * data["category"].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(shares, [61.71, 10.51, 9.67, 10.37, 7.75], atol=0.11)
    assert data["source"].value_counts().tolist() == [428, 82]
    assert (data["category"] != data["by_rule"]).sum() == 20


def test_disputed_cases_are_much_richer_in_planted_errors(example):
    data = cases()
    planted, flagged = (
        data["category"] != data["by_rule"],
        data["case"].isin(example[0]["disputed"]["case"]),
    )
    assert planted[flagged].mean() > 5 * planted[~flagged].mean()


def test_only_the_list_of_cases_names_cases_and_it_is_private(example):
    naming = [name for name, frame in example[0].items() if re.search(r"S\d{3}", frame.to_csv())]
    assert naming == [name for name, frame in example[1].items() if frame.private] == ["disputed"]


def test_the_frames_agree_with_each_other(example):
    frames = example[0]
    matrix = frames["confusion"].query("model == 'mlp'")
    right = matrix.query("level == predicted")["n"].sum() / matrix["n"].sum()
    rounds = frames["relabelling"].query("metric == 'accuracy' and method == 'out-of-fold'")
    rounds = rounds.set_index(["round", "against"])
    assert score(frames, "mlp")["estimate"] == pytest.approx(right)
    assert rounds["estimate"][0, "recorded"] == pytest.approx(right)
    assert rounds["changed"][1, "training"] == frames["label_changes"]["n"].sum()
    assert rounds["changed"][1, "training"] == frames["disputed"]["relabelled"].sum()
    assert frames["bands"]["n"].sum() == frames["sources"]["n"].sum() == 510
    totals = frames["decisions"].query("reason.isna() and level.isna()").groupby("rows")["n"].sum()
    assert totals.to_dict() == {"test": matrix["n"].sum(), "cross-validated": 510}


def test_the_sets_cover_every_class_in_cross_validation(example):
    coverage = example[0]["coverage"].query("rows == 'cross-validated'")
    assert (coverage["conf_high"] > 0.9).all()
    assert coverage["estimate"].iloc[-1] == pytest.approx(0.9, abs=0.035)


def test_on_random_labels_the_headline_stays_at_chance_while_the_circular_score_soars(tmp_path):
    data = cases().assign(category=np.random.default_rng(0).permutation(list("ABCDE") * 102))
    keys = {"relabelling": {"within": [0, 1]}, "network": {"restarts": 1, "penalty": 0.1}}
    frames, _ = frames_of(data, tmp_path, **keys)
    after = frames["relabelling"].query(
        "metric == 'accuracy' and round == 1 and method == 'in-sample'"
    )
    after = after.set_index("against")
    for found in (score(frames, "mlp"), after.loc["recorded"]):
        assert found["conf_low"] < 0.2 < found["conf_high"]
    assert after["estimate"]["rewritten"] > 0.7
    assert frames["decisions"].query("decision == 'clear'")["n"].sum() <= 2


def test_nothing_that_is_learned_depends_on_the_test_rows(example, tmp_path):
    study, data = bundled("example-responsibility"), cases()
    sample = sample_of(loaded(study, BUNDLE / "reports"))
    test = holdout(sample, study.test_share, step_seed(study.seed, "holdout"))[1]
    data.loc[test, "S-1"] = 1 - data.loc[test, "S-1"]
    frames, _ = frames_of(data, tmp_path)
    for name in ("network_weights", "thresholds", "label_changes", "usual_values"):
        pd.testing.assert_frame_equal(frames[name], example[0][name])
    assert score(frames, "mlp")["estimate"] < 0.4


def test_the_retrained_network_is_stored_only_on_request(example, tmp_path):
    frames, _ = frames_of(cases(), tmp_path, relabelling={"use_for_predict": True})
    assert not np.allclose(
        frames["network_weights"]["weight"], example[0]["network_weights"]["weight"]
    )
    assert score(frames, "mlp")["estimate"] == score(example[0], "mlp")["estimate"]


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        (lambda d: d.drop(d.index[d.category == "E"][3:]), {}, 'class "E".*too small.*has 3'),
        (lambda d: d.assign(**{"H-1": 7}), {}, '"H-1" has values that no level covers: "7"'),
        (lambda d: d, {"shares": {"A": {"Driver": 100}}}, '`shares` lacks "C"'),
        (lambda d: d, {"source_column": "sorce"}, 'Did you mean "source"'),
        (lambda d: d, {"source_column": "case"}, "has 510 values"),
    ],
)
def test_bad_input_is_named(tmp_path, change, keys, message):
    with pytest.raises(CrashstatsError, match=message):
        frames_of(change(cases()), tmp_path, **keys)


def test_montgomery_has_the_known_counts_and_the_network_matches_the_logit(real_data):
    study = bundled("responsibility-montgomery")
    found = loaded(study, real_data)
    assert np.bincount(sample_of(found).y).tolist() == [2039, 978]
    sample = make_sample(found.rows, "At Fault", list(study.variables))  # every level, none pooled
    right = 0
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(sample.y, sample.y):
        memberships = fit_mlp(sample.take(train), seed=0).predict_proba(
            sample.predictors.iloc[test]
        )
        right += (memberships.argmax(axis=1) == sample.y[test]).sum()
    assert right / len(sample) >= 0.830 - 0.01


def test_no_published_row_is_about_a_single_source_of_one_case(tmp_path):
    data = cases()
    data["source"] = data["source"].astype(str).mask(data.index == 0, "A lone court")
    sources = frames_of(data, tmp_path, least_identical=3)[0]["sources"]
    assert sources["n"].min() >= 3 and "A lone court" not in set(sources["source"])
