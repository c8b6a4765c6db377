"""A network with the thresholds of its conformal prediction sets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Mask
from crashstats.core.sample import Sample
from crashstats.errors import DataError
from crashstats.models.classifier import Classifier
from crashstats.models.perceptron.perceptron import Perceptron
from crashstats.models.training.comparison import Comparison, compare, predictions, probabilities_of
from crashstats.models.training.cross_fitting import out_of_fold
from crashstats.scores.class_scores import overall_draws
from crashstats.scores.triage import conformal_thresholds, prediction_sets

NetworkFitter = Callable[..., Perceptron]

LEAST_CASES = 4
MOST_CLASSES = 20


def check_class_sizes(sample: Sample) -> None:
    name, classes = sample.outcome.name, sample.classes
    if len(classes) > MOST_CLASSES:
        raise DataError(
            f'The outcome "{name}" has {len(classes):,} classes, and may have {MOST_CLASSES}. '
            "Group them: in a study file, with `classes` under `outcome`."
        )
    for level, n in zip(classes, np.bincount(sample.y), strict=True):
        if n < LEAST_CASES:
            raise DataError(
                f'The class "{level}" of "{name}" is too small to split: it needs {LEAST_CASES} '
                f"rows, and has {n}. Merge it with another, or leave its rows out: in a study "
                "file, with `classes` or `unknown` under `outcome`."
            )


def compare_classes(models: Mapping[str, Classifier], test: Sample, seed: int) -> Comparison:
    """Return the models' test scores, with balanced accuracy, macro F1 and kappa among them."""
    comparison = compare(test, predictions(models, test.predictors), seed=seed)
    for name, probabilities in comparison.probabilities.items():
        comparison.draws[name] |= overall_draws(test.y, probabilities, comparison.resamples)
    return comparison


@dataclass(frozen=True)
class ConformalClassifier:
    """`thresholds` come from `held_out`, the training rows' out-of-fold memberships."""

    network: Perceptron
    thresholds: Floats
    held_out: Floats

    @classmethod
    def fit(cls, train: Sample, fit: NetworkFitter, coverage: float, seed: int) -> Self:
        held_out = out_of_fold(train, fit, seed)
        thresholds = conformal_thresholds(train.y, held_out, train.weights, coverage)
        return cls(fit(train, seed=seed), thresholds, held_out)

    def advise(self, predictors: pd.DataFrame) -> tuple[Floats, Mask]:
        """Return each row's memberships and its prediction set."""
        memberships = probabilities_of(self.network, predictors)
        return memberships, prediction_sets(memberships, self.thresholds)
