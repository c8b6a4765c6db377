"""Boosted trees: fitting them, their partial dependence, and intervals on their scores."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from math import prod

import lightgbm
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence

from benchmarks import inputs
from benchmarks.inputs import Crashes
from benchmarks.records import Bench, Check, Cost, Peer, Timing
from benchmarks.timing import timed, traced
from crashstats.core.sample import Sample, make_sample
from crashstats.models.boosting.booster_frames import booster_frames
from crashstats.models.boosting.dependence import Dependence
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.boosting.fit import Settings, fit_gbdt
from crashstats.models.boosting.grids import Grid
from crashstats.models.boosting.growth import Growth, Rows
from crashstats.models.training.comparison import compare

TREES = 338  # as in the hit-and-run paper
_SEEDS = range(5)
_GRID_POINTS = 7
_BRUTE_FORCE_STEP = 30
_RESAMPLES, _TIMED_RESAMPLES = 1000, 200


def boosting(bench: Bench) -> Iterator[Timing]:
    for crashes in inputs.tables(bench, largest="10x"):
        train, test = _halves(crashes.frame, seed=0)
        ours, cost = traced(partial(_fit, train, 0))
        theirs, peer_cost = timed(partial(_lightgbm, train, 0))
        if crashes.name == "CRSS 2018":
            aucs = [_refitted_aucs(crashes.frame, seed) for seed in _SEEDS]
            check = _no_worse("mean test AUC", *np.mean(aucs, axis=0), tolerance=0.002)
        else:  # one split, so its noise is allowed for
            noise = 0.002 + 0.5 / np.sqrt(len(test))
            check = _no_worse("test AUC", *_aucs(ours, theirs, test), tolerance=noise)
        peer = Peer("LightGBM on the raw rows", peer_cost, check)
        yield crashes.timing(f"Boosting, {TREES} trees", cost, peer, **{"crss": 2, "10x": 5})


def _halves(frame: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    in_train = np.random.default_rng(seed).random(len(frame)) < 0.6
    return frame[in_train], frame[~in_train]


def _fit(train: pd.DataFrame, seed: int) -> Ensemble:
    return fit_gbdt(make_sample(train, "y"), seed=seed, trees=TREES)


def _lightgbm(train: pd.DataFrame, seed: int) -> lightgbm.Booster:
    """The same parameters, but on every core."""
    parameters = Settings().parameters(make_sample(train.head(500), "y"), seed)
    parameters |= {"objective": "binary", "boost_from_average": True, "num_threads": 0}
    parameters.pop("force_row_wise")  # LightGBM then tries both layouts, and takes the faster
    return lightgbm.train(parameters, lightgbm.Dataset(train.drop(columns="y"), train["y"]), TREES)


def _refitted_aucs(frame: pd.DataFrame, seed: int) -> list[float]:
    train, test = _halves(frame, seed)
    return _aucs(_fit(train, seed), _lightgbm(train, seed), test)


def _aucs(ours: Ensemble, theirs: lightgbm.Booster, test: pd.DataFrame) -> list[float]:
    rows = test.drop(columns="y")
    scores = ours.predict_proba(rows)[:, 1], theirs.predict(rows)
    return [metrics.roc_auc_score(test["y"], score) for score in scores]


def _no_worse(what: str, ours: float, theirs: float, tolerance: float) -> Check:
    return Check(ours >= theirs - tolerance, f"{what} {ours:.4f} against {theirs:.4f}")


def dependence(bench: Bench) -> Iterator[Timing]:
    """Both sides explain the same LightGBM model, over its training rows."""
    for crashes in inputs.tables(bench, largest="10x"):
        train = _halves(crashes.frame, seed=0)[0]
        sample = make_sample(train, "y")
        booster = _booster(make_sample(train.head(32_400), "y"))
        grids = [Grid.of(column, _GRID_POINTS).values for _, column in sample.predictors.items()]
        asked = [*combinations(grids, 1), *combinations(grids, 2)]
        frames = booster_frames(booster, np.zeros(1), sample.predictors)
        ours, cost = traced(partial(_surfaces, frames, sample, asked))
        peer = _brute_force(booster, sample, asked, ours) if crashes.size != "10x" else None
        yield crashes.timing("Partial dependence, 15 variables and 105 pairs", cost, peer, crss=30)


def _booster(sample: Sample) -> lightgbm.Booster:
    """Return a model in crashstats' own coding, in which a factor's levels count from 1."""
    growth = Growth(Rows(sample), np.ones(len(sample), bool), Settings().parameters(sample, 0))
    for _ in range(TREES):
        growth.grow()
    return growth.booster


def _surfaces(frames: tuple, sample: Sample, asked: list[tuple]) -> list[np.ndarray]:
    model = Dependence(Ensemble(*frames), sample)
    return [(model.single if len(grids) == 1 else model.pair)(*grids) for grids in asked]


class _LogOdds(RegressorMixin, BaseEstimator):
    """A fitted booster on a plain array of codes, which is its fastest way to predict."""

    def __init__(self, booster: lightgbm.Booster) -> None:
        self.booster = booster

    def fit(self) -> _LogOdds:
        self.fitted_ = True
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.booster.predict(rows, raw_score=True, num_threads=0)


def _brute_force(
    booster: lightgbm.Booster, sample: Sample, asked: list[tuple], ours: list[np.ndarray]
) -> Peer:
    """Every surface would take minutes. Each grid point costs the same, so some are timed."""
    model, factors = _LogOdds(booster).fit(), sample.predictors.select_dtypes("category")
    rows = sample.predictors.assign(**{n: c.cat.codes + 1 for n, c in factors.items()})
    rows = rows.to_numpy(float)

    def surface(grids: tuple) -> np.ndarray:
        values = {
            sample.variables.index(grid.name): np.asarray(
                range(1, len(grid) + 1) if grid.name in factors else grid, float
            )
            for grid in grids
        }
        brute = partial_dependence(model, rows, list(values), custom_values=values, method="brute")
        return brute["average"].ravel()

    some = slice(None, None, _BRUTE_FORCE_STEP)
    theirs, cost = timed(lambda: np.concatenate([surface(grids) for grids in asked[some]]))
    points = sum(prod(map(len, grids)) for grids in asked)
    check = Check.close("log-odds", np.concatenate(ours[some], axis=None), theirs, 1e-9)
    return Peer("scikit-learn, brute force†", Cost(cost.seconds * points / len(theirs)), check)


def bootstrap(bench: Bench) -> Iterator[Timing]:
    for crashes in inputs.tables(bench):
        train, test = _halves(crashes.frame, seed=0)
        if crashes.name == "categorical" and crashes.size != "crss":
            continue  # the work sees only the probabilities, so one kind of predictor is enough
        probabilities = _fit(train.head(32_400), 0).predict_proba(test)
        ours, cost = traced(partial(_intervals, test, probabilities))
        peer = _loop(crashes, test, probabilities, ours)
        yield crashes.timing("Bootstrap intervals on test scores", cost, peer, crss=10)


def _intervals(test: pd.DataFrame, probabilities: np.ndarray) -> pd.DataFrame:
    return compare(make_sample(test, "y", []), {"gbdt": probabilities}, seed=1).scores()


def _loop(
    crashes: Crashes, test: pd.DataFrame, probabilities: np.ndarray, ours: pd.DataFrame
) -> Peer | None:
    """Only the AUC needs scikit-learn: the other scores are means of a loss for each row."""
    if crashes.size not in ("small", "crss"):
        return None
    y, p, rng = test["y"].to_numpy(), probabilities[:, 1], np.random.default_rng(1)
    losses = {"nll": -np.log(np.where(y, p, 1 - p)), "brier": (y - p) ** 2}

    def scores(rows: np.ndarray) -> list[float]:
        return [metrics.roc_auc_score(y[rows], p[rows]), *(v[rows].mean() for v in losses.values())]

    draws, cost = timed(
        lambda: [scores(rng.integers(len(y), size=len(y))) for _ in range(_TIMED_RESAMPLES)]
    )
    theirs = np.quantile(draws, [0.025, 0.975], axis=0).T
    limits = ours.set_index("metric").loc[["auc", *losses], ["conf_low", "conf_high"]].to_numpy()
    gap = (np.abs(limits - theirs) / np.diff(theirs)).max()
    check = Check(gap < 0.25, f"limits within {gap:.0%} of the interval's width")
    return Peer("scikit-learn in a loop†", Cost(cost.seconds * _RESAMPLES / len(draws)), check)
