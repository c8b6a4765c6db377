"""The networks of a responsibility study, fitted once for all its frames."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Self, get_args

import numpy as np
import pandas as pd

from crashstats.core.sample import Sample
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.conformal import ConformalClassifier, NetworkFitter
from crashstats.models.perceptron.hyperparameters import Hyperparameters
from crashstats.models.perceptron.relabelling import Method, Retrained, Round, relabelling_rounds
from crashstats.models.training.splits import Split
from crashstats.scores.triage import Bands
from crashstats.seeds import step_seed
from crashstats.study.responsibility.schema import ResponsibilityStudy

# Past these numbers of rows, a test set is large enough to need less help from cross-validation.
_REPEATS = {1_000: 3, 5_000: 1}


@dataclass(frozen=True)
class Fitted:
    """`original` learned the labels as recorded, and `conformal` is the one that scores new cases.

    They are the same unless the study file asks otherwise. `rounds` starts with the original.
    """

    study: ResponsibilityStudy
    sample: Sample
    split: Split
    train: Sample
    test: Sample
    resamples: Resamples
    sizes: pd.DataFrame | None
    original: ConformalClassifier
    conformal: ConformalClassifier
    rounds: Mapping[Method, list[Round]]

    @classmethod
    def of(cls, study: ResponsibilityStudy, sample: Sample, split: Split) -> Self:
        train, test, seed = *map(sample.take, split), step_seed(study.seed, "mlp")
        hyperparameters, sizes = hyperparameters_of(study).settled(train, seed)
        conformal = original = ConformalClassifier.fit(train, hyperparameters, study.coverage, seed)
        if study.relabelling.use_for_predict:
            conformal = ConformalClassifier.fit(
                train, advising(study, hyperparameters), study.coverage, seed
            )
        start, keys = Round(original.network, train, test), study.relabelling
        rounds = {}
        for method in get_args(Method):
            later = relabelling_rounds(
                start,
                hyperparameters,
                seed=seed,
                method=method,
                within=keys.within,
                held_out=original.held_out,
            )
            rounds[method] = [start, *islice(later, keys.rounds)]
        resamples = Resamples.draw(test, step_seed(study.seed, "resamples"))
        return cls(study, sample, split, train, test, resamples, sizes, original, conformal, rounds)

    def in_row_order(self, of_train: np.ndarray, of_test: np.ndarray) -> np.ndarray:
        return np.concatenate([of_train, of_test])[np.argsort(np.concatenate(self.split))]

    @property
    def retrained(self) -> Round:
        return self.rounds[self.study.relabelling.method][-1]

    @property
    def bands(self) -> Bands:
        return Bands(**self.study.bands.model_dump())

    @property
    def repeats(self) -> int:
        if self.study.repeats is not None:
            return self.study.repeats
        return next((n for rows, n in _REPEATS.items() if len(self.sample) <= rows), 0)


def hyperparameters_of(study: ResponsibilityStudy) -> Hyperparameters:
    keys = study.network
    hidden = keys.hidden if isinstance(keys.hidden, list) else [keys.hidden]
    return Hyperparameters(hidden, keys.penalty, keys.restarts, keys.resampling)


def advising(study: ResponsibilityStudy, hyperparameters: Hyperparameters) -> NetworkFitter:
    """Return the fitter of the network that scores new cases."""
    keys = study.relabelling
    return (
        Retrained(hyperparameters, keys.rounds, keys.method, keys.within)
        if keys.use_for_predict
        else hyperparameters
    )
