"""Growing a classification tree: Gini impurity under class priors, by scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample
from crashstats.models.indicators import Indicators
from crashstats.parallel import importing


@dataclass(frozen=True)
class Coded:
    """A sample as its distinct rows, coded once for all the trees grown on it.

    A number is held as its rank, since scikit-learn's single precision would merge close values.
    An unknown number stays missing, and each split sends it to the side where it fits best.
    """

    columns: pd.DataFrame
    matrix: NDArray[np.float32]
    y: Integers
    of_row: Integers
    n_classes: int

    @classmethod
    def of(cls, sample: Sample) -> Self:
        patterns = collapse(sample.predictors, sample.y)
        distinct = sample.predictors.iloc[patterns.first]
        columns = Indicators.learn(distinct).columns
        numbers = columns.variable[columns.role == "number"]
        redundant = (columns.role == "unknown") & columns.variable.isin(numbers)
        columns = columns[~redundant].reset_index(drop=True)
        matrix = np.empty((len(distinct), len(columns)), np.float32, order="F")
        for index, name in enumerate(columns.variable):
            if columns.role[index] == "number":
                matrix[:, index] = distinct[name].rank(method="dense")
            else:
                matrix[:, index] = Indicators(columns.iloc[[index]]).matrix(distinct)[:, 0]
        return cls(columns, matrix, sample.y[patterns.first], patterns.of_row, len(sample.classes))

    def total(self, values: NDArray[Any]) -> Floats:
        """Return the sum over each distinct row of one value a row."""
        return np.bincount(self.of_row, values, len(self.y)).astype(float)

    def under(self, priors: Floats | None, weights: Floats) -> Floats:
        """Return the weights of distinct rows, scaled so that each class sums to its prior."""
        totals = np.bincount(self.y, weights, self.n_classes)
        shares = totals if priors is None else priors * (totals > 0)
        scale = np.divide(shares / shares.sum(), totals, np.zeros_like(totals), where=totals > 0)
        scaled: Floats = weights * scale[self.y]
        return scaled


@dataclass(frozen=True)
class Limits:
    """A leaf has `min_leaf` rows or more, and a node is split if it has three times as many."""

    min_leaf: int
    max_depth: int

    @property
    def min_split(self) -> int:
        return 3 * self.min_leaf


@dataclass(frozen=True)
class Grown:
    """An unpruned tree. A child's index is above its parent's, and a leaf's children are -1."""

    left: Integers
    right: Integers
    column: Integers
    leaf_of: Integers  # of every distinct row, whether or not the tree was grown on it

    def totals(self, values: Floats, group: Integers, groups: int) -> Floats:
        """Return, by node and group, the sum of `values` over the distinct rows in the node."""
        size = len(self.left) * groups
        sums = np.bincount(self.leaf_of * groups + group, values, size).reshape(-1, groups)
        for node in np.flatnonzero(self.left >= 0)[::-1]:
            sums[node] = sums[self.left[node]] + sums[self.right[node]]
        return sums.astype(float)

    def below(self, node: int) -> Mask:
        """Return which nodes are that one or its descendants."""
        inside = np.arange(len(self.left)) == node
        for child, parent in enumerate(self.parent[1:], 1):
            inside[child] |= inside[parent]
        return np.asarray(inside)

    @property
    def parent(self) -> Integers:
        parent = np.full(len(self.left), -1)
        inner = np.flatnonzero(self.left >= 0)
        parent[self.left[inner]] = parent[self.right[inner]] = inner
        return parent


def grow(coded: Coded, rows: Floats, mass: Floats, limits: Limits) -> Grown:
    """Return the tree grown on distinct rows, given each one's row count and prior-scaled weight.

    A distinct row is repeated only up to `min_split` times. The limits on node size then bind
    exactly as on all the rows, and no count beyond that can change a split.
    """
    with importing:
        from sklearn.tree import DecisionTreeClassifier

    if coded.matrix.shape[1] == 0:
        none = np.array([-1])
        return Grown(none, none, none, np.zeros(len(coded.y), np.intp))
    copies = np.where(mass > 0, np.minimum(rows, limits.min_split), 0).astype(np.intp)
    taken = np.repeat(np.arange(len(copies)), copies)
    tree = DecisionTreeClassifier(
        min_samples_leaf=limits.min_leaf,
        min_samples_split=limits.min_split,
        max_depth=limits.max_depth,
        random_state=0,
    ).fit(coded.matrix[taken], coded.y[taken], mass[taken] / copies[taken] * len(taken))
    nodes = tree.tree_
    return Grown(nodes.children_left, nodes.children_right, nodes.feature, tree.apply(coded.matrix))
