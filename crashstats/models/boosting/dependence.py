"""Exact partial dependence of boosted trees on the log-odds scale, and interaction strength.

Partial dependence is the weighted mean prediction when every row is given the same value
(Friedman 2001). A tree sees a row only through its turns, so the rows are counted once by their
turns in each tree, and nothing is ever predicted on modified rows.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.patterns import Patterns, collapse
from crashstats.core.sample import Sample
from crashstats.models.boosting.ensemble import Bins, Bits, Ensemble, look_up


def binned_patterns(model: Ensemble, predictors: pd.DataFrame) -> tuple[Bins, Patterns]:
    """Return the bins of the rows that the model can tell apart, and each row's pattern."""
    bins = model.bins(predictors)
    factors = {
        name: pd.Categorical.from_codes(found, range(len(model.axes[name].turns)), validate=False)
        for name, found in bins.items()
    }
    patterns = collapse(pd.DataFrame(factors, copy=False))
    return {name: found[patterns.first] for name, found in bins.items()}, patterns


class Dependence:
    """A two-class model's partial dependence over the rows of a sample."""

    def __init__(self, model: Ensemble, sample: Sample) -> None:
        self.model = model
        self.bins, patterns = binned_patterns(model, sample.predictors)
        self.weights = patterns.total(sample.weights) / sample.weights.sum()
        trees, width = model.outputs.shape
        shares = np.zeros(trees * width)
        for rows, turns in model.turns(self.bins):
            cells = (turns + np.arange(trees) * width).ravel()
            np.add.at(shares, cells, np.repeat(self.weights[rows], trees))
        self.shares = shares.reshape(trees, width)
        self.tree_means = (self.shares * model.outputs).sum(axis=1)
        # Each variable's effect in each bin and tree, measured from that tree's mean.
        self.effects = {
            name: look_up(self._averaged(np.arange(trees), axis.own), axis.turns) - self.tree_means
            for name, axis in model.axes.items()
        }

    def single(self, values: pd.Series) -> Floats:
        """Return the log-odds at each value of the variable that `values` is named after."""
        by_bin = self.tree_means.sum() + self.effects[values.name].sum(axis=1)
        return np.asarray(by_bin[self.model.axes[values.name].bins(values)])

    def pair(self, first: pd.Series, second: pd.Series) -> Floats:
        """Return the log-odds with a row for each of `first` and a column for each of `second`."""
        rows, columns = (self.model.axes[v.name].bins(v) for v in (first, second))
        joint = self._joint(first.name, second.name)[np.ix_(rows, columns)]
        return np.asarray(
            joint + self.single(first)[:, None] + self.single(second) - self.tree_means.sum()
        )

    def interactions(self) -> pd.DataFrame:
        """Return every pair, strongest first.

        `estimate` is the root mean square, over the rows, of the pair's dependence less the two
        single ones, in log-odds. `h_statistic` is Friedman and Popescu's (2008) H: the same over
        the root mean square of the pair's dependence. H can be large for a pair that hardly
        matters, so it does not set the order.
        """
        rows = [(a, b, *self._strength(a, b)) for a, b in combinations(self.model.axes, 2)]
        frame = pd.DataFrame(rows, columns=["variable", "other", "estimate", "h_statistic"])
        frame = frame.astype({"variable": "str", "other": "str", "estimate": float})
        return strongest_first(frame, "estimate")

    def _strength(self, first: str, second: str) -> tuple[float, float]:
        joint = self._joint(first, second)
        cell = self.bins[first].astype(np.intp) * joint.shape[1] + self.bins[second]
        shares = np.bincount(cell, self.weights, joint.size).astype(float)
        whole = joint + self.effects[first].sum(axis=1)[:, None] + self.effects[second].sum(axis=1)
        spread, total = (_deviation(values.ravel(), shares) for values in (joint, whole))
        return spread, spread / total if total else 0.0

    def _joint(self, first: str, second: str) -> Floats:
        """Return what the pair adds to its single effects. Only trees with both add anything."""
        a, b = self.model.axes[first], self.model.axes[second]
        trees = np.flatnonzero((a.own > 0) & (b.own > 0))
        joint = np.zeros((len(a.turns), len(b.turns)))
        averaged = self._averaged(trees, (a.own | b.own)[trees])
        for tree, outputs in zip(trees, averaged, strict=True):
            joint += outputs[a.turns[:, tree, None] | b.turns[:, tree]]
        singles = [self.effects[name][:, trees].sum(axis=1) for name in (first, second)]
        return np.asarray(joint - singles[0][:, None] - singles[1] - self.tree_means[trees].sum())

    def _averaged(self, trees: Integers, fixed: Bits) -> Floats:
        """Return each tree's mean output when the `fixed` turns are set and the rest are rows'."""
        others = _summed_over(self.shares[trees], fixed)
        return _summed_over(others * self.model.outputs[trees], ~fixed)


def strongest_first(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return the rows by falling `column`. Values equal to nine decimals keep their order."""
    order = np.argsort(-frame[column].to_numpy(float).round(9), kind="stable")
    return frame.iloc[order].reset_index(drop=True)


def _summed_over(table: Floats, bits: Bits) -> Floats:
    """Return each cell summed with those of its row that differ from it only in that row's bits."""
    turns = np.arange(table.shape[1])
    for split in range(table.shape[1].bit_length() - 1):
        table = table + table[:, turns ^ (1 << split)] * (bits[:, None] >> split & 1)
    return table


def _deviation(values: Floats, shares: Floats) -> float:
    return round(float(np.sqrt(shares @ (values - shares @ values) ** 2)), 12)
