"""Linear discriminant, nearest neighbours and support vector machine, as baselines.

Each works on distinct training rows, with 0/1 indicators and numbers on the same scale.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.svm import SVC

from crashstats.core.design import Floats
from crashstats.core.sample import Sample
from crashstats.models.counted import Counted
from crashstats.models.indicators import Indicators
from crashstats.models.perceptron.estimator import standards

NEIGHBOURS = 15
_MOST_ROWS = {"lda": 100_000, "knn": 5_000, "svm": 2_000}
_MOST_CELLS = 20_000_000
_BLOCK_ROWS = 1_000
_RIDGE = 1e-4
_PLATT_FOLDS = 3


@dataclass(frozen=True)
class _Space:
    """The training rows as `points` with class `counts`, and how to place other rows among them."""

    coding: Indicators
    centre: Floats
    scale: Floats
    points: Floats
    counts: Floats

    @classmethod
    def learn(cls, sample: Sample, model: str, seed: int) -> Self:
        counted = Counted.of(sample)
        coding = Indicators.learn(counted.predictors)
        counted = counted.at_most(min(_MOST_ROWS[model], _MOST_CELLS // len(coding.columns)), seed)
        matrix = coding.matrix(counted.predictors)
        centre, scale = standards(matrix, counted.counts.sum(axis=1))
        return cls(coding, centre, scale, (matrix - centre) / scale, counted.counts)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.counts.sum(axis=0) / self.counts.sum())


@dataclass(frozen=True)
class _InSpace(ABC):
    space: _Space

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        points = (self.space.coding.matrix(predictors) - self.space.centre) / self.space.scale
        blocks = np.array_split(points, len(points) // _BLOCK_ROWS + 1)
        return np.vstack([self._at(block) for block in blocks])

    @abstractmethod
    def _at(self, points: Floats) -> Floats: ...


@dataclass(frozen=True)
class Discriminant(_InSpace):
    slopes: Floats
    intercepts: Floats

    def _at(self, points: Floats) -> Floats:
        return np.asarray(special.softmax(points @ self.slopes + self.intercepts, axis=1))


def fit_lda(sample: Sample, *, seed: int) -> Discriminant:
    """Return Fisher's linear discriminant. A faint ridge makes the pooled covariance invertible."""
    space = _Space.learn(sample, "lda", seed)
    points, cells, shares = space.points, space.counts / space.counts.sum(), space.shares
    means = points.T @ cells / np.where(shares > 0, shares, 1)
    within = (points.T * cells.sum(axis=1)) @ points - (means * shares) @ means.T
    slopes = np.linalg.solve(within + _RIDGE * np.eye(len(within)), means)
    return Discriminant(space, slopes, special.xlogy(1, shares) - (means * slopes).sum(axis=0) / 2)


class Neighbours(_InSpace):
    def _at(self, points: Floats) -> Floats:
        counts = self.space.counts
        distance = euclidean_distances(points, self.space.points, squared=True)
        k = min(NEIGHBOURS, len(counts))
        nearest = np.argpartition(distance, k - 1, axis=1)[:, :k]
        order = np.take_along_axis(distance, nearest, 1).argsort(axis=1)
        nearest = np.take_along_axis(nearest, order, 1)
        short = (counts.sum(axis=1)[nearest].cumsum(axis=1) < NEIGHBOURS - 1e-6).sum(axis=1)
        rows = np.arange(len(points))
        radius = distance[rows, nearest[rows, np.minimum(short, k - 1)]]
        votes = (distance <= radius[:, None] + 1e-9) @ counts + self.space.shares
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def fit_knn(sample: Sample, *, seed: int) -> Neighbours:
    """Return the class shares among the 15 nearest cases, and all that tie with the last.

    One more case, of the overall shares, keeps probabilities above zero.
    """
    return Neighbours(_Space.learn(sample, "knn", seed))


@dataclass(frozen=True)
class SupportVectors(_InSpace):
    gamma: float
    duals: Floats
    calibration: Any

    def _at(self, points: Floats) -> Floats:
        kernel = rbf_kernel(points, self.space.points, self.gamma)
        found = np.zeros((len(points), self.space.counts.shape[1]))
        margins = kernel @ self.duals[:-1] + self.duals[-1]
        found[:, self.calibration.classes_] = self.calibration.predict_proba(margins)
        return found


def fit_svm(sample: Sample, *, seed: int) -> SupportVectors:
    """Return a radial-kernel machine (C = 1) for each class against the rest.

    The kernel's width is the inputs' total variance. A logit of three-fold out-of-fold margins
    turns margins into probabilities (Platt 1999). Past 2,000 cases, all count as that many.
    """
    space = _Space.learn(sample, "svm", seed)
    # A row's count multiplies C, and the solver stalls where that is very large.
    counts = space.counts * min(1, _MOST_ROWS["svm"] / space.counts.sum())
    cases = counts.sum(axis=1)
    mean = np.average(space.points, axis=0, weights=cases)
    gamma = 1 / (np.average(((space.points - mean) ** 2).sum(axis=1), weights=cases) or 1)
    kernel = rbf_kernel(space.points, gamma=gamma)
    rows, classes = np.nonzero(counts)
    margins, weights = [], []
    for held in _dealt(counts, seed):
        duals = _duals(kernel, counts - held)
        margins.append((kernel @ duals[:-1] + duals[-1])[rows])
        weights.append(10 * held[rows, classes])  # as a tenth of the default penalty
    calibration = LogisticRegression(solver="newton-cholesky", tol=1e-9)
    calibration.fit(np.vstack(margins), np.tile(classes, _PLATT_FOLDS), np.concatenate(weights))
    return SupportVectors(space, gamma, _duals(kernel, counts), calibration)


def _dealt(counts: Floats, seed: int) -> Floats:
    """Return each fold's part of the counts, dealing out whole cases as nearly as they allow."""
    cases = np.maximum(counts.round(6).round(), 1).astype(int)
    dealt = np.random.default_rng(seed).multinomial(cases, [1 / _PLATT_FOLDS] * _PLATT_FOLDS)
    return np.asarray(np.moveaxis(dealt, -1, 0) / cases * counts)


def _duals(kernel: Floats, counts: Floats) -> Floats:
    """Return each class's coefficient on each row, and its intercept as one more row."""
    duals = np.zeros((len(counts) + 1, counts.shape[1]))
    for k, own in enumerate(counts.T):
        sides = np.array([counts.sum(axis=1) - own, own])
        side, rows = np.nonzero(sides > 1e-9)
        if len(set(side)) < 2:
            duals[-1, k] = 1 if side.any() else -1
            continue
        machine = SVC(kernel="precomputed", tol=1e-8)
        machine.fit(kernel[np.ix_(rows, rows)], side, sides[side, rows])
        duals[:-1, k] = np.bincount(rows[machine.support_], machine.dual_coef_[0], len(counts))
        duals[-1, k] = machine.intercept_[0]
    return duals
