"""The rule for sending cases to a person, tried on rows that took no part in making it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crashstats.analyses.mlp.networks import Networks
from crashstats.core.design import Floats, Mask
from crashstats.core.sample import Sample
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.conformal import ConformalClassifier, NetworkFitter
from crashstats.models.training.cross_fitting import FOLDS
from crashstats.models.training.splits import Split, folds
from crashstats.parallel import run_all
from crashstats.seeds import step_seed


@dataclass(frozen=True)
class Trial:
    sample: Sample
    resamples: Resamples
    memberships: Floats
    sets: Mask


def on_test_rows(networks: Networks) -> Trial:
    test = networks.split.test
    return Trial(test, networks.resamples, *networks.deciding.advise(test.predictors))


def cross_validated(networks: Networks) -> Trial:
    """Return every row's answer from the whole procedure, refitted without that row."""
    sample, seed = networks.split.screened, partial(step_seed, networks.split.seed, "clearance")
    splits = folds(sample, FOLDS, seed("folds"))
    fit = networks.deciding_fitter(networks.hyperparameters)
    advise = partial(_advice, sample, fit, networks.coverage)
    jobs = [partial(advise, split, seed(fold)) for fold, split in enumerate(splits)]
    memberships, sets = zip(*run_all(jobs, "Checking prediction sets"), strict=True)
    order = np.argsort(np.concatenate([held for _, held in splits]))
    return Trial(
        sample,
        Resamples.draw(sample, seed()),
        np.vstack(memberships)[order],
        np.vstack(sets)[order],
    )


def _advice(
    sample: Sample, fit: NetworkFitter, coverage: float, split: Split, seed: int
) -> tuple[Floats, Mask]:
    conformal = ConformalClassifier.fit(sample.take(split[0]), fit, coverage, seed)
    return conformal.advise(sample.predictors.iloc[split[1]])
