"""How the rule for sending cases to a person does on rows that took no part in making it."""

from functools import partial

import numpy as np

from crashstats.core.design import Floats, Mask
from crashstats.core.sample import Sample
from crashstats.core.stacking import stacked
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.conformal import ConformalClassifier, NetworkFitter
from crashstats.models.training.cross_fitting import FOLDS
from crashstats.models.training.splits import Split, folds
from crashstats.parallel import run_all
from crashstats.results.frame import Frame
from crashstats.scores import triage
from crashstats.seeds import step_seed
from crashstats.study.responsibility.fitted import Fitted, advising, hyperparameters_of

Advice = tuple[Floats, Mask]


def frames(fitted: Fitted) -> dict[str, Frame]:
    """Score the test rows and, in a small study, every row by a procedure refitted without it."""
    trials = {
        "test": (fitted.test, fitted.resamples, fitted.conformal.advise(fitted.test.predictors))
    }
    if fitted.repeats:
        resamples = Resamples.draw(fitted.sample, step_seed(fitted.study.seed, "clearance"))
        trials["cross-validated"] = (fitted.sample, resamples, _cross_validated(fitted))
    coverage, decisions, curves = {}, {}, {}
    for rows, (sample, resamples, (memberships, sets)) in trials.items():
        coverage[rows] = triage.coverage(sample, sets, resamples)
        decisions[rows] = triage.decisions(sample, memberships, sets, fitted.bands, resamples)
        curves[rows] = triage.triage_curve(sample.y, memberships, sample.weights)
    return {
        "coverage": Frame(stacked(coverage, "rows"), "How often a set holds the recorded class."),
        "decisions": Frame(
            stacked(decisions, "rows"), "Rows found clear or referred, and the accuracy in each."
        ),
        "triage_curve": Frame(stacked(curves, "rows"), "Accuracy against the share decided."),
    }


def _cross_validated(fitted: Fitted) -> Advice:
    study, sample = fitted.study, fitted.sample
    splits = folds(sample, FOLDS, step_seed(study.seed, "clearance", "folds"))
    advise = partial(_advice, sample, advising(study, hyperparameters_of(study)), study.coverage)
    jobs = [partial(advise, s, step_seed(study.seed, "clearance", i)) for i, s in enumerate(splits)]
    memberships, sets = zip(*run_all(jobs, "Checking prediction sets"), strict=True)
    order = np.argsort(np.concatenate([held for _, held in splits]))
    return np.vstack(memberships)[order], np.vstack(sets)[order]


def _advice(sample: Sample, fit: NetworkFitter, coverage: float, split: Split, seed: int) -> Advice:
    conformal = ConformalClassifier.fit(sample.take(split[0]), fit, coverage, seed)
    return conformal.advise(sample.predictors.iloc[split[1]])
