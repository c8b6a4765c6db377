import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from crashstats import CrashstatsError, Design
from crashstats.core.sample import make_sample
from crashstats.models.counted import Counted
from crashstats.models.perceptron import MarquardtClassifier
from crashstats.models.perceptron.loss import Network
from crashstats.models.perceptron.marquardt import minimise
from crashstats.models.perceptron.perceptron import Perceptron, fit_mlp


def network(rows, columns, density, classes, seed=0, hidden=3):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(rows, columns)) * (rng.random((rows, columns)) < density)
    truth = (
        inputs @ rng.normal(size=(columns, classes)) + rng.gumbel(size=(rows, classes))
    ).argmax(1)
    return Network(inputs, np.eye(classes)[truth] * rng.integers(1, 4, (rows, 1)), hidden, 0.5)


def exclusive_or(rows, seed):
    rng = np.random.default_rng(seed)
    a, speed = rng.random(rows) < 0.5, rng.normal(60, 15, rows)
    chance = np.where(a ^ (speed > 60), 0.9, 0.1)
    frame = {"a": a, "speed": speed, "road": rng.choice(["x", "N/A", None], rows)}
    return pd.DataFrame(frame | {"y": rng.random(rows) < chance})


# One shape for each way of multiplying: small, sparse and dense.
@pytest.mark.parametrize("shape", [(30, 4, 1, 4), (700, 18, 0.1, 2), (700, 18, 1, 3)])
def test_the_analytic_jacobian_agrees_with_finite_differences(shape):
    net = network(*shape)
    weights = np.random.default_rng(1).normal(size=net.size)
    at = net.forward(weights)
    jacobian = approx_fprime(weights, lambda w: np.log(net.forward(w).memberships).ravel(), 1e-7)
    gradient, gauss_newton = net.derivatives(at, exact=False)
    expected = (net.totals * at.memberships).ravel()
    np.testing.assert_allclose(
        gradient, net.decay * weights - net.counts.ravel() @ jacobian, rtol=1e-4, atol=1e-4
    )
    information = jacobian.T @ (expected[:, None] * jacobian) + np.diag(net.decay)
    np.testing.assert_allclose(gauss_newton, information, rtol=1e-4, atol=1e-4)
    hessian = approx_fprime(weights, lambda w: net.derivatives(net.forward(w), False)[0], 1e-7)
    np.testing.assert_allclose(net.derivatives(at, exact=True)[1], hessian, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_rounding_noise_in_the_start_moves_no_prediction(seed):
    net, rng = network(300, 12, 0.3, 2 + seed % 4, seed, hidden=5), np.random.default_rng(seed)
    starts = rng.normal(scale=0.5, size=(3, net.size))
    one = minimise(net, starts, 500)
    other = minimise(net, starts + 1e-13 * rng.normal(size=starts.shape), 500)
    assert one.settled
    assert abs(net.derivatives(one.at, True)[0]).max() < 1e-6
    assert abs(one.at.memberships - other.at.memberships).max() < 1e-7


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_estimator_checks():
    results = check_estimator(MarquardtClassifier(restarts=1), on_fail=None)
    assert [one["check_name"] for one in results if one["status"] == "failed"] == []
    assert len(results) > 50


def test_it_learns_an_interaction_that_no_logit_can():
    train, test = (make_sample(exclusive_or(1500, seed), "y") for seed in (1, 2))
    found = fit_mlp(train, seed=1).predict_proba(test.predictors)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert log_loss(test.y, found) < 0.40  # the truth scores 0.325, and main effects 0.693


def test_weights_move_the_fit_and_their_scale_does_not():
    data = pd.DataFrame({"x": ["a", "a", "b", "b"] * 500, "y": [0, 1] * 1000})
    data["w"] = np.where((data.x == "a") & (data.y == 1), 4.0, 1.0)
    samples = [
        make_sample(data.assign(w=data.w * k), "y", design=Design(weights="w")) for k in (1, 900)
    ]
    one, other = (fit_mlp(s, seed=0).predict_proba(s.predictors)[:, 1] for s in samples)
    np.testing.assert_allclose(one[[0, 2]], [0.8, 0.5], atol=0.005)
    np.testing.assert_allclose(one, other, atol=1e-8)


def test_a_class_absent_from_training_keeps_its_column():
    sample = make_sample(pd.DataFrame({"x": list("abc") * 30, "y": list("pqr") * 30}), "y")
    found = fit_mlp(sample.take(sample.y != 1), seed=0).predict_proba(sample.predictors)
    assert found[:3].argmax(axis=1)[[0, 2]].tolist() == [0, 2]
    assert found[:, 1].max() < 0.01


def test_a_network_read_back_from_csv_predicts_the_same():
    sample = make_sample(exclusive_or(200, 0), "y")
    model = fit_mlp(sample, seed=0)
    frames = {
        name: pd.read_csv(io.StringIO(f.to_csv(index=False)), keep_default_na=False, na_values=[""])
        for name, f in model.to_frames().items()
    }
    np.testing.assert_allclose(
        Perceptron.from_frames(frames).predict_proba(sample.predictors),
        model.predict_proba(sample.predictors),
    )


def test_past_the_limit_on_inputs_the_rarest_levels_go():
    place = ["town"] * 100 + ["city"] * 100 + [f"lane {i}" for i in range(60)]
    sample = make_sample(pd.DataFrame({"place": place, "y": np.arange(260) < 100}), "y")
    levels = fit_mlp(sample, seed=0, hidden=50, restarts=1, penalty=9).coding.columns["level"]
    assert len(levels) == 25
    assert {"town", "city"} <= set(levels)


@given(st.integers(0, 10_000))
def test_a_capped_sample_keeps_a_rare_class_and_its_share(seed):
    data = pd.DataFrame({"x": np.arange(4000.0), "y": np.arange(4000) < 40})
    counts = Counted.of(make_sample(data, "y")).at_most(500, seed).counts
    assert (len(counts), np.count_nonzero(counts[:, 1])) == (500, 40)
    assert counts[:, 1].sum() / counts.sum() == pytest.approx(0.01)


@pytest.mark.parametrize("setting", [{"hidden": 0}, {"penalty": -1}, {"restarts": 2.5}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(CrashstatsError, match=next(iter(setting))):
        fit_mlp(make_sample(exclusive_or(20, 0), "y"), seed=0, **setting)
