"""Training and test rows, stratified by outcome, with every cluster kept whole."""

import numpy as np

from crashstats.core.design import Integers
from crashstats.core.sample import Sample
from crashstats.errors import DataError
from crashstats.inference.resamples import cluster_numbers

Split = tuple[Integers, Integers]


def holdout(sample: Sample, test_share: float, seed: int) -> Split:
    """Return the training rows and the test rows, each in row order.

    Each class is split as near to `test_share` as whole clusters allow. A class with one row
    goes to training.
    """
    if not 0 < test_share < 1:
        raise DataError(f"test_share is {test_share}. It must be between 0 and 1, such as 0.4.")
    cluster, stratum, order = _shuffled(sample, seed)
    size = np.bincount(cluster)
    in_test = np.zeros(len(size), bool)
    for value in np.unique(stratum):
        members = order[stratum[order] == value]
        middle = (np.cumsum(size[members]) - size[members] / 2) / size[members].sum()
        taken = np.clip((middle < test_share).sum(), 1, None)
        in_test[members[: min(taken, len(members) - 1)]] = True
    test = in_test[cluster]
    if min(np.count_nonzero(np.bincount(sample.y[side])) for side in (test, ~test)) < 2:
        raise DataError(
            f'"{sample.outcome.name}" has too few rows or clusters of its rarer class to keep '
            "some for testing. Add rows, or merge classes."
        )
    return np.flatnonzero(~test), np.flatnonzero(test)


def folds(sample: Sample, k: int, seed: int) -> list[Split]:
    """Return the training and held-out rows of `k` folds, or of one a cluster if that is fewer."""
    fold = fold_numbers(sample, k, seed)
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(fold.max() + 1)]


def fold_numbers(sample: Sample, k: int, seed: int) -> Integers:
    """Return each row's fold. Clusters are dealt out in turn, class by class."""
    cluster, _, order = _shuffled(sample, seed)
    if k < 2 or len(order) < 2:
        raise DataError(
            f"Cross-validation needs at least 2 folds and 2 clusters, and has {k} and "
            f"{len(order)}. Ask for more folds, or add rows."
        )
    fold = np.empty(len(order), np.intp)
    fold[order] = np.arange(len(order)) % k
    return fold[cluster]


def _shuffled(sample: Sample, seed: int) -> tuple[Integers, Integers, Integers]:
    """Return each row's cluster, each cluster's rarest class, and the clusters in random order."""
    cluster = cluster_numbers(sample)
    y = sample.y
    rarity = np.argsort(np.argsort(np.bincount(y), kind="stable"))
    stratum = np.full(cluster.max() + 1, len(rarity))
    np.minimum.at(stratum, cluster, rarity[y])
    order = np.random.default_rng(seed).permutation(len(stratum))
    return cluster, stratum, order[np.argsort(stratum[order].astype(np.int16), kind="stable")]
