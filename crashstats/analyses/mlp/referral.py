"""The rule for sending cases to a person, tried on rows that took no part in making it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from crashstats.analyses.mlp.networks import Networks
from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.core.stacking import stacked
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.conformal import ConformalClassifier, NetworkFitter
from crashstats.models.training.cross_fitting import FOLDS
from crashstats.models.training.splits import Split, folds
from crashstats.parallel import run_all
from crashstats.scores.decisions import decision_thresholds, decisions, reasons_for
from crashstats.seeds import step_seed

_OTHER_ACCURACIES = (0.7, 0.8, 0.85, 0.9, 0.95)
Answers = tuple[Floats, Mask, Integers]


@dataclass(frozen=True)
class Trial:
    """`reasons` has each row's referral, in a column for each of the stated `accuracies`."""

    sample: Sample
    resamples: Resamples
    accuracies: Sequence[float]
    memberships: Floats
    sets: Mask
    reasons: Integers

    def decisions(self, accuracy: float) -> pd.DataFrame:
        reason = self.reasons[:, self.accuracies.index(accuracy)]
        return decisions(self.sample, self.memberships, reason, self.resamples)

    def trade(self) -> pd.DataFrame:
        every = stacked({one: self.decisions(one) for one in self.accuracies}, "accuracy")
        decided = every[every["decision"] == "decided"].reset_index(drop=True)
        return decided.drop(columns=["decision", "reason"])


def on_test_rows(networks: Networks) -> Trial:
    split, accuracies = networks.split, _accuracies(networks)
    answers = _answers(networks.deciding, split.train, split.test, accuracies)
    return Trial(split.test, networks.resamples, accuracies, *answers)


def cross_validated(networks: Networks) -> Trial:
    """Return every row's answer from the whole procedure, refitted without that row."""
    sample, seed = networks.split.screened, partial(step_seed, networks.split.seed, "clearance")
    splits, accuracies = folds(sample, FOLDS, seed("folds")), _accuracies(networks)
    fit = networks.deciding_fitter(networks.hyperparameters)
    refit = partial(_refitted, sample, fit, networks.coverage, accuracies)
    jobs = [partial(refit, split, seed(fold)) for fold, split in enumerate(splits)]
    order = np.argsort(np.concatenate([held for _, held in splits]))
    memberships, sets, reasons = (
        np.vstack(part)[order] for part in zip(*run_all(jobs, "Checking the rule"), strict=True)
    )
    return Trial(sample, Resamples.draw(sample, seed()), accuracies, memberships, sets, reasons)


def _accuracies(networks: Networks) -> list[float]:
    return sorted({*_OTHER_ACCURACIES, networks.accuracy})


def _refitted(
    sample: Sample,
    fit: NetworkFitter,
    coverage: float,
    accuracies: Sequence[float],
    split: Split,
    seed: int,
) -> Answers:
    train, held = map(sample.take, split)
    return _answers(ConformalClassifier.fit(train, fit, coverage, seed), train, held, accuracies)


def _answers(
    model: ConformalClassifier, train: Sample, new: Sample, accuracies: Sequence[float]
) -> Answers:
    memberships, sets = model.advise(new.predictors)
    limits = (decision_thresholds(train, model.held_out, accuracy) for accuracy in accuracies)
    return memberships, sets, np.column_stack([reasons_for(new, memberships, t) for t in limits])
