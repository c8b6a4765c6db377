from itertools import islice

import numpy as np
import pandas as pd
import pytest

from crashstats.core.sample import make_sample
from crashstats.data.examples.responsibility import FAULTS, cases
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.case_effects import case_effects, usual_values
from crashstats.models.perceptron.hyperparameters import Hyperparameters
from crashstats.models.perceptron.relabelling import (
    Retrained,
    Round,
    relabelled,
    relabelling_rounds,
)
from crashstats.models.registry import FITTERS
from crashstats.models.training.cross_fitting import (
    corrected_interval,
    out_of_fold,
    repeated_scores,
)
from crashstats.models.training.importance import permutation_importance

SAMPLE = make_sample(cases().astype(str), "category", list(FAULTS))


def test_the_papers_three_worked_cases_come_out_as_it_says():
    memberships = np.array(
        [
            [0.3211, 0.0366, 0.3524, 0.0870, 0.2029],  # pattern 22 stays
            [0.0157, 0.1462, 0.0519, 0.7073, 0.0789],  # pattern 243 stays
            [0.0167, 0.5693, 0.0393, 0.2144, 0.1603],  # pattern 306 goes from D to B
        ]
    )
    sample = make_sample(pd.DataFrame({"x": 1, "y": list("ABDCE")}), "y").take(np.arange(3))
    assert list(relabelled(sample, memberships).outcome) == ["A", "B", "B"]
    assert list(sample.outcome) == ["A", "B", "D"]


def test_a_rows_own_label_does_not_reach_its_out_of_fold_membership():
    data = pd.DataFrame({"id": [f"row {i}" for i in range(60)], "y": [0, 1] * 30})
    sample, hyperparameters = make_sample(data, "y"), Hyperparameters([2], 0.001, 1)
    inside = hyperparameters(sample, seed=0).predict_proba(sample.predictors)
    assert (inside.argmax(axis=1) == sample.y).all()
    assert (out_of_fold(sample, hyperparameters, 0).argmax(axis=1) == sample.y).mean() < 0.7


@pytest.mark.parametrize("method", ["in-sample", "out-of-fold"])
def test_the_retrained_fitter_gives_the_last_rounds_network(method):
    hyperparameters = Hyperparameters(restarts=1)
    start = Round(hyperparameters(SAMPLE, seed=3), SAMPLE, SAMPLE.take(np.arange(50)))
    first, last = islice(relabelling_rounds(start, hyperparameters, seed=3, method=method), 2)
    assert 0 < (first.train.y != SAMPLE.y).sum() < 60
    network = Retrained(hyperparameters, 2, method, (0.55, 0.675))(SAMPLE, seed=3)
    np.testing.assert_array_equal(network.incoming, last.network.incoming)


def test_cross_validation_finds_that_one_hidden_unit_is_too_few():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 400)) < 0.5
    sample = make_sample(
        pd.DataFrame({"a": a, "b": b, "y": (a ^ b) ^ (rng.random(400) < 0.1)}), "y"
    )
    hyperparameters, scores = Hyperparameters([1, 4]).settled(sample, 0)
    assert (hyperparameters.hidden, scores["chosen"].tolist()) == ([4], [False, True])


@pytest.mark.parametrize("resampling", ["smote", "adasyn"])
def test_memberships_are_corrected_back_after_resampling(resampling):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1500)
    sample = make_sample(pd.DataFrame({"x": x, "y": rng.logistic(size=1500) < x - 2.5}), "y")
    found = Hyperparameters(resampling=resampling)(sample, seed=0).predict_proba(sample.predictors)
    assert found[:, 1].mean() == pytest.approx(sample.y.mean(), abs=0.02)


def test_the_cross_validated_interval_is_nadeau_and_bengios():
    # Variance 0.025 × (1/5 + 1/4), and t on 4 degrees of freedom is 2.7764.
    found = corrected_interval(pd.Series([0.5, 0.6, 0.7, 0.8, 0.9]), 1 / 5 + 1 / 4)
    assert found == pytest.approx((0.7, 0.7 - 0.294486, 0.7 + 0.294486), abs=1e-5)
    fitters = {name: FITTERS[name] for name in ("lda", "baseline")}
    scores = repeated_scores(SAMPLE, fitters, 2, 0).query("metric == 'accuracy'")
    lda, baseline = scores.to_dict("records")
    assert baseline["estimate"] == pytest.approx(315 / 510)
    assert baseline["difference"] == pytest.approx(baseline["estimate"] - lda["estimate"])


def test_effects_and_influence_equal_those_of_substituting_each_training_value():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"road": rng.choice(["a", "b", None], 100), "lanes": np.arange(100) % 5})
    sample = make_sample(data.assign(y=(data.road == "a") ^ (rng.random(100) < 0.2)), "y")
    network, usual, rows = Hyperparameters()(sample, seed=0), usual_values(sample), np.arange(100)
    own = network.predict_proba(sample.predictors)[rows, sample.y]
    effects = case_effects(network, usual, sample.predictors, sample.y)
    rises = permutation_importance(network, sample, Resamples.draw(sample, 0), seed=0).set_index(
        "variable"
    )
    for name, column in sample.predictors.items():
        shifted = (sample.predictors.assign(**{name: column.array[(rows + s) % 100]}) for s in rows)
        others = np.array([network.predict_proba(frame)[rows, sample.y] for frame in shifted])
        np.testing.assert_allclose(effects[name], own - others.mean(axis=0), atol=1e-12)
        assert rises["estimate"][name] == pytest.approx(np.log(own / others).mean())
