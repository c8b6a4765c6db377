import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from crashstats import Design
from crashstats.core.sample import make_sample
from crashstats.models.classical import fit_knn, fit_lda, fit_svm

_RNG = np.random.default_rng(0)
Y = _RNG.choice(3, 240, p=[0.5, 0.3, 0.2])
X = _RNG.normal(size=(240, 3)) + 1.5 * np.eye(3)[Y]
X = (X - X.mean(axis=0)) / X.std(axis=0) / 2
SAMPLE = make_sample(pd.DataFrame(X, columns=list("abc")).assign(y=Y), "y")
NEW = pd.DataFrame(_RNG.normal(scale=0.5, size=(50, 3)), columns=list("abc"))


def test_the_discriminant_agrees_with_scikit_learn():
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, Y).predict_proba(NEW.to_numpy())
    # Our ridge of 1e-4 on variances near 0.17 is the difference.
    np.testing.assert_allclose(fit_lda(SAMPLE, seed=0).predict_proba(NEW), theirs, atol=1e-3)


def test_nearest_neighbours_agree_with_scikit_learn_but_for_one_added_case():
    votes = 15 * KNeighborsClassifier(15).fit(X, Y).predict_proba(NEW.to_numpy())
    expected = (votes + np.bincount(Y) / len(Y)) / 16
    np.testing.assert_allclose(fit_knn(SAMPLE, seed=0).predict_proba(NEW), expected)


def test_all_tied_neighbours_vote():
    sample = make_sample(pd.DataFrame({"x": ["a"] * 40 + ["b"] * 40, "y": np.arange(80) < 30}), "y")
    found = fit_knn(sample, seed=0).predict_proba(sample.predictors)[0, 1]
    assert found == pytest.approx((30 + 30 / 80) / 41)


def test_the_margins_of_counted_rows_are_those_of_repeated_rows():
    rows = np.arange(len(Y)).repeat(2)
    model = fit_svm(SAMPLE.take(rows), seed=0)
    theirs = SVC(gamma=model.gamma, tol=1e-8).fit(X[rows], Y[rows] == 1)
    kernel = np.exp(-model.gamma * ((NEW.to_numpy()[:, None] - X) ** 2).sum(axis=2))
    ours = kernel @ model.duals[:-1, 1] + model.duals[-1, 1]
    # libsvm keeps its kernel in single precision.
    np.testing.assert_allclose(ours, theirs.decision_function(NEW.to_numpy()), atol=1e-4)


@pytest.mark.parametrize("fit", [fit_lda, fit_knn, fit_svm])
def test_weights_count_and_an_absent_class_keeps_its_column(fit):
    data = pd.DataFrame({"x": list("aabb") * 100 + ["a"], "y": list("prpr") * 100 + ["q"]})
    data["w"] = np.where((data.x == "a") == (data.y == "r"), 9.0, 1.0)
    sample = make_sample(data, "y", design=Design(weights="w"))
    found = fit(sample.take(sample.y != 1), seed=0).predict_proba(sample.predictors[:3])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert found[:, 1].max() == 0
    assert found[0, 2] > 0.8 > 0.2 > found[2, 2]
