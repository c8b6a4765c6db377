import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import crashstats as cs
from crashstats.data.examples.responsibility import FAULTS, cases

DATA = cases().astype(str)


@pytest.fixture(scope="module")
def fit():
    return cs.mlp(DATA, "category", list(FAULTS))


def test_class_scores_agree_with_scikit_learn_on_its_own_predictions(fit):
    test = cs.holdout(DATA, "category", list(FAULTS), test_share=0.25).test
    truth, found = test.outcome.astype(str), fit.predict(test.predictors)
    ours = fit.tidy().pivot(index="level", columns="metric", values="estimate")
    theirs = metrics.precision_recall_fscore_support(
        truth, found["predicted"], zero_division=np.nan
    )
    np.testing.assert_allclose(ours[["precision", "recall", "f1"]].T, theirs[:3])
    areas = [metrics.roc_auc_score(truth == c, found[f"membership:{c}"].round(10)) for c in "ABCDE"]
    np.testing.assert_allclose(ours["auc"], areas)
    assert fit.glance()["kappa"][0] == pytest.approx(
        metrics.cohen_kappa_score(truth, found["predicted"])
    )
    assert fit.decisions()["n"][0] == (~found["refer"]).sum()


def test_a_row_with_a_missing_value_is_referred_without_an_answer(fit):
    new = DATA.iloc[[7, 9]].copy()
    new.loc[9, "S-1"] = None
    found = fit.predict(new)
    assert found.loc[7].filter(like="membership").sum() == pytest.approx(1)
    assert found.loc[9].dropna().to_dict() == {"refer": True, "reason": "missing value"}
    assert fit.predict(new.loc[[9]])["refer"].tolist() == [True]


def test_it_prints_and_draws(fit):
    assert "Specificity" in repr(fit)
    assert fit.influence()["variable"][0] == "S-1"
    drawn = [fit.plot(kind).axes[0].get_xlabel() for kind in ("roc", "triage", "influence")]
    assert drawn == [
        "False positive rate",
        "Cases decided without a person (%)",
        "Rise in test NLL",
    ]


@pytest.mark.parametrize(
    "setting", [{"coverage": 90}, {"bands": (0.6, 0.7, 0.8)}, {"hidden": []}, {"resampling": "x"}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(cs.CrashstatsError, match=next(iter(setting))):
        cs.mlp(DATA, "category", list(FAULTS), **setting)


def test_the_search_over_layers_and_transfer_functions_finds_that_a_line_cannot_fit():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(-1, 1, (500, 2)), columns=["a", "b"])
    data["y"] = (data.a * data.b > 0) ^ (rng.random(500) < 0.1)
    shapes = {"layers": [1, 2], "transfer": ["identity", "tanh"], "hidden": 4, "restarts": 1}
    result = cs.mlp(data, "y", **shapes, keep_leaking=["a", "b"])
    search = result.hidden_sizes().set_index(["layers", "transfer"])
    assert len(search) == 4 and search.index[search["chosen"]][0][1] == "tanh"
    assert search["accuracy"].xs("identity", level="transfer").max() < 0.65
    assert result.glance()["accuracy"][0] > 0.75


@pytest.mark.parametrize("classes", [2, 3])
def test_a_deeper_network_is_scikit_learns_and_is_stored_whole(classes):
    from sklearn.neural_network import MLPClassifier

    from crashstats.core.sample import make_sample
    from crashstats.models.perceptron.perceptron import Perceptron, fit_mlp

    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(50, 10, 300)})
    data["y"] = np.digitize(data.x + rng.normal(0, 8, 300), [47, 55][: classes - 1])
    sample = make_sample(data, "y")
    network = fit_mlp(sample, seed=1, hidden=3, layers=2, transfer="tanh", penalty=1, restarts=1)
    stored = Perceptron.from_frames(network.to_frames()).predict_proba(sample.predictors)
    scaled = (data[["x"]] - data.x.mean()) / (2 * data.x.std(ddof=0))
    peer = MLPClassifier((3, 3), "tanh", solver="lbfgs", alpha=1, max_iter=1000, random_state=1)
    np.testing.assert_allclose(stored, peer.fit(scaled, data.y).predict_proba(scaled), atol=0.02)
