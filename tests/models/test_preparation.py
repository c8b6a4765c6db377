import numpy as np
import pandas as pd
import pytest
from planted import planted
from scipy.stats import zscore

from crashstats.core.design import Design
from crashstats.core.sample import make_sample
from crashstats.models.boosting.fit import fit_gbdt
from crashstats.models.regression.classifier import fit_logit
from crashstats.models.training.balancing import adasyn, smote, undersample
from crashstats.models.training.preparation import prepare, smoothed, typical_values, within_z


@pytest.fixture(scope="module")
def sample():
    return make_sample(planted(4000, unknown=True).drop(columns="weight"), "fled")


def test_fills_are_the_weighted_mean_and_mode():
    data = pd.DataFrame({"y": [0, 1, 0, 1], "x": [1, 4, None, 1], "f": ["a", "b", None, "a"]})
    sample = make_sample(data.assign(w=[1, 4, 9, 1]), "y", design=Design(weights="w"))
    assert typical_values(sample) == {"x": 3.0, "f": "b"}


def test_outliers_are_those_beyond_scipys_z_score():
    data = planted(2000).assign(x=np.random.default_rng(0).standard_t(3, 2000))
    kept = within_z(make_sample(data, "fled", ["x", "road"]), 3)
    assert not kept.all()
    np.testing.assert_array_equal(kept, np.abs(zscore(data["x"])) <= 3)


def test_smoothing_follows_the_declared_order_both_ways():
    # In order the values are 0, 7, 0. With a factor of 1/2 the forward means are 0, 14/3 and 2.
    sample = make_sample(pd.DataFrame({"y": [0, 1, 0], "x": [7.0, 0, 0]}), "y")
    found = smoothed(sample, pd.Series([2, 3, 1]), 3).predictors["x"]
    assert list(found) == pytest.approx([14 / 3, 1, 1])


@pytest.mark.parametrize(("balance", "size"), [(undersample, min), (smote, max), (adasyn, max)])
@pytest.mark.parametrize("outcome", ["fled", "road"])
def test_resampling_makes_the_classes_equal(balance, size, outcome):
    sample = make_sample(planted(500, unknown=True), outcome, design=Design(weights="weight"))
    found = balance(sample, 1)
    assert set(np.bincount(found.y)) == {size(np.bincount(sample.y))}
    assert found.predictors.dtypes.equals(sample.predictors.dtypes)


def test_smote_puts_numbers_between_a_row_and_one_of_its_five_neighbours():
    x = np.r_[np.arange(6), 1000 + np.arange(6), np.linspace(0, 1000, 200)]
    sample = make_sample(pd.DataFrame({"y": np.arange(212) < 12, "x": x}), "y")
    made = smote(sample, 1).predictors["x"][212:]
    assert (made.between(0, 5) | made.between(1000, 1005)).all()
    assert made.nunique() == 188


def test_smote_votes_on_factors_as_imbalanced_learn_does():
    from imblearn.over_sampling import SMOTEN

    data = pd.DataFrame({"f": list("aaaaab" + "bc" * 10), "y": [1] * 6 + [0] * 20})
    expected, _ = SMOTEN(random_state=0).fit_resample(data[["f"]], data["y"])
    assert list(smote(make_sample(data, "y"), 1).predictors["f"]) == list(expected["f"])


def test_adasyn_favours_rows_near_the_other_class():
    x = np.r_[np.arange(10) + 0.5, 1000 + np.arange(10), np.linspace(0, 10, 200)]
    sample = make_sample(pd.DataFrame({"y": np.arange(220) < 20, "x": x}), "y")
    assert (adasyn(sample, 1).predictors["x"][220:] < 10).all()


def test_probabilities_are_corrected_back_after_undersampling(sample):
    prepared = prepare(sample, seed=1, undersample=True)
    model = fit_logit(prepared.balanced, seed=1)
    corrected, raw = (prepared.adapted(model, c).predict_proba(sample.predictors) for c in (1, 0))
    assert corrected[:, 1].mean() == pytest.approx(sample.y.mean(), abs=0.01)
    assert raw[:, 1].mean() > sample.y.mean() + 0.15


def test_imputation_and_correction_fold_into_the_stored_trees(sample):
    before = sample.predictors.copy()
    prepared = prepare(sample, seed=1, impute=True, outlier_z=3, undersample=True, smote=True)
    model = fit_gbdt(prepared.balanced, seed=1, trees=30)
    expected = prepared.adapted(model).predict_proba(sample.predictors)
    np.testing.assert_allclose(prepared.folded_into(model).predict_proba(before), expected)
    pd.testing.assert_frame_equal(sample.predictors, before)
