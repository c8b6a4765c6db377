"""A pruned tree as a frame of nodes, each with the condition that leads to it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Integers, Mask
from crashstats.core.sample import Sample
from crashstats.models.cart.growing import Coded
from crashstats.models.cart.pruning import Nested

CONDITION = ["variable", "relation", "level", "threshold", "rounded", "takes_unknown", "n_unknown"]


def holds(condition: Any, column: pd.Series) -> Mask:
    """Return where a condition (a row of the nodes frame) is true of its variable's values."""
    unknown = column.isna().to_numpy()
    if condition.relation in ("known", "unknown"):
        return np.asarray(unknown == (condition.relation == "unknown"))
    if condition.relation in ("is", "is not"):
        test = (column == condition.level).to_numpy(bool, na_value=False)
    else:
        test = column.to_numpy(float, na_value=np.nan) > condition.threshold
    holds = test == (condition.relation in ("is", ">"))
    return np.asarray(np.where(unknown, condition.takes_unknown, holds), bool)


def leaf_of(nodes: pd.DataFrame, predictors: pd.DataFrame) -> Integers:
    """Return the number of the leaf that each row falls in."""
    at = np.ones(len(predictors), np.intp)
    for right in nodes[(nodes.node > 1) & (nodes.node % 2 == 1)].itertuples():
        rows = np.flatnonzero(at == right.node // 2)
        at[rows] = right.node - 1 + holds(right, predictors[right.variable].iloc[rows])
    return at


def describe_nodes(
    tree: Nested, cp: float, coded: Coded, sample: Sample, used: Mask
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the subtree at `cp` as a frame of nodes, and one of each node's classes.

    Node k has children 2k and 2k + 1. `n` and `share` are of the `used` rows as observed (the
    share is weighted in a survey); `adjusted` is the probability under the priors.
    """
    used = used & (sample.weights > 0)
    walked = list(_walk(tree, cp, coded, sample.predictors, np.flatnonzero(used)))
    nodes = pd.DataFrame(walked, columns=["node", "index", *CONDITION]).sort_values("node")
    index = nodes.pop("index").to_numpy()
    counts, weights = (
        tree.grown.totals(coded.total(values), coded.y, coded.n_classes)[index]
        for values in (used, used * sample.weights)
    )
    nodes = nodes.astype({"variable": "str", "level": "str", "relation": "str"})
    nodes = nodes.reset_index(drop=True).assign(
        leaf=tree.leaves(cp)[index],
        n=counts.sum(axis=1).astype(int),
        predicted=np.array(sample.classes)[tree.predicted[index]],
    )
    classes = {
        "node": nodes.node.to_numpy().repeat(coded.n_classes),
        "level": sample.classes * len(nodes),
        "n": counts.ravel().astype(int),
        "share": (weights / weights.sum(axis=1, keepdims=True)).ravel(),
        "adjusted": (tree.mass / tree.mass.sum(axis=1, keepdims=True))[index].ravel(),
        "mass": tree.mass[index].ravel(),
    }
    return nodes, pd.DataFrame(classes)


def _walk(
    tree: Nested, cp: float, coded: Coded, predictors: pd.DataFrame, rows: Integers
) -> Iterator[tuple[Any, ...]]:
    yield 1, 0, None, None, None, np.nan, np.nan, False, 0
    grown, pending = tree.grown, [(1, 0, rows)]
    while pending:
        number, index, rows = pending.pop()
        if tree.complexity[index] <= cp:
            continue
        # Nodes are indexed depth first, so the right subtree starts where the left one ends.
        right = grown.leaf_of[coded.of_row[rows]] >= grown.right[index]
        split = coded.columns.iloc[grown.column[index]]
        sides = _conditions(split, predictors[split.variable].iloc[rows], right)
        for side, child in enumerate((grown.left[index], grown.right[index])):
            yield 2 * number + side, child, split.variable, *sides[side]
            pending.append((2 * number + side, child, rows[right == side]))


def _conditions(split: pd.Series, values: pd.Series, right: Mask) -> list[tuple[Any, ...]]:
    """Return both sides of a split. Unknowns that were never seen here go with the majority."""
    unknown = values.isna().to_numpy()
    unknown_right = bool(right[unknown].any() if unknown.any() else right.mean() > 0.5)
    sides: list[tuple[str, str | None]] = [("is not", split.level), ("is", split.level)]
    cut = (np.nan, np.nan)
    if (unknown == right).all() or (unknown != right).all():
        relations = ("known", "unknown") if unknown_right else ("unknown", "known")
        sides = [(relation, None) for relation in relations]
    elif split.role == "number":
        sides, cut = [("<=", None), (">", None)], _cut(values[~right].max(), values[right].min())
    elif len(values.cat.categories) == 2:
        sides[0] = ("is", next(level for level in values.cat.categories if level != split.level))
    return [
        (*sides[side], *cut, unknown_right == side, int(unknown[right == side].sum()))
        for side in (0, 1)
    ]


def _cut(low: float, high: float) -> tuple[float, float]:
    """Return the midpoint, and its shortest rounding (3 figures or more) that splits alike."""
    middle = (low + high) / 2
    roundings = (float(f"{middle:.{figures}g}") for figures in range(3, 18))
    return middle, next((value for value in roundings if low < value < high), middle)
