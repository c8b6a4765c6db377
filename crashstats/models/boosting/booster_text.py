"""The frames of an `Ensemble`, written in LightGBM's model format."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

import pandas as pd

_Fields = dict[str, Iterable[object]]
_CATEGORICAL, _DEFAULT_LEFT, _NAN_IS_MISSING = 1, 2, 8  # the bits of `decision_type`
_ROOT_COUNT = 1e9  # LightGBM holds cover as 32-bit counts


def booster_text(
    levels: Mapping[str, list[str]], splits: pd.DataFrame, leaves: pd.DataFrame
) -> str:
    """Return a model whose features are the variables, with levels from 1 and unknown as 0."""
    splits_of, leaves_of = _by_tree(splits, "split"), _by_tree(leaves, "leaf")
    codes = {name: {level: i for i, level in enumerate(own, 1)} for name, own in levels.items()}
    text = ["tree", *_lines(_header(len(levels), int(leaves["output"].max()) + 1))]
    for tree, own in leaves_of.items():
        fields = _shape(splits_of[tree], own) | _rules(splits_of[tree], codes)
        text += [f"Tree={tree}", *_lines(fields)]
    return "\n".join([*text, "end of trees", "", "pandas_categorical:null", ""])


def _by_tree(frame: pd.DataFrame, order: str) -> dict[int, list[Any]]:
    rows = defaultdict(list)
    for row in frame.sort_values(["tree", order]).itertuples(index=False):
        rows[row.tree].append(row)
    return rows


def _lines(fields: _Fields) -> list[str]:
    return [*(f"{key}={' '.join(map(str, values))}" for key, values in fields.items()), ""]


def _header(features: int, outputs: int) -> _Fields:
    return {
        "version": ["v4"],
        "num_class": [outputs],
        "num_tree_per_iteration": [outputs],
        "label_index": [0],
        "max_feature_idx": [features - 1],
        "objective": ["binary sigmoid:1" if outputs == 1 else f"multiclass num_class:{outputs}"],
        "feature_names": [f"Column_{index}" for index in range(features)],
        "feature_infos": ["none"] * features,
    }


def _shape(splits: list[Any], leaves: list[Any]) -> _Fields:
    """A node is known by the span of leaves below it. Format 1 stored no `cover`."""
    node = {(leaf, leaf + 1): ~leaf for leaf in range(len(leaves))}
    node |= {(split.first_leaf, split.end_leaf): split.split for split in splits}
    covers = [getattr(leaf, "cover", 1.0) for leaf in leaves]
    unit = (sum(covers) or 1) / _ROOT_COUNT
    counts = [max(1, round(cover / unit)) for cover in covers]
    before = [0, *accumulate(counts)]
    return {
        "num_leaves": [len(leaves)],
        "leaf_value": [leaf.value for leaf in leaves],
        "leaf_count": counts,
        "left_child": [node[split.first_leaf, split.right_leaf] for split in splits],
        "right_child": [node[split.right_leaf, split.end_leaf] for split in splits],
        "internal_count": [before[split.end_leaf] - before[split.first_leaf] for split in splits],
        "split_gain": [split.gain for split in splits],
    }


def _rules(splits: list[Any], codes: Mapping[str, Mapping[str, int]]) -> _Fields:
    """A factor's threshold is the position of its set of left levels among the tree's sets."""
    names, kinds, thresholds, sets = list(codes), [], [], list[list[int]]()
    for split in splits:
        if own := codes[split.variable]:
            kinds.append(_CATEGORICAL)
            thresholds.append(len(sets))
            left = [own[level] for level in json.loads(split.left_levels)]
            sets.append(_bitset([*left, *[0] * bool(split.unknown_left)], len(own) + 1))
        else:
            kinds.append(_NAN_IS_MISSING + _DEFAULT_LEFT * bool(split.unknown_left))
            thresholds.append(split.threshold)
    return {
        "split_feature": [names.index(split.variable) for split in splits],
        "decision_type": kinds,
        "threshold": thresholds,
        "num_cat": [len(sets)],
        "cat_boundaries": [0, *accumulate(map(len, sets))],
        "cat_threshold": [word for words in sets for word in words],
    }


def _bitset(members: list[int], size: int) -> list[int]:
    bits = sum(1 << member for member in members)
    return [bits >> start & 0xFFFFFFFF for start in range(0, size, 32)]
