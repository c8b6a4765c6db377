"""Models fitted on training rows, and scored on the same test rows and the same resamples."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample
from crashstats.core.stacking import stacked
from crashstats.errors import DataError, suggestion
from crashstats.inference.resamples import Resamples
from crashstats.models.classifier import Classifier
from crashstats.models.registry import FITTERS, Models, named_fitters
from crashstats.parallel import run_all
from crashstats.scores import curves
from crashstats.scores.probabilities import Draws, difference_frame, score_draws, score_frame
from crashstats.seeds import step_seed

_BLOCK_ROWS = 50_000


def fit_models(
    train: Sample,
    models: Models,
    *,
    seed: int,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
) -> dict[str, Classifier]:
    """Return the fitted models by name, then `baseline`.

    `models` is as `named_fitters` takes it. `settings` holds keywords for each model, by name.
    """
    fitters = named_fitters(models) | {"baseline": FITTERS["baseline"]}
    for name in settings or {}:
        if name not in fitters:
            raise DataError(
                f'settings names "{name}", not a chosen model. {suggestion(name, fitters)}'
            )
    jobs = [
        partial(fit, train, seed=step_seed(seed, name), **(settings or {}).get(name, {}))
        for name, fit in fitters.items()
    ]
    return dict(zip(fitters, run_all(jobs, "Fitting models"), strict=True))


def predictions(models: Mapping[str, Classifier], predictors: pd.DataFrame) -> dict[str, Floats]:
    """Return each model's probabilities for every row, predicting each distinct row once."""
    patterns = collapse(predictors)
    distinct = predictors.iloc[patterns.first].reset_index(drop=True)
    jobs = [partial(_in_blocks, model, distinct) for model in models.values()]
    answers = run_all(jobs, "Predicting")
    return {name: one[patterns.of_row] for name, one in zip(models, answers, strict=True)}


def probabilities_of(model: Classifier, predictors: pd.DataFrame) -> Floats:
    return predictions({"": model}, predictors)[""]


def _in_blocks(model: Classifier, rows: pd.DataFrame) -> Floats:
    starts = range(0, max(len(rows), 1), _BLOCK_ROWS)
    return np.vstack([model.predict_proba(rows.iloc[at : at + _BLOCK_ROWS]) for at in starts])


@dataclass(frozen=True)
class Comparison:
    """Each model's test probabilities, and its scores in each resample of the test rows."""

    test: Sample
    probabilities: Mapping[str, Floats]
    resamples: Resamples
    draws: dict[str, Draws]

    def scores(self) -> pd.DataFrame:
        """Return `model`, `metric`, `estimate`, `conf_low` and `conf_high`."""
        return score_frame(self.draws, self.resamples)

    def differences(self, reference: str) -> pd.DataFrame:
        """Return each other model's scores minus those of `reference`, with paired intervals."""
        return difference_frame(self.draws, self.resamples, reference)

    def curves(self) -> pd.DataFrame:
        """Return each model's ROC and precision-recall points, for an outcome of two classes."""
        event, weights = self.test.y == 1, self.test.weights
        by_model = self.probabilities.items()
        return stacked(
            {m: curves.threshold_curve(event, p[:, 1], weights) for m, p in by_model}, "model"
        )

    def calibration(self) -> pd.DataFrame:
        """Return each model's observed rate by band of prediction, for two classes."""
        event, by_model = self.test.y == 1, self.probabilities.items()
        return stacked(
            {m: curves.calibration(event, p[:, 1], self.resamples) for m, p in by_model}, "model"
        )


def compare(test: Sample, probabilities: Mapping[str, Floats], *, seed: int) -> Comparison:
    """Return the scores of named predictions of the test rows, on 1,000 shared resamples."""
    resamples = Resamples.draw(test, step_seed(seed, "resamples"))
    jobs = [partial(score_draws, test.y, own, resamples) for own in probabilities.values()]
    draws = dict(zip(probabilities, run_all(jobs, "Scoring"), strict=True))
    return Comparison(test, probabilities, resamples, draws)
