"""A network with the thresholds of its conformal prediction sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import pandas as pd

from crashstats.models.comparison import predictions
from crashstats.models.cross_fitting import out_of_fold
from crashstats.models.mlp import Perceptron
from crashstats.stats.design import Floats, Mask
from crashstats.stats.sample import Sample
from crashstats.stats.triage import conformal_thresholds, prediction_sets

NetworkFitter = Callable[..., Perceptron]


@dataclass(frozen=True)
class Adviser:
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
        memberships = predictions({"": self.network}, predictors)[""]
        return memberships, prediction_sets(memberships, self.thresholds)
