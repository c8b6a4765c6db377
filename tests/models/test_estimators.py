import numpy as np
import pandas as pd
import pytest
from planted import planted, planted_log_odds
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from crashstats import Design
from crashstats.core.sample import make_sample
from crashstats.errors import DataError
from crashstats.models.training.comparison import fit_models

_RNG = np.random.default_rng(0)
Y = _RNG.choice(3, 200, p=[0.5, 0.3, 0.2])
X = _RNG.normal(size=(200, 3)) + 1.5 * np.eye(3)[Y]
X = (X - X.mean(axis=0)) / X.std(axis=0) / 2
W = _RNG.uniform(1, 9, 200)
DATA = pd.DataFrame(X, columns=list("abc")).assign(y=Y)
SAMPLE = make_sample(DATA, "y")
WEIGHTED = make_sample(DATA.assign(w=W), "y", design=Design(weights="w"))
NEW = pd.DataFrame(_RNG.normal(scale=0.5, size=(50, 3)), columns=list("abc"))


def fitted(model, sample=SAMPLE, seed=0, **settings):
    return fit_models(sample, {"it": model}, seed=seed, settings={"it": settings})["it"]


@pytest.mark.parametrize(("sample", "tolerance"), [(SAMPLE, 1e-3), (WEIGHTED, 0.01)])
def test_the_discriminant_is_bayes_rule_for_normal_classes(sample, tolerance):
    """A shrinkage of 1e-4 is the difference, and with weights their rounding to whole copies."""
    weights = sample.weights
    means = np.array([np.average(X[k == Y], axis=0, weights=weights[k == Y]) for k in range(3)])
    pooled = np.cov((X - means[Y]).T, aweights=weights, bias=True)
    logs = np.column_stack([multivariate_normal(mean, pooled).logpdf(NEW) for mean in means])
    expected = softmax(logs + np.log(np.bincount(Y, weights)), axis=1)
    np.testing.assert_allclose(fitted("lda", sample).predict_proba(NEW), expected, atol=tolerance)


def test_fifteen_neighbours_vote_with_one_added_case():
    nearest = ((NEW.to_numpy()[:, None] - X) ** 2).sum(axis=2).argsort(axis=1)[:, :15]
    expected = (np.eye(3)[Y[nearest]].sum(axis=1) + np.bincount(Y) / len(Y)) / 16
    np.testing.assert_allclose(fitted("knn").predict_proba(NEW), expected)


def test_tied_neighbours_are_not_taken_in_the_order_of_the_rows():
    sample = make_sample(pd.DataFrame({"x": "a", "y": np.arange(10_000) < 3000}), "y")
    rate = fitted("knn", sample).predict_proba(sample.predictors[:1])[0, 1]
    assert rate == pytest.approx(0.3, abs=3 * np.sqrt(0.3 * 0.7 / 100))


def test_the_margins_of_counted_rows_are_those_of_repeated_rows():
    rows = np.arange(len(Y)).repeat(2)
    theirs = SVC(tol=1e-8, decision_function_shape="ovo").fit(X[rows], Y[rows])
    margins = fitted("svm", SAMPLE.take(rows)).margins(NEW)
    # libsvm keeps its kernel in single precision.
    np.testing.assert_allclose(margins, theirs.decision_function(NEW.to_numpy()), atol=1e-4)


@pytest.mark.parametrize("model", ["lda", "knn", "svm", "forest", GaussianNB(), RidgeClassifier()])
def test_weights_count_and_an_absent_class_keeps_its_column(model):
    data = pd.DataFrame({"x": list("aabb") * 400 + ["a"], "y": list("prpr") * 400 + ["q"]})
    data["w"] = np.where((data.x == "a") == (data.y == "r"), 19.0, 1.0)
    sample = make_sample(data, "y", design=Design(weights="w"))
    answers = fitted(model, sample.take(sample.y != 1)).predict_proba(sample.predictors[:3])
    np.testing.assert_allclose(answers.sum(axis=1), 1)
    assert answers[:, 1].max() == 0
    assert answers[0, 2] > 0.8 > 0.2 > answers[2, 2]


@pytest.mark.filterwarnings("ignore:Only one sample")
@pytest.mark.parametrize("model", ["lda", "knn", "svm", "forest", RidgeClassifier()])
def test_a_class_of_one_row_is_fitted(model):
    sample = SAMPLE.take(np.append(np.flatnonzero(Y != 1), np.argmax(Y == 1)))
    means = fitted(model, sample).predict_proba(sample.predictors).mean(axis=0)
    np.testing.assert_allclose(means, np.bincount(sample.y) / len(sample), atol=0.06)


def test_a_pipeline_gives_what_it_gives_alone_with_the_weights():
    pipeline, weights = make_pipeline(StandardScaler(), LogisticRegression()), W / W.mean()
    ours = fitted(pipeline, WEIGHTED, logisticregression__C=0.1).predict_proba(NEW)
    scaler = StandardScaler().fit(X, sample_weight=weights)
    theirs = LogisticRegression(C=0.1).fit(scaler.transform(X), Y, weights)
    np.testing.assert_allclose(ours, theirs.predict_proba(scaler.transform(NEW.to_numpy())))
    assert pipeline[-1].C == 1
    assert not hasattr(pipeline[-1], "coef_")


def test_an_unset_seed_is_set_on_a_copy_and_a_set_one_is_kept():
    unset = make_pipeline(ExtraTreesClassifier(5))
    first, again, other = (fitted(unset, seed=seed).predict_proba(NEW) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()
    assert unset[-1].random_state is None
    own = ExtraTreesClassifier(5, random_state=7)
    ours = fitted(own).predict_proba(NEW)
    np.testing.assert_array_equal(ours, own.fit(X, Y).predict_proba(NEW.to_numpy()))


def test_estimators_are_named_by_class_and_kept_apart():
    models = ["lda", GaussianNB(), make_pipeline(StandardScaler(), GaussianNB()), {"mine": "knn"}]
    names = list(fit_models(SAMPLE, [*models, "lda"], seed=0))
    assert names == ["lda", "GaussianNB", "GaussianNB 2", "mine", "baseline"]
    assert list(fit_models(SAMPLE, models[2], seed=0)) == ["GaussianNB", "baseline"]


def test_margins_are_calibrated_to_the_planted_probabilities():
    data = planted(20_000).assign(both=lambda d: d["light"] + d["road"])
    sample = make_sample(data, "fled", ["both", "speed"])
    answers = fitted(make_pipeline(StandardScaler(), RidgeClassifier()), sample)
    errors = answers.predict_proba(sample.predictors)[:, 1] - expit(planted_log_odds(data))
    assert abs(errors.mean()) < 0.01
    assert np.abs(errors).mean() < 0.04


class OnlyLabels(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        return self


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([KNeighborsClassifier()], "^KNeighborsClassifier takes no sample_weight"),
        ([make_pipeline(StandardScaler(), KNeighborsClassifier())], "takes no sample_weight"),
        ([OnlyLabels()], "OnlyLabels has neither predict_proba"),
        ([LinearRegression()], "LinearRegression is neither"),
        ([GaussianNB], r"Write GaussianNB\(\)"),
        ([3], "int is neither"),
        ([LogisticRegression(C=-1)], "LogisticRegression could not be fitted"),
        ({"baseline": GaussianNB()}, "'baseline' cannot name"),
        (["lda", {"lda": GaussianNB()}], "'lda' cannot name"),
    ],
)
def test_what_cannot_serve_is_refused_by_name(models, message):
    with pytest.raises(DataError, match=message):
        fit_models(WEIGHTED, models, seed=0)


def test_clusters_without_weights_need_no_sample_weight():
    sample = make_sample(
        DATA.assign(crash=np.arange(200) // 2), "y", design=Design(clusters="crash")
    )
    theirs = KNeighborsClassifier().fit(X, Y).predict_proba(NEW.to_numpy())
    np.testing.assert_array_equal(fitted(KNeighborsClassifier(), sample).predict_proba(NEW), theirs)
