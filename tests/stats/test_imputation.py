"""Multiple imputation against R's mice, and the rule by which a study treats unknown values."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inference_cases import FOLDER, SEVERITY, crashes, simulate

import crashstats as cs
from crashstats.inference.pooling import Hypothesis, pooled_test, rubin
from crashstats.models.imputation.chains import completed
from crashstats.models.imputation.conditionals import Equations

R = json.loads((FOLDER / "referee.json").read_text())
FORMULA = "severe ~ light + wet + speed + belt"


def with_gaps():
    """The rows of referee.R."""
    data, row = crashes(), np.arange(900)
    light = row % 10 < np.where((data.severe == 1) & (data.wet == "Yes"), 6, 2)
    speed = row % 7 < np.where(data.severe == 1, 3, 1)
    return data.assign(light=data.light.mask(light), speed=data.speed.mask(speed))


def confounded(share, rows=4000, seed=0):
    """Night matters. Wet does not, but seems to among complete cases."""
    rng = np.random.default_rng(seed)
    night, wet, drunk = rng.random((3, rows)) < 0.4
    severe = rng.logistic(size=rows) < -1 + night + drunk
    gaps = rng.random(rows) < np.where(wet & ~severe, min(2.5 * share, 0.95), 0.5 * share)
    drunk = pd.Series(np.where(drunk, "Yes", "No")).mask(gaps)
    return pd.DataFrame({"night": night, "wet": wet, "drunk": drunk, "severe": severe})


def test_rubins_rules_and_the_pooled_test_match_mice():
    expected = R["pooling"]
    estimates, covariances = np.array(expected["estimates"]), np.array(expected["covariances"])
    found = rubin(estimates, np.einsum("ijj->ij", covariances), 24)
    np.testing.assert_allclose(found, [expected[k] for k in ("estimate", "std_error", "df")], 1e-6)
    light = [
        Hypothesis(b[1:3], v[1:3, 1:3], np.full(2, np.inf))
        for b, v in zip(estimates, covariances, strict=True)
    ]
    test = pooled_test(light, np.inf)
    assert {key: test[key] for key in expected["joint"]} == pytest.approx(expected["joint"], 1e-6)


def test_the_whole_imputation_agrees_with_mice_within_its_random_error(monkeypatch):
    """mice's logit for several levels draws no coefficients, so its errors are a little smaller."""

    def means():
        fits = (cs.logit(with_gaps(), FORMULA, unknown="impute", seed=seed) for seed in range(8))
        frames = pd.concat(fit.tidy().query("status == 'estimated'") for fit in fits)
        return frames.groupby(level=0)[["estimate", "std_error"]].mean()

    proper, errors, drawn = means(), np.array(R["imputed"]["std_error"]), Equations.drawn
    assert (np.abs(proper["estimate"] - R["imputed"]["estimate"]) < 0.25 * errors).all()
    assert (proper["std_error"] > 0.97 * errors).all()
    still = SimpleNamespace(normal=lambda size: np.zeros(size))
    monkeypatch.setattr(
        Equations, "drawn", lambda own, rows, rng: drawn(own, rows, rng if own.linear else still)
    )
    ours = means()
    np.testing.assert_allclose(ours["std_error"], errors, rtol=0.08)
    complete = cs.logit(with_gaps(), FORMULA).tidy().query("variable == 'wet'")["estimate"].iloc[1]
    assert abs(complete - R["imputed"]["estimate"][3]) > 2 * errors[3]


@pytest.mark.parametrize(
    "fit",
    [
        lambda **keys: cs.ordered_logit(
            with_gaps(), "severity ~ light + speed", order=SEVERITY, **keys
        ),
        lambda **keys: cs.multinomial_logit(with_gaps(), "severity ~ light + speed", **keys),
        lambda **keys: cs.poisson(with_gaps(), "severe ~ light + ns(speed, 2)", **keys),
        lambda **keys: cs.logit(with_gaps(), "severe ~ light * wet + log(speed)", **keys),
    ],
)
def test_every_regression_pools_its_effects_and_has_no_likelihood(fit):
    result = fit(unknown="impute", design=cs.Design("weight", "stratum", "cluster"))
    glance = result.glance().iloc[0]
    assert (glance["n"], glance["n_dropped"]) == (900, 0) and np.isnan(glance["log_likelihood"])
    assert result.statsmodels is None and "Rubin's rules" in " ".join(repr(result).split())
    effects = result.marginal_effects(by="year").tidy().query("status == 'estimated'")
    assert (effects["df"].dropna() < 24).all() and len(effects["df"].dropna())
    assert result.predictions("light").tidy()["conf_low"].notna().all()
    assert result.joint_tests()["p_value"].between(0, 1).all()


@given(st.integers(0, 10_000))
def test_an_imputation_changes_only_the_gaps_and_draws_only_values_that_were_seen(seed):
    data = simulate(120, seed)
    fits = cs.logit(data, "severe ~ age + belt", unknown="impute", seed=seed).fits
    filled = completed(fits.frame.sample, fits.imputations[0]).predictors
    for name in ("age", "belt"):
        known = data[name].notna()
        assert (filled[name][known] == data[name][known]).all()
        assert filled[name].isin(data[name][known]).all()


def test_the_same_seed_gives_the_same_imputations_and_no_gaps_the_plain_fit():
    first, again, other = (
        cs.logit(with_gaps(), FORMULA, unknown="impute", seed=s) for s in (1, 1, 2)
    )
    assert first.tidy().equals(again.tidy()) and not first.tidy().equals(other.tidy())
    plain, imputed = (cs.logit(crashes(), "severe ~ wet", unknown=u) for u in ("drop", "impute"))
    assert plain.tidy().drop(columns="unknown").equals(imputed.tidy().drop(columns="unknown"))


@pytest.mark.parametrize("spelled", [None, "Does not apply"])
@pytest.mark.parametrize("unknown", ["impute", "auto"])
def test_a_belt_that_does_not_apply_is_a_level_and_is_never_imputed(spelled, unknown):
    data = crashes().assign(walking=np.arange(900) % 4 == 0)
    data["belt"] = data["belt"].mask(data["walking"], spelled)
    frame = cs.logit(data, "severe ~ belt + walking", unknown=unknown).tidy()
    sizes = frame[frame["variable"] == "belt"].set_index("level")["n"]
    assert sizes["Does not apply"] == 225
    assert sizes.sum() == (
        900 if unknown == "impute" else 225 + data.belt.isin(["On", "Off"]).sum()
    )


@pytest.mark.parametrize("unknown", ["impute", "auto"])
@pytest.mark.parametrize(("group", "applies"), [("North", True), ("Pedestrian", False)])
def test_a_confounder_that_one_force_did_not_collect_is_unknown(group, applies, unknown):
    rng = np.random.default_rng(0)
    drunk, groups = rng.random(20_000) < 0.5, rng.choice([group, "South", "West"], 20_000)
    night, severe = (rng.logistic(size=20_000) < 2 * drunk - 1 for _ in range(2))
    known = np.where(groups == group, None, np.where(drunk, "Yes", "No"))
    data = pd.DataFrame({"night": night, "group": groups, "drunk": known, "severe": severe})
    frame = cs.logit(data, "severe", unknown=unknown).tidy().set_index("level")
    assert ("Does not apply" not in frame.index) == applies
    assert (frame.loc["True", "conf_low"] < 0 < frame.loc["True", "conf_high"]) == applies


@pytest.mark.parametrize("unknown", ["impute", "auto"])
def test_a_box_left_unticked_is_neither_imputed_nor_dropped(unknown):
    data = crashes().assign(box=np.where(np.arange(900) % 3, None, "Y"))
    frame = cs.logit(data, "severe ~ box", unknown=unknown).tidy()
    assert frame["n"].tolist() == [900, 300, 600]


@pytest.mark.parametrize(
    ("share", "treatment", "compared"),
    [(0.05, "drop", False), (0.3, "drop", True), (0.95, "impute", True)],
)
def test_a_study_keeps_complete_cases_unless_they_are_under_half(share, treatment, compared):
    data = confounded(share)
    fit = cs.logit(data, "severe", unknown="auto")
    assert fit.tidy()["estimate"].equals(
        cs.logit(data, "severe", unknown=treatment).tidy()["estimate"]
    )
    assert ("treatments" in fit.frames()) == compared
    if compared:
        assert set(fit.frames()["treatments"]()["model"]) == {"drop", "impute", "level"}
        assert all(
            name in repr(fit) for name in ("Complete cases", "Imputed", "Unknown as a level")
        )


def test_a_finding_needs_complete_cases_and_imputation_to_agree():
    data = confounded(0.3)
    assert "wet" in set(cs.logit(data, "severe").highlights()["variable"])
    fit = cs.logit(data, "severe", unknown="auto")
    for result in (fit, fit.marginal_effects(), cs.odds_ratios(data, "severe", unknown="auto")):
        assert set(result.highlights()["variable"]) == {"night", "drunk"}
        assert "treatments differ" in set(result.tidy()["caution"])
