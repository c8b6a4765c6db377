import functools
import json

import numpy as np
import pandas as pd
import pytest
from study_files import bundled, compute, context_of, loaded

import crashstats as cs
from crashstats.analyses.spacing.rules import leaf_evidence
from crashstats.analyses.spacing.scenarios import Scenario, fit_scenario
from crashstats.core.sample import make_sample
from crashstats.data.examples import severity as example
from crashstats.data.examples.severity import simulate
from crashstats.fusion.area import map_frames
from crashstats.fusion.places import Places
from crashstats.models.training.splits import holdout
from crashstats.study.presets.spacing import SpacingStudy

STUDY = bundled("example-severity").model_copy(update={"resamples": 30})


@pytest.fixture(scope="module")
def corridor(tmp_path_factory):
    """The corridor of a seed, through the real fusion."""

    @functools.cache
    def fused(seed):
        made, path = simulate(seed), tmp_path_factory.mktemp("land") / "land.geojson"
        path.write_text(json.dumps(made.land_use))
        tables = made.tables | {"traffic": made.tables["vehicles"], "land_use": path}
        sources = {
            role: cs.Source(
                tables[role],
                **getattr(STUDY.fusion, role).model_dump(exclude_unset=True),
                **STUDY.inputs[role].model_dump(include={"crs", "timezone"}),
            )
            for role in STUDY.fusion.inputs
        }
        data = cs.fuse(**sources).tidy().dropna(subset="distance_m")
        return data.assign(severe=data.severity.isin(["Serious", "Fatal"]))

    return fused


def evidence(data, seed):
    sample = make_sample(data, "severe", list(STUDY.variables))
    scenario = Scenario(3000, *map(sample.take, holdout(sample, 0.3, seed)))
    fitted = fit_scenario(scenario, STUDY.cart, STUDY.seed)
    return leaf_evidence(fitted, STUDY.cart, STUDY.seed, STUDY.resamples), fitted.tree, sample


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_main_planted_rules_come_back_stable_near_their_thresholds(corridor, seed):
    leaves, tree, sample = evidence(corridor(seed), seed)
    rules, leaf = tree.to_frames()["rules"], tree.leaf_of(sample.predictors)
    severe = leaves[leaves.predicted == "True"]
    stable = rules[rules.node.isin(severe.node[severe.stable])]
    spread = stable[(stable.variable == "speed_sd") & (stable.relation == ">")]
    assert (abs(spread.threshold - example.SPEED_SD) < 1.5).any()
    # A tree may say "wasteland" by ruling the other large classes out.
    assert (sample.predictors.land_use[np.isin(leaf, spread.node)] == "Wasteland").mean() > 0.75
    assert "Faded" in set(stable.level)


def test_the_rare_heat_rule_comes_back_more_often_than_not(corridor):
    """It covers about 2% of crashes, so pruning sometimes removes it."""
    found = []
    for seed in (1, 2, 3):
        rules = evidence(corridor(seed), seed)[1].to_frames()["rules"]
        found += rules.threshold[rules.variable == "temperature"].unique()[:1].tolist()
    assert len(found) >= 2
    assert found == pytest.approx([example.TEMPERATURE] * len(found), abs=2.5)


@pytest.mark.parametrize("seed", range(6))
def test_no_rule_is_stable_when_severity_is_random(corridor, seed):
    data = corridor(1 + seed % 3)
    shuffled = data.assign(severe=np.random.default_rng(seed).permutation(data.severe))
    assert not evidence(shuffled, seed)[0].stable.any()


def test_mean_speed_tells_less_farther_from_the_detector(corridor):
    data = pd.concat(map(corridor, (1, 2, 3))).query("land_use == 'Wasteland'")
    fast = data.mean_speed > example.MEAN_SPEED
    rates = data.groupby([data.distance_m // 1000, fast]).severe.mean().unstack()
    near, _, far = (rates[True] - rates[False]).iloc[:3]
    assert near > 0.2 and abs(far) < 0.08


def small_study(folder, **keys):
    """Severe exactly when the hour before was quiet, on a road with one detector."""
    rng = np.random.default_rng(1)
    hours = pd.date_range("2023-01-01", periods=900, freq="h")
    flow = rng.integers(50, 150, 900)
    pd.DataFrame({"detector": 1, "time": hours, "n": flow}).to_csv(folder / "t.csv", index=False)
    crashes = {"time": hours + pd.Timedelta("80min"), "x": 440_000 + np.arange(900) * 4}
    crashes |= {"y": 4_470_000, "w": rng.integers(1, 4, 900), "day": np.arange(900) // 4}
    crashes |= {"severe": (flow < 80).astype(int), "grade": np.digitize(-flow, [-120, -79])}
    pd.DataFrame(crashes).to_csv(folder / "c.csv", index=False)
    (folder / "d.csv").write_text("id,x,y\n1,440000,4470000\n")
    paths = {"crashes": "c.csv", "detectors": "d.csv", "traffic": "t.csv"}
    study = {
        "kind": "spacing",
        "inputs": {
            n: {"path": p, "crs": "EPSG:25830", "timezone": "UTC"} for n, p in paths.items()
        },
        "fusion": {"traffic": {"count": "n", "interval_min": 60, "stamp": "start"}},
        "outcome": {"column": "severe"},
        "variables": {"flow": {}},
        "keep_leaking": ["flow"],
        "spacings_m": [250, 2000, 3000],
        "models": ["logit"],
        "resamples": 20,
    }
    return SpacingStudy.model_validate(study | keys)


def frames_of(study, folder):
    return {name: frame.data for name, frame in compute(study, context_of(study, folder)).items()}


@pytest.mark.parametrize(
    "keys", [{}, {"design": {"weights": "w", "clusters": "day"}}, {"outcome": {"column": "grade"}}]
)
def test_a_study_with_a_known_answer(tmp_path, keys):
    frames = frames_of(small_study(tmp_path, **keys), tmp_path)
    scenarios = frames["scenarios"]
    assert list(scenarios.n) == [63, 500, 750]  # 4 m apart on a grid that is 0.04% short
    assert list(scenarios.status) == ["too few", "fitted", "fitted"]
    assert scenarios.false_negatives.sum() + scenarios.false_positives.sum() == 0
    assert frames["exclusions"].change.iloc[-1] == -150
    assert list(frames["traffic_importance"].estimate) == pytest.approx([100, 100])
    leaves = frames["leaves"]
    assert (leaves.returns == 1).all() and (leaves.p_value < 1e-3).all()
    assert set(leaves.caution) == {"few events"} and not leaves.stable.any()  # each leaf is pure
    rule = frames["recurring"].iloc[0]
    assert [rule.relation, rule.rounded, rule.spacings, rule.rate_low] == ["<=", 79.5, 2, 1]
    windows = frames["windows"].query("metric == 'balanced_accuracy'").set_index("buffer_min")
    assert list(windows.estimate[[15, 0]]) == [1, 1]
    assert windows.estimate[30] < 0.65  # that buffer reaches back to another hour


def test_the_fixed_answers_score_as_their_formulas_say(tmp_path):
    frames = frames_of(small_study(tmp_path), tmp_path)
    widest = frames["scenarios"].iloc[-1]
    rate = widest.true_positives / widest.n_test
    scores = frames["scenario_scores"].query("spacing_m == 3000").set_index(["model", "metric"])
    assert scores.estimate["always", "f2"] == pytest.approx(5 * rate / (4 * rate + 1))
    assert scores.estimate["never", "accuracy"] == pytest.approx(1 - rate)
    assert frames["map_cells"].n.sum() == widest.n


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"spacings_m": [250]}, "fewest_events"),
        ({"spacings_m": [500, 250]}, "rising order"),
        ({"trees_m": [100]}, "one of spacings_m"),
        ({"fusion": {}}, "needs detector readings"),
        ({"fusion": {"traffic": {"input": "trafic"}}}, 'Did you mean "traffic"'),
        ({"sql": "from crashes where x > 441000", "spacings_m": [500]}, "No crash has traffic"),
    ],
)
def test_a_study_that_cannot_run_says_why(tmp_path, keys, message):
    with pytest.raises(ValueError, match=message):
        frames_of(small_study(tmp_path, **keys), tmp_path)


def test_madrid_agrees_with_an_independent_join_and_with_the_police_on_rain(real_data):
    study = bundled("severity-madrid")
    sql = study.sql.replace("select ", "select min(estado_meteorológico::varchar) as seen, ", 1)
    once = study.sensitivity.model_copy(update={"buffers_min": [], "windows_min": []})
    # That join took the rain of the hour in which the crash fell, not the last one before it.
    weather = study.inputs["weather"]
    earlier = weather.model_copy(update={"sql": weather.sql.replace("(hour)", "(hour - 1)")})
    inputs = study.inputs | {"weather": earlier}
    study = study.model_copy(update={"sql": sql, "sensitivity": once, "inputs": inputs})
    data = loaded(study, real_data).fusion.tidy()
    assert [len(data), data.severe.sum()] == [58_819, 1_594]
    # It had no buffer, and so took some crashes' counts from a later hour.
    near = [(data.distance_m <= metres).sum() for metres in (250, 1000, 3000)]
    assert near == pytest.approx([6_446, 32_313, 49_543], rel=0.002)
    wet = (data.rain > 0).groupby(data.seen).mean()
    found = list(wet[["LLuvia intensa", "Lluvia débil", "Despejado"]])
    assert found == pytest.approx([0.92, 0.61, 0.01], abs=0.01)


@pytest.mark.parametrize("n", [12, 300, 5000])
def test_no_cell_of_the_map_holds_under_five_crashes(n):
    rng = np.random.default_rng(n)
    crashes = Places(rng.normal(-3.7, 0.05, n), rng.normal(40.4, 0.05, n), np.full(n, "", object))
    cells = map_frames({"crashes": crashes, "detectors": crashes}, np.arange(n))["map_cells"]
    assert cells.n.min() >= 5 and cells.n.sum() >= 0.9 * n


@pytest.mark.parametrize("near_is_better", [True, False])
def test_the_best_spacing_is_told_from_the_others_only_if_it_is_better(near_is_better):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.random(6000) < 0.5, "distance_m": rng.uniform(0, 900, 6000)})
    gap = np.where(near_is_better & (data.distance_m > 300), 0.1, 0.25)
    data["y"] = rng.random(6000) < 0.5 + np.where(data.x, gap, -gap)
    result = cs.spacing(data, "y", ["x"], spacings_m=[300, 600, 900], resamples=0, models=[])
    found = result.differences().query("metric == 'balanced_accuracy'")
    scores = result.scores().query("metric == 'balanced_accuracy' and model == 'cart'")
    own = scores.set_index("spacing_m")["estimate"]
    np.testing.assert_allclose(found["estimate"], own[found["spacing_m"]] - own.max())
    assert list(found["highlight"]) == [near_is_better] * 2
    assert not near_is_better or set(found["reference"]) == {300}
