"""NHTSA's full 2021 zip was not at hand, so the study is tested on what is."""

import pandas as pd
import pytest
from nhtsa_zips import ACCIDENT, PERSON, VEHICLE, write_zip
from study_files import bundled, compute, context_of

import crashstats as cs
from crashstats.data.examples.hit_and_run import TABLE_3
from crashstats.data.nhtsa import CRSS_SHA256, CRSS_URL
from crashstats.data.sql import rows_where
from crashstats.study.coding import recode_predictors

STUDY = bundled("hit-and-run-crss-2021")
PAPER = STUDY.sensitivity.coding.variables


def test_the_study_names_the_same_zip_as_read_nhtsa():
    zip_file = STUDY.inputs["crashes"]
    assert (zip_file.url, zip_file.sha256) == (CRSS_URL.format(year=2021), CRSS_SHA256[2021])


@pytest.mark.parametrize("variables", [STUDY.variables, PAPER])
def test_both_codings_cover_every_code_of_the_manual(variables):
    assert len(variables) == 15
    for name, spec in variables.items():
        codes = pd.DataFrame({name: (ACCIDENT | VEHICLE | PERSON)[name]})
        assert recode_predictors({name: spec}, codes, "manual")[name].nunique() == len(spec.levels)


def test_the_study_runs_on_a_zip_of_the_same_layout(tmp_path):
    write_zip(tmp_path / STUDY.inputs["crashes"].path, crashes=1500)
    study = STUDY.model_copy(update={"models": ["gbdt", "logit"]})
    frames = {name: f.data for name, f in compute(study, context_of(study, tmp_path)).items()}
    steps = frames["exclusions"].set_index("step")
    assert steps.loc[["No person involved", "Blank outcome"], "n"].tolist() == [1499, 1498]
    assert frames["leakage"].query("leaks")["variable"].tolist() == ["AGE"]
    night = frames["odds_ratios"].query("variable == 'HOUR' and level == '18:00–05:59'")
    assert night.set_index("model").loc[["crude", "adjusted"], "conf_low"].min() > 1
    assert "recoded" in set(frames["sensitivity"]["protocol"])


def test_the_papers_coding_gives_its_counts_on_the_real_accident_file(real_data):
    crashes = cs.read_table(real_data / "nhtsa/crss2021/accident.csv.zip")
    crashes = crashes[~rows_where(STUDY.exclude[0].where, crashes, "The exclusion")]
    names = {
        "DAY_WEEK": "WD",
        "HOUR_IM": "H",
        "MONTH": "M",
        "REL_ROAD": "RR",
        "WEATHR_IM": "WT",
        "LGTCON_IM": "L",
    }
    coded = recode_predictors({name: PAPER[name] for name in names}, crashes, "accident.csv")
    for name, abbreviation in names.items():
        printed = [n for n, _ in TABLE_3[abbreviation].values()]
        assert coded[name].value_counts(sort=False).tolist() == printed
    sound = {name: spec for name, spec in STUDY.variables.items() if name in crashes}
    unknown = recode_predictors(sound, crashes, "accident.csv").isna().sum()
    assert (len(sound), unknown["HOUR"]) == (6, (crashes["HOUR"] == 99).sum())


def test_the_sound_coding_fits_the_real_fars_zip(real_data):
    crashes = cs.read_nhtsa(real_data / "nhtsa/fars2015/FARS2015PuertoRicoCSV.zip")
    variables = {name: spec for name, spec in STUDY.variables.items() if name != "VEH_ALCH"}
    coded = recode_predictors(variables, crashes, "FARS")  # FARS has DR_DRINK in VEH_ALCH's place
    assert coded["SEX"].value_counts().to_dict() == {"Male": 221, "Female": 58}
    assert coded[["AGE", "CARGO_BT", "SPEC_USE"]].isna().sum().tolist() == [18, 16, 17]
    assert (coded["ACC_TYPE"] == "Pedestrian or animal").sum() == 104
