"""Faults that similar packages have had, each with the right value worked by hand."""

import numpy as np
import pandas as pd
import pytest
from inference_cases import crashes

import crashstats as cs

DESIGN = cs.Design("weight", "stratum", "cluster")


def counted(**cells):
    """Return rows of x and y from each level's counts of non-events and events."""
    rows = [(x, y) for x, counts in cells.items() for y, n in enumerate(counts) for _ in range(n)]
    return pd.DataFrame(rows, columns=["x", "y"])


def text(result):
    return " ".join(repr(result).split())


def test_a_gap_in_one_column_drops_no_row_from_another():
    data = counted(a=(3, 1), b=(2, 2)).assign(z=["p", None, None, "p", "q", "q", "q", "p"])
    result = cs.describe(data, "y")
    assert result.tidy()["n"].tolist() == [4, 4, 3, 3, 2]
    assert result.tidy()["column_share:0"].tolist()[2:4] == pytest.approx([1 / 3, 2 / 3])
    assert "Percentages are of the column's rows where the variable is known" in text(result)


def test_every_kind_of_blank_is_unknown_but_the_text_none_is_a_level():
    values = pd.Series([None, np.nan, pd.NA, "", " ", "None", "N/A", "Unknown"], dtype=object)
    frame = cs.describe(pd.DataFrame({"x": values, "y": [0, 1] * 4}), "y").tidy()
    assert dict(zip(frame["level"], frame["n"], strict=True)) == {
        "N/A": 1,
        "None": 1,
        "Unknown": 1,
        "(Missing)": 5,
    }


def test_level_order_holds_in_rows_plots_and_the_reference():
    data = counted(**{">20": (5, 9), "<10": (8, 2), "10-20": (6, 6)})
    assert cs.describe(data, "y").tidy()["level"].tolist() == ["<10", "10-20", ">20"]
    data["x"] = pd.Categorical(data["x"], [">20", "<10", "10-20"])
    result = cs.odds_ratios(data, "y")
    assert result.tidy()["estimate"][:3].tolist() == pytest.approx([1, 10 / 72, 5 / 9])
    ticks = [tick.get_text() for tick in result.plot().axes[0].get_yticklabels()]
    assert ticks == ["x (vs >20)", "<10", "10-20"]


def test_a_level_absent_from_one_class_shows_a_zero_and_gets_a_seeded_test():
    data = counted(a=(9, 4), b=(7, 6), c=(3, 0))
    result = cs.describe(data, "y")
    assert "c 3 (10.3) 3 (15.8) 0 (0.0)" in text(result)
    assert "Monte Carlo (9,999 seeded draws)" in text(result)
    assert result.tidy()["p_value"][0] == cs.describe(data[::-1], "y").tidy()["p_value"][0]


def test_chi_square_has_no_yates_correction():
    statistic = cs.describe(counted(a=(20, 10), b=(10, 20)), "y").tidy()["statistic"][0]
    assert statistic == pytest.approx(4 * 25 / 15)


def test_standardised_differences_follow_their_formulas():
    data = counted(a=(30, 10), b=(10, 30))
    data["z"] = 2 * data["y"] + np.tile([1, -1], 40)
    found = cs.describe(data, "y", differences=True).tidy()["smd"]
    assert found[1:].tolist() == pytest.approx([0.5 / np.sqrt(3 / 16), 2 / np.sqrt(40 / 39)])


def test_weighted_and_unweighted_counts_are_labelled_apart():
    data = counted(a=(2, 2), b=(3, 1))
    result = cs.describe(data.assign(w=10 - 5 * data["y"]), "y", design=cs.Design("w"))
    assert "Rows, unweighted 8 5 3 Weighted total 65 50 15" in text(result)
    assert result.tidy().loc[0, ["rate_unweighted", "estimate"]].tolist() == pytest.approx(
        [1 / 2, 1 / 3]
    )


def test_separation_is_named_and_gets_firths_estimate():
    result = cs.logit(counted(a=(20, 10), b=(8, 0)), "y")
    row = result.tidy(exponentiate=True).iloc[2]
    assert (row["status"], row["method"]) == ("separated", "Firth")
    assert row["estimate"] == pytest.approx(0.5 / 8.5 / (10.5 / 20.5))
    assert row["std_error"] == pytest.approx(np.sqrt(1 / 0.5 + 1 / 8.5 + 1 / 10.5 + 1 / 20.5))
    assert "† Separation at x = b" in text(result)


def test_separation_at_the_reference_names_it():
    assert "Separation at x = a" in text(cs.logit(counted(a=(9, 0), b=(8, 5)), "y"))


def test_firths_multinomial_estimate_adds_a_half_to_each_cell():
    frame = cs.odds_ratios(counted(a=(9, 4, 6), b=(7, 5, 0)), "y").tidy()
    expected = [1, 5.5 / 7.5 / (4.5 / 9.5), 1, 0.5 / 7.5 / (6.5 / 9.5)]
    assert frame["estimate"][:4].tolist() == pytest.approx(expected)
    assert frame["status"][:4].tolist() == ["reference", "estimated", "reference", "separated"]


def test_separation_by_a_number_or_by_two_variables_together_is_found():
    a, b = np.random.default_rng(1).normal(size=(2, 60))
    data = pd.DataFrame({"a": a, "b": b, "one": a > 0, "both": a > b})
    assert cs.logit(data, "one", ["a"]).tidy()["status"][1] == "separated"
    frame = cs.odds_ratios(data, "both", ["a", "b"]).tidy()
    assert frame["status"].tolist() == ["estimated"] * 2 + ["separated"] * 2


def test_a_level_with_no_events_is_not_made_precise_by_a_design():
    frame = cs.logit(crashes(), "severe", ["rare"], design=DESIGN).tidy()
    assert frame["status"][3] == "separated"
    assert frame.loc[3, ["estimate", "conf_low", "p_value"]].isna().all()


def test_two_levels_that_both_lack_events_are_marked_and_the_reference_is_named():
    result = cs.logit(
        counted(a=(9, 0), b=(9, 0), c=(20, 10)).assign(w=1), "y", design=cs.Design("w")
    )
    assert result.tidy()["status"][2:].tolist() == ["separated"] * 2
    assert result.tidy()["estimate"][2:].isna().all()
    assert "Separation at x = a; x = b:" in text(result)


def test_an_ordered_logit_refuses_separation_by_name():
    with pytest.raises(cs.CrashstatsError, match="rare = c"):
        cs.ordered_logit(crashes(), "severity", ["rare", "wet"])


def test_aliased_and_empty_columns_are_named():
    data = counted(a=(20, 10), b=(10, 20))
    data = data.assign(twin=data["x"], flat=3.0, x=pd.Categorical(data["x"], ["none", "a", "b"]))
    result = cs.logit(data, "y")
    statuses = ["empty", "reference", "estimated", "reference", "aliased", "aliased"]
    assert result.tidy()["status"][1:].tolist() == statuses
    assert result.tidy()["estimate"][3] == pytest.approx(np.log(4))
    assert "Aliased, and so left out: twin = b; flat" in text(result)


@pytest.mark.parametrize("analysis", [cs.logit, cs.odds_ratios])
@pytest.mark.parametrize("codes", [(2, 1), ("No", "Yes")])
def test_the_event_is_never_guessed_and_always_stated(analysis, codes):
    data = counted(a=(20, 10), b=(10, 20))
    data["y"] = np.array(codes)[data["y"]]
    with pytest.raises(cs.CrashstatsError, match="Say which is the event"):
        analysis(data, "y")
    assert f"y = {codes[1]} against {codes[0]}" in text(analysis(data, "y", event=codes[1]))
    assert "4.00 (" in text(analysis(data, "y", event=codes[1]))
    assert "events" not in cs.describe(data, "y").tidy()


@pytest.mark.parametrize("analysis", [cs.describe, cs.spearman, cs.logit, cs.odds_ratios])
def test_blank_outcomes_are_counted_in_a_note(analysis):
    data = pd.DataFrame({"x": list("abababab"), "y": ["Y", "Y", "N", "N", "Y", None, "", None]})
    assert "no outcome: 3." in text(analysis(data, "y", event="Y"))
    with pytest.raises(cs.CrashstatsError, match="fill the blanks in"):
        analysis(data.replace("N", None), "y", event="Y")


def test_unknown_values_are_dropped_and_counted_or_kept_as_a_level():
    data = crashes()
    assert "104 more rows dropped" in text(cs.logit(data, "severe", ["belt"]))
    kept = cs.logit(data, "severe", ["belt", "age"], unknown="level")
    centred = (data["age"] - data["age"].mean()).fillna(0)
    filled = data.assign(belt=data["belt"].fillna("Unknown"), age=centred, gap=data["age"].isna())
    by_hand = cs.logit(filled, "severe", ["belt", "age", "gap"])
    np.testing.assert_allclose(kept.tidy()["p_value"].dropna(), by_hand.tidy()["p_value"].dropna())
    np.testing.assert_allclose(kept.predict(data), by_hand.predict(filled))


def test_a_lonely_stratum_is_named_and_degrees_of_freedom_are_printed():
    with pytest.raises(cs.CrashstatsError, match='only one cluster: "100", "101"'):
        cs.logit(crashes(), "severe", ["wet"], design=cs.Design("weight", "lonely", "cluster"))
    for analysis in (cs.describe, cs.spearman, cs.logit, cs.odds_ratios):
        assert "24 degrees of freedom" in text(
            analysis(crashes(), "severe", ["wet"], design=DESIGN)
        )


def test_rows_of_zero_weight_act_as_rows_outside_a_subgroup():
    data = crashes()
    out = data["year"] == "2019"
    zeroed = data.assign(weight=data["weight"].mask(out, 0))
    blanked = data.assign(severe=data["severe"].mask(out))
    for analysis in (cs.describe, cs.spearman, cs.odds_ratios):
        a, b = (
            analysis(rows, "severe", ["rare", "speed"], design=DESIGN).tidy()
            for rows in (zeroed, blanked)
        )
        np.testing.assert_allclose(
            a[["estimate", "p_value"]], b[["estimate", "p_value"]], rtol=1e-6
        )


def test_any_column_name_works():
    names = {"light": "C", "wet": "I", "speed": "vía máx - 1", "belt": 7, "severe": "Q('y')"}
    data, variables = crashes(), list(names)[:4]
    odd = cs.logit(
        data.rename(columns=names), "Q('y')", [names[v] for v in variables], interactions=[("C", 7)]
    )
    plain = cs.logit(data, "severe", variables, interactions=[("light", "belt")])
    np.testing.assert_allclose(odd.predict(data.rename(columns=names)), plain.predict(data))


def test_predictions_match_levels_by_name_and_refuse_new_ones():
    fit = cs.logit(counted(a=(3, 1), b=(1, 1)), "y")
    new = pd.DataFrame({"x": pd.Categorical(["b", None, "a"], ["b", "a", "z"])}, index=[5, 5, 2])
    np.testing.assert_allclose(fit.predict(new), [0.5, np.nan, 0.25])
    assert fit.predict(new).index.tolist() == [5, 5, 2]
    with pytest.raises(cs.CrashstatsError, match='"x" has a new level, "z"'):
        fit.predict(pd.DataFrame({"x": ["z"]}))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: cs.logit(d, "severe", ["Light"]), 'Did you mean "light"'),
        (lambda d: cs.logit("crashes.csv", "severe"), "must be a pandas DataFrame"),
        (lambda d: cs.logit(d[:0], "severe"), "no rows"),
        (lambda d: cs.logit(d, "severe", []), "no variables"),
        (lambda d: cs.logit(d, "severe", ["wet"], design="weight"), "must be a Design"),
        (lambda d: cs.logit(d, "severe", ["wet"], unknown="keep"), 'one of "level", "drop"'),
        (lambda d: cs.logit(d, "severe", ["wet"], interactions=["wet"]), "not a pair"),
        (lambda d: cs.logit(d, "severe", ["wet"], interactions=[("wet", "age")]), "not among"),
        (lambda d: cs.logit(d.assign(z=np.nan), "severe", ["z"]), 'unknown value.*"z"'),
        (lambda d: cs.multinomial_logit(d.astype({"age": str}), "severity", ["age"]), "limit"),
        (lambda d: cs.multinomial_logit(d, "severity", ["wet"], reference="fatal"), '"Fatal"'),
        (lambda d: cs.ordered_logit(d, "light", ["wet"]), "order="),
        (lambda d: cs.ordered_logit(d, "light", ["wet"], order=["Day"]), "every value"),
        (lambda d: cs.odds_ratios(d, "severe", ["wet"], adjust_for=["age"]), "adjust_for"),
        (lambda d: cs.describe(d, "severe", ["wet"], correction="hom"), '"holm"'),
        (lambda d: cs.describe(d, "light", ["wet"], percent="rate"), "event="),
        (lambda d: cs.stability(d.assign(z=1), "severe", ["wet"], across="z"), "two groups"),
        (lambda d: cs.survey_mean(d, ["wet"], design=DESIGN), "survey_proportion"),
        (lambda d: cs.survey_total(d, design=cs.Design("age")), "not a number in"),
        (lambda d: cs.survey_total(d.assign(z=1), design=cs.Design(clusters="z")), "No stratum"),
        (lambda d: cs.Design(lonely="remove"), "not a rule"),
        (lambda d: cs.Design(design_effect=0), "above zero"),
        (
            lambda d: cs.side_by_side(
                [cs.logit(d, "wet", ["age"], event=e) for e in ("Yes", "No")]
            ),
            "same outcome",
        ),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        call(crashes())


@pytest.mark.parametrize("design", [None, DESIGN])
def test_without_an_outcome_describe_gives_the_overall_column_alone(design):
    alone = cs.describe(crashes(), variables=["light", "speed", "belt"], design=design)
    beside = cs.describe(crashes(), "severe", ["light", "speed", "belt"], design=design)
    shared = ["variable", "level", "n", "share", "mean", "sd", "median"]
    pd.testing.assert_frame_equal(alone.tidy()[shared], beside.tidy()[shared])
    assert "p:" not in text(alone)


def test_several_values_may_make_one_event():
    data = counted(a=(6, 1, 2), b=(4, 3, 1))
    found = cs.odds_ratios(data, "y", event=[1, 2]).tidy().iloc[1]
    assert (found["outcome"], found["estimate"]) == ("1 or 2", pytest.approx((4 / 4) / (3 / 6)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: cs.describe(d, "y ~ x"), "Only regressions take a formula"),
        (lambda d: cs.logit("y ~ x", d), "after the data"),
        (lambda d: cs.logit(d, d.y), "by its name"),
        (lambda d: cs.logit(d, "y", labels=["x"]), "map columns to text"),
        (lambda d: cs.logit(d, "y").predict({"x": ["a"]}), "DataFrame"),
    ],
)
def test_a_habit_from_r_gets_a_pointer(call, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        call(counted(a=(3, 1), b=(2, 2)))


@pytest.mark.parametrize("order", ["abc", "bac", "cab"])
def test_a_marginal_effect_that_needs_an_empty_cell_is_not_given(order):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.choice(list("abc"), 600), "z": rng.choice(list("uv"), 600)})
    data = data.assign(y=rng.random(600) < 0.3).query("x != 'c' or z == 'u'")
    data["x"] = pd.Categorical(data["x"], list(order))
    found = cs.logit(data, "y", interactions=[("x", "z")]).marginal_effects().tidy()
    given = found[found["status"] == "estimated"]
    assert set(given["level"]) == (set() if order[0] == "c" else {order[1]})
    assert found.loc[found["status"] == "unseen", "estimate"].isna().all()
