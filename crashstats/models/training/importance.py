"""Permutation importance (Breiman 2001), for any fitted model."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample
from crashstats.inference.highlights import highlighted
from crashstats.inference.resamples import Resamples
from crashstats.models.classifier import Classifier
from crashstats.models.training.comparison import probabilities_of
from crashstats.parallel import run_all
from crashstats.scores.probabilities import log_losses
from crashstats.seeds import step_seed

_FEW_VALUES = 20
_MOST_PATTERNS = 50_000
_ENOUGH_DRAWN = 100_000


def permutation_importance(
    model: Classifier, test: Sample, resamples: Resamples, *, seed: int
) -> pd.DataFrame:
    """Return the rise in test NLL when each variable takes a random test row's value, by size.

    With up to 20 values the rise is averaged over all of them, so it has no noise of its own.
    Otherwise 2 to 20 are drawn for each distinct row, one from each equal slice of the weight.
    Past 50,000 distinct rows, that many rows are drawn. Intervals resample the test rows.
    """
    most = _MOST_PATTERNS if len(collapse(test.predictors)) > _MOST_PATTERNS else len(test)
    used = np.random.default_rng(step_seed(seed, "rows")).permutation(len(test)) < most
    rows = test.take(used)
    before = probabilities_of(model, rows.predictors)
    jobs = [
        partial(_rises, model, rows, before, name, step_seed(seed, "permute", name))
        for name in test.variables
    ]
    rises, intervals = np.zeros(len(test)), []
    for own in run_all(jobs, "Permuting variables"):
        rises[used] = own
        intervals.append(resamples.interval(resamples.mean(rises) / resamples.mean(used)))
    frame = pd.DataFrame(intervals, pd.Index(test.variables, name="variable"))
    return strongest_first(
        relied_on(frame.reset_index(), _beats_no_model(rows, before, used, resamples))
    )


def relied_on(importance: pd.DataFrame, beats_no_model: bool) -> pd.DataFrame:
    """Return it with its highlights. A model that predicts nothing has none: it relies on noise."""
    survives = highlighted(importance)["highlight"]
    return importance.assign(highlight=survives & (importance["estimate"] > 0) & beats_no_model)


def _beats_no_model(rows: Sample, predicted: Floats, used: Mask, resamples: Resamples) -> bool:
    shares = np.bincount(rows.y, rows.weights) / rows.weights.sum()
    gains = np.zeros(len(used))
    gains[used] = -np.log(np.maximum(shares[rows.y], 1e-15)) - log_losses(rows.y, predicted)
    return resamples.interval(resamples.mean(gains))["conf_low"] > 0


def strongest_first(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows by falling `estimate`. Values equal to nine decimals keep their order."""
    order = np.argsort(-frame["estimate"].to_numpy(float).round(9), kind="stable")
    return frame.iloc[order].reset_index(drop=True)


def _rises(model: Classifier, test: Sample, before: Floats, name: str, seed: int) -> Floats:
    """Rows that differ only in the variable share their predictions, and none is made twice."""
    column, others = test.predictors[name], collapse(test.predictors.drop(columns=name))
    value = pd.factorize(column, sort=True, use_na_sentinel=False)[0]
    row_of_value = np.unique(value, return_index=True)[1]
    y, loss, rises = test.y, log_losses(test.y, before), np.zeros(len(test))
    weights = np.bincount(value, test.weights).astype(float)
    for chance, donors in _donors(weights, len(others), seed):
        after = np.full((len(others), before.shape[1]), np.nan)
        same = value == donors[others.of_row]
        after[others.of_row[same]] = before[same]
        if (new := np.isnan(after[:, 0])).any():
            changed = test.predictors.iloc[others.first[new]].reset_index(drop=True)
            changed[name] = column.array.take(row_of_value[donors[new]])
            after[new] = model.predict_proba(changed)
        rises += chance * (log_losses(y, after[others.of_row]) - loss)
    return np.asarray(rises.round(14))


def _donors(weights: Floats, patterns: int, seed: int) -> Iterator[tuple[float, Integers]]:
    """Yield a chance, and a replacement value for each pattern."""
    shares, rng = weights / weights.sum(), np.random.default_rng(seed)
    if len(shares) <= _FEW_VALUES:
        yield from ((share, np.full(patterns, value)) for value, share in enumerate(shares))
        return
    draws, limits = min(_ENOUGH_DRAWN // patterns, _FEW_VALUES), np.cumsum(shares)[:-1]
    for draw in range(draws):
        yield 1 / draws, np.searchsorted(limits, (draw + rng.random(patterns)) / draws)
