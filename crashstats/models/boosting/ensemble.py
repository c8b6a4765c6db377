"""Boosted trees: plain frames to store and explain, and LightGBM's booster to predict."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Integers
from crashstats.models.boosting.booster_text import booster_text
from crashstats.models.boosting.library import load_lightgbm

if TYPE_CHECKING:
    from lightgbm import Booster


@dataclass(frozen=True)
class Ensemble:
    """Boosted trees.

    `variables` has a row for each level of a factor, and one with no level for a number.
    `leaves` has each leaf's `value`, numbered left to right, and the `output` that its tree adds
    to: the event's log-odds, or with more than two classes each class's score. A row of `splits`
    sends to the leaves from `first_leaf` up to `right_leaf` those values that are at most
    `threshold`, or are among `left_levels` (a JSON list), and the rest to those from there up to
    `end_leaf`. A leaf's `cover` is the summed curvature of the loss over the rows that grew it.
    """

    variables: pd.DataFrame
    splits: pd.DataFrame
    leaves: pd.DataFrame

    def to_frames(self) -> dict[str, pd.DataFrame]:
        return {"variables": self.variables, "splits": self.splits, "leaves": self.leaves}

    @classmethod
    def from_frames(cls, frames: Mapping[str, pd.DataFrame]) -> Self:
        return cls(frames["variables"], frames["splits"], frames["leaves"])

    @property
    def outputs(self) -> int:
        """The number of scores: one for two classes, and otherwise one for each."""
        return int(self.leaves["output"].max()) + 1

    @property
    def rounds(self) -> int:
        """The number of boosting rounds: with two classes, the number of trees."""
        return (int(self.leaves["tree"].max()) + 1) // self.outputs

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """Each variable's levels. A number has none."""
        by_variable = self.variables.groupby("variable", sort=False)["level"]
        return {name: list(levels.dropna()) for name, levels in by_variable}

    @cached_property
    def booster(self) -> Booster:
        """LightGBM's model of these trees, which takes the rows of `matrix`.

        It is loaded from the frames, so a fresh model and a stored one predict by one route. The
        booster that grew the trees lacks the starting scores, and any imputation or correction.
        """
        text = booster_text(self.levels, self.splits, self.leaves)
        booster: Booster = load_lightgbm().Booster(model_str=text)
        return booster

    def matrix(self, predictors: pd.DataFrame) -> Floats:
        """Return the rows as the booster takes them."""
        matrix = np.empty((len(predictors), len(self.levels)))
        for index, (name, levels) in enumerate(self.levels.items()):
            column = predictors[name]
            matrix[:, index] = level_codes(column, levels) if levels else as_numbers(column)
        return matrix

    def scores(self, predictors: pd.DataFrame) -> Floats:
        """Return the log-odds of the event, or each class's score, as columns."""
        scores = self.booster.predict(self.matrix(predictors), raw_score=True, num_threads=1)
        return np.reshape(scores, (len(predictors), self.outputs))

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        scores = self.scores(predictors)
        if self.outputs == 1:
            return np.asarray(special.expit(scores * [-1, 1]))
        return np.asarray(special.softmax(scores, axis=1))

    def shap_values(self, predictors: pd.DataFrame) -> Floats:
        """Return rows by outputs by variables, then the expected score. They sum to `scores`.

        This is TreeSHAP (Lundberg et al. 2020), which averages over branches by leaves' `cover`.
        """
        values = self.booster.predict(self.matrix(predictors), pred_contrib=True, num_threads=1)
        return np.reshape(values, (len(predictors), self.outputs, len(self.levels) + 1))

    def gain_shares(self) -> Floats:
        """Return each variable's share of the loss removed by all splits (Friedman 2001)."""
        gains = self.splits.groupby("variable")["gain"].sum()
        gains = gains.reindex(list(self.levels), fill_value=0)
        return np.asarray(gains / (gains.sum() or 1), dtype=float)

    def split_shares(self) -> Floats:
        """Return each variable's share of the number of splits (Han et al. 2025)."""
        counts = self.splits["variable"].value_counts().reindex(list(self.levels), fill_value=0)
        return np.asarray(counts / (counts.sum() or 1), dtype=float)


def level_codes(column: pd.Series, levels: list[str]) -> Integers:
    """Return each value's place among the levels, from 1. Unknown, or a new level, is 0."""
    position = {level: code for code, level in enumerate(levels, 1)}
    factor = pd.Categorical(column.array, copy=False)
    codes = [position.get(name, 0) for name in factor.categories.tolist()]
    return np.asarray(np.array([*codes, 0], np.int16)[factor.codes])


def as_numbers(column: pd.Series) -> Floats:
    return np.asarray(column.to_numpy(float, na_value=np.nan))


def centred(scores: Floats) -> Floats:
    """Return scores (on axis 1) less their mean over the classes. A log-odds is left alone.

    Adding the same to every class's score changes no probability, so only these are identified.
    """
    return scores - scores.mean(axis=1, keepdims=True) if scores.shape[1] > 1 else scores
