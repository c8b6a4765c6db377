"""Cost-complexity pruning on misclassification (Breiman, Friedman, Olshen and Stone, 1984).

scikit-learn's own pruning is on impurity, which keeps splits that change no prediction.
A complexity `cp` is the cost of a leaf as a share of the root's misclassification, as in rpart.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.models.cart.growing import Coded, Grown, Limits, grow

_CLEAR = 3.0
_DIGITS = 10  # ties are settled on rounded values, so that every machine settles them alike


@dataclass(frozen=True)
class Nested:
    """A grown tree with all its best subtrees: a node is split while cp is below `complexity`."""

    grown: Grown
    mass: Floats  # by node and class, under the priors; the root sums to 1
    complexity: Floats

    @classmethod
    def fit(
        cls, coded: Coded, times: Floats, weights: Floats, priors: Floats | None, limits: Limits
    ) -> Self:
        """Return the trees grown on a sample in which each row occurs so many `times`."""
        scaled = coded.under(priors, coded.total(weights * times))
        grown = grow(coded, coded.total(times * (weights > 0)), scaled, limits)
        mass = grown.totals(scaled, coded.y, coded.n_classes)
        return cls(grown, mass, _complexities(grown, mass.sum(axis=1) - mass.max(axis=1)))

    @property
    def predicted(self) -> Integers:
        """Each node's class: the most probable under the priors, and the earlier of a tie."""
        shares = self.mass / self.mass.sum(axis=1, keepdims=True)
        return np.asarray(shares.round(_DIGITS).argmax(axis=1))

    def kept(self, cp: float) -> Mask:
        parent = self.grown.parent
        return np.asarray((parent < 0) | (self.complexity[parent] > cp))

    def leaves(self, cp: float) -> Mask:
        return self.kept(cp) & (self.complexity <= cp)

    def classify(self, cp: float) -> Integers:
        """Return the class that the subtree at `cp` gives each distinct row."""
        predicted, parent = self.predicted, self.grown.parent
        for node in np.flatnonzero(~self.kept(cp)):
            predicted[node] = predicted[parent[node]]
        return predicted[self.grown.leaf_of]

    def sequence(self) -> pd.DataFrame:
        """Return each subtree's least `cp`, `leaves` and training `error`, smallest tree first."""
        risk = self.mass.sum(axis=1) - self.mass.max(axis=1)
        cps = np.unique(self.complexity)[::-1]
        leaves = np.array([self.leaves(cp) for cp in cps])
        return pd.DataFrame({"cp": cps, "leaves": leaves.sum(axis=1), "error": leaves @ risk})


def _complexities(grown: Grown, risk: Floats) -> Floats:
    """Return the cp at which weakest-link pruning makes each node a leaf, in one pass upwards.

    A node goes together with those splits below it that are worth more a leaf than it is.
    """
    worth = np.zeros(len(risk))
    below: dict[int, list[tuple[float, int]]] = {}  # heaps of (-gain a split, splits)
    for node in np.flatnonzero(grown.left >= 0)[::-1].tolist():
        left, right = grown.left[node], grown.right[node]
        heap = below.pop(left, []) + below.pop(right, [])
        heapq.heapify(heap)
        gain, splits = risk[node] - risk[left] - risk[right], 1
        while heap and -heap[0][0] >= gain / splits:
            each, count = heapq.heappop(heap)
            gain, splits = gain - each * count, splits + count
        worth[node] = gain / splits
        below[node] = [*heap, (-worth[node], splits)]
    for node, parent in enumerate(grown.parent[1:], 1):
        worth[node] = min(worth[node], worth[parent])
    return np.maximum(worth / (risk[0] or 1.0), 0).round(_DIGITS)


def typical_cps(cps: Floats) -> Floats:
    """Return the cp that stands for each subtree: the geometric mean of the range that gives it."""
    return np.concatenate([[1.0], np.sqrt(cps[1:] * cps[:-1])])


def held_out_errors(
    coded: Coded,
    trials: Sequence[tuple[Nested, Mask]],
    cps: Floats,
    weights: Floats,
    priors: Floats | None,
    cluster: Integers,
) -> tuple[Floats, Floats]:
    """Return the misclassification at each cp, and its standard error.

    Each trial is a tree and the rows held out from it. The error is weighted by the priors, and
    its variance is summed within classes, whose sizes are taken as fixed. Where rows share a
    `cluster`, every variance is multiplied by the design effect of the least error.
    """
    scored = np.any([held for _, held in trials], axis=0) & (weights > 0)
    pooled = coded.total(weights * scored)
    scale = np.divide(coded.under(priors, pooled), pooled, np.zeros_like(pooled), where=pooled > 0)
    errors, squares = np.zeros((2, len(cps), coded.n_classes))
    for tree, held in trials:
        wrong = tree.predicted[:, None] != np.arange(coded.n_classes)
        leaves = np.array([tree.leaves(cp) for cp in cps])
        for sums, power in ((errors, 1), (squares, 2)):
            loss = coded.total(weights**power * held) * scale**power
            sums += leaves @ (wrong * tree.grown.totals(loss, coded.y, coded.n_classes))
    sizes = np.maximum(np.bincount(coded.y, coded.total(scored), coded.n_classes), 1)
    variance = (squares - errors**2 / sizes).sum(axis=1)
    if cluster.max() + 1 < len(cluster):
        best, y = errors.sum(axis=1).round(_DIGITS).argmin(), coded.y[coded.of_row]
        missed = sum(held * (tree.classify(cps[best])[coded.of_row] != y) for tree, held in trials)
        variance *= _design_effect(missed, y, weights * scored * scale[coded.of_row], cluster)
    return errors.sum(axis=1), np.sqrt(np.maximum(variance, 0).round(2 * _DIGITS - 5))


def _design_effect(missed: Any, y: Integers, weights: Floats, cluster: Integers) -> float:
    rates = np.bincount(y, weights * missed) / np.maximum(np.bincount(y, weights), 1e-300)
    residuals = weights * (missed - rates[y])
    independent = residuals @ residuals
    return float((np.bincount(cluster, residuals) ** 2).sum() / independent) if independent else 1.0


def smallest_within(errors: Floats, margins: Floats) -> int:
    """Return the first subtree whose error is within the best one's margin of the least error."""
    errors = errors.round(_DIGITS)
    best = errors.argmin()
    return int(np.flatnonzero(errors <= errors[best] + margins[best])[0])


def beats_the_root(errors: Floats, std_errors: Floats) -> bool:
    """Return whether the least held-out error is too far below the root's for noise to give it.

    It is the least of many, and folds share their training rows, so two errors are too few.
    """
    best = errors.round(_DIGITS).argmin()
    return bool(errors[0] - errors[best] > _CLEAR * std_errors[best])
