"""What must hold of any data. All rows are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inference_cases import crashes, simulate
from scipy.special import expit

import crashstats as cs
from crashstats.core import terms

DESIGN = cs.Design("weight", "stratum", "cluster")
VARIABLES = ["light", "speed", "age", "belt", "rare"]
NUMBERS = ["estimate", "std_error", "p_value"]
seeds = st.integers(0, 2**31)


def ratios(data, outcome="severe", **options):
    return cs.odds_ratios(data, outcome, VARIABLES, unknown="level", **options).tidy()[NUMBERS]


@settings(max_examples=10)
@given(seeds, st.sampled_from([None, DESIGN]), st.sampled_from(["severe", "severity"]))
def test_row_order_changes_no_odds_ratio(seed, design, outcome):
    data = simulate(300, seed)
    shuffled = data.sample(frac=1, random_state=seed)
    pair = (ratios(rows, outcome, design=design) for rows in (data, shuffled))
    np.testing.assert_allclose(*pair, rtol=1e-6)


@settings(max_examples=10)
@given(seeds, st.floats(-6, 6))
def test_the_scale_of_the_weights_changes_no_odds_ratio(seed, power):
    data = simulate(300, seed)
    scaled = data.assign(weight=data["weight"] * 10**power)
    np.testing.assert_allclose(
        ratios(data, design=DESIGN), ratios(scaled, design=DESIGN), rtol=1e-6
    )


@given(seeds, st.integers(30, 200), st.sampled_from([None, cs.Design("weight")]))
def test_counts_and_shares_add_up(seed, n, design):
    data = simulate(n, seed)
    frame = cs.describe(data, "severe", VARIABLES, design=design, unknown="level").tidy()
    sums = frame.groupby("variable")[["n", "events", "share", "column_share:1"]].sum()
    np.testing.assert_allclose(sums, [[n, data["severe"].sum(), 1, 1]] * len(VARIABLES))
    assert (frame["n:0"] + frame["n:1"] == frame["n"]).all()


@given(seeds, st.integers(12, 40))
def test_tiny_samples_give_finite_odds_ratios_whose_intervals_agree_with_p(seed, n):
    data = simulate(n, seed)
    data.loc[:1, "severe"] = [0, 1]
    frame = cs.odds_ratios(data, "severe", VARIABLES, unknown="level").tidy()
    profiled = (frame["status"] == "separated") & frame["estimate"].notna()
    fitted = frame[(frame["status"] == "estimated") | profiled]
    assert (fitted["estimate"][profiled] < 1e6).all()
    assert np.isfinite(fitted[NUMBERS]).all(axis=None)
    assert (
        (fitted["p_value"] < 0.05) == ((fitted["conf_low"] > 1) | (fitted["conf_high"] < 1))
    ).all()


@pytest.mark.parametrize(("scale", "shift"), [(1, 2000), (1e6, 0), (1e-6, 0), (1e-3, 39)])
def test_the_units_of_a_number_change_no_test(scale, shift):
    data = crashes()[:80]
    moved = data.assign(speed=data["speed"] * scale + shift)
    plain, other = (cs.logit(rows, "severe", ["wet", "speed"]).tidy() for rows in (data, moved))
    np.testing.assert_allclose(plain["p_value"][1:], other["p_value"][1:], rtol=1e-6)
    assert set(other["method"]) == {"maximum likelihood"}


def test_large_models_held_sparse_give_the_same_answers(monkeypatch):
    def answers():
        fit = cs.logit(crashes(), "severe", VARIABLES, design=DESIGN)
        graded = cs.ordered_logit(crashes(), "severity", VARIABLES[:4], design=cs.Design("weight"))
        results = fit, fit.marginal_effects(), graded
        return pd.concat([result.tidy()[NUMBERS] for result in results])

    expected = answers()
    monkeypatch.setattr(terms, "DENSE_CELLS", 0)
    monkeypatch.setattr(terms, "_DENSE_COLUMNS_A_TERM", 0)
    np.testing.assert_allclose(answers(), expected, rtol=1e-7)


def test_a_cluster_for_each_row_is_the_same_as_no_clusters():
    data = simulate(1500).reset_index()
    designs = cs.Design("weight", "stratum"), cs.Design("weight", "stratum", "index")
    np.testing.assert_allclose(*(ratios(data, "severity", design=d) for d in designs), rtol=1e-7)


def test_a_stated_design_effect_widens_intervals_and_tests():
    data, plain, wide = crashes(), cs.Design("weight"), cs.Design("weight", design_effect=4)
    for analysis, shrinkage in ((cs.describe, 4), (cs.spearman, 2), (cs.odds_ratios, 2)):
        a, b = (analysis(data, "severe", ["light"], design=d).tidy() for d in (plain, wide))
        np.testing.assert_allclose(b["estimate"], a["estimate"])
        np.testing.assert_allclose(b["std_error"], 2 * a["std_error"])
        np.testing.assert_allclose(b["statistic"] * shrinkage, a["statistic"])


def clustered_sample(rng):
    """Return 60 clusters of 20 rows, with half of the non-events kept at twice the weight."""
    cluster = np.repeat(np.arange(60), 20)
    x = rng.random(len(cluster)) < rng.beta(2, 2, 60)[cluster]
    risk = np.where(x, 0.4, 0.2) * rng.uniform(0.3, 1.7, 60)[cluster]
    y = rng.random(len(cluster)) < risk
    data = pd.DataFrame({"y": y, "x": x, "c": cluster, "h": cluster // 6, "w": 2.0 - y})
    return data[y | (rng.random(len(y)) < 0.5)]


def test_design_based_intervals_cover_95_times_in_100():
    rng, design, covered = np.random.default_rng(1), cs.Design("w", "h", "c"), []
    truths = [np.log(0.4 / 0.6 / 0.25), 0.4, 0.05 / np.sqrt(0.25 * 0.21)]
    for _ in range(300):
        data = clustered_sample(rng)
        rows = [
            f(data, "y", ["x"], design=design).tidy().iloc[-1]
            for f in (cs.logit, cs.describe, cs.spearman)
        ]
        covered.append(
            [r["conf_low"] < t < r["conf_high"] for r, t in zip(rows, truths, strict=True)]
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.035)  # 2.8 simulation SEs


def test_model_based_intervals_cover_95_times_in_100():
    rng, covered = np.random.default_rng(2), []
    rho = 6 / np.pi * np.arcsin(0.3 / 2)  # of a bivariate normal with correlation 0.3
    for _ in range(300):
        x, z = rng.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], 300).T
        data = pd.DataFrame({"x": x, "z": z, "y": rng.random(300) < expit(0.5 * x - 1)})
        slope, rank = (
            cs.logit(data, "y", ["x"]).tidy().iloc[1],
            cs.spearman(data, "z", ["x"]).tidy().iloc[0],
        )
        covered.append([r["conf_low"] < t < r["conf_high"] for r, t in ((slope, 0.5), (rank, rho))])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize("design", [None, DESIGN])
def test_planted_instability_and_unequal_odds_are_found_where_they_are(design):
    data = simulate(6000, 3)
    swapped = (data["year"] == "2021") & (data["wet"] == "Yes")
    data["severe"] = np.where(swapped, 1 - data["severe"], data["severe"])
    data.loc[(data["wet"] == "Yes") & (data["severity"] == "Serious"), "severity"] = "Minor"
    data.loc[
        (data["wet"] == "No") & (data["severity"] == "Fatal") & (data.index % 2 == 0), "severity"
    ] = "Serious"
    order = ["None", "Minor", "Serious", "Fatal"]
    graded = cs.ordered_logit(data, "severity", ["wet", "belt"], order=order, design=design)
    stable = cs.stability(data, "severe", ["wet", "belt"], across="year", design=design)
    for result in (stable, graded.proportional_odds()):
        overall, wet, belt = result.tidy()["p_value"]
        assert max(overall, wet) < 0.001 < belt
