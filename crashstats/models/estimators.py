"""Any scikit-learn classifier as a model: its rows, weights, seed and probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample
from crashstats.errors import DataError
from crashstats.models.classifier import Classifier, require_settings
from crashstats.models.constant import Constant, class_shares
from crashstats.models.counted import Counted
from crashstats.models.indicators import Indicators, standards
from crashstats.models.training.splits import folds
from crashstats.seeds import step_seed

_MOST_CELLS = 20_000_000
_PLATT_FOLDS = 3
_TIE_BREAK = 1e-5


@dataclass(frozen=True)
class Coder:
    """Indicators, and the `centre` and `scale` of each column."""

    indicators: Indicators
    centre: Floats | float = 0.0
    scale: Floats | float = 1.0

    def matrix(self, predictors: pd.DataFrame) -> Floats:
        return (self.indicators.matrix(predictors) - self.centre) / self.scale


@dataclass(frozen=True)
class FittedEstimator:
    """The fitted `estimator`, which takes the rows of `coder` and numbers the classes from 0.

    `calibration` turns its margins into probabilities, if it has none. The training rows' class
    `shares` make up the part `smoothing` of each answer.
    """

    estimator: Any
    coder: Coder
    shares: Floats
    smoothing: float
    calibration: Any = None

    def margins(self, predictors: pd.DataFrame) -> Floats:
        margins = self.estimator.decision_function(self.coder.matrix(predictors))
        return np.reshape(margins, (len(predictors), -1))

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        own = np.zeros((len(predictors), len(self.shares)))
        if len(predictors):
            model, inputs = self.estimator, self.coder.matrix
            if self.calibration is not None:
                model, inputs = self.calibration, self.margins
            own[:, model.classes_] = model.predict_proba(inputs(predictors))
        if not np.isfinite(own).all():
            raise DataError(f"{class_name(self.estimator)} gave NaN for a probability.")
        return (1 - self.smoothing) * own + self.smoothing * self.shares


@dataclass(frozen=True)
class Adapter:
    """How an estimator is given its training `rows`.

    "each" is every row, with its survey weight and its numbers as they are. The others are at
    most `most_cases` cases with numbers standardised: "counted" as distinct rows with counts for
    weights, and "repeated" as copies of them, for an estimator that takes no weights. Weighted
    cases are repeated `copies` times over, which lessens the rounding. With `break_ties`, faint
    seeded noise settles equal distances, which the order of the rows or the threads otherwise do.
    `voters` names the parameter that counts trees or neighbours. The class shares then vote once
    more, so that no probability is zero.
    """

    rows: Literal["each", "counted", "repeated"] = "each"
    most_cases: int = 100_000
    copies: int = 1
    break_ties: bool = False
    voters: str | None = None

    def fit(
        self, estimator: Any, sample: Sample, seed: int, settings: Mapping[str, Any]
    ) -> Classifier:
        """Return a fitted clone. A `random_state` that is unset, at any depth, takes the seed."""
        require_settings(settings, estimator.get_params())
        estimator = clone(estimator).set_params(**settings)
        unset = [key for key, value in estimator.get_params().items() if value is None]
        seeded = [key for key in unset if key.rpartition("__")[2] == "random_state"]
        estimator.set_params(**{key: step_seed(seed, key) for key in seeded})
        if np.count_nonzero(shares := class_shares(sample)) < 2:
            return Constant(shares)
        try:
            model = self._fitted(estimator, sample, seed)
            if not hasattr(model.estimator, "predict_proba"):
                model = replace(model, calibration=self._platt(estimator, sample, seed))
        except DataError:
            raise
        except (TypeError, ValueError) as error:
            raise DataError(f"{class_name(estimator)} could not be fitted: {error}") from error
        return model

    def _fitted(self, estimator: Any, sample: Sample, seed: int) -> FittedEstimator:
        coder = Coder(Indicators.learn(sample.predictors))
        predictors, y, weights = self._cases(sample, len(coder.indicators.columns), seed)
        if self.rows != "each":
            coder = Coder(coder.indicators, *standards(coder.matrix(predictors), weights))
        matrix, keywords = coder.matrix(predictors), {}
        if self.rows == "repeated":
            copies = self.copies if np.ptp(sample.weights) else 1
            most = min(self.most_cases, _MOST_CELLS // matrix.shape[1])
            rows = _repeated(weights * min(copies, most / weights.sum()), seed)
            matrix, y = matrix[rows], y[rows]
        elif self.rows == "counted" or np.ptp(weights) > 0:
            keywords = dict.fromkeys(_weight_keywords(estimator), weights)
        if self.break_ties:
            matrix = matrix + np.random.default_rng(seed).normal(0, _TIE_BREAK, matrix.shape)
        fitted = clone(estimator).fit(matrix, y, **keywords)
        smoothing = 1 / (getattr(fitted, self.voters) + 1) if self.voters else 0.0
        return FittedEstimator(fitted, coder, class_shares(sample), smoothing)

    def _cases(
        self, sample: Sample, columns: int, seed: int
    ) -> tuple[pd.DataFrame, Integers, Floats]:
        """Return predictors, classes and weights. Survey weights are scaled to a mean of 1."""
        if self.rows == "each":
            weighed = sample.take(sample.weights > 0)
            return weighed.predictors, weighed.y, weighed.weights / weighed.weights.mean()
        counted = Counted.of(sample).at_most(min(self.most_cases, _MOST_CELLS // columns), seed)
        counts = counted.counts * min(1, self.most_cases / counted.counts.sum())
        rows, classes = np.nonzero(counts)
        return counted.predictors.iloc[rows], classes, counts[rows, classes]

    def _platt(self, estimator: Any, sample: Sample, seed: int) -> Any:
        """Return a logit of out-of-fold margins (Platt 1999), with clusters kept whole.

        A class that lies in one fold is also fitted there, so that all folds have its margin.
        """
        sample, parts = sample.take(sample.weights > 0), []
        for train, held in folds(sample, _PLATT_FOLDS, step_seed(seed, "calibration")):
            lone = held[~np.isin(sample.y[held], sample.y[train])]
            model = self._fitted(estimator, sample.take(np.append(train, lone)), seed)
            columns = len(model.coder.indicators.columns)
            predictors, y, weights = self._cases(sample.take(held), columns, seed)
            share = sample.weights[held].sum() / sample.weights.sum()
            parts.append((model.margins(predictors), y, weights * share / weights.sum()))
        margins, y, weights = map(np.concatenate, zip(*parts, strict=True))
        logit = LogisticRegression(C=10, solver="newton-cholesky", tol=1e-9)
        return logit.fit(margins, y, weights * len(sample))


def _repeated(counts: Floats, seed: int) -> Integers:
    """Return each position as often as its count, with fractions rounded systematically."""
    passed = np.floor(np.cumsum(counts).round(6) + np.random.default_rng(seed).random())
    return np.repeat(np.arange(len(counts)), np.diff(passed, prepend=0).astype(int))


def _weight_keywords(estimator: Any) -> list[str]:
    """Return the keywords of `fit` that take weights. A pipeline's last step must have one."""
    if isinstance(estimator, Pipeline):
        *earlier, (name, last) = estimator.steps
        weighing = [n for n, step in earlier if has_fit_parameter(step, "sample_weight")]
        own = [f"{name}__{keyword}" for keyword in _weight_keywords(last)]
        return [*own, *(f"{step}__sample_weight" for step in weighing)]
    if not has_fit_parameter(estimator, "sample_weight"):
        raise DataError(
            f"{class_name(estimator)} takes no sample_weight, so it cannot follow the survey's "
            "weights. Choose another model, or leave the weights out of the design."
        )
    return ["sample_weight"]


def class_name(estimator: Any) -> str:
    """Return the name of an estimator's class, or of a pipeline's last step."""
    if isinstance(estimator, Pipeline):
        return class_name(estimator.steps[-1][1])
    return type(estimator).__name__


def require_classifier(estimator: object) -> None:
    if isinstance(estimator, type):
        raise DataError(f"{estimator.__name__} is a class. Write {estimator.__name__}().")
    name = class_name(estimator)
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise DataError(f"A model is a name or a scikit-learn classifier, and {name} is neither.")
    if not any(hasattr(estimator, method) for method in ("predict_proba", "decision_function")):
        raise DataError(
            f"{name} has neither predict_proba nor decision_function, so it gives no "
            "probabilities to score. Choose another model."
        )


def fit_estimator(estimator: Any, sample: Sample, /, *, seed: int, **settings: Any) -> Classifier:
    """Return a user's classifier, fitted to every row. `settings` are its own parameters."""
    return Adapter().fit(estimator, sample, seed, settings)
