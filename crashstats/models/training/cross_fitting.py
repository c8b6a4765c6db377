"""Predictions for rows by models that never saw them, and scores from repeated folds."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample
from crashstats.inference.highlights import highlighted_by
from crashstats.inference.resamples import design_effect
from crashstats.inference.wald import critical_value
from crashstats.models.registry import Fitter
from crashstats.models.training.comparison import probabilities_of
from crashstats.models.training.splits import Split, folds
from crashstats.parallel import run_all
from crashstats.scores import confusion
from crashstats.scores.probabilities import log_losses, score_range
from crashstats.seeds import step_seed

FOLDS = 5


def out_of_fold(sample: Sample, fit: Fitter, seed: int) -> Floats:
    """Return each row's probabilities from a model fitted to the other four of five folds."""
    splits = folds(sample, FOLDS, step_seed(seed, "folds"))
    jobs = [partial(_held_out, fit, sample, s, step_seed(seed, i)) for i, s in enumerate(splits)]
    probabilities = np.empty((len(sample), len(sample.classes)))
    for (_, held), part in zip(splits, run_all(jobs, "Cross-fitting"), strict=True):
        probabilities[held] = part
    return probabilities


def _held_out(fit: Fitter, sample: Sample, split: Split, seed: int) -> Floats:
    model = fit(sample.take(split[0]), seed=seed)
    return probabilities_of(model, sample.predictors.iloc[split[1]])


def point_scores(y: Integers, probabilities: Floats, weights: Floats) -> dict[str, float]:
    """Return the `overall_scores` of the likeliest class, and `nll`."""
    predicted, classes = confusion.most_likely(probabilities), probabilities.shape[1]
    scores = confusion.overall_scores(confusion.confusion_matrix(y, predicted, classes, weights))
    nll = np.average(log_losses(y, probabilities), weights=weights)
    return {metric: float(value) for metric, value in (scores | {"nll": nll}).items()}


def repeated_scores(
    sample: Sample, fitters: Mapping[str, Fitter], repeats: int, seed: int
) -> pd.DataFrame:
    """Return each model's mean score over repeated five-fold cross-validation.

    `difference` is that score minus the first model's. Intervals are 95% t intervals with the
    variance of Nadeau and Bengio (2003), which allows for the rows that training sets share.
    """
    splits = [s for i in range(repeats) for s in folds(sample, FOLDS, step_seed(seed, "folds", i))]
    jobs = [
        partial(_fold_scores, fitters, sample, split, step_seed(seed, index))
        for index, split in enumerate(splits)
    ]
    by_fold = pd.DataFrame(run_all(jobs, "Cross-validating"))
    factor = 1 / len(splits) + 1 / (len(splits) / repeats - 1)
    overall = factor * design_effect(sample, "overall")
    contrasts = factor * design_effect(sample, "contrasts")
    rows = []
    for (model, metric), values in by_fold.items():
        own = np.clip(corrected_interval(values, overall), *score_range(metric))
        paired = corrected_interval(values - by_fold[next(iter(fitters)), metric], contrasts)
        rows.append([model, metric, *own, *paired])
    limits = ["conf_low", "conf_high", "difference", "difference_low", "difference_high"]
    frame = pd.DataFrame(rows, columns=["model", "metric", "estimate", *limits])
    paired = frame[["metric", *limits[2:]]].set_axis(["metric", "estimate", *limits[:2]], axis=1)
    frame["highlight"] = highlighted_by(paired, "metric")["highlight"]
    return frame.assign(folds=len(splits) // repeats, repeats=repeats)


def corrected_interval(values: pd.Series, factor: float) -> tuple[float, float, float]:
    """Return the mean and its limits, taking its variance as `factor` times that of the values."""
    margin = critical_value(values.count() - 1) * np.sqrt(factor * values.var())
    margin = np.where(margin > 1e-12, margin, np.nan)[()]
    return values.mean(), values.mean() - margin, values.mean() + margin


def _fold_scores(
    fitters: Mapping[str, Fitter], sample: Sample, split: Split, seed: int
) -> dict[tuple[str, str], float]:
    y, weights = sample.y[split[1]], sample.weights[split[1]]
    return {
        (name, metric): value
        for name, fit in fitters.items()
        for metric, value in point_scores(
            y, _held_out(fit, sample, split, step_seed(seed, name)), weights
        ).items()
    }
