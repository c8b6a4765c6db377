"""The preparation steps of Han et al. (2025), each learned from training rows alone."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Mask
from crashstats.core.sample import Sample, is_factor
from crashstats.errors import DataError
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.classifier import Classifier
from crashstats.models.constant import class_shares
from crashstats.models.training import balancing
from crashstats.seeds import step_seed


@dataclass(frozen=True)
class Prepared:
    """`cleaned` holds real rows only, and `balanced` those that models are fitted on."""

    cleaned: Sample
    balanced: Sample
    fills: dict[str, Any]

    def adapted(self, model: Classifier, corrected: bool = True) -> Classifier:
        """Return a model of `balanced` that takes unprepared rows and gives true probabilities."""
        model = _Filling(model, self.fills)
        if not corrected or self.balanced is self.cleaned:
            return model
        return balancing.Corrected(model, class_shares(self.balanced), class_shares(self.cleaned))

    def folded_into(self, model: Ensemble) -> Ensemble:
        """Return `adapted(model)` as plain trees."""
        splits, leaves = model.splits.copy(), model.leaves.copy()
        for name, fill in self.fills.items():
            own = splits[splits["variable"] == name]
            if isinstance(fill, str):
                left = [fill in json.loads(levels) for levels in own["left_levels"]]
            else:
                left = list(fill <= own["threshold"])
            splits.loc[own.index, "unknown_left"] = np.array(left, bool)
        true, fitted = (np.maximum(class_shares(s), 1e-12) for s in (self.cleaned, self.balanced))
        shifts = np.log(true / fitted)
        for tree, shift in enumerate(np.diff(shifts) if model.outputs == 1 else shifts):
            leaves.loc[leaves["tree"] == tree, "value"] += shift
        return replace(model, splits=splits, leaves=leaves)


@dataclass(frozen=True)
class _Filling:
    model: Classifier
    fills: dict[str, Any]

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        return self.model.predict_proba(predictors.fillna(self.fills))


def prepare(
    train: Sample,
    *,
    seed: int,
    impute: bool = False,
    outlier_z: float | None = None,
    smoothing: tuple[pd.Series, float] | None = None,
    undersample: bool = False,
    smote: bool = False,
) -> Prepared:
    """Return the training rows after the chosen steps, taken in the paper's order.

    `smoothing` is each row's place in a declared order, and the span in rows. With both
    `undersample` and `smote`, the classes meet at the geometric mean of their sizes.
    """
    fills = typical_values(train) if impute else {}
    cleaned = replace(train, predictors=train.predictors.fillna(fills)) if fills else train
    kept = np.ones(len(train), bool) if outlier_z is None else within_z(cleaned, outlier_z)
    cleaned = cleaned if kept.all() else cleaned.take(kept)
    if np.count_nonzero(sizes := np.bincount(cleaned.y)) < 2:
        raise DataError(
            f"outlier_z: {outlier_z} leaves training rows of only one class. Raise or remove it."
        )
    if smoothing is not None:
        cleaned = smoothed(cleaned, smoothing[0][kept], smoothing[1])
    balanced = cleaned
    if undersample:
        size = round(np.exp(np.log(sizes[sizes > 0]).mean())) if smote else None
        balanced = balancing.undersample(balanced, step_seed(seed, "undersample"), size)
    if smote:
        balanced = balancing.smote(balanced, step_seed(seed, "smote"))
    return Prepared(cleaned, balanced, fills)


def typical_values(sample: Sample) -> dict[str, Any]:
    """Return each factor's weighted mode (the first of a tie) and each number's weighted mean."""
    values: dict[str, Any] = {}
    for name, column in sample.predictors.items():
        known = column.notna().to_numpy()
        weights = sample.weights[known]
        if weights.any() and is_factor(column):
            totals = np.bincount(column.array.codes[known], weights)
            values[name] = column.cat.categories[totals.argmax()]
        elif weights.any():
            values[name] = float(np.average(column[known], weights=weights))
    return values


def within_z(sample: Sample, limit: float) -> Mask:
    """Return the rows with no number more than `limit` weighted standard deviations out."""
    kept = np.ones(len(sample), bool)
    for name, mean in typical_values(sample.select(_numbers(sample))).items():
        squares = (sample.predictors[name].to_numpy() - mean) ** 2
        known = ~np.isnan(squares)
        kept &= ~(squares > limit**2 * np.average(squares[known], weights=sample.weights[known]))
    return kept


def smoothed(sample: Sample, order: pd.Series, span: float) -> Sample:
    """Return numbers as the mean of a forward and a backward exponential moving average.

    The smoothing factor is 2 / (span + 1). Unknown values stay unknown.
    """
    rows = order.reset_index(drop=True).sort_values(kind="stable").index
    numbers = sample.predictors.loc[rows, _numbers(sample)]
    forward, backward = (part.ewm(span=span).mean() for part in (numbers, numbers[::-1]))
    predictors = sample.predictors.copy()
    predictors[numbers.columns] = ((forward + backward) / 2).where(numbers.notna())
    return replace(sample, predictors=predictors)


def _numbers(sample: Sample) -> list[str]:
    return [name for name, column in sample.predictors.items() if not is_factor(column)]
