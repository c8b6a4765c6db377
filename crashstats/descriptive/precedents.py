"""How cases with identical facts were ruled, and the accuracy that this leaves within reach."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample, is_factor

_MOST_STORED = 2_000


@dataclass(frozen=True)
class Precedents:
    """The distinct rows of `facts`, with each one's `cases` and `weights` in each class."""

    facts: pd.DataFrame
    cases: Integers
    weights: Floats
    classes: list[str]

    @classmethod
    def of(cls, sample: Sample) -> Self:
        patterns, classes = collapse(sample.predictors), len(sample.classes)
        cell, cells = patterns.of_row * classes + sample.y, len(patterns) * classes
        cases = np.bincount(cell, minlength=cells).reshape(-1, classes)
        weights = np.bincount(cell, sample.weights, cells).astype(float).reshape(-1, classes)
        return cls(sample.predictors.iloc[patterns.first], cases, weights, sample.classes)

    def ceiling(self) -> dict[str, float]:
        """Return as `estimate` the accuracy of giving each pattern its commonest class.

        No rule on these variables can do better on these rows. A case with no twin counts as
        right, so the bound is loose where `n_alone` is large.
        """
        size, split = self.cases.sum(axis=1), np.count_nonzero(self.cases, axis=1) > 1
        return {
            "estimate": self.weights.max(axis=1).sum() / self.weights.sum(),
            "n": int(size.sum()),
            "n_alone": int((size == 1).sum()),
            "n_split": int(size[split].sum()),
            "patterns": len(size),
            "split_patterns": int(split.sum()),
        }

    def frame(self, least: int) -> tuple[pd.DataFrame, int]:
        """Return the patterns of at least so many cases, commonest first, and that minimum.

        It is raised if more than 2,000 would pass. `facts` is a JSON object, and `n:<class>`
        counts rows.
        """
        size = self.cases.sum(axis=1)
        order = np.argsort(-size, kind="stable")
        if len(order) > _MOST_STORED:
            least = max(least, int(size[order[_MOST_STORED]]) + 1)
        kept = order[size[order] >= least]
        facts = self.facts.iloc[kept].astype(object)
        records = facts.where(facts.notna(), None).to_dict("records")
        texts = pd.array([json.dumps(record, ensure_ascii=False) for record in records], "str")
        counts = {f"n:{name}": self.cases[kept, k] for k, name in enumerate(self.classes)}
        return pd.DataFrame({"facts": texts, "n": size[kept]} | counts), least


def look_up(stored: pd.DataFrame, predictors: pd.DataFrame) -> Integers:
    """Return the row of a stored frame that has each case's facts, or −1 if none has."""
    known = pd.DataFrame(map(json.loads, stored["facts"]), columns=predictors.columns)
    for name, column in predictors.items():
        if is_factor(column):
            levels = column.cat.categories
            # A level that no case has must not pass for unknown.
            known = known[known[name].isna() | known[name].isin(levels)]
    both = pd.concat([known.astype(predictors.dtypes.to_dict()), predictors], ignore_index=True)
    patterns = collapse(both)
    position = np.full(len(patterns), -1)
    position[patterns.of_row[: len(known)]] = known.index
    return np.asarray(position[patterns.of_row[len(known) :]])
