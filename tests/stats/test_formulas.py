"""Formulas and their effects, against R (reference/formulas.R) and against columns made by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from inference_cases import FOLDER, crashes, stored_layout

import crashstats as cs
from crashstats.core import terms
from crashstats.core.formula import formula_columns
from crashstats.core.sample import make_sample
from crashstats.models.regression.classifier import fit_logit

R = json.loads((FOLDER / "formulas.json").read_text())
DATA = crashes()
KNOWN = DATA.dropna(subset="age")
DESIGN = cs.Design("weight", "stratum", "cluster")
FITS = {
    "square": lambda: cs.logit(DATA, "severe ~ light * wet + age + I(age^2) + log(speed)"),
    "spline": lambda: cs.logit(DATA, "severe ~ light + wet * ns(age, 3)"),
    "survey": lambda: cs.logit(DATA, "severe ~ light + wet * age + I(age**2)", design=DESIGN),
    "multinomial": lambda: cs.multinomial_logit(DATA, "severity ~ light + wet * ns(age, 2)"),
    "ordered": lambda: cs.ordered_logit(DATA, "severity ~ light * wet + ns(age, 2)"),
}


def text(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize("formula", R["glm"])
def test_a_formula_gives_the_fit_of_glm(formula):
    fit, expected = cs.logit(DATA, formula.replace("factor(", "C(")), R["glm"][formula]
    beyond_the_knots = DATA[:3].assign(age=[3, 40, 120], belt="On")
    np.testing.assert_allclose(fit.predict(beyond_the_knots), expected["predicted"], rtol=1e-6)
    assert fit.glance()["log_likelihood"][0] == pytest.approx(expected["log_likelihood"], 1e-9)
    rows = fit.tidy().query("status == 'estimated'")
    for key in ("estimate", "std_error"):  # R orders an interaction's cells the other way
        np.testing.assert_allclose(np.sort(rows[key]), np.sort(expected[key]), rtol=1e-6)


@pytest.mark.parametrize("name", FITS)
def test_effects_and_predictions_match_marginaleffects(name):
    fit = FITS[name]()
    ours = {
        "slopes": fit.marginal_effects(),
        "by": fit.marginal_effects(by="year"),
        "ages": fit.predictions("age", at=[20, 45, 70]),
        "lights": fit.predictions("light"),
    }
    for kind, result in ours.items():
        frame, theirs = result.tidy(), pd.DataFrame(R["effects"][name][kind])
        if "contrast" in theirs:
            theirs["level"] = theirs["contrast"].str.split(" - ").str[0].replace("dY/dX", np.nan)
        names = {"term": "variable", "group": "outcome", "year": "group", "light": "level"}
        theirs = theirs.rename(columns=names | {"age": "value"})
        keys = [k for k in ("variable", "level", "value", "outcome", "group") if k in theirs]
        both = theirs.merge(frame, on=keys, validate="1:1")
        assert len(both) == len(theirs)
        # R fits many classes by BFGS, and takes their Hessians and all gradients by differences.
        np.testing.assert_allclose(both["estimate_y"], both["estimate_x"], rtol=1e-5, atol=1e-7)
        np.testing.assert_allclose(both["std_error"], both["std.error"], rtol=1e-4)


@pytest.mark.parametrize("name", ["square", "ordered"])
def test_tables_and_plots_come_from_the_stored_frames(name):
    fit = FITS[name]()
    results = [fit, fit.marginal_effects("year"), fit.predictions("age"), fit.predictions("wet")]
    for result in results:
        assert stored_layout(result).rows == result.layout().rows
    curve, frame = fit.predictions("age").plot().axes[0].lines[-1], fit.predictions("age").tidy()
    np.testing.assert_allclose(curve.get_xydata(), frame[["value", "estimate"]][-25:] * [1, 100])
    points, frame = results[1].plot().axes[0].lines[0], results[1].tidy().dropna(subset="p_value")
    assert points.get_xdata()[0] == pytest.approx(100 * frame["estimate"].iloc[0])


def test_a_predictions_interval_is_that_of_its_log_odds():
    fit = cs.logit(DATA, "severe ~ wet")
    limits = fit.tidy().loc[0, ["conf_low", "conf_high"]].astype(float)
    dry = fit.predictions("wet").tidy().loc[0, ["conf_low", "conf_high"]].astype(float)
    np.testing.assert_allclose(dry, 1 / (1 + np.exp(-limits)))


@pytest.mark.parametrize(
    "light",
    [
        'relevel(light, ref="Day")',
        "relevel(factor(light), 'Day')",
        'C(light, Treatment("Day"))',
        'light + C(light, Treatment("Day"))',
        'C(light, Treatment(reference="Day"))',
        'C(light, contr.treatment("Day"))',
    ],
)
def test_each_way_to_state_a_reference(light):
    frame = cs.logit(DATA, f"severe ~ {light}").tidy(exponentiate=True)[1:]
    odds = DATA.groupby("light")["severe"].agg(lambda y: y.mean() / (1 - y.mean()))
    assert frame["level"].tolist() == ["Day", "Dark", "Dusk"]
    np.testing.assert_allclose(frame["estimate"], odds[frame["level"]] / odds["Day"])


def test_any_column_may_be_named():
    names = {"light": "C", "speed": "I", "age": "vía: máx ~ 1", "wet": "class", "belt": 7}
    odd = DATA.rename(columns=names | {"severe": "a b"})
    formula = "`a b` ~ C(C) + I + I(I^2) + log(`vía: máx ~ 1`) * class + `7`"
    plain = cs.logit(DATA, "severe ~ light + speed + I(speed^2) + log(age) * wet + belt")
    np.testing.assert_allclose(cs.logit(odd, formula).predict(odd), plain.predict(DATA))
    assert formula_columns(formula) == ["a b", "C", "I", "vía: máx ~ 1", "class", "7"]
    assert formula_columns("a:b + ns(log(c.d), df=3) + offset(log(e))") == ["a", "b", "c.d", "e"]


def test_tables_print_labels_and_no_code():
    labels = {"age": "Age", "speed": "Limit", "stratum": "Region", "wet": "Wet"}
    formula = "severe ~ C(stratum) + I(age^2) + log(speed) * wet + ns(weight, 2)"
    printed = text(cs.logit(DATA, formula, labels=labels))
    assert all(s in printed for s in ("Region", "Age²", "log(Limit) × Wet", "weight (spline)"))
    assert not any(code in printed for code in ("C(", "I(", "[T.", "ns("))


@pytest.mark.parametrize(
    "attempt",
    [
        "open('ran', 'w')",
        "I(open('ran', 'w'))",
        "{open('ran', 'w')}",
        "I(__import__('pathlib').Path('ran').touch())",
        "C(light, open('ran', 'w'))",
        "C(light, Treatment(open('ran', 'w')))",
        "ns(age, df=open('ran', 'w'))",
        "log(age, out=open('ran', 'w'))",
        "I(age.to_csv('ran'))",
        "I((lambda: open('ran', 'w'))())",
        "I([open('ran', 'w') for a in age])",
        "I(f'{open(1)}')",
        "age; open('ran', 'w')",
        "`age` + `open('ran', 'w')`",
        "I(age ** 9 ** 9 ** 9)",
        "(" * 5000 + "age" + ")" * 5000,
        " * ".join(f"x{at}" for at in range(40)),
    ],
    ids=range(17),
)
def test_a_formula_cannot_run_code(attempt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(cs.CrashstatsError):
        cs.logit(DATA, f"severe ~ {attempt}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("severe ~ log(speed - 20)", 'no finite value where "speed" is 20'),
        ("severe ~ log(light)", "holds levels"),
        ("severe ~ Light", 'Did you mean "light"'),
        ("severe ~ age^2", r"I\(x\^2\)"),
        ("severe ~ age - 1", "intercept"),
        ("severe ~ 0 + age", "intercept"),
        ("severe ~ .", "not allowed"),
        ("severe ~", "cannot be read"),
        ("~ age", "needs its outcome"),
        ("log(severe) ~ age", "left side"),
        ("severe ~ severe", "is the outcome"),
        ("severe ~ ns(age)", "not allowed"),
        ("severe ~ ns(stratum, 30)", "tied values"),
        ("severe ~ C(speed) + speed:wet", "both as a factor and as a number"),
        ("severe ~ relevel(light, 'day')", 'Did you mean "Day"'),
        ("severe ~ relevel(light, 'Day') + relevel(light, 'Dusk'):wet", "two reference"),
        ("severe ~ age + offset(speed)", "is a count"),
        ("severe ~ age * offset(speed)", "part of an interaction"),
    ],
)
def test_a_bad_formula_names_its_fault(formula, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        cs.logit(DATA, formula)


def test_new_rows_with_no_log_are_refused_and_unknown_ones_get_nan():
    fit = cs.logit(DATA, "severe ~ log(speed) + ns(age, 3)")
    assert fit.predict(KNOWN[:2].assign(age=[np.nan, 30])).isna().tolist() == [True, False]
    assert fit.predict(KNOWN[:1].assign(age=np.nan)).isna().all()
    with pytest.raises(cs.CrashstatsError, match='"speed" is 0'):
        fit.predict(KNOWN.assign(speed=0))


@pytest.mark.parametrize("formula", ["ns(age, 3)", "log(age) + I(age^2)"])
def test_unknown_as_a_level_leaves_the_known_rows_fit_alone(formula):
    kept, dropped = (cs.logit(DATA, f"severe ~ {formula}", unknown=u) for u in ("level", "drop"))
    rest = DATA.loc[DATA["age"].isna(), "severe"].mean()
    np.testing.assert_allclose(kept.predict(DATA), dropped.predict(DATA).fillna(rest))
    slopes = (fit.marginal_effects().tidy()[["estimate", "std_error"]] for fit in (kept, dropped))
    np.testing.assert_allclose(*slopes, rtol=1e-6)


def test_firths_fit_of_a_wide_factor_adds_a_half_to_each_cell():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.integers(0, 120, 900), "y": rng.random(900) < 0.2})
    cells = data.groupby("x")["y"]
    expected = (cells.transform("sum") + 0.5) / (cells.transform("size") + 1)
    np.testing.assert_allclose(cs.logit(data, "y ~ C(x)").predict(data), expected, rtol=1e-6)


def test_a_slope_within_a_level_that_has_one_value_is_not_given():
    data = KNOWN.assign(age=KNOWN["age"].where(KNOWN["wet"] == "No", 30.0))
    frame = cs.logit(data, "severe ~ wet * age").marginal_effects(by="wet").tidy()
    assert frame.query("variable == 'age'")["status"].tolist() == ["estimated", "unseen"]


def test_stability_takes_a_formula():
    by_hand = cs.stability(
        DATA.assign(z=np.log(DATA["age"])), "severe", ["wet", "z"], across="year"
    )
    stated = cs.stability(DATA, "severe ~ wet + log(age)", across="year")
    np.testing.assert_allclose(stated.tidy()["p_value"], by_hand.tidy()["p_value"])
    np.testing.assert_allclose(*(s.by_group().tidy()["estimate"] for s in (stated, by_hand)))


@pytest.mark.parametrize("sparse", [False, True])
def test_a_matrix_made_in_blocks_is_the_same(monkeypatch, sparse):
    whole = FITS["spline"]().marginal_effects().tidy()
    monkeypatch.setattr(terms, "_BLOCK_CELLS", 2000)
    if sparse:
        monkeypatch.setattr(terms, "DENSE_CELLS", 0)
        monkeypatch.setattr(terms, "_DENSE_COLUMNS_A_TERM", 0)
    fit = FITS["spline"]()
    assert (fit.statsmodels is None) == sparse
    pd.testing.assert_frame_equal(fit.marginal_effects().tidy(), whole)


@pytest.mark.parametrize("design", [None, DESIGN])
def test_statsmodels_results_are_those_of_the_rows(design):
    fit = cs.logit(DATA, "severe ~ light + wet", design=design)
    rows, results = fit.tidy().query("status == 'estimated'"), fit.statsmodels
    np.testing.assert_allclose([results.params, results.bse], rows[["estimate", "std_error"]].T)
    assert results.df_resid == pytest.approx(900 - 4) and "light = Dusk" in str(results.summary())
    assert design or results.llf == pytest.approx(fit.glance()["log_likelihood"][0])


@pytest.mark.parametrize("outcome", ["severe", "severity"])
def test_the_logit_of_compare_is_the_logit(outcome):
    variables = ["light", "rare", "age", "belt"]
    sample = make_sample(DATA, outcome, variables, design=DESIGN)
    fit = cs.multinomial_logit(DATA, outcome, variables, design=DESIGN, unknown="level")
    predicted = fit_logit(sample, seed=1).predict_proba(sample.predictors)
    np.testing.assert_allclose(predicted, fit.predict(DATA))


def test_the_logit_of_compare_matches_levels_by_name():
    model = fit_logit(make_sample(DATA, "severe", ["light"]), seed=1)
    new = pd.DataFrame({"light": pd.Categorical(["Dusk", "Fog", None], ["Fog", "Dusk"])})
    rates = DATA.groupby("light")["severe"].mean()
    np.testing.assert_allclose(model.predict_proba(new)[:, 1], rates[["Dusk", "Dark", "Day"]])


def test_the_logit_of_compare_scores_rows_and_classes_that_training_lacked():
    sample = make_sample(DATA, "severity", ["belt", "age"])
    train = sample.take(sample.predictors.notna().all(axis=1).to_numpy() & (sample.y != 1))
    predicted = fit_logit(train, seed=1).predict_proba(sample.predictors)
    assert not predicted[:, 1].any() and np.allclose(predicted.sum(axis=1), 1)
