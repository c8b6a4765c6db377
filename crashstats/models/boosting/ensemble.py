"""A sum of small trees, held as plain frames and evaluated by table look-up.

The turns that a row takes at every split of a tree, one bit each, fix its leaf. Each variable
sets its own bits, so replacing a variable's value means replacing only those bits. Prediction,
permutation and partial dependence all rest on that.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from crashstats.core.design import Floats, Integers

MOST_LEAVES = 12
Bits = NDArray[np.unsignedinteger]
Bins = dict[str, Integers]
_BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Axis:
    """One variable's bins: its levels, or the spans between its thresholds, and then unknown.

    `turns` has a row for each bin and a column for each tree, with a bit set for each split on
    this variable that sends the bin left. `own` has the bits of all such splits.
    """

    levels: list[str] | None
    thresholds: Floats
    turns: Bits
    own: Bits

    def bins(self, column: pd.Series) -> Integers:
        """Return each value's bin. Levels are matched by name, and a new one counts as unknown."""
        if self.levels is not None:
            position = {level: index for index, level in enumerate(self.levels)}
            factor = pd.Categorical(column.array, copy=False)
            known = [position.get(name, len(position)) for name in factor.categories.tolist()]
            return np.asarray(np.array([*known, len(position)], np.int16)[factor.codes])
        values = column.to_numpy(float, na_value=np.nan)
        found = np.searchsorted(self.thresholds, values)
        return np.where(np.isnan(values), len(self.turns) - 1, found).astype(np.int16)


@dataclass(frozen=True)
class Ensemble:
    """Boosted trees.

    `variables` has a row for each level of a factor, and one with no level for a number.
    `leaves` has each leaf's `value`, numbered left to right, and the `output` that its tree adds
    to: the event's log-odds, or with more than two classes each class's score. A row of `splits`
    sends to the leaves from `first_leaf` up to `right_leaf` those values that are at most
    `threshold`, or are among `left_levels` (a JSON list), and the rest to those from there up to
    `end_leaf`.
    """

    variables: pd.DataFrame
    splits: pd.DataFrame
    leaves: pd.DataFrame

    def to_frames(self) -> dict[str, pd.DataFrame]:
        return {"variables": self.variables, "splits": self.splits, "leaves": self.leaves}

    @classmethod
    def from_frames(cls, frames: Mapping[str, pd.DataFrame]) -> Self:
        return cls(frames["variables"], frames["splits"], frames["leaves"])

    @property
    def rounds(self) -> int:
        """The number of boosting rounds: with two classes, the number of trees."""
        return int(len(self.outputs) // (self.leaves["output"].max() + 1))

    @cached_property
    def outputs(self) -> Floats:
        """The value of each tree (rows) for each set of turns (columns)."""
        tree, leaf = (self.leaves[name].to_numpy(int) for name in ("tree", "leaf"))
        values = np.zeros((tree.max() + 1, leaf.max() + 1))
        values[tree, leaf] = self.leaves["value"]
        turns = np.arange(2 ** leaf.max())
        reachable = np.full((len(values), len(turns)), 2 ** values.shape[1] - 1)
        columns = ["tree", "split", "first_leaf", "right_leaf", "end_leaf"]
        tree, split, first, right, end = self.splits[columns].to_numpy(int).T[:, :, None]
        barred = np.where(turns >> split & 1, 2**end - 2**right, 2**right - 2**first)
        np.bitwise_and.at(reachable, tree[:, 0], ~barred)
        reached = np.bitwise_count((reachable & -reachable) - 1)
        return np.take_along_axis(values, reached.astype(np.intp), axis=1)

    @cached_property
    def axes(self) -> dict[str, Axis]:
        by_variable = self.variables.groupby("variable", sort=False)["level"]
        return {name: self._axis(name, list(levels.dropna())) for name, levels in by_variable}

    def _axis(self, name: str, levels: list[str]) -> Axis:
        splits = self.splits[self.splits["variable"] == name]
        cuts = splits["threshold"].to_numpy(float)
        thresholds = np.unique(cuts[~np.isnan(cuts)])
        left = np.append(thresholds, np.inf)[:, None] <= cuts
        if levels:
            sets = [set(json.loads(text)) for text in splits["left_levels"].tolist()]
            left = np.array([[level in chosen for chosen in sets] for level in levels], bool)
        left = np.vstack([left, splits["unknown_left"].to_numpy(bool), np.ones(len(splits), bool)])
        trees, width = self.outputs.shape
        bits = np.zeros((trees, len(left)), np.min_scalar_type(width - 1))
        set_bits = (left << splits["split"].to_numpy(int)).T.astype(bits.dtype)
        np.bitwise_or.at(bits, splits["tree"].to_numpy(int), set_bits)
        return Axis(levels or None, thresholds, bits.T[:-1].copy(), bits[:, -1].copy())

    def bins(self, predictors: pd.DataFrame) -> Bins:
        return {name: axis.bins(predictors[name]) for name, axis in self.axes.items()}

    def turns(self, bins: Bins, trees: Integers | None = None) -> Iterator[tuple[slice, Bits]]:
        """Yield blocks of rows, with each row's turns in each tree, or in each of `trees`."""
        (first, table), *others = (
            (bins[name], axis.turns if trees is None else axis.turns.take(trees, axis=1))
            for name, axis in self.axes.items()
        )
        step = _BLOCK_CELLS // (table.shape[1] + 1) + 1
        for start in range(0, len(first), step):
            rows = slice(start, start + step)
            turns = table.take(first[rows], axis=0)
            for found, more in others:
                turns |= more.take(found[rows], axis=0)
            yield rows, turns

    def scores(self, predictors: pd.DataFrame) -> Floats:
        """Return the log-odds of the event, or each class's score, as columns."""
        width = int(self.leaves["output"].max()) + 1
        scores = np.empty((len(predictors), width))
        for rows, turns in self.turns(self.bins(predictors)):
            scores[rows] = look_up(self.outputs, turns).reshape(len(turns), -1, width).sum(axis=1)
        return scores

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        scores = self.scores(predictors)
        if scores.shape[1] == 1:
            return np.asarray(special.expit(scores * [-1, 1]))
        return np.asarray(special.softmax(scores, axis=1))


def look_up(outputs: Floats, turns: Bits) -> Floats:
    """Return each tree's output for turns whose last axis runs over the trees."""
    return np.asarray(outputs.ravel().take(turns + np.arange(len(outputs)) * outputs.shape[1]))
