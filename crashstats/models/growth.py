"""A LightGBM model grown a round at a time, on rows or on counts of patterns."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy import special

from crashstats.models.constant import class_shares
from crashstats.stats.design import Floats, Mask
from crashstats.stats.patterns import collapse
from crashstats.stats.sample import Sample, is_factor

LEAF_ROWS = 10
_ROWS_A_PATTERN = 4  # below this, fitting on counts is no faster


class Rows:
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


class Growth:
    """A model that grows a round at a time, on the chosen rows."""

    def __init__(self, rows: Rows, chosen: Mask, parameters: dict[str, Any]) -> None:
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
        "min_sum_hessian_in_leaf": LEAF_ROWS * shares.prod(),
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
