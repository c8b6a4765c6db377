"""A trial draws one data set, and says whether each named check held, or None if unprinted."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from crashstats.seeds import step_seed

type Trial = Callable[[np.random.Generator], Mapping[str, bool | None]]


def rates(trial: Trial, runs: int, jobs: int = 1) -> pd.DataFrame:
    """Return each check's `rate`, over the runs in which it was `printed`."""
    draws = (np.random.default_rng(step_seed(1, trial.__name__, run)) for run in range(runs))
    held = pd.DataFrame(Parallel(jobs)(delayed(trial)(rng) for rng in draws), dtype=float)
    return pd.DataFrame({"rate": held.mean(), "printed": held.count(), "runs": runs})


def covers(frame: pd.DataFrame, truth: float, **where: object) -> bool | None:
    """Return whether the interval of the one matching row holds the truth."""
    for column, value in where.items():
        frame = frame[frame[column] == value]
    ((low, high),) = frame[["conf_low", "conf_high"]].to_numpy()
    return None if np.isnan(low) else bool(low <= truth <= high)


def accepts(frame: pd.DataFrame, variable: str) -> bool | None:
    """Return whether a variable's test leaves a true hypothesis standing."""
    p_value = frame.loc[frame["variable"] == variable, "p_value"].iloc[0]
    return None if np.isnan(p_value) else bool(p_value >= 0.05)


def events(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return rng.logistic(size=len(log_odds)) < log_odds
