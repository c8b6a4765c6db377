import pandas as pd
import pytest
from study_files import bundled, loaded, sample_of

import crashstats as cs
from crashstats.core.sample import make_sample
from crashstats.descriptive.describe import describe
from crashstats.models.regression.odds_ratios import odds_ratios

STUDY = bundled("hit-and-run-crss-2018")


def test_every_crash_is_kept_and_the_join_is_counted(real_data):
    result = loaded(STUDY, real_data)
    sample = sample_of(result)
    assert (len(sample), sample.y.sum()) == (48_443, 5_159)
    assert sample.weights @ sample.y == pytest.approx(810_245, abs=1)
    assert sample.predictors["A_BODY"].isna().sum() == 254
    assert result.steps.frame["n"].tolist() == [48_443, 48_443]
    assert "48,189 matched, and 254 kept without a match" in result.steps.frame["step"][1]


def variance_ratios(crashes, outcome):
    """Return full-design over weights-only variances: of rates by level, log odds, overall rate."""
    variables = {
        "night": ~crashes["HOUR_IM"].between(6, 17),
        "weekend": crashes["DAY_WEEK"].isin([1, 7]),
        "collision": crashes["MANCOL_IM"].replace({8: 7, 9: 11, 10: 11}).astype(str),
        "pedestrian or cyclist": crashes["PERNOTMVIT"] > 0,
        "place": crashes["REL_ROAD"].clip(upper=4).astype(str),
        "junction": crashes["RELJCT2_IM"].isin([2, 3]),
        "interstate": crashes["INT_HWY"] == 1,
    }
    data = crashes[["WEIGHT", "PSUSTRAT", "PSU_VAR"]].assign(y=outcome, all="all", **variables)
    errors = []
    for design in (cs.Design("WEIGHT", "PSUSTRAT", "PSU_VAR"), cs.Design("WEIGHT")):
        sample = make_sample(data, "y", [*variables, "all"], design=design)
        rates = describe(sample).query("role == 'level'")
        parts = {
            "rate": rates.query("variable != 'all'"),
            "odds": odds_ratios(sample.select(list(variables)), adjust_for=[]),
            "overall": rates.query("variable == 'all'"),
        }
        errors.append(pd.concat(parts)["std_error"])
    return (errors[0] / errors[1]) ** 2


def test_the_stated_design_effect_is_the_one_measured_on_2020_and_2021(real_data):
    ratios = []
    for year in (2020, 2021):
        crashes = cs.read_table(real_data / f"nhtsa/crss{year}/accident.csv.zip")
        worst = crashes["MAXSEV_IM"]
        for outcome in (worst.between(1, 5), worst.between(3, 4), crashes["ALCHL_IM"] == 1):
            ratios.append(variance_ratios(crashes, outcome))
    median = pd.concat(ratios).groupby(level=0).median().round(1)
    assert STUDY.design.design_effect == median["rate"]
    assert f"design effect of {median['rate']}." in STUDY.about
    assert f"was {median['odds']} for crude log odds" in STUDY.limits[0]
    assert f"was {median['overall']} for overall rates" in STUDY.limits[0]
