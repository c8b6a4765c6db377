import numpy as np
import pandas as pd
import pytest
from planted import planted, planted_log_odds
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import crashstats as cs
from crashstats.core.sample import make_sample
from crashstats.models.registry import FITTERS
from crashstats.models.regression.classifier import fit_logit

VARIABLES = ["light", "road", "speed", "age", "month"]
DATA = planted(6000, unknown=True)


@pytest.fixture(scope="module")
def boosted():
    return cs.gbdt(DATA, "fled", VARIABLES, design=cs.Design(weights="weight"))


@pytest.fixture(scope="module")
def compared():
    return cs.compare(DATA, "fled", VARIABLES)


@pytest.mark.parametrize("outcome", ["fled", "month"])
def test_the_logit_predicts_as_statsmodels_does(outcome):
    import statsmodels.api as sm

    data = planted(3000)
    sample = make_sample(data, outcome, ["light", "road", "age"])
    matrix = sm.add_constant(pd.get_dummies(sample.predictors, drop_first=True, dtype=float))
    expected = sm.MNLogit(sample.y, matrix).fit(disp=False).predict()
    found = fit_logit(sample, seed=1).predict_proba(sample.predictors)
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_the_forest_recovers_planted_probabilities():
    data = planted(20_000)
    sample = make_sample(data, "fled", ["light", "road", "speed"])
    found = FITTERS["forest"](sample, seed=1).predict_proba(sample.predictors)[:, 1]
    assert np.abs(found - expit(planted_log_odds(data))).mean() < 0.015


@pytest.mark.parametrize("fit", [fit_logit, FITTERS["forest"]])
def test_weights_move_the_fitted_rate(fit):
    data = planted(3000).assign(weight=lambda d: 1 + 4 * d["fled"])
    sample = make_sample(data, "fled", ["month"], design=cs.Design(weights="weight"))
    found = fit(sample, seed=1).predict_proba(sample.predictors)[:, 1].mean()
    assert found == pytest.approx(np.average(data["fled"], weights=data["weight"]), abs=0.01)


def test_models_that_see_the_interaction_beat_the_logit(compared):
    differences = compared.differences().set_index(["model", "metric"])
    assert differences.loc[("logit", "nll"), "conf_low"] > 0
    assert list(compared.glance()["model"]) == [
        "gbdt",
        "cart",
        "forest",
        "logit",
        "mlp",
        "baseline",
    ]
    assert "No model" in repr(compared)
    assert len(compared.plot().axes) == 2 and len(compared.plot("calibration").axes) == 5


def test_scores_are_those_of_predictions_on_the_test_rows(compared):
    test = compared.comparison.test
    found = compared.predict(test.predictors).round(10)
    expected = {model: roc_auc_score(test.y, found[model]) for model in found}
    assert compared.glance().set_index("model")["auc"].to_dict() == pytest.approx(expected)


def test_many_classes_are_compared_and_predicted():
    result = cs.compare(DATA[:900], "road", ["light", "fled"], models=["gbdt", "logit"])
    assert "lift" not in set(result.tidy()["metric"])
    np.testing.assert_allclose(result.predict(DATA[:3])["gbdt"].sum(axis=1), 1)


def test_boosted_odds_ratios_recover_the_planted_ones(boosted):
    ratios = boosted.odds_ratios().fillna({"level": ""}).set_index(["variable", "level"])
    truths = {("light", "Night"): 0.7 + 2 / 3, ("road", "Urban"): 0, ("speed", ""): 0.02}
    for key, truth in truths.items():
        assert np.log(ratios.loc[key, "estimate"]) == pytest.approx(
            truth, rel=0.25, abs=0.1 * (not truth)
        )
    assert "conf_low" not in ratios and "conf_low" not in boosted.dependence()
    assert ratios.loc[("light", "Day"), "estimate"] == 1


def test_an_odds_ratio_is_exp_of_twice_the_difference_in_half_log_odds(boosted):
    day, night = boosted.dependence("light")["half_log_odds"]
    assert boosted.odds_ratios()["estimate"][1] == pytest.approx(np.exp(2 * (night - day)))


def test_the_boosted_result_explains_itself(boosted):
    assert boosted.tidy()["variable"][0] == "light"
    assert len(boosted.interactions()) == 10
    assert boosted.dependence("light", "age")["n"].sum() == boosted.glance()["n_train"][0]
    assert "Split gain" in boosted.table().as_raw_html()
    assert [len(boosted.plot(*names).axes) for names in ([], ["age"], ["age", "road"])] == [2, 1, 1]


def test_prediction_matches_levels_by_name_and_keeps_the_index(boosted):
    rows = DATA[DATA["road"] == "Urban"][:5]
    pd.testing.assert_series_equal(boosted.predict(rows), boosted.predict(DATA)[rows.index])
    with pytest.raises(cs.CrashstatsError, match='Did you mean "Urban"'):
        boosted.predict(rows.assign(road="Urbn"))


def test_a_leaking_variable_is_left_out_and_the_frame_is_unchanged():
    data = DATA[:800].assign(charged=lambda d: d["fled"])
    before = data.copy()
    with pytest.warns(UserWarning, match="“charged” was left out"):
        result = cs.compare(data, "fled", ["light", "charged"], models="logit")
    assert result.glance()["auc"][0] < 0.9
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"models": ["gbt"]}, 'Did you mean "gbdt"'),
        ({"test_share": 40}, "test_share"),
        ({"models": "gbdt", "settings": {"gbdt": {"leafs": 3}}}, 'Did you mean "leaves"'),
        ({"models": "logit", "settings": {"logit": {"ridge": 3}}}, "ridge"),
    ],
)
def test_bad_arguments_are_named(keywords, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        cs.compare(DATA[:300], "fled", VARIABLES, **keywords)


def test_a_factors_levels_share_out_its_gain_and_its_splits(boosted):
    levels, whole = (
        boosted.level_importance(),
        boosted.importance().set_index(["metric", "variable"]),
    )
    sums = levels.groupby("variable")[["estimate", "splits"]].sum()
    for column, metric in (("estimate", "gain"), ("splits", "splits")):
        np.testing.assert_allclose(sums[column], whole.loc[metric, "estimate"][sums.index])
    counts = boosted.frames()["splits"]()["variable"].value_counts(normalize=True)
    np.testing.assert_allclose(whole.loc["splits", "estimate"][counts.index], counts)
    assert levels[levels["variable"] == "road"]["level"].iloc[0] == "Rural"
