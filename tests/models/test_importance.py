import numpy as np
import pytest
from planted import planted
from sklearn.inspection import permutation_importance as shuffled
from sklearn.linear_model import LogisticRegression

from crashstats import Design
from crashstats.core.sample import make_sample
from crashstats.inference.resamples import Resamples
from crashstats.models.training import importance
from crashstats.models.training.comparison import fit_models


@pytest.fixture(scope="module")
def sample():
    data = planted(4000)
    data["speed"] += np.random.default_rng(1).normal(size=len(data))
    return make_sample(data, "fled", ["age", "speed"])


def rises(model, sample):
    frame = importance.permutation_importance(model, sample, Resamples.draw(sample, 1), seed=1)
    return frame.set_index("variable")


@pytest.fixture(scope="module")
def model(sample):
    return fit_models(sample, LogisticRegression(), seed=1)["LogisticRegression"]


def test_drawn_values_agree_with_scikit_learns_shuffles(model, sample):
    rows = sample.predictors.to_numpy()
    theirs = shuffled(
        model.estimator, rows, sample.y, scoring="neg_log_loss", n_repeats=100, random_state=0
    )
    ours = rises(model, sample)["estimate"]
    assert list(ours.index) == ["speed", "age"]
    gaps = np.abs(ours[sample.variables] - theirs.importances_mean)
    assert (gaps < 4 * theirs.importances_std / np.sqrt(100)).all()


def test_a_quarter_of_the_rows_doubles_the_interval(monkeypatch, model, sample):
    whole = rises(model, sample).loc["speed"]
    monkeypatch.setattr(importance, "_MOST_PATTERNS", 1000)
    part = rises(model, sample).loc["speed"]
    assert part["conf_low"] < whole["estimate"] < part["conf_high"]
    widths = [row["conf_high"] - row["conf_low"] for row in (part, whole)]
    assert widths[0] / widths[1] == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("variables", [["month"], ["month", "light"]])
def test_unknown_values_and_weights_count_among_many_classes(variables):
    data = planted(200, unknown=True)
    sample = make_sample(data, "road", variables, design=Design(weights="weight"))
    model, rows = fit_models(sample, ["logit"], seed=1)["logit"], np.arange(200)

    def loss(donors):
        changed = sample.predictors.assign(month=sample.predictors["month"].array[donors])
        own = model.predict_proba(changed)[rows, sample.y]
        return np.average(-np.log(own), weights=sample.weights)

    after = np.average([loss(np.full(200, row)) for row in rows], weights=sample.weights)
    assert rises(model, sample).loc["month", "estimate"] == pytest.approx(after - loss(rows))
