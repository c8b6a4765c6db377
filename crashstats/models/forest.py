"""A random forest of probability trees (Breiman 2001), grown on counts of patterns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from crashstats.core.design import Floats
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample, is_factor
from crashstats.models.constant import class_shares

TREES = 100
MOST_DRAWN = 100_000


@dataclass(frozen=True)
class Forest:
    """`ranks` places each level of each factor in order, with unknown last in the array."""

    variables: list[str]
    ranks: dict[str, tuple[pd.Index, Floats]]
    trees: list[DecisionTreeClassifier]
    shares: Floats

    def matrix(self, predictors: pd.DataFrame) -> NDArray[np.float32]:
        matrix = np.empty((len(predictors), len(self.variables)), np.float32)
        for index, name in enumerate(self.variables):
            column = predictors[name]
            if name in self.ranks:
                levels, rank = self.ranks[name]
                column = rank[column.cat.set_categories(levels).array.codes]
            matrix[:, index] = column
        return matrix

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        """The class shares count as one more tree, so that no probability is zero."""
        matrix = self.matrix(predictors)
        total = np.tile(self.shares, (len(matrix), 1))
        for tree in self.trees:
            at_node = np.zeros((tree.tree_.node_count, len(self.shares)))
            at_node[:, tree.classes_] = tree.tree_.value[:, 0]
            total += at_node.take(tree.apply(matrix, check_input=False), axis=0)
        return total / (len(self.trees) + 1)


def fit_forest(sample: Sample, *, seed: int) -> Forest:
    """Return 100 trees, each on a bootstrap sample of at most 100,000 rows.

    Each split tries the square root of the number of variables. A leaf holds the weight of at
    least 5 rows, or of a fifth of the square root of the rows drawn if that is more.
    """
    rng = np.random.default_rng(seed)
    factors = [name for name in sample.variables if is_factor(sample.predictors[name])]
    ranks = {name: _level_ranks(sample, name) for name in factors}
    forest = Forest(sample.variables, ranks, [], class_shares(sample))
    patterns = collapse(sample.predictors, sample.y)
    matrix, y = forest.matrix(sample.predictors.iloc[patterns.first]), sample.y[patterns.first]
    weights, drawn = sample.weights, min(len(sample), MOST_DRAWN)
    least = min(0.5, max(5, np.sqrt(drawn) / 5) / drawn)
    for _ in range(TREES):
        rows = rng.integers(len(sample), size=drawn)
        position, used = pd.factorize(patterns.of_row[rows])
        tree = DecisionTreeClassifier(
            max_features="sqrt", min_weight_fraction_leaf=least, random_state=rng.integers(2**31)
        )
        forest.trees.append(tree.fit(matrix[used], y[used], np.bincount(position, weights[rows])))
    return forest


def _level_ranks(sample: Sample, name: str) -> tuple[pd.Index, Floats]:
    """Order levels once, by the first principal component of their class shares.

    With two classes that is the order of their event rates (Wright and König 2019).
    """
    column, classes = sample.predictors[name], len(sample.classes)
    slots = len(column.cat.categories) + 1
    cell = column.array.codes.astype(np.intp) % slots * classes + sample.y
    counts = np.bincount(cell, sample.weights / sample.weights.mean(), slots * classes)
    counts = counts.reshape(slots, classes)
    size, overall = counts.sum(axis=1, keepdims=True), class_shares(sample)
    departure = (counts + overall) / (size + 1) - overall
    axis = np.linalg.eigh(departure.T @ (size * departure))[1][:, -1]
    axis *= np.sign(axis[np.abs(axis).round(8).argmax()])
    rank = np.unique((departure @ axis).round(10), return_inverse=True)[1]
    return column.cat.categories, rank.astype(float)
