"""Poisson and negative binomial models: against R (reference/counts.R), and planted truths."""

import json

import numpy as np
import pandas as pd
import pytest
from inference_cases import FOLDER, stored_layout

import crashstats as cs

R = json.loads((FOLDER / "counts.json").read_text())
SEGMENTS = pd.read_csv(FOLDER / "segments.csv")
FORMULA = "crashes ~ log(aadt) + area * curves"
DESIGN = cs.Design("weight", "stratum", "cluster")
each_model = pytest.mark.parametrize("name", ["poisson", "negative_binomial"])


def text(result):
    return " ".join(repr(result).split())


def agrees(fit, expected):
    ours = dict(fit.tidy().query("status != 'reference'").items()) | dict(fit.glance().iloc[0])
    ours["predicted"] = fit.predict(SEGMENTS[:5])
    for key, values in expected.items():
        np.testing.assert_allclose(ours[key], values, rtol=1e-6, err_msg=key)


@each_model
def test_a_fit_matches_glm_with_an_exposure_or_an_offset(name):
    agrees(getattr(cs, name)(SEGMENTS, FORMULA, exposure="length"), R[name])
    agrees(getattr(cs, name)(SEGMENTS, f"{FORMULA} + offset(log(length))"), R[name])


@each_model
def test_a_survey_fit_matches_svyglm(name):
    fit = getattr(cs, name)(SEGMENTS, FORMULA, exposure="length", design=DESIGN)
    agrees(fit, R[f"survey_{name}"])
    assert np.isnan(fit.glance()["log_likelihood"][0]) and "18 degrees of freedom" in text(fit)


def test_raw_traffic_volumes_and_their_squares_converge():
    fit = cs.negative_binomial(SEGMENTS, "crashes ~ aadt + I(aadt^2)", exposure="length")
    agrees(fit, R["raw"])


def test_effects_match_marginaleffects():
    fit = cs.negative_binomial(SEGMENTS, FORMULA, exposure="length")
    for result, key in ((fit.marginal_effects(), "slopes"), (fit.predictions("area"), "areas")):
        ours = result.tidy().query("status != 'reference'")[["estimate", "std_error"]]
        np.testing.assert_allclose(ours, pd.DataFrame(R[key]), rtol=1e-4)  # R differences twice
    assert "the expected count of crashes" in text(fit.marginal_effects())


def test_washingtons_segments_give_the_known_answer(real_data):
    roads = cs.read_table(real_data / "frequency/washington_roads.rda")
    fit = cs.negative_binomial(roads, "Total_crashes ~ lnaadt + speed50 + offset(lnlength)")
    assert fit.tidy()["estimate"].tolist() == pytest.approx([-8.895859, 1.124417, -0.567720], 1e-6)
    assert 1 / fit.glance()["dispersion"][0] == pytest.approx(2.490707, 1e-6)
    assert fit.glance()["log_likelihood"][0] == pytest.approx(-1090.559108, abs=1e-6)


def test_the_84_intersections_give_the_known_answer(real_data):
    sites = cs.read_table(real_data / "frequency/calmich-intersections.xlsx")
    fit = cs.negative_binomial(sites, "ACCIDENT", exposure="AADT1").glance().iloc[0]
    assert 1 / fit["dispersion"] == pytest.approx(2.192, abs=5e-4)
    assert 2 * fit["log_likelihood"] == pytest.approx(-301.719, abs=5e-4)


def test_repeated_rows_give_rates_worked_by_hand():
    sites = pd.DataFrame(
        {"x": list("aaabbb"), "y": [1, 1, 4, 3, 3, None], "km": [1, 1, 2, 1, 1, 0]}
    )
    fit = cs.poisson(sites, "y", exposure="km")
    row = fit.tidy(exponentiate=True).iloc[2]
    assert row[["estimate", "std_error", "n", "events"]].tolist() == pytest.approx(
        [(6 / 2) / (6 / 4), np.sqrt(1 / 6 + 1 / 6), 2, 6]
    )
    assert "no outcome: 1." in text(fit)
    overall = cs.poisson(sites, "y ~ 1", exposure="km")
    assert overall.predict(sites[:1])[0] == pytest.approx(2) and "12 events" in text(overall)


def test_a_row_with_no_exposure_is_dropped_even_where_unknown_is_a_level():
    gaps = SEGMENTS.assign(length=SEGMENTS["length"].mask(SEGMENTS.index < 7))
    fit = cs.poisson(gaps, FORMULA, exposure="length", unknown="level")
    assert fit.glance()["n_dropped"][0] == 7 == fit.predict(gaps).isna().sum()


def test_with_no_overdispersion_the_fit_is_poissons():
    even = SEGMENTS.assign(crashes=np.random.default_rng(1).binomial(6, 0.5, len(SEGMENTS)))
    fit = cs.negative_binomial(even, FORMULA)
    pd.testing.assert_frame_equal(fit.tidy(), cs.poisson(even, FORMULA).tidy())
    assert fit.glance()["dispersion"][0] == 0 and "found no overdispersion" in text(fit)
    assert "too narrow" not in text(cs.poisson(even, FORMULA))
    assert "too narrow" in text(cs.poisson(SEGMENTS, FORMULA))


def test_the_table_and_plot_are_of_rate_ratios():
    fit = cs.negative_binomial(SEGMENTS, FORMULA, exposure="length", labels={"length": "Miles"})
    assert f"{np.exp(R['negative_binomial']['estimate'][1]):.2f}" in text(fit)
    assert "RR (95% CI)" in text(fit) and "The offset is log(Miles)." in text(fit)
    assert "odds" not in (text(fit) + text(cs.side_by_side([fit, fit]))).lower()
    assert fit.plot().get_supxlabel() == "Rate ratio"
    assert stored_layout(fit) == fit.layout()


@pytest.mark.parametrize(
    ("name", "k"), [("poisson", 0), ("negative_binomial", 0), ("negative_binomial", 0.8)]
)
def test_intervals_cover_a_planted_effect(name, k):
    rng, covered = np.random.default_rng(1), []
    means = SEGMENTS.eval("length * exp(-6 + 0.7 * log(aadt) + 0.1 * curves)")
    for _ in range(150):
        sites = SEGMENTS.assign(y=rng.poisson(means * (rng.gamma(1 / k, k, 300) if k else 1)))
        frame = getattr(cs, name)(sites, "y ~ log(aadt) + curves", exposure="length").tidy()
        covered += list(
            (frame["conf_low"][1:] < [0.7, 0.1]) & (frame["conf_high"][1:] > [0.7, 0.1])
        )
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


@each_model
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"crashes": lambda d: d["crashes"].mask(d.index == 4, -1)}, 'negative.*index "4"'),
        ({"crashes": lambda d: d["crashes"] + 0.5}, "not a whole number in 300"),
        ({"crashes": "many"}, "must hold counts"),
        ({"crashes": 0}, "zero in every row"),
        ({"crashes": lambda d: d["crashes"] * (d["area"] != "Town")}, '"area = Town".*no finite'),
        ({"length": lambda d: d["length"].mask(d.index == 9, 0)}, 'zero or negative.*index "9"'),
        ({"length": "long"}, "must hold numbers"),
        ({"aadt": 0}, 'no finite value where "aadt" is 0'),
    ],
)
def test_bad_input_names_its_cause(name, change, message):
    with pytest.raises(cs.CrashstatsError, match=message):
        getattr(cs, name)(SEGMENTS.assign(**change), FORMULA, exposure="length")
