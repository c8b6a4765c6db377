import pytest
from study_files import bundled, loaded, sample_of

import crashstats as cs
from simulations.design_effects import coverages, covering_effect, variance_ratios

STUDY = bundled("hit-and-run-crss-2018")


def test_every_crash_is_kept_and_the_join_is_counted(real_data):
    result = loaded(STUDY, real_data)
    sample = sample_of(result)
    assert (len(sample), sample.y.sum()) == (48_443, 5_159)
    assert sample.weights @ sample.y == pytest.approx(810_245, abs=1)
    assert sample.predictors["A_BODY"].isna().sum() == 254
    assert result.steps.frame["n"].tolist() == [48_443, 48_443]
    assert "48,189 matched, and 254 kept without a match" in result.steps.frame["step"][1]


def test_the_stated_design_effects_are_those_that_cover_on_2020_and_2021(real_data):
    for kind, ratios in variance_ratios(real_data).groupby(level=0):
        stated = getattr(STUDY.design.design_effect, kind)
        assert stated == covering_effect(ratios)
        assert coverages(ratios, stated).mean() >= 0.95


def test_the_contrasts_that_one_kind_of_crash_replaces_are_no_findings(real_data):
    crashes = cs.read_table(real_data / "nhtsa/crss2018/ACC_AUX.csv")
    formula = 'A_HR ~ relevel(A_MANCOL, ref="2") + C(A_RELRD) + relevel(A_PED, ref="2") + C(A_TOD)'
    frame = cs.logit(crashes, formula, event=1).tidy().set_index(["variable", "level"])
    artefacts = frame.loc[[("A_RELRD", "4"), ("A_PED", "1"), ("A_MANCOL", "1")]]
    assert (artefacts["p_value"] < 1e-10).all() and set(artefacts["caution"]) == {"no overlap"}
    assert not artefacts["highlight"].any() and frame.loc[("A_TOD", "2"), "highlight"]
