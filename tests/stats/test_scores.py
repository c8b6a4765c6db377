import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtr
from sklearn import metrics

from crashstats.core.design import Design
from crashstats.core.sample import make_sample
from crashstats.inference.resamples import Resamples
from crashstats.models.training.comparison import compare
from crashstats.scores.curves import threshold_curve
from crashstats.scores.probabilities import auc, lift, ranked, score_draws

R = json.loads((Path(__file__).parent / "reference" / "auc.json").read_text())
Y, FINE = np.array(R["y"]), np.array(R["scores"]["fine"])
WEIGHTS = np.random.default_rng(0).uniform(1, 9, len(Y))


def both(p):
    return np.column_stack([1 - np.asarray(p), p])


def compared(y, scores, design=None, **columns):
    sample = make_sample(pd.DataFrame({"y": y, **columns}), "y", [], design=design)
    return compare(sample, {name: both(p) for name, p in scores.items()}, seed=1)


def widths(comparison):
    scores = comparison.scores().set_index("metric")
    return scores["conf_high"] - scores["conf_low"]


@pytest.mark.parametrize("model", ["fine", "coarse"])
def test_auc_equals_procs_and_its_interval_is_near_delongs(model):
    found = compared(Y, R["scores"]).scores().set_index(["model", "metric"]).loc[model, "auc"]
    low, estimate, high = R["auc"][model]
    assert found["estimate"] == pytest.approx(estimate, rel=1e-12)
    # A limit from 1,000 resamples has a standard error of about 0.002 here.
    assert [found["conf_low"], found["conf_high"]] == pytest.approx([low, high], abs=0.005)


def test_a_paired_difference_is_near_delongs():
    found = compared(Y, R["scores"]).differences("fine").set_index("metric").loc["auc"]
    assert [found["conf_low"], found["conf_high"]] == pytest.approx(R["difference"], abs=0.005)


def test_weighted_scores_equal_scikit_learns():
    found = compared(Y, {"m": FINE}, Design(weights="w"), w=WEIGHTS).scores()
    expected = {
        "nll": metrics.log_loss(Y, FINE, sample_weight=WEIGHTS),
        "auc": metrics.roc_auc_score(Y, FINE, sample_weight=WEIGHTS),
        "brier": metrics.brier_score_loss(Y, FINE, sample_weight=WEIGHTS),
        "misclassification": metrics.zero_one_loss(Y, FINE > 0.5, sample_weight=WEIGHTS),
    }
    assert found.set_index("metric")["estimate"][list(expected)].to_dict() == pytest.approx(
        expected
    )


def test_scores_of_many_classes_equal_scikit_learns():
    rng = np.random.default_rng(1)
    p = rng.dirichlet([1, 2, 3], 400)
    y = rng.multinomial(1, p).argmax(axis=1)
    draws = score_draws(y, p, Resamples.draw(make_sample(pd.DataFrame({"y": y}), "y", []), 1))
    assert draws["auc"][0] == pytest.approx(metrics.roc_auc_score(y, p, multi_class="ovr"))
    assert draws["brier"][0] == pytest.approx(metrics.brier_score_loss(y, p))


def test_a_resample_scores_as_its_repeated_rows_would():
    comparison = compared(Y, {"m": R["scores"]["coarse"]})
    times = comparison.resamples.times[comparison.resamples.unit, 7].astype(int)
    expected = metrics.roc_auc_score(Y.repeat(times), np.repeat(R["scores"]["coarse"], times))
    assert comparison.draws["m"]["auc"][7] == pytest.approx(expected)


def test_lift_shares_a_tie_across_the_cut():
    # The top 2 of 20 rows are one event and a quarter of a tie that holds two: 1.5 of 4 events.
    score = np.array([0.9] + [0.5] * 4 + [0.1] * 15)
    event = np.isin(np.arange(20), [0, 1, 2, 19])
    assert lift(ranked(event, score, np.ones(20))[1]) == pytest.approx(1.5 / 2 / 0.2)


@given(st.integers(0, 1000), st.floats(0.01, 1000))
def test_neither_row_order_nor_the_scale_of_weights_moves_a_score(seed, scale):
    score, order = np.array(R["scores"]["coarse"]), np.random.default_rng(seed).permutation(len(Y))
    _, before = ranked(Y == 1, score, WEIGHTS)
    _, after = ranked(Y[order] == 1, score[order], scale * WEIGHTS[order])
    np.testing.assert_allclose([lift(after), auc(after)], [lift(before), auc(before)])


def test_doing_nothing_scores_chance():
    found = compared(Y, {"none": np.full(len(Y), 0.3)}).scores().set_index("metric")
    assert list(found.loc[["auc", "lift"], "estimate"]) == pytest.approx([0.5, 1])
    assert found.loc[["auc", "lift"], ["conf_low", "conf_high"]].isna().all(axis=None)


@given(st.integers(0, 10_000), st.booleans())
def test_no_score_of_twenty_rows_has_an_interval_of_zero_width(seed, perfect):
    y = np.arange(20) % 2
    guess = np.random.default_rng(seed).random(20) if perfect else np.zeros(20)
    found = compared(y, {"m": 0.5 + (y - 0.5) * guess}).scores().set_index("metric")
    assert not (found["conf_low"] >= found["conf_high"]).any()
    if perfect:  # Wilson's limit for 20 of 20
        assert found.loc["accuracy", "conf_low"] == pytest.approx(0.8389, abs=1e-4)


def test_a_design_effect_of_four_doubles_each_interval():
    plain, wide = (widths(compared(Y, {"m": FINE}, d)) for d in (None, Design(design_effect=4)))
    np.testing.assert_allclose(wide[::2], 2 * plain[::2])
    np.testing.assert_allclose(wide[1::2], 2 * plain[1::2], rtol=0.01)  # Wilson's limits bend


def test_copies_within_a_cluster_add_no_precision():
    crash = np.arange(len(Y)).repeat(5)
    copied = compared(Y[crash], {"m": FINE[crash]}, Design(clusters="crash"), crash=crash)
    np.testing.assert_allclose(widths(copied), widths(compared(Y, {"m": FINE})))


def test_auc_intervals_cover_the_truth_about_95_times_in_100():
    rng, covered = np.random.default_rng(2), []
    for seed in range(200):
        y = (rng.random(200) < 0.3).astype(int)
        resamples = Resamples.draw(make_sample(pd.DataFrame({"y": y}), "y", []), seed, 300)
        found = resamples.interval(score_draws(y, both(expit(rng.normal(y))), resamples)["auc"])
        covered.append(found["conf_low"] < ndtr(2**-0.5) < found["conf_high"])
    assert 0.91 <= np.mean(covered) <= 0.99


def test_thinned_curves_lie_on_scikit_learns():
    curve = threshold_curve(Y == 1, FINE, WEIGHTS)[1:]
    fpr, tpr, _ = metrics.roc_curve(Y, FINE, sample_weight=WEIGHTS)
    along = curve["false_positive_rate"] + curve["recall"]
    np.testing.assert_allclose(curve["recall"], np.interp(along, fpr + tpr, tpr))
    precision, recall, _ = metrics.precision_recall_curve(Y, FINE, sample_weight=WEIGHTS)
    for point in curve[5:].itertuples():  # within one row of one of its points
        assert np.hypot(precision - point.precision, recall - point.recall).min() < 0.01


def test_calibration_bands_hold_every_row_and_event():
    bands = compared(Y, {"m": FINE}).calibration()
    assert len(bands) == 10
    assert bands["n"] @ bands["estimate"] == pytest.approx(Y.sum())
    assert bands["n"] @ bands["predicted"] == pytest.approx(FINE.sum())
    assert bands["estimate"].between(bands["conf_low"], bands["conf_high"]).all()
