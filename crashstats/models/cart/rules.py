"""The rule of each leaf: the fewest conditions that say which rows reach it."""

from typing import Any

import numpy as np
import pandas as pd

_COLUMNS = {"node": int, "variable": "str", "relation": "str", "level": "str"}
_COLUMNS |= {"threshold": float, "rounded": float, "or_unknown": bool}


def leaf_rules(nodes: pd.DataFrame, predictors: pd.DataFrame) -> pd.DataFrame:
    """Return the conditions of each leaf `node`. Several "is" rows of a variable are alternatives.

    `or_unknown` marks a variable whose unknown values, among the tree's rows, came this way too.
    """
    by_number = {node.node: node for node in nodes.itertuples()}
    rows = []
    for leaf in nodes.node[nodes.leaf]:
        path = [by_number[leaf >> up] for up in reversed(range(leaf.bit_length() - 1))]
        for variable in dict.fromkeys(step.variable for step in path):
            steps = [step for step in path if step.variable == variable]
            or_unknown = steps[-1].n_unknown > 0 and steps[-1].relation != "unknown"
            rows += [(leaf, variable, *c, or_unknown) for c in _needed(steps, predictors[variable])]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _needed(steps: list[Any], column: pd.Series) -> list[tuple[Any, ...]]:
    """Keep the tightest bounds, and name the levels that are left if that is no longer."""
    last = {s.relation: (s.relation, s.level, s.threshold, s.rounded) for s in steps}
    for decisive in (["unknown"], ["is"], [">", "<="]):
        if conditions := [last[relation] for relation in decisive if relation in last]:
            return conditions
    if "is not" not in last:
        return [last["known"]]
    ruled_out = {step.level for step in steps if step.relation == "is not"}
    out = [level for level in column.cat.categories if level in ruled_out]
    left = [level for level in column.cat.categories if level not in ruled_out]
    relation, levels = ("is", left) if len(left) <= len(out) else ("is not", out)
    return [(relation, level, np.nan, np.nan) for level in levels]
