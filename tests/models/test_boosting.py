from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from planted import planted, planted_log_odds
from scipy.special import expit, logit

from crashstats.core.design import Design
from crashstats.core.sample import make_sample
from crashstats.errors import DataError
from crashstats.inference.resamples import Resamples
from crashstats.models.boosting import growth
from crashstats.models.boosting.dependence import Dependence
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.boosting.fit import Settings, fit_gbdt
from crashstats.models.boosting.growth import binomial_quantiles
from crashstats.models.boosting.importance import gain_shares, permutation_importance


@pytest.fixture(scope="module")
def sample():
    data = planted(3000, unknown=True)
    return make_sample(data, "fled", design=Design(weights="weight"))


@pytest.fixture(scope="module")
def model(sample):
    return fit_gbdt(sample, seed=1, trees=40)


def brute_force(model, sample, **values):
    rows = sample.predictors.assign(**values)
    return np.average(logit(model.predict_proba(rows)[:, 1]), weights=sample.weights)


@pytest.mark.parametrize(("outcome", "leaves"), [("fled", 6), ("fled", 12), ("road", 4)])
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


@pytest.mark.parametrize("setting", [{"leaves": 13}, {"trees": 0}, {"subsample": 0}])
def test_a_setting_out_of_range_is_named(sample, setting):
    with pytest.raises(DataError, match=next(iter(setting))):
        fit_gbdt(sample, seed=1, **setting)


def test_partial_dependence_equals_brute_force(model, sample):
    dependence = Dependence(model, sample)
    grids = {name: column.drop_duplicates()[:3] for name, column in sample.predictors.items()}
    grids["age"] = pd.Series([np.nan, 20, 70], name="age")
    for name, grid in grids.items():
        expected = [brute_force(model, sample, **{name: value}) for value in grid]
        np.testing.assert_allclose(dependence.single(grid), expected, atol=1e-10)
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
    np.testing.assert_allclose(found, expected["average"][0], atol=1e-10)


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
    assert gain_shares(model).sum() == pytest.approx(1)


@pytest.mark.parametrize("trials", [1, 2, 7, 5000])
def test_thinning_keeps_the_binomials_mean_and_variance(trials):
    drawn = binomial_quantiles(trials, 0.6)
    assert drawn.mean() == pytest.approx(0.6 * trials, rel=0.004)
    assert drawn.var() == pytest.approx(0.24 * trials, rel=0.02)
    assert set(binomial_quantiles(trials, 1.0)) == {trials}
