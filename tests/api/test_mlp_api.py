import numpy as np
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
