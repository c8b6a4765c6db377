import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from crashstats import Design
from crashstats.core.sample import make_sample, typed_predictors
from crashstats.descriptive.precedents import Precedents, look_up
from crashstats.inference.rates import rate
from crashstats.inference.resamples import Resamples
from crashstats.scores import decisions, triage


def test_a_membership_on_a_limit_falls_on_the_stated_side():
    top = np.array([0.851, 0.85, 0.751, 0.75 + 1e-13, 0.60 - 1e-13, 0.599])
    found = triage.Bands().of(np.column_stack([top, 1 - top]))
    expected = ["match", "reliable", "reliable", "unclear", "unclear", "unreliable"]
    assert [triage.BANDS[band] for band in found] == expected


@pytest.mark.parametrize(("n", "rank"), [(8, 0), (9, 1), (18, 1), (19, 2), (29, 3), (99, 10)])
def test_a_threshold_is_the_conformal_order_statistic(n, rank):
    scores = np.random.default_rng(0).permutation(np.arange(1, n + 1)) / 100
    held_out = np.column_stack([scores, 1 - scores])
    for weight in (1.0, 37.3):
        found = triage.conformal_thresholds(np.zeros(n, int), held_out, np.full(n, weight), 0.9)
        assert found.tolist() == [rank / 100, 0]


def test_sets_cover_a_rare_class_as_often_as_a_common_one():
    rng, y = np.random.default_rng(1), np.repeat([0, 1], [300, 29])

    def memberships():
        event = 1 / (1 + np.exp(3 - rng.normal(y)))
        return np.column_stack([1 - event, event])

    covered = []
    for _ in range(400):
        thresholds = triage.conformal_thresholds(y, memberships(), np.ones(len(y)), 0.9)
        held = triage.prediction_sets(memberships(), thresholds)[np.arange(len(y)), y]
        covered.append([held[y == 0].mean(), held[y == 1].mean()])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.9, atol=0.012)


def test_a_case_is_decided_from_its_own_classs_threshold():
    memberships = np.array([[0.8, 0.1, 0.1], [0.79, 0.11, 0.1], [0.3, 0.6, 0.1], [0, 0.01, 0.99]])
    limits = {"level": list("ABC"), "threshold": [0.7, 0.3, 0.105], "decide_from": [0.8, 0.6, None]}
    found = decisions.advice(memberships, pd.DataFrame(limits), triage.Bands())
    assert found["refer"].tolist() == ["no", "yes", "no", "yes"]
    assert found["reason"].dropna().tolist() == ["low membership", "class never decided"]
    assert found["prediction_set"].tolist() == ["A", "A", "B", "C"]


@given(st.integers(0, 10_000), st.sampled_from([0.7, 0.8, 0.9]))
def test_a_threshold_is_the_lowest_whose_wilson_limit_reaches_the_accuracy(seed, accuracy):
    rng = np.random.default_rng(seed)
    event = rng.beta(0.4, 0.8, 300).round(2)
    y, memberships = rng.random(300) < event, np.column_stack([1 - event, event]).round(2)
    sample = make_sample(
        pd.DataFrame({"y": y, "x": np.where(rng.random(300) < 0.1, np.nan, 1)}), "y"
    )
    expected = []
    for k, own in enumerate(memberships.T):
        given_k = (memberships.argmax(axis=1) == k) & sample.predictors.x.notna().to_numpy()
        rights = {t: y[given_k & (own >= t)] == k for t in own[given_k]}
        lows = {
            t: proportion_confint(r.sum(), len(r), method="wilson")[0] for t, r in rights.items()
        }
        expected.append(min((t for t, low in lows.items() if low >= accuracy), default=np.nan))
    np.testing.assert_allclose(
        decisions.decision_thresholds(sample, memberships, accuracy), expected
    )


@given(st.integers(0, 10_000))
def test_each_point_of_the_curve_is_the_accuracy_above_its_threshold(seed):
    rng = np.random.default_rng(seed)
    memberships, y, weights = rng.dirichlet([1, 1, 1], 60), rng.integers(3, size=60), rng.random(60)
    curve = triage.triage_curve(y, memberships, weights)
    assert curve["share"][0] == pytest.approx(1)
    for point in curve.itertuples():
        above = memberships.max(axis=1) > point.threshold
        right = memberships.argmax(axis=1) == y
        assert point.accuracy == pytest.approx(np.average(right[above], weights=weights[above]))
        assert point.share == pytest.approx(weights[above].sum() / weights.sum())


def test_a_rate_of_copied_rows_is_no_surer_than_their_clusters_allow():
    data = pd.DataFrame({"crash": np.arange(1000) // 10}).assign(y=lambda d: d.crash < 80, x=1)
    sample = make_sample(data, "y", design=Design(clusters="crash"))
    found = rate(sample.y == 1, np.ones(1000, bool), Resamples.draw(sample, 0))
    expected = proportion_confint(80, 100, method="wilson")
    np.testing.assert_allclose([found["conf_low"], found["conf_high"]], expected, atol=0.008)


def test_a_rate_of_independent_rows_has_the_textbook_interval():
    sample = make_sample(pd.DataFrame({"y": np.arange(21) < 17}), "y")
    found = rate(sample.y == 1, np.ones(21, bool), Resamples.draw(sample, 0))
    expected = proportion_confint(17, 21, method="wilson")
    np.testing.assert_allclose([found["conf_low"], found["conf_high"]], expected)


def test_clusters_that_all_agree_or_one_cluster_alone_give_no_false_certainty():
    data = pd.DataFrame({"crash": np.arange(5000) // 50, "y": np.arange(5000) % 2})
    resamples = Resamples.draw(make_sample(data, "y", design=Design(clusters="crash")), 0)
    four = rate(np.ones(5000, bool), (data.crash < 4).to_numpy(), resamples)
    assert four["conf_low"] == pytest.approx(proportion_confint(4, 4, method="wilson")[0], abs=0.01)
    one = rate(data.y.to_numpy() == 1, (data.crash == 0).to_numpy(), resamples)
    assert one["conf_low"] < 0.1 and one["conf_high"] > 0.9


ROWS = pd.DataFrame(
    {
        "road": ["wet"] * 4 + ["dry"] * 2 + [None] * 3 + ["ice"],
        "speed": [50.0] * 9 + [30.5],
        "y": list("AAABABBBBA"),
    }
)


def test_the_ceiling_gives_each_pattern_its_commonest_class():
    assert Precedents.of(make_sample(ROWS, "y")).ceiling() == {
        "estimate": (3 + 1 + 3 + 1) / 10,
        "n": 10,
        "n_alone": 1,
        "n_split": 6,
        "patterns": 4,
        "split_patterns": 2,
    }


def test_small_groups_are_not_stored_and_the_others_are_found_again():
    stored, least = Precedents.of(make_sample(ROWS, "y")).frame(3)
    assert (least, stored[["n:A", "n:B"]].to_numpy().tolist()) == (3, [[3, 1], [0, 3]])
    new = pd.DataFrame({"road": ["dry", "wet", "wet", None], "speed": [50, 50, 51, 50]})
    assert look_up(stored, typed_predictors(new, list(new))).tolist() == [-1, 0, -1, 1]
    assert look_up(stored, typed_predictors(new.iloc[[0, 3]], list(new))).tolist() == [-1, 1]
