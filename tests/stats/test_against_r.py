"""Agreement with R, whose script and output are in reference/. The rows are simulated.

The tolerance is 1e-6 relative, unless a test gives its reason for another.
"""

import json

import numpy as np
import pytest
from inference_cases import FOLDER, crashes

import crashstats as cs

R = json.loads((FOLDER / "reference.json").read_text())
DATA = crashes()
MAIN = ["light", "wet", "speed"]
MODELS = {
    "main": {"variables": MAIN},
    "crossed": {"variables": MAIN, "interactions": [("light", "wet"), ("wet", "speed")]},
    "gaps": {"variables": ["light", "age", "belt"]},
}
DESIGNS = {
    "full": cs.Design("weight", "stratum", "cluster"),
    "weights": cs.Design("weight"),
    "strata": cs.Design("weight", "stratum"),
    "clusters": cs.Design(clusters="cluster"),
    **{
        rule: cs.Design("weight", "lonely", "cluster", lonely=rule)
        for rule in ("adjust", "average", "certainty")
    },
}
each_design = pytest.mark.parametrize("name", DESIGNS)


def same(ours, theirs, tolerance=1e-6):
    np.testing.assert_allclose(np.asarray(ours, float), theirs, rtol=tolerance)


def agrees(frame, expected, tolerance=1e-6):
    rows = frame[frame["status"] != "reference"] if "status" in frame else frame
    shared = [key for key in expected if key in rows and key != "n"]
    assert shared
    for key in shared:
        same(rows[key], expected[key], tolerance)


def first_row(outcome, variable, data=DATA, **options):
    return cs.describe(data, outcome, [variable], **options).tidy().iloc[:1]


@pytest.mark.parametrize("name", MODELS)
def test_logit_matches_glm_and_car(name):
    fit, expected = cs.logit(DATA, "severe", **MODELS[name]), R["glm"][name]
    agrees(fit.tidy(), expected)
    agrees(fit.glance(), expected)
    assert fit.glance().loc[0, ["n", "n_dropped"]].tolist() == [expected["n"], 900 - expected["n"]]
    same(fit.vif()["estimate"], expected["vif"])
    same(fit.joint_tests()["p_value"], expected["joint"])
    same(fit.predict(DATA[:20]), np.array(expected["predicted"], float))


def test_adjusted_odds_ratios_are_the_exponent_of_glm():
    frame = cs.odds_ratios(DATA, "severe", MAIN).tidy()
    rows = frame.query("model == 'adjusted' and status != 'reference'")
    for key in ("estimate", "conf_low", "conf_high"):
        same(rows[key], np.exp(R["glm"]["main"][key][1:]))


def test_marginal_effects_match_brute_force():
    agrees(cs.logit(DATA, "severe", **MODELS["crossed"]).marginal_effects().tidy(), R["marginal"])


def test_stability_matches_wald_tests_of_interactions():
    same(cs.stability(DATA, "severe", MAIN, across="year").tidy()["p_value"], R["stability"])


def test_firth_matches_logistf():
    agrees(cs.logit(DATA, "severe", ["rare", "light", "speed"]).tidy(), R["firth"])


def test_multinomial_logit_matches_multinom():
    fit = cs.multinomial_logit(DATA, "severity", MAIN)
    agrees(fit.tidy(), R["multinom"], 1e-5)  # R's BFGS stops that far from the maximum
    agrees(fit.glance(), R["multinom"])


def test_ordered_logit_matches_polr_and_brant():
    fit = cs.ordered_logit(DATA, "severity", MAIN)
    agrees(fit.tidy(), R["polr"], 1e-5)  # R uses BFGS, and a Hessian by differences
    agrees(fit.glance(), R["polr"])
    same(fit.predict(DATA[:5]), R["polr"]["predicted"])
    same(fit.proportional_odds().tidy()["statistic"][0], R["brant"])


@pytest.mark.parametrize(
    ("key", "outcome", "variable", "rows", "method"),
    [
        ("chisq", "severity", "light", 900, "Pearson"),
        ("chisq_2x2", "severe", "wet", 900, "Pearson"),
        ("chisq_gaps", "severe", "belt", 900, "Pearson"),
        ("wilcox", "severe", "speed", 900, "Wilcoxon"),
        ("wilcox_exact", "severe", "age", 60, "Wilcoxon"),
        ("kruskal", "severity", "speed", 900, "Kruskal"),
    ],
)
def test_descriptive_tests_match_r(key, outcome, variable, rows, method):
    row = first_row(outcome, variable, DATA[:rows])
    agrees(row, R["tests"][key])
    assert row["method"][0].startswith(method)


def test_sparse_tables_match_fisher_test():
    same(first_row("severe", "wet", DATA[:25])["p_value"], R["tests"]["fisher_2x2"])
    simulated = first_row("severe", "rare")["p_value"][0]
    assert simulated == pytest.approx(R["tests"]["fisher_3x2"], abs=0.015)  # 3 Monte Carlo SEs


def test_quartiles_rates_and_corrections_match_r():
    same(first_row("severe", "age").loc[0, ["median:1", "q1:1", "q3:1"]], R["quartiles"])
    dusk = cs.describe(DATA, "severe", ["light"]).tidy().iloc[2]
    same(dusk[["conf_low", "conf_high"]], R["wilson"])
    corrected = cs.describe(DATA, "severe", ["wet", "belt", "speed"], correction="holm").tidy()
    same(corrected.drop_duplicates("variable")["q_value"], R["holm"])


def test_spearman_matches_cor_test():
    for name, expected in R["spearman"].items():
        agrees(cs.spearman(DATA, "severity", [name]).tidy(), expected)
    same(cs.spearman(DATA, variables=["age", "speed"]).tidy()["estimate"], R["spearman_matrix"])
    same(cs.spearman(DATA, "age", ["speed"]).tidy()["estimate"], R["spearman_matrix"])


@each_design
def test_survey_logit_matches_svyglm(name):
    expected, df = R["survey"][name], R["survey"][name]["df"]
    fit = cs.logit(DATA, "severe", MAIN, design=DESIGNS[name])
    agrees(fit.tidy(), expected["logit"])
    assert fit.glance()["design_df"][0] == df
    same(fit.joint_tests()["statistic"][0], expected["joint"] * (df - 1) / (2 * df))
    gaps = cs.logit(DATA, "severe", **MODELS["gaps"], design=DESIGNS[name])
    agrees(gaps.tidy(), expected["gaps"])


@each_design
def test_totals_and_means_match_survey(name):
    expected, design = R["survey"][name], DESIGNS[name]
    agrees(cs.survey_total(DATA, ["light"], design=design).tidy(), expected["total"])
    agrees(cs.survey_mean(DATA, ["age"], design=design).tidy(), expected["mean"])
    shares = cs.survey_proportion(DATA, ["severe"], by="light", design=design).tidy()
    agrees(shares[shares["level"] == "1"], expected["rate_by"])
    same(shares.iloc[-1][["conf_low", "conf_high"]], expected["dusk"])


@pytest.mark.parametrize("name", ["full", "weights", "strata", "clusters", "certainty"])
def test_a_subgroup_in_few_clusters_keeps_the_whole_design(name):
    """The other rules for lonely strata differ: R applies them to the subgroup's strata alone."""
    expected, options = R["survey"][name], {"by": "rare", "design": DESIGNS[name]}
    agrees(cs.survey_mean(DATA, ["speed"], **options).tidy(), expected["mean_by"])
    agrees(cs.survey_total(DATA, ["speed"], **options).tidy(), expected["total_by"])


@each_design
def test_weighted_descriptives_match_survey(name):
    expected, design = R["survey"][name], DESIGNS[name]
    rates = cs.describe(DATA, "severe", ["light"], design=design).tidy()
    agrees(rates, expected["rate_by"])
    same(rates.iloc[2][["conf_low", "conf_high"]], expected["dusk"])
    agrees(first_row("severity", "light", design=design), expected["rao_scott"])
    agrees(first_row("severe", "rare", design=design), expected["rao_scott_empty_cell"])
    speed, age = (first_row("severe", variable, design=design) for variable in ("speed", "age"))
    same(speed.loc[0, ["p_value", "sd"]], [expected["rank_tied"], expected["sd"]])
    same(age.loc[0, ["median", "q1", "q3"]], expected["quartiles"])
    untied = DATA.assign(speed=DATA["speed"] + DATA.index / 1000)
    for outcome, key in (("severe", "rank"), ("severity", "rank_many")):
        same(first_row(outcome, "speed", untied, design=design)["p_value"], expected[key])


def test_survey_ordered_logit_matches_svyolr():
    fit = cs.ordered_logit(DATA, "severity", MAIN, design=DESIGNS["full"])
    agrees(fit.tidy(), R["svyolr"], 1e-5)  # R uses BFGS, and a Hessian by differences


def test_survey_spearman_and_multinomial_match_numerical_linearisation():
    design = DESIGNS["full"]
    agrees(cs.spearman(DATA, "severity", ["speed"], design=design).tidy(), R["survey_spearman"])
    fit = cs.multinomial_logit(DATA, "severity", ["light", "wet"], design=design)
    agrees(fit.tidy(), R["survey_multinom"], 1e-4)  # R's side is differences of BFGS fits


def test_crss_2021_gives_the_totals_of_the_survey_package(real_data):
    data = cs.read_table(real_data / "nhtsa/crss2021/accident.csv.zip")
    data["serious"] = data["MAXSEV_IM"].isin([3, 4])
    design = cs.Design("WEIGHT", "PSUSTRAT", "PSU_VAR")
    total = cs.survey_total(data, design=design).tidy().iloc[0]
    same(total[["estimate", "std_error", "df"]], [6_102_936.32, 297_232.42, 42], 1e-7)
    share = cs.survey_proportion(data, ["serious"], design=design).tidy().iloc[1]
    same(share[["estimate", "std_error"]], [0.0315413214, 0.0015812998], 1e-7)
