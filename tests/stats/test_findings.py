"""What may be named as a finding, and the intervals of thin and separated estimates."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inference_cases import FOLDER, crashes
from scipy import stats
from scipy.stats.contingency import association
from statsmodels.stats.multitest import multipletests

import crashstats as cs
from crashstats.inference.highlights import highlighted
from crashstats.present.exhibits import Labels
from crashstats.present.figures.forest import forest_plot

DESIGN = cs.Design("weight", "stratum", "cluster")


def table(**levels):
    """Each level's non-events and events."""
    rows = [(x, y, n) for x, counts in levels.items() for y, n in enumerate(counts)]
    return pd.DataFrame(rows, columns=["x", "y", "n"])


def words(result):
    return " ".join(repr(result).split())


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=12))
def test_highlights_are_holms(p_values):
    found = highlighted(pd.DataFrame({"p_value": p_values}))["highlight"]
    assert found.tolist() == (multipletests(p_values, method="holm")[1] < 0.05).tolist()


@pytest.mark.parametrize(
    ("reference", "level", "named"),
    [
        ((900, 20), (10, 10), True),
        ((900, 20), (10, 9), False),
        ((900, 20), (9, 30), False),
        ((900, 9), (50, 50), False),
    ],
)
@pytest.mark.parametrize("as_number", [False, True])
def test_a_finding_needs_ten_events_and_non_events_on_each_side(reference, level, named, as_number):
    data = table(a=reference, b=level)
    fit = cs.logit(data.assign(x=1 * (data.x == "b")) if as_number else data, "y", counts="n")
    assert fit.tidy()["p_value"].iloc[-1] < 1e-6
    assert len(fit.highlights()) == len(fit.marginal_effects().highlights()) == named
    assert ("‡" in repr(fit)) != named and "events per coefficient" in words(fit)


@pytest.mark.parametrize(("share", "occurs"), [(0.003, False), (0.5, True)])
def test_a_level_that_its_reference_never_meets_is_no_finding(share, occurs):
    rng = np.random.default_rng(0)
    alone = rng.random(20_000) < 0.3
    off_road = rng.random(20_000) < 0.5 * np.where(alone, 1, share)
    data = pd.DataFrame({"alone": alone, "off_road": off_road})
    fit = cs.logit(data.assign(y=rng.logistic(size=20_000) < 2 * off_road - 1.5 * alone - 1), "y")
    assert ("off_road" in set(fit.highlights()["variable"])) == occurs
    assert ("§" in repr(fit)) != occurs


def test_an_effect_at_an_age_of_zero_is_no_finding_until_age_is_centred():
    data = crashes().assign(age=lambda d: d.speed)
    data = pd.concat([data] * 20)
    for age, named in (("age", False), ("I(age - 45)", True)):
        fit = cs.logit(data, f"severe ~ wet * {age}")
        assert ("wet" in set(fit.highlights()["variable"])) == named


@pytest.mark.parametrize("clusters", [1, 2, 4, 16])
def test_a_level_in_few_clusters_has_t_on_its_effective_number(clusters):
    data = crashes().assign(place=lambda d: np.where(d.cluster % (32 // clusters) == 0, "b", "a"))
    totals = data.groupby(["place", "cluster"])["weight"].sum().groupby("place")
    k = totals.apply(lambda w: w.sum() ** 2 / (w**2).sum()).min()
    row = cs.logit(data, "severe ~ place", design=DESIGN).tidy().iloc[-1]
    rate = cs.describe(data, "severe", ["place"], design=DESIGN).tidy().iloc[-1]
    assert row["clusters"] == pytest.approx(k) and row["std_error"] > 0
    if clusters == 1:
        assert np.isnan([row["conf_low"], row["p_value"], rate["conf_low"]]).all()
        return
    multiplier = (
        stats.t.ppf(0.975, k - 1) * np.sqrt(k / (k - 1)) if k < 10 else stats.t.ppf(0.975, 24)
    )
    assert row["conf_high"] - row["estimate"] == pytest.approx(multiplier * row["std_error"])
    joint = cs.logit(data, "severe ~ place", design=DESIGN).joint_tests()["p_value"][0]
    assert joint == pytest.approx(row["p_value"])


def test_a_separated_level_has_logistfs_profile_and_no_part_in_the_joint_test():
    fit = cs.logit(crashes(), "severe ~ rare + light + speed")
    rows = fit.tidy().query("variable == 'rare'").set_index("level")
    expected = json.loads((FOLDER / "referee.json").read_text())["profile"]
    assert dict(rows.loc["c", list(expected)]) == pytest.approx(expected, rel=1e-5)
    assert fit.joint_tests()["p_value"][0] == pytest.approx(rows.loc["b", "p_value"])


def test_one_row_gives_no_estimate_and_makes_nothing_significant():
    rng = np.random.default_rng(0)
    x, year = rng.exponential(size=2000), rng.integers(1990, 2010, 2000).astype(float)
    x[0], year[0] = 15, np.nan
    data = pd.DataFrame({"x": x, "year": year, "y": rng.logistic(size=2000) < -2 * x})
    fit = cs.logit(data, "y", unknown="level")
    slope, lone = fit.tidy().query("variable == 'year'").to_dict("records")
    assert np.isnan(lone["estimate"]) and "No estimate" in repr(fit)
    assert fit.joint_tests()["p_value"][1] == pytest.approx(slope["p_value"])


def test_no_ratio_above_a_million_is_printed():
    fit = cs.logit(crashes().assign(speed=lambda d: d.speed / 1e4), "severe ~ speed")
    assert fit.tidy(True)["estimate"][1] > 1e6
    assert "000,000" not in repr(fit) and "not printed" in words(fit)


def test_three_design_effects_each_widen_their_own_estimates():
    effects = {"overall": 16, "levels": 9, "contrasts": 4}
    calls = {
        "overall": lambda d: cs.survey_proportion(crashes(), ["severe"], design=d),
        "levels": lambda d: cs.describe(crashes(), "severe", ["wet"], design=d, percent="rate"),
        "contrasts": lambda d: cs.logit(crashes(), "severe ~ speed", design=d),
    }
    for kind, call in calls.items():
        plain, wide = call(cs.Design("weight")), call(cs.Design("weight", design_effect=effects))
        ratio = wide.tidy()["std_error"] / plain.tidy()["std_error"]
        np.testing.assert_allclose(ratio**2, effects[kind])
        assert "approximate 95% CI" in repr(wide) and "weights-only 95% CI" in repr(plain)
        assert not {"approximate", "weights-only"} & set(repr(call(DESIGN)).split())
    with pytest.raises(cs.CrashstatsError, match="one for each of"):
        cs.Design("weight", design_effect={"overall": 2})


@given(st.permutations(["Dark", "Day", "Dusk"]))
def test_cramers_v_is_the_same_in_any_order_and_a_declared_order_is_ranked(order):
    data = crashes().assign(light=lambda d: pd.Categorical(d.light, order))
    found = cs.spearman(data, "severe", ["light", "wet", "speed"], ordered=False).tidy()
    assert found["metric"].tolist() == ["cramers_v", "rho", "rho"]
    assert found["estimate"][0] == pytest.approx(association(pd.crosstab(data.light, data.severe)))
    ranked = cs.spearman(
        data.assign(light=data.light.cat.as_ordered()), "severe", ["light"], ordered=False
    )
    assert ranked.tidy()["estimate"][0] == pytest.approx(
        stats.spearmanr(data.light.cat.codes, data.severe)[0]
    )
    assert cs.spearman(data, "severe", ["light"]).highlights().empty


def test_levels_that_differ_only_from_a_thin_one_are_no_findings():
    table = pd.DataFrame({"x": list("aabbcc"), "y": [0, 1] * 3, "n": [970, 30, 970, 30, 2, 4]})
    assert cs.describe(table, "y", counts="n").highlights().empty
    table.loc[3, "n"] = 90
    assert cs.describe(table, "y", counts="n").highlights()["level"].tolist() == ["a", "b"]


def test_a_reference_that_another_factor_repeats_gives_way_to_the_next_level():
    rng = np.random.default_rng(0)
    mode = rng.choice(["Afoot", "Bicycle", "Car", "Van"], 4000)
    role = np.where(mode == "Afoot", "Walker", rng.choice(["Driver", "Passenger"], 4000))
    data = pd.DataFrame(
        {"role": role, "mode": mode, "y": rng.random(4000) < 0.2 + (mode == "Van") / 4}
    )
    whole, riding = (
        cs.logit(rows, "y").tidy().set_index("level") for rows in (data, data[mode != "Afoot"])
    )
    assert whole.loc[["Afoot", "Bicycle"], "status"].tolist() == ["aliased", "reference"]
    levels = ["Car", "Van"]
    assert whole["estimate"][levels].tolist() == pytest.approx(riding["estimate"][levels].tolist())
    caption = forest_plot(cs.odds_ratios(data, "y").tidy(), Labels("y")).caption
    assert "in the adjusted model, that of mode is Bicycle." in caption
    assert cs.logit(data, "y").marginal_effects().tidy()["variable"].nunique() == 2
