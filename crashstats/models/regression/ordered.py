"""Ordered logit (McCullagh 1980, J. Royal Statistical Society B 42, 109-142), and its test.

The log-odds of lying above cut j is `x'β − threshold[j]`, as in R's polr: a positive coefficient
means a higher class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import linalg, special

from crashstats.core.design import Floats
from crashstats.core.formula import Formula
from crashstats.core.matrices import Matrix, gram, inverse
from crashstats.core.pattern_counts import PatternCounts
from crashstats.core.terms import Terms, model_matrix
from crashstats.errors import DataError, listed
from crashstats.inference.pooling import Hypothesis
from crashstats.inference.variance import design_columns, standard_errors
from crashstats.inference.wald import wald
from crashstats.models.regression.diagnostics import ALL_VARIABLES
from crashstats.models.regression.fitted import Regression, coefficients, score_covariance
from crashstats.models.regression.logit import class_likelihoods, fit_counts
from crashstats.models.regression.newton import Objective, diverging, maximise


@dataclass(frozen=True)
class OrderedRegression(Regression):
    """`coefficients` is one row, whose intercept is that of the last cut.

    `joint_covariance` is that of every cut's intercept, −`thresholds`, and then of the slopes.
    """

    ratio = "odds ratio"

    thresholds: Floats
    joint_covariance: Floats

    @property
    def parameters(self) -> int:
        return self.coefficients.size + len(self.thresholds) - 1

    def equations(self) -> tuple[Floats, Floats]:
        shared = _shared_slopes(len(self.thresholds), self.coefficients.size)
        each_cut = np.r_[-self.thresholds, self.coefficients[0, 1:]] @ shared
        return each_cut.reshape(len(self.thresholds), -1), shared.T @ self.joint_covariance @ shared

    def response(self, linear: Floats) -> Floats:
        return np.exp(_log_probabilities(linear, -self.thresholds))

    def response_slopes(self, linear: Floats) -> Floats:
        density = special.expit(linear) * special.expit(-linear)
        return np.asarray(density[:, None, :] * np.diff(np.eye(linear.shape[1] + 1), axis=1))

    def log_likelihoods(self) -> tuple[float, float]:
        logits = self.matrix @ self.equations()[0].T
        return class_likelihoods(self.rows, _log_probabilities(logits, -self.thresholds))

    def tidy(self) -> pd.DataFrame:
        return _slopes_and_thresholds(self)

    def sides(self) -> Floats:
        """Return the rows above and below the cut that is nearest to halving them."""
        below = self.rows.counts.cumsum(axis=1)
        cut = np.abs(below[:, :-1].sum(axis=0) - below[:, -1].sum() / 2).argmin()
        return np.column_stack([below[:, -1] - below[:, cut], below[:, cut]])[:, None]

    def outcomes(self) -> list[tuple[str, str | None, Floats]]:
        return [("a higher class", "a lower one", self.rows.counts[:, -1])]


def fit_ordered(rows: PatternCounts, formula: Formula) -> OrderedRegression:
    """Return the maximum-likelihood fit, with errors from the observed information or design."""
    terms, matrix = model_matrix(rows, formula)
    totals, survey = rows.weights.sum(axis=0), rows.sample.survey
    if not totals.all():
        empty = listed(np.array(rows.sample.classes)[totals == 0])
        raise DataError(f"No complete row has the outcome {empty}. Merge it with a neighbour.")
    cuts = len(totals) - 1
    start = np.r_[
        -special.logit(totals.cumsum()[:-1] / totals.sum()), np.zeros(matrix.shape[1] - 1)
    ]
    point, covariance, drift = maximise(
        _likelihood(matrix, rows.weights),
        start,
        lambda step: float(np.abs(_cut_logits(matrix, step)).max()),
    )
    if drift.any():
        raise _separation(terms, matrix, drift[cuts - 1 :])
    if survey is not None:
        above = special.expit(_cut_logits(matrix, point))[rows.of_row]
        residuals = _scores(np.eye(cuts + 1)[rows.sample.y], above, point[:cuts])
        bread = covariance @ _shared_slopes(cuts, matrix.shape[1])
        covariance = bread @ score_covariance(rows, matrix, residuals) @ bread.T
    kept = slice(cuts - 1, None)
    row = point[None, kept]
    fit = row, covariance[kept, kept], np.zeros(row.shape, bool)
    return OrderedRegression(rows, terms, matrix, *fit, -point[:cuts], covariance)


def _slopes_and_thresholds(model: OrderedRegression) -> pd.DataFrame:
    """Return the slopes, and then a row for each threshold."""
    slopes = coefficients(model).iloc[1:].drop(columns="events")
    errors = standard_errors(np.diag(model.joint_covariance)[: len(model.thresholds)])
    thresholds = {
        "variable": "(Threshold)",
        "level": [f"{a} | {b}" for a, b in pairwise(model.rows.sample.classes)],
        "role": "intercept",
        "n": model.rows.sample.cases,
        **wald(model.thresholds, errors, model.df),
        "method": model.method,
        "status": "estimated",
        "overlap": True,
        **design_columns(model.rows.sample.survey),
    }
    return pd.concat([slopes, pd.DataFrame(thresholds)], ignore_index=True)


def proportional_odds(model: OrderedRegression) -> dict[str, Hypothesis]:
    """Return the hypotheses that the slopes are equal in separate binary logits at each cut.

    The first is of all terms. A coefficient that is separated at some cut is left out.
    Source: Brant (1990), Biometrics 46, 1171-1178; under a design the covariance is linearised.
    """
    rows, matrix = model.rows, model.matrix
    cuts = np.arange(len(model.thresholds))
    sides = [np.split(rows.weights, [cut + 1], axis=1) for cut in cuts]
    fits = [fit_counts(matrix, np.column_stack([s.sum(axis=1) for s in two])) for two in sides]
    slopes = np.vstack([fit.coefficients for fit in fits])
    above = special.expit(matrix @ slopes.T)
    if rows.sample.survey is None:
        spread = above[:, np.maximum.outer(cuts, cuts)] - above[:, :, None] * above[:, None, :]
        meat = gram(matrix, rows.weights.sum(axis=1)[:, None, None] * spread)
    else:
        residuals = (rows.sample.y[:, None] > cuts) - above[rows.of_row]
        meat = score_covariance(rows, matrix, residuals)
    bread = linalg.block_diag(*(fit.covariance for fit in fits))
    finite = np.flatnonzero(~np.vstack([fit.separated for fit in fits]).any(axis=0))
    columns = {" × ".join(term): model.terms.columns_of(term) for term in model.terms.terms[1:]}
    hypotheses, clusters = {}, model.support[1][model.terms.estimated]
    for name, at in ({ALL_VARIABLES: np.arange(1, matrix.shape[1])} | columns).items():
        contrasts = np.kron(np.diff(np.eye(len(cuts)), axis=0), np.eye(matrix.shape[1])[at])
        covariance = contrasts @ bread @ meat @ bread @ contrasts.T
        usable, own = (np.tile(one, len(cuts) - 1) for one in (np.isin(at, finite), clusters[at]))
        gaps = np.where(usable, contrasts @ slopes.ravel(), np.nan)
        hypotheses[name] = Hypothesis(gaps, covariance, own.astype(float))
    return hypotheses


def _cut_logits(matrix: Matrix, point: Floats) -> Floats:
    """Return the log-odds of lying above each cut. `point` is the cuts' intercepts, then slopes."""
    cuts = len(point) - matrix.shape[1] + 1
    return np.asarray((matrix @ np.r_[0, point[cuts:]])[:, None] + point[:cuts])


def _log_probabilities(logits: Floats, intercepts: Floats) -> Floats:
    logs = np.zeros((len(logits), len(intercepts) + 1))
    logs[:, 1:] += special.log_expit(logits)
    logs[:, :-1] += special.log_expit(-logits)
    logs[:, 1:-1] += np.log(np.maximum(-np.expm1(np.diff(intercepts)), 1e-300))
    return logs


def _scores(counts: Floats, above: Floats, intercepts: Floats) -> Floats:
    """Return the derivative of each row's log-likelihood in each cut's log-odds."""
    gaps = counts[:, 1:-1] / np.expm1(-np.diff(intercepts))
    steps = np.diff(np.eye(len(intercepts)), axis=0)
    return np.asarray(counts[:, 1:] * (1 - above) - counts[:, :-1] * above - gaps @ steps)


def _shared_slopes(cuts: int, width: int) -> Floats:
    """Return the matrix that sums the scores of each cut's own slopes into the shared ones."""
    intercepts = np.kron(np.eye(cuts), np.eye(width)[:1])
    return np.vstack([intercepts, np.tile(np.eye(width)[1:], cuts)])


def _likelihood(matrix: Matrix, counts: Floats) -> Objective:
    cuts = counts.shape[1] - 1
    steps = np.diff(np.eye(cuts), axis=0)

    def objective(point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        logits, intercepts = _cut_logits(matrix, point), point[:cuts]

        def derivatives() -> tuple[Floats, Floats]:
            above, gaps = special.expit(logits), 1 / np.expm1(-np.diff(intercepts))
            scores = _scores(counts, above, intercepts)
            curve = (counts[:, 1:] + counts[:, :-1]) * above * special.expit(-logits)
            between = (steps.T * (counts[:, 1:-1].sum(axis=0) * gaps * (1 + gaps))) @ steps
            cross = (curve.T @ matrix)[:, 1:]
            slopes = gram(matrix, curve.sum(axis=1)[:, None, None])[1:, 1:]
            information = np.block(
                [[np.diag(curve.sum(axis=0)) + between, cross], [cross.T, slopes]]
            )
            return np.r_[scores.sum(axis=0), (scores.sum(axis=1) @ matrix)[1:]], inverse(
                information
            )

        if (np.diff(intercepts) >= 0).any():
            return -np.inf, derivatives
        return float((counts * _log_probabilities(logits, intercepts)).sum()), derivatives

    return objective


def _separation(terms: Terms, matrix: Matrix, drift: Floats) -> DataError:
    names = np.array(terms.column_names)[1:][diverging(matrix, drift)[1:]]
    return DataError(
        f"The classes are separated at {listed(names)}, so the ordered logit has no finite "
        "estimate. Merge that level, or its reference, with another; or use multinomial_logit, "
        "which gives Firth's estimate."
    )
