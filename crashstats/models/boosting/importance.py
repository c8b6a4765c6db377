"""How much each variable matters to boosted trees: by split gain, and by permutation."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats
from crashstats.core.patterns import Patterns
from crashstats.core.sample import Sample
from crashstats.inference.resamples import Resamples
from crashstats.models.boosting.dependence import binned_patterns
from crashstats.models.boosting.ensemble import Bins, Ensemble, look_up
from crashstats.parallel import run_all
from crashstats.seeds import step_seed

_MOST_DRAWS = 12
_ENOUGH_DRAWN = 400_000


def gain_shares(model: Ensemble) -> Floats:
    """Return each variable's share of the loss removed by all splits (Friedman 2001)."""
    gains = model.splits.groupby("variable")["gain"].sum().reindex(list(model.axes), fill_value=0)
    return np.asarray(gains / (gains.sum() or 1), dtype=float)


def permutation_importance(
    model: Ensemble, test: Sample, resamples: Resamples, *, seed: int
) -> pd.DataFrame:
    """Return the rise in test NLL when each variable takes the value of a random test row.

    Where a variable has few values the rise is averaged over all of them, so it has no noise of
    its own. Otherwise up to 12 are drawn for each distinct row. Intervals resample the test rows.
    """
    bins, patterns = binned_patterns(model, test.predictors)
    blocks = [look_up(model.outputs, turns).sum(axis=1) for _, turns in model.turns(bins)]
    shared = (model, bins, patterns, np.concatenate(blocks), test, resamples)
    jobs = [partial(_rise, name, step_seed(seed, "permute", name), *shared) for name in model.axes]
    return pd.DataFrame(run_all(jobs, "Permuting variables"))


def _rise(
    name: str,
    seed: int,
    model: Ensemble,
    bins: Bins,
    patterns: Patterns,
    log_odds: Floats,
    test: Sample,
    resamples: Resamples,
) -> dict[str, object]:
    donors, chances = _donors(bins[name], patterns.total(test.weights), seed)
    axis, change = model.axes[name], np.empty(donors.shape)
    trees = np.flatnonzero(axis.own)
    outputs, turns_of_bin = model.outputs[trees], axis.turns[:, trees]
    for rows, turns in model.turns(bins, trees):
        before, others = look_up(outputs, turns).sum(axis=1), turns & ~axis.own[trees]
        for draw, donor in enumerate(donors[:, rows]):
            after = look_up(outputs, others | turns_of_bin.take(donor, axis=0)).sum(axis=1)
            change[draw, rows] = after - before
    by_class = [
        chances @ (special.log_expit(s * log_odds) - special.log_expit(s * (log_odds + change)))
        for s in (-1, 1)
    ]
    rise = np.array(by_class)[test.y, patterns.of_row]
    return {"variable": name, **resamples.interval(resamples.mean(rise))}


def _donors(bins: np.ndarray, weights: Floats, seed: int) -> tuple[np.ndarray, Floats]:
    """Return replacement bins, with a column for each pattern, and the chance of each row."""
    shares = np.bincount(bins, weights) / weights.sum()
    present = np.flatnonzero(shares)
    draws = int(np.clip(_ENOUGH_DRAWN // len(bins), 1, _MOST_DRAWS))
    if len(present) <= draws:
        return np.broadcast_to(present[:, None], (len(present), len(bins))), shares[present]
    drawn = np.random.default_rng(seed).choice(len(shares), (draws, len(bins)), p=shares)
    return drawn, np.full(draws, 1 / draws)
