import zipfile

import numpy as np
import pandas as pd
import pytest
from planted import planted

import crashstats as cs
from crashstats.core.sample import make_sample
from crashstats.errors import DataError
from crashstats.models.training.leakage import kept_variables, screen
from crashstats.models.training.splits import holdout


def reasons(data, outcome, variables=None, seed=1):
    sample = make_sample(data, outcome, variables)
    found = screen(sample.take(holdout(sample, 0.4, seed)[0]))
    return found[found["leaks"]].set_index("variable")["reason"].to_dict()


def test_each_kind_of_planted_leak_is_caught_and_strong_predictors_pass():
    data, rng = planted(5000, unknown=True), np.random.default_rng(1)
    fled = data["fled"] == 1
    data["licence"] = pd.Series("Full", data.index).mask(fled & (rng.random(5000) < 0.5))
    data["charge"] = np.where(fled ^ (rng.random(5000) < 0.03), "Fleeing", "Other")
    data["fine"] = rng.uniform(0, 100, 5000) + 100 * fled
    data["followed_up"] = fled | (rng.random(5000) < 0.25)
    data["strong"] = rng.normal(1.3 * fled)
    data["street"] = rng.integers(900, size=5000).astype(str)
    assert reasons(data, "fled") == {
        "licence": "unknown",
        "charge": "restates",
        "fine": "restates",
        "followed_up": "rules out",
    }


def test_a_leak_is_found_among_many_classes():
    data = planted(2000).assign(lanes=lambda d: d["age"].mask(d["road"] == "Rural"))
    assert reasons(data, "road") == {"lanes": "unknown"}


def test_a_flagged_variable_can_be_put_back():
    sample = make_sample(planted(500).assign(copy=lambda d: d["fled"]), "fled", ["copy"])
    assert kept_variables(screen(sample, ["copy"])) == ["copy"]
    with pytest.raises(DataError, match="keep_leaking"):
        kept_variables(screen(sample))
    with pytest.raises(DataError, match='Did you mean "copy"'):
        screen(sample, ["cpy"])


def test_crss_body_type_injury_and_alcohol_leak_and_time_of_day_does_not(real_data):
    unknown = {"BODY_TYP": [98, 99], "MAX_VSEV": [9], "VEH_ALCH": [9], "HOUR": [99]}
    columns = ["CASENUM", "VEH_NO", "HIT_RUN", "BODY_TYP", "MAX_VSEV", "VEH_ALCH"]
    data = pd.read_csv(
        real_data / "nhtsa/crss2020/combo.zip", usecols=columns, dtype={"CASENUM": str}
    )
    data = data.dropna().drop_duplicates(["CASENUM", "VEH_NO"])
    with zipfile.ZipFile(real_data / "nhtsa/crss2020/accident.csv.zip") as archive:
        hours = pd.read_csv(archive.open("accident.csv"), usecols=["CASENUM", "HOUR"])
    data = data.assign(CASENUM=data["CASENUM"].str.strip("'").astype("int64")).merge(hours)
    for name, codes in unknown.items():
        data[name] = data[name].mask(data[name].isin(codes)).astype("category")
    for seed in range(5):
        for rows in (data, data[data["VEH_NO"] == 1]):
            found = reasons(rows, "HIT_RUN", list(unknown), seed)
            assert found == dict.fromkeys(["BODY_TYP", "MAX_VSEV", "VEH_ALCH"], "unknown")


def test_montgomerys_actions_leak_and_location_does_not(real_data):
    data = pd.read_csv(real_data / "montgomery/non-motorists.csv", keep_default_na=False)
    data = data[data["At Fault"].isin(["Yes", "No"]) & (data["Pedestrian Type"] == "PEDESTRIAN")]
    found = reasons(data, "At Fault", ["Pedestrian Location", "Pedestrian Actions"])
    assert found == {"Pedestrian Actions": "restates"}


def test_a_difference_or_a_sum_that_restates_the_outcome_is_named_as_a_set():
    data, rng = planted(6000), np.random.default_rng(2)
    mild, serious = rng.poisson(1.5, 6000), rng.poisson(0.1, 6000)
    data = data.assign(victims=mild + serious, mild=mild, fled=serious > 0)
    assert reasons(data, "fled") == {"victims": "together", "mild": "together"}
    parts = dict(zip(["walkers", "riders", "drivers"], rng.poisson(0.15, (3, 6000)), strict=True))
    summed = planted(6000).assign(**parts, fled=sum(parts.values()) > 0)
    assert set(reasons(summed, "fled")) == set(parts)
    start = rng.uniform(0, 1000, 6000)
    timed = planted(6000).assign(
        start=start, end=lambda d: start + np.where(d.fled, 9, 1) + d.weight
    )
    assert reasons(timed, "fled") == {"start": "together", "end": "together"}


@pytest.mark.parametrize("seed", range(3))
def test_a_strong_graded_cause_stays_and_a_count_of_the_injured_goes(seed):
    rng = np.random.default_rng(seed)
    speed = rng.gamma(5, 9, 8000)
    died = rng.logistic(size=8000) < (speed - 75) / 7
    injured = np.where(died | (rng.random(8000) < 0.25), 1 + rng.poisson(0.6, 8000), 0)
    data = pd.DataFrame({"speed": speed, "band": pd.cut(speed, range(0, 300, 15)), "died": died})
    assert reasons(data, "died") == {}
    assert reasons(data.assign(injured=injured), "died", ["injured"]) == {"injured": "rules out"}


def test_sets_are_found_through_blanks_and_stray_values_and_in_many_parts():
    rng = np.random.default_rng(0)
    mild, serious = rng.poisson(1, 6000), rng.random(6000) < 0.03
    data = pd.DataFrame({"mild": mild, "victims": mild + serious, "serious": serious})
    both = {"mild": "together", "victims": "together"}
    assert (
        reasons(data.assign(victims=data.victims.mask(rng.random(6000) < 0.2)), "serious") == both
    )
    assert reasons(data.assign(victims=data.victims + (rng.random(6000) < 0.02)), "serious") == both
    ticks = rng.random((6000, 7)) < 0.04
    parts = pd.DataFrame(np.where(ticks, "Y", "N"), columns=list("ABCDEFG"))
    hurt = ticks.any(axis=1) | (rng.random(6000) < 0.03)
    assert set(reasons(parts.assign(hurt=hurt, mild=mild), "hurt")) == set("ABCDEFG")


def test_bands_are_graded_by_their_numbers_and_days_in_hospital_are_not():
    rng = np.random.default_rng(0)
    speed = rng.normal(75, 25, 8000).clip(0, 149)
    died = rng.logistic(size=8000) < (speed - 90) / 5
    bands = [f"{low:.0f} to {low + 15:.0f}" for low in speed // 15 * 15]
    days = rng.poisson(np.where(died, 3, 0.1))
    data = pd.DataFrame({"band": bands, "days": days, "died": died})
    assert reasons(data, "died", ["band"]) == {}
    assert reasons(data, "died", ["days"]) == {"days": "restates"}


def test_a_belt_that_is_blank_for_pedestrians_stays():
    rng = np.random.default_rng(0)
    walking, belt = rng.random(6000) < 0.15, rng.choice(["On", "Off"], 6000)
    died = rng.logistic(size=6000) < np.where(walking, 0, -3.5 + (belt == "Off"))
    data = pd.DataFrame({"walking": walking, "belt": np.where(walking, None, belt), "died": died})
    assert reasons(data, "died") == {}
    assert reasons(data, "died", ["belt"]) == {"belt": "unknown"}
    stray = data["belt"].mask(walking & (rng.random(6000) < 0.02), "Off")
    assert reasons(data.assign(belt=stray), "died") == {}


def test_a_flagged_variable_is_shown_in_the_model_and_out_of_it():
    data = planted(3000).assign(charge=lambda d: (d.fled == 1) ^ (d.index % 40 == 0))
    names = ["light", "speed", "charge"]
    result = cs.odds_ratios(data, "fled", names, adjust_for=cs.holdout(data, "fled", names))
    both = result.frames()["unscreened"]().set_index("model")["estimate"]
    for model, used in (("unscreened", names), ("adjusted", names[:2])):
        np.testing.assert_allclose(
            both[model], cs.logit(data, "fled", used).tidy(True)["estimate"][1:]
        )
    assert "With the flagged variables" in repr(result)


def test_barcelonas_victims_and_mild_injuries_are_named_together(real_data):
    data = cs.read_table(real_data / "agencies/barcelona-2017.csv.gz")
    data["serious"] = data["Serious injuries"] > 0
    names = ["Mild injuries", "Victims", "Vehicles involved", "Hour", "Weekday"]
    assert reasons(data, "serious", names) == dict.fromkeys(names[:2], "together")
