import pickle
from dataclasses import replace
from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from planted import planted, planted_log_odds
from scipy.special import expit, logit, softmax

from crashstats.core.design import Design
from crashstats.core.sample import make_sample
from crashstats.errors import DataError
from crashstats.inference.resamples import Resamples
from crashstats.models.boosting import growth
from crashstats.models.boosting.dependence import Dependence
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.boosting.explanation import Explanation
from crashstats.models.boosting.fit import Settings, fit_gbdt
from crashstats.models.boosting.growth import binomial_quantiles
from crashstats.models.training.importance import permutation_importance
from crashstats.models.training.preparation import prepare


@pytest.fixture(scope="module")
def sample():
    data = planted(3000, unknown=True)
    return make_sample(data, "fled", design=Design(weights="weight"))


@pytest.fixture(scope="module", params=[6, 80], ids="{} leaves".format)
def any_model(sample, request):
    model = fit_gbdt(sample, seed=1, trees=20, leaves=request.param)
    assert model.leaves["leaf"].max() + 1 == request.param
    return model


@pytest.fixture(scope="module")
def model(sample):
    return fit_gbdt(sample, seed=1, trees=40)


def brute_force(model, sample, **values):
    rows = sample.predictors.assign(**values)
    return np.average(logit(model.predict_proba(rows)[:, 1]), weights=sample.weights)


@pytest.mark.parametrize(("outcome", "leaves"), [("fled", 6), ("fled", 100), ("road", 4)])
def test_stored_trees_predict_as_lightgbm_does(outcome, leaves):
    sample = make_sample(planted(2000, unknown=True), outcome)
    rows = growth.Rows(sample)
    grown = growth.Growth(
        rows, np.ones(len(sample), bool), Settings(leaves=leaves).parameters(sample, 3)
    )
    for _ in range(30):
        grown.grow()
    expected = grown.booster.predict(np.column_stack(rows.columns), raw_score=True)
    found = fit_gbdt(sample, seed=3, trees=30, leaves=leaves).scores(sample.predictors)
    np.testing.assert_allclose(found, expected.reshape(len(sample), -1) + grown.start, atol=1e-12)


def test_a_model_survives_a_round_trip_through_csv(model, sample):
    texts = {name: frame.to_csv(index=False) for name, frame in model.to_frames().items()}
    back = Ensemble.from_frames({name: pd.read_csv(StringIO(t)) for name, t in texts.items()})
    np.testing.assert_allclose(back.scores(sample.predictors), model.scores(sample.predictors))


@pytest.mark.parametrize("rows_a_pattern", [1, 10**9], ids=["counts", "rows"])
def test_planted_probabilities_are_recovered(monkeypatch, rows_a_pattern):
    monkeypatch.setattr(growth, "_ROWS_A_PATTERN", rows_a_pattern)
    data = planted(30_000)
    sample = make_sample(data, "fled", ["light", "road", "speed"])
    found = fit_gbdt(sample, seed=1).predict_proba(sample.predictors)[:, 1]
    assert np.abs(found - expit(planted_log_odds(data))).mean() < 0.015


@pytest.mark.parametrize("variables", [["light"], ["light", "age"]], ids=["counts", "rows"])
def test_weights_set_the_fitted_rate(variables):
    data = planted(3000).assign(weight=lambda d: 1 + 4 * d["fled"])
    sample = make_sample(data, "fled", variables, design=Design(weights="weight"))
    found = fit_gbdt(sample, seed=1).predict_proba(sample.predictors)[:, 1]
    expected = np.average(data["fled"], weights=data["weight"])
    assert np.average(found, weights=data["weight"]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("constant", ["same", 1.0, np.nan])
def test_a_constant_variable_gives_the_overall_rate(constant):
    data = planted(300).assign(only=constant)
    sample = make_sample(data, "fled", ["only"])
    found = fit_gbdt(sample, seed=1).predict_proba(sample.predictors)[:, 1]
    np.testing.assert_allclose(found, data["fled"].mean(), atol=0.01)


@pytest.mark.parametrize("setting", [{"leaves": 1}, {"trees": 0}, {"subsample": 0}])
def test_a_setting_out_of_range_is_named(sample, setting):
    with pytest.raises(DataError, match=next(iter(setting))):
        fit_gbdt(sample, seed=1, **setting)


def test_partial_dependence_equals_brute_force(any_model, sample):
    model = any_model
    dependence = Dependence(model, sample)
    grids = {name: column.drop_duplicates()[:3] for name, column in sample.predictors.items()}
    grids["age"] = pd.Series([np.nan, 20, 70], name="age")
    for name, grid in grids.items():
        expected = [brute_force(model, sample, **{name: value}) for value in grid]
        np.testing.assert_allclose(dependence.single(grid)[:, 0], expected, atol=1e-10)
    for a, b in combinations(grids, 2):
        expected = [
            [brute_force(model, sample, **{a: x, b: y}) for y in grids[b]] for x in grids[a]
        ]
        np.testing.assert_allclose(dependence.pair(grids[a], grids[b]), expected, atol=1e-10)


def test_partial_dependence_equals_scikit_learns(model, sample):
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.inspection import partial_dependence

    class LogOdds(RegressorMixin, BaseEstimator):
        def fit(self, rows, y=None):
            self.fitted_ = True
            return self

        def predict(self, rows):
            return model.scores(rows)[:, 0]

    rows = sample.predictors
    expected = partial_dependence(
        LogOdds().fit(rows), rows, ["speed"], sample_weight=sample.weights, method="brute"
    )
    found = Dependence(model, sample).single(pd.Series(expected["grid_values"][0], name="speed"))
    np.testing.assert_allclose(found[:, 0], expected["average"][0], atol=1e-10)


def test_the_planted_interaction_ranks_first_with_friedmans_h(model, sample):
    first = Dependence(model, sample).interactions().iloc[0]
    assert (first["variable"], first["other"]) == ("light", "road")

    def centred(names):
        groups = sample.predictors.groupby(names, dropna=False, observed=True)
        at = {i: brute_force(model, sample, **g[names].iloc[0]) for i, (_, g) in enumerate(groups)}
        values = groups.ngroup().map(at)
        return values - np.average(values, weights=sample.weights)

    both = centred(["light", "road"])
    squares = np.average(
        (both - centred(["light"]) - centred(["road"])) ** 2, weights=sample.weights
    )
    assert first["estimate"] == pytest.approx(np.sqrt(squares))
    assert first["h_statistic"] ** 2 == pytest.approx(
        squares / np.average(both**2, weights=sample.weights)
    )


def test_permutation_importance_is_the_mean_loss_over_all_replacements(model):
    test = make_sample(planted(1500, seed=9), "fled", design=Design(weights="weight"))
    found = permutation_importance(model, test, Resamples.draw(test, 1), seed=1).set_index(
        "variable"
    )

    def loss(rows):
        right = model.predict_proba(rows)[np.arange(len(test)), test.y]
        return np.average(-np.log(right), weights=test.weights)

    shares = pd.Series(test.weights).groupby(test.predictors["road"]).sum() / test.weights.sum()
    expected = sum(
        share * loss(test.predictors.assign(road=road)) for road, share in shares.items()
    )
    assert found.loc["road", "estimate"] == pytest.approx(expected - loss(test.predictors))
    assert found.loc["road", "conf_low"] > 0 > found.loc["age", "conf_low"]
    assert model.gain_shares().sum() == pytest.approx(1)


def test_frames_of_format_1_give_the_probabilities_worked_out_by_hand():
    texts = {
        "variables": "variable,level\nlight,Day\nlight,Dusk\nlight,Night\nage,",
        "splits": "tree,split,variable,threshold,left_levels,unknown_left,first_leaf,right_leaf,"
        'end_leaf,gain\n0,1,age,30.5,,False,0,1,2,1\n0,0,light,,"[""Night""]",True,0,2,3,2',
        "leaves": "tree,output,leaf,value\n0,0,0,1\n0,0,1,2\n0,0,2,3\n1,0,0,-0.5",
    }
    model = Ensemble.from_frames({name: pd.read_csv(StringIO(t)) for name, t in texts.items()})
    light = ["Night", "Night", "Night", "Dusk", None, "New"]
    rows = pd.DataFrame({"age": [30.5, 31, None, 0, 0, 40], "light": light})
    expected = expit([0.5, 1.5, 1.5, 2.5, 0.5, 1.5])
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], expected)
    np.testing.assert_allclose(model.booster.predict(model.matrix(rows)), expected)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(model)).predict_proba(rows)[:, 1], expected
    )
    assert model.predict_proba(rows[:0]).shape == (0, 2)


def test_a_factor_of_a_hundred_levels_is_learned_level_by_level():
    code = np.arange(10_000) % 100
    sample = make_sample(pd.DataFrame({"f": code.astype(str), "y": code % 3 == 0}), "y")
    model = fit_gbdt(sample, seed=1, trees=60)
    np.testing.assert_array_equal(model.predict_proba(sample.predictors).argmax(axis=1), sample.y)


def test_dependence_on_many_rows_of_equal_weight_equals_brute_force(model):
    sample = make_sample(planted(6000, seed=4), "fled", model.levels)
    values = pd.Series([30.0, 90], name="speed")
    expected = [brute_force(model, sample, speed=value) for value in values]
    np.testing.assert_allclose(Dependence(model, sample).single(values)[:, 0], expected, atol=1e-10)


def explained(sample, **settings):
    return Explanation(fit_gbdt(sample, seed=1, **settings), sample, sample, 1, settings)


@pytest.fixture(scope="module")
def roads():
    data = planted(3000, unknown=True)
    return explained(make_sample(data, "road", design=Design(weights="weight")), trees=15)


def test_dependence_of_many_classes_is_the_mean_centred_log_probability(roads):
    frame = roads.dependence().query("variable == 'light'").set_index(["level", "outcome"])
    for level in ("Day", "Night"):
        logs = np.log(roads.model.predict_proba(roads.train.predictors.assign(light=level)))
        means = np.average(logs, axis=0, weights=roads.train.weights)
        own = frame.loc[level].loc[roads.train.classes]
        np.testing.assert_allclose(own["estimate"], means - means.mean(), atol=1e-10)


def test_importance_of_many_classes_finds_the_one_related_variable(roads):
    test = make_sample(planted(3000, seed=5), "road", design=Design(weights="weight"))
    frame = replace(roads, test=test).importance().set_index(["metric", "variable"])
    assert frame.loc["gain", "estimate"].sum() == pytest.approx(1)
    assert frame.loc["permutation"].index[0] == "fled"
    assert frame.loc[("permutation", "fled"), "conf_low"] > 0


def test_what_needs_two_classes_says_so(roads):
    pair = lambda: roads.pair("light", "age")  # noqa: E731
    for ask in (roads.odds_ratios, roads.pairs, pair, lambda: roads.interactions):
        with pytest.raises(DataError, match='two classes, and "road" has'):
            ask()


def test_the_correction_of_many_classes_folds_into_the_trees(roads):
    sample = make_sample(planted(2000).query("road != 'Rural' or age < 30"), "road")
    prepared = prepare(sample, seed=1, undersample=True)
    model = fit_gbdt(prepared.balanced, seed=1, trees=5)
    expected = prepared.adapted(model).predict_proba(sample.predictors)
    folded = prepared.folded_into(model).scores(sample.predictors)
    np.testing.assert_allclose(softmax(folded, axis=1), expected)


def test_shap_values_sum_to_the_raw_score(any_model, sample, roads):
    for model, rows in ((any_model, sample.predictors), (roads.model, roads.train.predictors)):
        sums = model.shap_values(rows[:300]).sum(axis=2)
        np.testing.assert_allclose(sums, model.scores(rows[:300]), atol=1e-10)


@pytest.mark.parametrize("outcome", ["fled", "road"])
def test_shap_of_stumps_is_each_terms_weighted_mean_absolute_deviation(outcome):
    """Patterns repeat and weights vary by level, so LightGBM's own counts would give others."""
    data = planted(4000).assign(weight=lambda d: 1 + 5 * (d["light"] == "Night"))
    variables = ["light", "speed", *{"fled", "road"} - {outcome}]
    sample = make_sample(data, outcome, variables, design=Design(weights="weight"))
    explanation = explained(sample, trees=40, leaves=2)
    frame = explanation.shap().set_index(["variable", "outcome"])["estimate"]
    classes = sample.classes[1:] if outcome == "fled" else sample.classes
    assert len(frame) == 3 * len(classes)
    for name in variables:
        fixed = {other: sample.predictors[other][0] for other in variables if other != name}
        term = explanation.model.scores(sample.predictors.assign(**fixed))
        term = term if outcome == "fled" else term - term.mean(axis=1, keepdims=True)
        deviations = np.abs(term - np.average(term, axis=0, weights=sample.weights))
        expected = np.average(deviations, axis=0, weights=sample.weights)
        np.testing.assert_allclose(frame[name][classes], expected, atol=1e-7)


@pytest.mark.parametrize("trials", [1, 2, 7, 5000])
def test_thinning_keeps_the_binomials_mean_and_variance(trials):
    drawn = binomial_quantiles(trials, 0.6)
    assert drawn.mean() == pytest.approx(0.6 * trials, rel=0.004)
    assert drawn.var() == pytest.approx(0.24 * trials, rel=0.02)
    assert set(binomial_quantiles(trials, 1.0)) == {trials}
