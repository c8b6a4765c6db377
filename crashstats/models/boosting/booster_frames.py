"""LightGBM's fitted trees, rewritten as the frames of an `Ensemble`."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import is_factor

if TYPE_CHECKING:
    from lightgbm import Booster

Node = dict[str, Any]
_SPLIT_TYPES = {
    "tree": int,
    "split": int,
    "variable": "str",
    "threshold": float,
    "left_levels": "str",
    "unknown_left": bool,
    "first_leaf": int,
    "right_leaf": int,
    "end_leaf": int,
    "gain": float,
}


def booster_frames(
    booster: Booster, start: Floats, predictors: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the variables, splits and leaves. `start` is added to each output's first tree."""
    reader = _Reader(predictors)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    leaves = []
    for tree, root in enumerate(roots or [{"leaf_value": 0.0}] * len(start)):
        own: list[Node] = []
        reader.walk(root, tree, own)
        shift = start[tree] if tree < len(start) else 0
        leaves += [
            (tree, tree % len(start), i, leaf["leaf_value"] + shift, _weight(leaf))
            for i, leaf in enumerate(own)
        ]
    variables = [(name, level) for name in predictors for level in reader.levels[name] or [None]]
    return (
        pd.DataFrame(variables, columns=["variable", "level"], dtype="str"),
        pd.DataFrame(reader.splits, columns=list(_SPLIT_TYPES)).astype(_SPLIT_TYPES),
        pd.DataFrame(leaves, columns=["tree", "output", "leaf", "value", "cover"]),
    )


class _Reader:
    def __init__(self, predictors: pd.DataFrame) -> None:
        self.names = list(predictors.columns)
        self.levels = {
            name: list(column.cat.categories) if is_factor(column) else []
            for name, column in predictors.items()
        }
        self.has_unknown = predictors.isna().any().to_dict()
        self.splits: list[tuple[Any, ...]] = []
        self.left_side = cache(self._left_side)  # the same few splits recur in tree after tree

    def walk(self, node: Node, tree: int, leaves: list[Node]) -> None:
        """Add the node's leaves to `leaves`, left to right, and note its splits."""
        if "leaf_value" in node:
            leaves.append(node)
            return
        first = len(leaves)
        self.walk(node["left_child"], tree, leaves)
        right = len(leaves)
        self.walk(node["right_child"], tree, leaves)
        place = (first, right, len(leaves))
        self.splits.append(
            (tree, node["split_index"], *self._rule(node), *place, node["split_gain"])
        )

    def _rule(self, node: Node) -> tuple[str, float, str | None, bool]:
        name = self.names[node["split_feature"]]
        threshold, levels, unknown_left = np.nan, None, node["default_left"]
        if node["decision_type"] == "==":
            levels, unknown_left = self.left_side(name, node["threshold"])
        else:
            threshold = node["threshold"]
        if not self.has_unknown[name]:  # nothing was learned about it, so it follows the crowd
            unknown_left = _weight(node["left_child"]) > _weight(node["right_child"])
        return name, threshold, levels, unknown_left

    def _left_side(self, name: str, threshold: object) -> tuple[str, bool]:
        codes = [int(code) for code in str(threshold).split("||")]
        chosen = [self.levels[name][code - 1] for code in codes if code]
        return json.dumps(chosen, ensure_ascii=False), 0 in codes


def _weight(node: Node) -> float:
    return float(node.get("leaf_weight", 0) if "leaf_value" in node else node["internal_weight"])
