"""Gradient boosting (Friedman 2001) by LightGBM, with the parameters of Han et al. (2025)."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np

from crashstats.core.sample import Sample
from crashstats.errors import DataError
from crashstats.models.boosting.booster_frames import booster_frames
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.boosting.growth import LEAF_ROWS, Growth, Rows
from crashstats.models.classifier import require_settings
from crashstats.models.training.splits import fold_numbers
from crashstats.seeds import step_seed

MOST_TREES = 2_000
FOLDS = 5
_MOST_LEAVES = 131_072  # LightGBM's own limit
_PATIENCE = 40
_LEAST_GAIN = 1e-4  # of the starting loss, within the patience
_ENOUGH_HELD_OUT = 15_000
_FIXED: dict[str, Any] = {
    "bagging_freq": 1,
    "min_data_in_leaf": LEAF_ROWS,
    "min_data_per_group": 1,
    "min_data_in_bin": 1,
    "lambda_l2": 1.0,
    "boost_from_average": False,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's Table 4. Without `trees`, cross-validation chooses them."""

    learning_rate: float = 0.1
    leaves: int = 6
    variables_per_split: int = 8
    subsample: float = 0.6
    trees: int | None = None

    def __post_init__(self) -> None:
        for name in ("learning_rate", "subsample"):
            if not 0 < (value := getattr(self, name)) <= 1:
                raise DataError(f"{name} is {value}. It must be above 0 and at most 1.")
        for name, value, least, most in (
            ("leaves", self.leaves, 2, _MOST_LEAVES),
            ("variables_per_split", self.variables_per_split, 1, 10_000),
            ("trees", 1 if self.trees is None else self.trees, 1, 10_000),
        ):
            if not isinstance(value, Integral) or value not in range(least, most + 1):
                raise DataError(f"{name} is {value}. Give a whole number, {least} to {most:,}.")

    def parameters(self, sample: Sample, seed: int) -> dict[str, Any]:
        if not sample.variables:
            raise DataError("Boosting needs at least one variable, and has none. Name one.")
        return _FIXED | {
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "feature_fraction_bynode": min(1, self.variables_per_split / len(sample.variables)),
            "bagging_fraction": self.subsample,
            "seed": seed,
        }


def fit_gbdt(sample: Sample, *, seed: int, **settings: Any) -> Ensemble:
    """Return boosted trees that minimise the weighted binomial or multinomial deviance.

    The keywords are those of `Settings`. Factors are split as unordered sets of levels, and
    unknown is a value of its own.
    """
    require_settings(settings, [field.name for field in fields(Settings)])
    chosen = Settings(**settings)
    parameters, rows = chosen.parameters(sample, seed), Rows(sample)
    trees = chosen.trees or _best_count(rows, parameters)
    growth = Growth(rows, np.ones(len(sample), bool), parameters)
    for _ in range(trees):
        growth.grow()
    return Ensemble(*booster_frames(growth.booster, growth.start, sample.predictors))


def count_trees(sample: Sample, *, seed: int, **settings: Any) -> int:
    """Return the number of rounds that `fit_gbdt` would grow."""
    chosen = Settings(**settings)
    return chosen.trees or _best_count(Rows(sample), chosen.parameters(sample, seed))


def _best_count(rows: Rows, parameters: dict[str, Any]) -> int:
    """Return the number of rounds with the least held-out loss.

    Folds are used until 15,000 rows have been held out. The search ends when 40 more rounds have
    gained less than a ten-thousandth of the starting loss.
    """
    fold = fold_numbers(rows.sample, FOLDS, step_seed(parameters["seed"], "folds"))
    sizes, weights = np.bincount(fold), np.bincount(fold, rows.weights)
    weighed = np.flatnonzero(weights)
    used = weighed[: np.searchsorted(np.cumsum(sizes[weighed]), _ENOUGH_HELD_OUT) + 1]
    growths = [Growth(rows, fold != number, parameters) for number in used]
    for number, growth in zip(used, growths, strict=True):
        growth.hold_out(fold == number)
    losses: list[float] = []
    while len(losses) < MOST_TREES and not _stalled(losses):
        for growth in growths:
            growth.grow()
        losses.append(np.average([growth.loss() for growth in growths], weights=weights[used]))
    return int(np.round(losses, 9).argmin()) + 1


def _stalled(losses: list[float]) -> bool:
    if len(losses) <= _PATIENCE:
        return False
    return min(losses[:-_PATIENCE]) - min(losses[-_PATIENCE:]) < _LEAST_GAIN * losses[0]
