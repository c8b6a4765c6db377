"""Each leaf as a region, with one condition on each variable, and the share of rows inside it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample
from crashstats.models.boosting.ensemble import Ensemble, as_numbers, level_codes

_BLOCK_ROWS, _BLOCK_REGIONS = 1_024, 1_024
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(float)


@dataclass(frozen=True)
class Axis:
    """One variable's bins: unknown, and then its levels or the spans between its thresholds.

    `conditions` has a row for each set of bins that some leaf admits, and `of_leaf` is each
    leaf's row. Row 0 admits every bin.
    """

    levels: list[str]
    thresholds: Floats
    conditions: Mask
    of_leaf: Integers

    @classmethod
    def of(cls, model: Ensemble, name: str) -> Self:
        levels, splits = model.levels[name], model.splits[model.splits["variable"] == name]
        cuts = splits["threshold"].to_numpy(float)
        thresholds = np.unique(cuts[~np.isnan(cuts)])
        left = np.append(thresholds, np.inf) <= cuts[:, None]
        if levels:
            of_split, texts = pd.factorize(splits["left_levels"])
            sets = [[level in own for level in levels] for own in map(set, map(json.loads, texts))]
            left = np.array(sets, bool).reshape(-1, len(levels))[of_split]
        left = np.column_stack([splits["unknown_left"].to_numpy(bool), left])
        return cls(levels, thresholds, *_conditions(model, splits, left))

    def bins(self, column: pd.Series) -> Integers:
        if self.levels:
            return level_codes(column, self.levels)
        values = as_numbers(column)
        spans = np.searchsorted(self.thresholds, values) + 1
        return np.where(np.isnan(values), 0, spans).astype(np.int16)

    def admitted(self, leaves: Integers) -> Mask:
        """Return a row for each bin, and a column for each of the leaves."""
        return self.conditions[self.of_leaf[leaves]].T


def _conditions(model: Ensemble, splits: pd.DataFrame, left: Mask) -> tuple[Mask, Integers]:
    """A split bars its left bins from the run of leaves on its right, and the reverse."""
    start = np.searchsorted(model.leaves["tree"].to_numpy(), splits["tree"].to_numpy())
    ends = [start + splits[name].to_numpy(int) for name in ("first_leaf", "right_leaf", "end_leaf")]
    edges = np.unique(np.concatenate([[-1], *ends]))
    first, right, end = np.searchsorted(edges, ends)
    steps = np.zeros((len(edges), left.shape[1]), np.int16)
    for run, bars in ((first, ~left), (right, left)):
        np.add.at(steps, run, bars.astype(np.int16))
    for run, bars in ((right, ~left), (end, left)):
        np.subtract.at(steps, run, bars.astype(np.int16))
    admits = steps.cumsum(axis=0) == 0
    runs = collapse(pd.DataFrame(index=edges), np.array([row.tobytes() for row in admits], object))
    run_of_leaf = np.searchsorted(edges, np.arange(len(model.leaves)), side="right") - 1
    return admits[runs.first], runs.of_row[run_of_leaf]


class Regions:
    """A model's leaves, and a sample's rows as the patterns of `bins` that it can tell apart."""

    def __init__(self, model: Ensemble, sample: Sample) -> None:
        self.axes = {name: Axis.of(model, name) for name in model.levels}
        bins = {name: axis.bins(sample.predictors[name]) for name, axis in self.axes.items()}
        patterns = collapse(pd.DataFrame(bins, copy=False))
        weights = patterns.total(sample.weights) / sample.weights.sum()
        order = np.argsort(weights, kind="stable")  # a block of equal weights is only counted
        self.bins = {name: own[patterns.first[order]] for name, own in bins.items()}
        self.weights = weights[order]
        # Conditions are numbered through all the variables, and 0 is none.
        starts = np.cumsum([0, *(len(axis.conditions) for axis in self.axes.values())])[:-1]
        own = np.column_stack([axis.of_leaf for axis in self.axes.values()])
        self._of_leaf = np.where(own > 0, own + starts, 0).astype(np.int32)

    def shares(self, freed: Sequence[tuple[str, ...]]) -> list[tuple[Integers, Floats]]:
        """Return, for each set of variables, the leaves with a condition on all of them.

        With each leaf comes the weighted share of the rows that meet its other conditions.
        """
        names, depth = list(self.axes), max(1, np.count_nonzero(self._of_leaf, axis=1).max())
        leaves, regions = [], []
        for variables in freed:
            columns = [names.index(name) for name in variables]
            leaves.append(np.flatnonzero(self._of_leaf[:, columns].all(axis=1)))
            others = self._of_leaf[leaves[-1]]
            others[:, columns] = 0
            regions.append(np.sort(others, axis=1)[:, -depth:].copy())
        stacked = np.vstack(regions)
        distinct = collapse(pd.DataFrame(stacked))
        shares = self._inside(stacked[distinct.first])[distinct.of_row]
        by_set = np.split(shares, np.cumsum([len(own) for own in leaves])[:-1])
        return list(zip(leaves, by_set, strict=True))

    def _inside(self, regions: NDArray[np.int32]) -> Floats:
        """Rows are held one bit each, so that a region's rows are the AND of its conditions'."""
        shares = np.zeros(len(regions))
        for start in range(0, len(self.weights), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            meets = [a.conditions.take(self.bins[name][rows], 1) for name, a in self.axes.items()]
            bits, weigh = np.packbits(np.vstack(meets), axis=1), _Weigher(self.weights[rows])
            for at in range(0, len(regions), _BLOCK_REGIONS):
                some = slice(at, at + _BLOCK_REGIONS)
                shares[some] += weigh(np.bitwise_and.reduce(bits.take(regions[some].T, axis=0)))
        return shares


class _Weigher:
    """The total weight of sets of rows, read from a table with an entry for each possible byte."""

    def __init__(self, weights: Floats) -> None:
        self.common = weights[0] if len(weights) % 64 == 0 and np.ptp(weights) == 0 else None
        self.table = np.pad(weights, (0, -len(weights) % 8)).reshape(-1, 8) @ _BITS_OF_BYTE

    def __call__(self, bits: NDArray[np.uint8]) -> Floats:
        if self.common is not None:
            return np.asarray(np.bitwise_count(bits.view(np.uint64)).sum(axis=1) * self.common)
        return np.asarray(self.table.take(bits + np.arange(0, self.table.size, 256)).sum(axis=1))
