"""Gradient boosting (Friedman 2001) by LightGBM, with the parameters of Han et al. (2025)."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy import special

from crashstats.errors import DataError
from crashstats.models.booster_frames import booster_frames
from crashstats.models.constant import class_shares
from crashstats.models.ensemble import MOST_LEAVES, Ensemble
from crashstats.models.splits import fold_numbers
from crashstats.seeds import step_seed
from crashstats.stats.design import Floats, Mask
from crashstats.stats.patterns import collapse
from crashstats.stats.sample import Sample, is_factor

MOST_TREES = 2_000
FOLDS = 5
_PATIENCE = 40
_LEAST_GAIN = 1e-4  # of the starting loss, within the patience
_ENOUGH_HELD_OUT = 15_000
_LEAF_ROWS = 10
_ROWS_A_PATTERN = 4  # below this, fitting on counts is no faster


def fit_gbdt(
    sample: Sample,
    *,
    seed: int,
    learning_rate: float = 0.1,
    leaves: int = 6,
    variables_per_split: int = 8,
    subsample: float = 0.6,
    trees: int | None = None,
) -> Ensemble:
    """Return boosted trees that minimise the weighted binomial or multinomial deviance.

    Without `trees`, their number is chosen by cross-validation within `sample`. Factors are split
    as unordered sets of levels, and unknown is a value of its own.
    """
    _check(sample, learning_rate, leaves, variables_per_split, subsample, trees)
    parameters = _FIXED | {
        "learning_rate": learning_rate,
        "num_leaves": leaves,
        "feature_fraction_bynode": min(1, variables_per_split / len(sample.variables)),
        "bagging_fraction": subsample,
        "seed": seed,
    }
    rows = _Rows(sample)
    trees = trees or _best_count(rows, parameters)
    growth = _Growth(rows, np.ones(len(sample), bool), parameters)
    for _ in range(trees):
        growth.grow()
    return Ensemble(*booster_frames(growth.booster, growth.start, sample.predictors))


_FIXED: dict[str, Any] = {
    "bagging_freq": 1,
    "min_data_in_leaf": _LEAF_ROWS,
    "min_data_per_group": 1,
    "min_data_in_bin": 1,
    "lambda_l2": 1.0,
    "boost_from_average": False,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


def _check(
    sample: Sample, rate: float, leaves: int, tried: int, subsample: float, trees: int | None
) -> None:
    if not sample.variables:
        raise DataError("Boosting needs at least one variable, and none is left. Name one.")
    for name, value in (("learning_rate", rate), ("subsample", subsample)):
        if not 0 < value <= 1:
            raise DataError(f"{name} is {value}. It must be above 0 and at most 1.")
    for name, value, least, most in (
        ("leaves", leaves, 2, MOST_LEAVES),
        ("variables_per_split", tried, 1, 10_000),
        ("trees", 1 if trees is None else trees, 1, 10_000),
    ):
        if value not in range(least, most + 1):
            raise DataError(f"{name} is {value}. It must be a whole number, {least} to {most:,}.")


class _Rows:
    """A sample as LightGBM takes it: one row for each pattern, where patterns repeat enough."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.classes = sample, len(sample.classes)
        self.weights = sample.weights / sample.weights.mean()
        patterns = collapse(sample.predictors, sample.y)
        self.counted = self.classes == 2 and len(sample) >= _ROWS_A_PATTERN * len(patterns)
        self.of_row = patterns.of_row if self.counted else np.arange(len(sample))
        kept = sample.take(patterns.first) if self.counted else sample
        self.y = kept.y
        self.factors = [
            i for i, name in enumerate(kept.variables) if is_factor(kept.predictors[name])
        ]
        self.columns = [_column(kept.predictors[name]) for name in kept.variables]

    def dataset(self, chosen: Mask, start: Floats, **options: Any) -> tuple[Any, Floats]:
        """Return the chosen rows, and how many of them each row of the data set stands for."""
        counts = np.bincount(self.of_row[chosen], minlength=len(self.y))
        weights = np.bincount(self.of_row[chosen], self.weights[chosen], len(self.y))
        used = np.flatnonzero(counts)
        matrix = np.empty((len(used), len(self.columns)), order="F")
        for index, column in enumerate(self.columns):
            matrix[:, index] = column[used]
        data = lightgbm.Dataset(
            matrix,
            self.y[used],
            weight=weights[used],
            init_score=np.repeat(start, len(used)),
            categorical_feature=self.factors,
            **options,
        )
        return data.construct(), counts[used].astype(float)


def _column(column: pd.Series) -> Any:
    return column.array.codes.astype(np.int16) + 1 if is_factor(column) else column.to_numpy()


class _Growth:
    """A model that grows a round at a time, on the chosen rows."""

    def __init__(self, rows: _Rows, chosen: Mask, parameters: dict[str, Any]) -> None:
        shares = np.maximum(class_shares(rows.sample), 1e-12)
        self.start = special.logit(shares[1:]) if rows.classes == 2 else np.log(shares)
        objective: dict[str, Any] = {"objective": "binary", "metric": "binary_logloss"}
        if rows.classes > 2:
            objective = {"objective": "multiclass", "num_class": rows.classes}
        elif rows.counted:
            objective = _on_counts(shares, len(rows.y) / len(rows.sample))
        data, counts = rows.dataset(chosen, self.start, params=parameters | objective)
        self.booster = lightgbm.Booster(parameters | objective, data)
        self.rows, self.data = rows, data
        self.splittable = any(data.feature_num_bin(i) > 1 for i in range(len(rows.columns)))
        self.thinned = None
        if rows.counted:
            rng = np.random.default_rng(parameters["seed"])
            each = data.get_weight() if data.get_weight() is not None else np.ones(len(counts))
            self.thinned = _Thinned(
                data.get_label(),
                counts.astype(int),
                each / counts,
                parameters["bagging_fraction"],
                rng,
            )

    def hold_out(self, chosen: Mask) -> None:
        held, _ = self.rows.dataset(
            chosen, self.start, reference=self.data, params=self.data.params
        )
        self.booster.add_valid(held, "held out")

    def grow(self) -> None:
        if self.splittable:
            self.booster.update(fobj=self.thinned)

    def loss(self) -> float:
        """Return the mean loss on the held-out rows."""
        return float(self.booster.eval_valid(_log_loss if self.thinned else None)[0][2])


def _on_counts(shares: Floats, patterns_a_row: float) -> dict[str, Any]:
    """LightGBM would count patterns as rows, so leaf size is set by the curvature of ten rows."""
    return {
        "objective": "none",
        "metric": "none",
        "bagging_fraction": 1.0,
        "min_data_in_leaf": 0,
        "min_sum_hessian_in_leaf": _LEAF_ROWS * shares.prod(),
        "cat_smooth": 10 * patterns_a_row,
    }


@dataclass(frozen=True)
class _Thinned:
    """The binomial loss on a fresh subsample of each pattern's rows, not of whole patterns."""

    y: Any
    counts: Any
    mean_weight: Floats
    share: float
    rng: np.random.Generator

    def __call__(self, log_odds: Any, _: Any) -> tuple[Any, Any]:
        weights = self.rng.binomial(self.counts, self.share) * self.mean_weight
        probability = special.expit(log_odds)
        return weights * (probability - self.y), weights * probability * (1 - probability)


def _log_loss(log_odds: Any, data: Any) -> tuple[str, float, bool]:
    losses = -special.log_expit(np.where(data.get_label(), log_odds, -log_odds))
    return "nll", float(np.average(losses, weights=data.get_weight())), False


def _best_count(rows: _Rows, parameters: dict[str, Any]) -> int:
    """Return the number of rounds with the least held-out loss.

    Folds are used until 15,000 rows have been held out. The search ends when 40 more rounds have
    gained less than a ten-thousandth of the starting loss.
    """
    fold = fold_numbers(rows.sample, FOLDS, step_seed(parameters["seed"], "folds"))
    sizes, weights = np.bincount(fold), np.bincount(fold, rows.weights)
    weighed = np.flatnonzero(weights)
    used = weighed[: np.searchsorted(np.cumsum(sizes[weighed]), _ENOUGH_HELD_OUT) + 1]
    growths = [_Growth(rows, fold != number, parameters) for number in used]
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
