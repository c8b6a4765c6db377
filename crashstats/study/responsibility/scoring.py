"""How well the network and its rivals classify: on the test rows, and in cross-validation."""

from functools import partial
from typing import Any

import pandas as pd

from crashstats.core.stacking import stacked
from crashstats.models.perceptron.conformal import compare_classes
from crashstats.models.registry import FITTERS, Fitter
from crashstats.models.training.comparison import fit_models, predictions
from crashstats.models.training.cross_fitting import repeated_scores
from crashstats.results.frame import Frame
from crashstats.scores import class_scores
from crashstats.seeds import step_seed
from crashstats.study.responsibility.fitted import Fitted, hyperparameters_of

# The tree is judged on accuracy here, so it is grown for that, and not under equal priors.
_SETTINGS = {"cart": {"priors": "data", "min_leaf": 7, "max_depth": 10, "folds": 5}}


def frames(fitted: Fitted) -> dict[str, Frame]:
    found = _comparison(fitted) | _by_class(fitted)
    if fitted.repeats:
        found["cross_validation"] = Frame(
            _cross_validation(fitted), "Mean scores over repeated folds, and each minus the MLP's."
        )
    if fitted.sizes is not None:
        found["hidden_sizes"] = Frame(fitted.sizes, "Five-fold scores of each hidden size.")
    return found


def _comparison(fitted: Fitted) -> dict[str, Frame]:
    study, test = fitted.study, fitted.test
    settings: dict[str, Any] = {name: _SETTINGS.get(name, {}) for name in study.models}
    rivals = fit_models(fitted.train, study.models, seed=study.seed, settings=settings)
    comparison = compare_classes({"mlp": fitted.original.network, **rivals}, test, study.seed)
    return {
        "comparison": Frame(comparison.scores(), "Each model's scores on the test rows."),
        "differences": Frame(comparison.differences("mlp"), "Each test score minus the MLP's."),
    }


def _by_class(fitted: Fitted) -> dict[str, Frame]:
    test, resamples = fitted.test, fitted.resamples
    networks = {"mlp": fitted.original.network, "retrained": fitted.retrained.network}
    found = predictions(networks, test.predictors).items()
    return {
        "class_scores": Frame(
            stacked(
                {name: class_scores.by_class(test, p, resamples) for name, p in found}, "model"
            ),
            "Each class against the rest, on the test rows as recorded.",
        ),
        "confusion": Frame(
            stacked({name: class_scores.confusion_frame(test, p) for name, p in found}, "model"),
            "Test rows by recorded class and predicted class.",
        ),
        "roc": Frame(
            stacked({name: class_scores.roc_frame(test, p) for name, p in found}, "model"),
            "Each class's ROC curve on the test rows.",
        ),
    }


def _cross_validation(fitted: Fitted) -> pd.DataFrame:
    study = fitted.study
    names = [*study.models, "baseline"]
    rivals = {name: partial(FITTERS[name], **_SETTINGS.get(name, {})) for name in names}
    fitters: dict[str, Fitter] = {"mlp": hyperparameters_of(study), **rivals}
    return repeated_scores(fitted.sample, fitters, fitted.repeats, step_seed(study.seed, "repeats"))
