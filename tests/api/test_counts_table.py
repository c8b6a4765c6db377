"""A table of counts gives what its rows, repeated, would give."""

import numpy as np
import pandas as pd
import pytest
from inference_cases import crashes
from projects import crashstats
from study_files import project_with

import crashstats as cs

# Bickel, Hammel and O'Connell (1975), as in R's UCBAdmissions: by department, then men and women.
ADMITTED = [512, 89, 353, 17, 120, 202, 138, 131, 53, 94, 22, 24]
REJECTED = [313, 19, 207, 8, 205, 391, 279, 244, 138, 299, 351, 317]
CELLS = pd.MultiIndex.from_product([["Yes", "No"], list("ABCDEF"), ["Male", "Female"]])
BERKELEY = CELLS.to_frame(False, ["admit", "dept", "gender"]).assign(n=ADMITTED + REJECTED)
COLUMNS = ["severe", "severity", "light", "speed", "belt", "year", "stratum", "cluster"]
TABLE = crashes()[COLUMNS].assign(n=np.random.default_rng(0).integers(0, 4, 900))
VARIABLES = ["light", "speed", "belt"]
CALLS = {
    "describe": lambda data, **keys: cs.describe(data, "severe", VARIABLES, **keys),
    "overall": lambda data, **keys: cs.describe(data, variables=VARIABLES, **keys),
    "spearman": lambda data, **keys: cs.spearman(data, "severe", VARIABLES, **keys),
    "odds_ratios": lambda data, **keys: cs.odds_ratios(data, "severe", VARIABLES, **keys),
    "spline": lambda data, **keys: cs.logit(data, "severe ~ belt + ns(speed, 3)", **keys),
    "effects": lambda data, **keys: cs.logit(data, "severe", VARIABLES, **keys).marginal_effects(
        "year"
    ),
    "imputed": lambda data, **keys: cs.logit(data, "severe", VARIABLES, unknown="impute", **keys),
    "ordered": lambda data, **keys: cs.ordered_logit(data, "severity", VARIABLES, **keys),
    "counts": lambda data, **keys: cs.negative_binomial(data, "speed ~ light + belt", **keys),
    "stability": lambda data, **keys: cs.stability(
        data, "severe", VARIABLES, across="year", **keys
    ),
    "cart": lambda data, **keys: cs.cart(data, "severe", VARIABLES, where="speed > 20", **keys),
}


@pytest.mark.parametrize("design", [None, cs.Design(None, "stratum", "cluster")])
@pytest.mark.parametrize("name", CALLS)
def test_counts_equal_repeated_rows(name, design):
    counted = CALLS[name](TABLE, counts="n", design=design)
    repeated = CALLS[name](TABLE.loc[TABLE.index.repeat(TABLE.n)], design=design)
    assert repr(counted) == repr(repeated)
    pd.testing.assert_frame_equal(counted.tidy(), repeated.tidy(), rtol=1e-6)


def test_berkeleys_ratio_is_the_textbooks_at_any_size():
    row = cs.logit(BERKELEY, "admit", ["gender"], event="Yes", counts="n").tidy(True).iloc[-1]
    assert row[["estimate", "conf_low", "conf_high"]].astype(float).round(2).tolist() == [
        1.84,
        1.62,
        2.09,
    ]
    vast = BERKELEY.assign(n=BERKELEY.n * 10**6)
    fit = cs.logit(vast, "admit", ["gender"], event="Yes", counts="n")
    assert fit.tidy()["std_error"].iloc[-1] == pytest.approx(row["std_error"] / 1000)
    with pytest.raises(cs.CrashstatsError, match="a row for each case"):
        cs.cart(vast, "admit", counts="n")


def test_counts_given_as_weights_are_a_question():
    with pytest.raises(cs.CrashstatsError, match='counts="n"'):
        cs.logit(BERKELEY, "admit", ["gender"], event="Yes", design=cs.Design("n"))
    for design in (cs.Design("n", counts=False), cs.Design("n", clusters="dept")):
        assert (
            cs.logit(BERKELEY, "admit", ["gender"], event="Yes", design=design).glance()["n"][0]
            == 24
        )


def test_a_full_cross_table_is_a_question_whatever_else_it_holds():
    ages = pd.merge(BERKELEY, pd.DataFrame({"age": range(16, 90)}), how="cross")
    for table in (ages, BERKELEY.assign(share=BERKELEY.n / BERKELEY.n.sum())):
        with pytest.raises(cs.CrashstatsError, match="a table of counts"):
            cs.logit(table, "admit", ["gender"], event="Yes", design=cs.Design("n"))


@pytest.mark.parametrize("wrong", [-1, 1.5, None, "many"])
def test_a_count_that_is_no_count_is_named(wrong):
    data = BERKELEY.assign(n=[wrong, *BERKELEY.n[1:]])
    with pytest.raises(cs.CrashstatsError, match="not whole in 1 of the rows"):
        cs.describe(data, "admit", counts="n")


@pytest.mark.parametrize("role", ["counts", "weights"])
def test_a_study_takes_counts_and_asks_about_such_weights(role, tmp_path):
    study = {
        "outcome": {"column": "admit", "event": "Yes"},
        "variables": {"gender": {}},
        "design": {role: "n"},
        "analyses": {"main": {"use": "logit"}},
    }
    project = project_with(tmp_path, BERKELEY, study)
    ran = crashstats(project.root, "run", "--jobs", "1")
    if role == "weights":
        assert "Is this a table of counts?" in " ".join(ran.err.split())
        return
    assert pd.read_csv(project.tables("s") / "outcome.csv")["n"].sum() == 4526
    assert pd.read_csv(project.tables("s") / "main.csv")["std_error"].iloc[-1] == pytest.approx(
        0.0639, abs=1e-4
    )
