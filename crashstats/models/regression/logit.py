"""A logit model of a sample, binary or multinomial, with model-based or design-based errors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from crashstats.core.design import Floats, Integers
from crashstats.core.formula import Formula
from crashstats.core.matrices import Matrix
from crashstats.core.pattern_counts import PatternCounts
from crashstats.core.terms import model_matrix
from crashstats.models.regression.fitted import Regression, score_covariance
from crashstats.models.regression.multinomial import (
    LogitFit,
    class_covariance,
    fit_multinomial,
    log_probabilities,
    null_coefficients,
)
from crashstats.models.regression.separation import profiles
from crashstats.parallel import importing


@dataclass(frozen=True)
class Logit(Regression):
    """It has an equation for each class but the first: the log-odds against that one."""

    ratio = "odds ratio"

    def response(self, linear: Floats) -> Floats:
        return np.asarray(special.softmax(np.pad(linear, [(0, 0), (1, 0)]), axis=1))

    def response_slopes(self, linear: Floats) -> Floats:
        return class_covariance(self.response(linear))[:, :, 1:]

    def log_likelihoods(self) -> tuple[float, float]:
        return class_likelihoods(self.rows, log_probabilities(self.matrix, self.coefficients))

    def profiles(self, wanted: Integers) -> Floats:
        if self.rows.sample.survey is not None:  # such a sample has no likelihood to profile
            return super().profiles(wanted)
        return profiles(self.matrix, self.rows.weights, self.coefficients, wanted)

    def outcomes(self) -> list[tuple[str, str | None, Floats]]:
        versus, *others = self.rows.sample.classes
        return [(name, versus, self.rows.counts[:, at]) for at, name in enumerate(others, 1)]


def class_likelihoods(rows: PatternCounts, logs: Floats) -> tuple[float, float]:
    """Return the log-likelihood of the patterns' log probabilities, and of the overall shares."""
    totals = rows.weights.sum(axis=0)
    return float((rows.weights * logs).sum()), special.xlogy(totals, totals / totals.sum()).sum()


def fit_counts(matrix: Matrix, counts: Floats) -> LogitFit:
    """Return the maximum-likelihood fit to class counts, or Firth's if they are separated."""
    if counts.shape[1] > 2 or not isinstance(matrix, np.ndarray):
        return fit_multinomial(matrix, counts)  # statsmodels takes no sparse matrix
    with importing:
        from crashstats.models.regression.glm import Bernoulli, glm, newton_fit

    size = counts.sum(axis=1)
    model = glm(matrix, counts[:, 1] / np.where(size > 0, size, 1), size, Bernoulli())
    results = newton_fit(model, null_coefficients(matrix, counts)[0])
    if results is None:
        guarded = fit_multinomial(matrix, counts)
        if guarded.separated.any() or not (results := newton_fit(model, guarded.coefficients[0])):
            return guarded
    coefficients, covariance = results.params[None], results.normalized_cov_params.copy()
    return LogitFit(coefficients, covariance, np.zeros(coefficients.shape, bool), results)


def fit_regression(
    rows: PatternCounts, formula: Formula, fitter: Callable[[Matrix, Floats], LogitFit] = fit_counts
) -> Logit:
    """Return the logit of the outcome on a formula's terms. A design's errors are linearised."""
    terms, matrix = model_matrix(rows, formula)
    fit = fitter(matrix, rows.weights)
    survey, covariance = rows.sample.survey, fit.covariance
    if survey is not None:
        shares = np.exp(log_probabilities(matrix, fit.coefficients))
        residuals = np.eye(shares.shape[1])[rows.sample.y, 1:] - shares[rows.of_row, 1:]
        covariance = fit.covariance @ score_covariance(rows, matrix, residuals) @ fit.covariance
        # A level with no events has no spread between clusters, which would pass for precision.
        shortfall = np.diag(fit.covariance) * survey.effect - np.diag(covariance)
        covariance += np.diag(np.maximum(shortfall, 0) * fit.separated.ravel())
    estimates = fit.coefficients, covariance, fit.separated
    return Logit(rows, terms, matrix, *estimates, statsmodels=fit.statsmodels)
