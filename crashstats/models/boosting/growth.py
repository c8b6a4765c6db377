"""A LightGBM model grown a round at a time, on rows or on counts of patterns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample, is_factor
from crashstats.models.boosting.library import load_lightgbm
from crashstats.models.constant import class_shares

LEAF_ROWS = 10
_ROWS_A_PATTERN = 1.5  # below this, fitting on counts gains little
_QUANTILES = 256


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

    def dataset(self, chosen: Mask, start: Floats, **options: Any) -> tuple[Any, Integers]:
        """Return the chosen rows, and how many of them each row of the data set stands for."""
        counts = np.bincount(self.of_row[chosen], minlength=len(self.y))
        weights = np.bincount(self.of_row[chosen], self.weights[chosen], len(self.y))
        used = np.flatnonzero(counts)
        matrix = np.empty((len(used), len(self.columns)), order="F")
        for index, column in enumerate(self.columns):
            matrix[:, index] = column[used]
        data = load_lightgbm().Dataset(
            matrix,
            self.y[used],
            weight=weights[used],
            init_score=np.repeat(start, len(used)),
            categorical_feature=self.factors,
            **options,
        )
        return data.construct(), counts[used]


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
        self.booster = load_lightgbm().Booster(parameters | objective, data)
        self.rows, self.data = rows, data
        self.splittable = any(data.feature_num_bin(i) > 1 for i in range(len(rows.columns)))
        self.thinned = None
        if rows.counted:
            self.thinned = _Thinned(
                data, counts, parameters["bagging_fraction"], parameters["seed"]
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


class _Thinned:
    """The binomial loss on a fresh subsample of each pattern's rows, not of whole patterns.

    Drawing binomials would take longer than growing the tree, so each is one of 256 quantiles.
    """

    def __init__(self, data: Any, counts: Integers, share: float, seed: int) -> None:
        weights, self.y = data.get_weight(), data.get_label()
        self.mean_weight = ((1 if weights is None else weights) / counts).astype(np.float32)
        distinct, of_pattern = np.unique(counts, return_inverse=True)
        self.quantiles = np.array(
            [binomial_quantiles(n, share) for n in distinct.tolist()], np.float32
        )
        self.starts, self.rng = of_pattern * _QUANTILES, np.random.default_rng(seed)

    def __call__(self, log_odds: Any, _: Any) -> tuple[Any, Any]:
        drawn = np.frombuffer(self.rng.bytes(len(self.y)), np.uint8)
        weights = self.quantiles.take(self.starts + drawn) * self.mean_weight
        # LightGBM takes single precision. Only exp needs double, to round alike on any processor.
        odds = np.exp(log_odds).astype(np.float32)
        against = 1 / (1 + odds)
        return weights * (odds * against - self.y), weights * odds * against * against


def binomial_quantiles(trials: int, share: float) -> Integers:
    """Return the middle of each of 256 equally likely parts of the binomial distribution."""
    below = special.bdtr(np.arange(trials), trials, share)
    return np.searchsorted(below, (np.arange(_QUANTILES) + 0.5) / _QUANTILES)


def _log_loss(log_odds: Any, data: Any) -> tuple[str, float, bool]:
    losses = -special.log_expit(np.where(data.get_label(), log_odds, -log_odds))
    return "nll", float(np.average(losses, weights=data.get_weight())), False
