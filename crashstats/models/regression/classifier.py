"""Logistic regression as a predictor, for comparison with the other models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

from crashstats.core.design import Floats
from crashstats.core.patterns import collapse
from crashstats.core.sample import Sample
from crashstats.models.indicators import Indicators

_PRIOR_VARIANCE = 100.0
_BLOCK_CELLS = 5_000_000
_MOST_NEWTON_TERMS = 1_500


@dataclass(frozen=True)
class Logit:
    """A column of `slopes` for each class. One absent from training has an intercept of −∞."""

    coding: Indicators
    slopes: Floats
    intercepts: Floats

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        scores = self.coding.matrix(predictors) @ self.slopes + self.intercepts
        return np.asarray(special.softmax(scores, axis=1))


def fit_logit(sample: Sample, *, seed: int) -> Logit:
    """Return the main-effects logit, multinomial if there are more than two classes.

    A faint ridge (a normal prior with standard deviation 10 on each indicator and standardised
    number) keeps predictions finite under separation and unique under aliasing.
    """
    coding = Indicators.learn(sample.predictors)
    patterns = collapse(sample.predictors, sample.y)
    distinct = sample.take(patterns.first)
    centre, scale = _standardisation(coding, sample.predictors)
    matrix = _standardised(coding, distinct.predictors, centre, scale)
    classes = len(sample.classes)
    few = matrix.shape[1] * (classes - 1) <= _MOST_NEWTON_TERMS
    solver = "newton-cholesky" if few else "newton-cg"
    fit = LogisticRegression(solver=solver, tol=1e-9, max_iter=200)
    # Heavier rows weaken the penalty, whose own parameter differs between scikit-learn's releases.
    weights = patterns.total(sample.weights / sample.weights.mean()) * _PRIOR_VARIANCE
    fit.fit(matrix, distinct.y, weights)
    slopes, intercepts = np.zeros((len(scale), classes)), np.full(classes, -np.inf)
    intercepts[fit.classes_] = 0
    fitted = fit.classes_[-len(fit.coef_) :]
    slopes[:, fitted] = (fit.coef_ / scale).T
    intercepts[fitted] = fit.intercept_ - centre @ slopes[:, fitted]
    return Logit(coding, slopes, intercepts)


def _standardisation(coding: Indicators, predictors: pd.DataFrame) -> tuple[Floats, Floats]:
    centre, scale = np.zeros(len(coding.columns)), np.ones(len(coding.columns))
    for index in np.flatnonzero(coding.columns["role"] == "number"):
        name, fill = coding.columns.loc[index, ["variable", "fill"]]
        centre[index], scale[index] = fill, predictors[name].fillna(fill).std(ddof=0) or 1
    return centre, scale


def _standardised(
    coding: Indicators, predictors: pd.DataFrame, centre: Floats, scale: Floats
) -> "Floats | sparse.csr_array":
    """Return the coded rows: dense if they fit in one block, which is faster, or else sparse."""
    step = max(1, _BLOCK_CELLS // len(scale))
    blocks = (
        (coding.matrix(predictors.iloc[start : start + step]) - centre) / scale
        for start in range(0, len(predictors), step)
    )
    if len(predictors) <= step:
        return next(blocks)
    return sparse.vstack([sparse.csr_array(block) for block in blocks])
