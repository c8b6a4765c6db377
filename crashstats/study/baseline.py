"""The frames with which every kind of study opens."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from crashstats.core.design import Integers
from crashstats.core.sample import Sample
from crashstats.data.steps import add_step
from crashstats.descriptive.describe import describe
from crashstats.descriptive.spearman import spearman
from crashstats.models.regression.odds_ratios import odds_ratios
from crashstats.models.training.leakage import kept_variables, screen
from crashstats.parallel import run_all
from crashstats.results.frame import Frame
from crashstats.seeds import step_seed
from crashstats.study.loading import Loaded
from crashstats.study.schema import Study


@dataclass(frozen=True)
class Baseline:
    """The shared frames, and the `variables` that passed the leakage screen or were put back."""

    frames: dict[str, Frame]
    variables: list[str]


def baseline(study: Study, loaded: Loaded, train: Integers) -> Baseline:
    """Describe all rows. The leakage screen sees only the rows `train`."""
    sample = loaded.sample
    leakage = screen(sample.take(train), study.keep_leaking)
    kept = kept_variables(leakage)
    jobs = [
        partial(odds_ratios, sample, adjust_for=kept),
        partial(describe, sample, seed=step_seed(study.seed, "describe")),
        partial(spearman, sample),
    ]
    ratios, descriptives, correlations = run_all(jobs, "Descriptives and odds ratios")
    exclusions = add_step(
        loaded.exclusions, "Held out from training, to score the models", len(train)
    )
    frames = {
        "exclusions": Frame(exclusions, "Each step from the input's rows to the training rows."),
        "variables": Frame(loaded.variables, "Each variable's label, levels and codes."),
        "outcome": Frame(
            _classes(sample), "The rows in each outcome class, and its weighted share."
        ),
        "ranges": Frame(_ranges(sample, train), "Each number's least and greatest training value."),
        "leakage": Frame(leakage, "The screen for variables that give the outcome away."),
        "descriptives": Frame(
            descriptives, "Counts, shares and tests for each variable and level."
        ),
        "spearman": Frame(correlations, "Each variable's rank correlation with the outcome."),
        "odds_ratios": Frame(ratios, "Odds ratios with 95% intervals, by model and level."),
    }
    return Baseline(frames, kept)


def _ranges(sample: Sample, train: Integers) -> pd.DataFrame:
    numbers = sample.predictors.select_dtypes("number").iloc[train].items()
    rows = [(name, column.min(), column.max()) for name, column in numbers]
    return pd.DataFrame(rows, columns=["variable", "lowest", "highest"])


def _classes(sample: Sample) -> pd.DataFrame:
    weights = np.bincount(sample.y, sample.weights)
    return pd.DataFrame(
        {"level": sample.classes, "n": np.bincount(sample.y), "share": weights / weights.sum()}
    )
