"""A logit model of a sample, binary or multinomial, with model-based or design-based errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Mask
from crashstats.core.matrices import Matrix
from crashstats.core.tally import Tally, weight_unit
from crashstats.core.terms import Slot, Terms, model_matrix
from crashstats.inference import variance
from crashstats.inference.wald import wald
from crashstats.models.regression.logit_fit import fit_counts, log_probabilities


@dataclass(frozen=True)
class Regression:
    """`coefficients` has a row for each class but the first, and a column for each of `matrix`.

    `covariance` follows `coefficients.ravel()`. `df` is the design's, or infinite without one.
    If any coefficient is `separated`, all are Firth's.
    """

    tally: Tally
    terms: Terms
    matrix: Matrix
    coefficients: Floats
    covariance: Floats
    separated: Mask
    df: float

    @property
    def method(self) -> str:
        return "Firth" if self.separated.any() else "maximum likelihood"

    @property
    def parameters(self) -> int:
        return self.coefficients.size

    def log_probabilities(self, matrix: Matrix) -> Floats:
        return log_probabilities(matrix, self.coefficients)

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        """Return class probabilities for typed predictors that have the sample's levels."""
        return np.exp(self.log_probabilities(self.terms.matrix(predictors)))

    def log_likelihood(self) -> float:
        return float((self.tally.weights * self.log_probabilities(self.matrix)).sum())

    def outcomes(self) -> list[tuple[str, str, Floats]]:
        """Return each row of coefficients' class, its reference class and its patterns' events."""
        versus, *others = self.tally.sample.classes
        return [(name, versus, self.tally.counts[:, at]) for at, name in enumerate(others, 1)]


def fit_regression(tally: Tally, interactions: Sequence[Sequence[str]] = ()) -> Regression:
    """Return the logit of the outcome on every variable. Under a design, errors are linearised."""
    terms, matrix = model_matrix(tally, interactions)
    fit = fit_counts(matrix, tally.weights)
    survey, covariance = tally.sample.survey, fit.covariance
    if survey is not None:
        shares = np.exp(log_probabilities(matrix, fit.coefficients))
        residuals = np.eye(shares.shape[1])[tally.sample.y, 1:] - shares[tally.of_row, 1:]
        covariance = fit.covariance @ score_covariance(tally, matrix, residuals) @ fit.covariance
        # A level with no events has no spread between clusters, which would pass for precision.
        shortfall = np.diag(fit.covariance) * survey.design.design_effect - np.diag(covariance)
        covariance += np.diag(np.maximum(shortfall, 0) * fit.separated.ravel())
    df = variance.design_df(survey)
    return Regression(tally, terms, matrix, fit.coefficients, covariance, fit.separated, df)


def score_covariance(tally: Tally, matrix: Matrix, residuals: Floats) -> Floats:
    """Return the design-based covariance of the scores, given each row's residuals."""
    sample = tally.sample
    assert sample.survey is not None
    return variance.covariance(sample.survey, tally.of_row, matrix, residuals / weight_unit(sample))


def coefficient_columns(model: Regression) -> dict[str, Any]:
    """Return log-odds with Wald intervals: a row for each slot, and each class but the first.

    A reference has the estimate 0 and no interval. An empty or aliased slot has no estimate.
    """
    terms, outcomes = model.terms, model.outcomes()
    shape = len(outcomes), len(terms.slots)
    slots = dict(zip(Slot._fields, np.array(terms.slots * shape[0], object).T, strict=True))
    estimate = np.where(slots["status"] == "reference", 0.0, np.nan).reshape(shape)
    variances, separated = np.full(shape, np.nan), np.zeros(shape, bool)
    estimate[:, terms.estimated] = model.coefficients
    variances[:, terms.estimated] = np.diag(model.covariance).reshape(shape[0], -1)
    separated[:, terms.estimated] = model.separated
    counted = [model.tally.counts.sum(axis=1), *(events for *_, events in outcomes)]
    totals = terms.totals(model.tally.patterns, np.column_stack(counted)).astype(np.int64)
    columns = {
        **{key: slots[key] for key in ("variable", "level", "role")},
        "outcome": np.repeat([name for name, *_ in outcomes], shape[1]),
        "versus": np.repeat([versus for _, versus, _ in outcomes], shape[1]),
        "n": np.tile(totals[:, 0], shape[0]),
        "events": totals[:, 1:].T.ravel(),
        **wald(estimate.ravel(), variance.standard_errors(variances.ravel()), model.df),
        "method": np.repeat(model.method, estimate.size),
        "status": np.where(separated.ravel(), "separated", slots["status"]),
    }
    shown = (slots["role"] != "interaction") | (slots["status"] != "reference")
    return {key: values[shown] for key, values in columns.items()}


def coefficients(model: Regression) -> pd.DataFrame:
    design = variance.design_columns(model.tally.sample.survey)
    return pd.DataFrame(coefficient_columns(model) | design)
