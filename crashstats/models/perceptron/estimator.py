"""The multilayer perceptron, as a scikit-learn classifier trained by Levenberg-Marquardt."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from crashstats.core.design import Floats
from crashstats.models.indicators import standards
from crashstats.models.perceptron.loss import Network
from crashstats.models.perceptron.marquardt import minimise
from crashstats.models.perceptron.memberships import memberships


def default_penalty(columns: int) -> float:
    """Return a weight decay that grows with the inputs, so that more of them add no more noise."""
    return min(columns / 25, 4.0)


class MarquardtClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One layer of `hidden` log-sigmoid units, and a softmax output.

    It minimises the summed cross-entropy plus `penalty` / 2 × the squared weights, from the best
    of `restarts` random starts. `penalty` defaults to `default_penalty`. Sample weights count as
    frequencies. Inputs other than 0/1 are penalised as if divided by two standard deviations,
    which puts them on the scale of an indicator (Gelman 2008).

    `coefs_` and `intercepts_` hold the two layers' weights, for inputs on their own scale.
    """

    def __init__(
        self,
        hidden: int = 5,
        *,
        penalty: float | None = None,
        restarts: int = 3,
        max_iter: int = 500,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.penalty = penalty
        self.restarts = restarts
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        weights = _frequencies(sample_weight, len(X))
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has only one class, and two are needed.")
        self.fit_counts(X, np.eye(len(classes))[codes] * weights[:, None])
        self.classes_ = classes
        return self

    def _check_parameters(self) -> None:
        for name in ("hidden", "restarts", "max_iter"):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise ValueError(f"{name} is {value!r}. It must be a whole number from 1.")
        if self.penalty is not None and not 0 < self.penalty < np.inf:
            raise ValueError(f"penalty is {self.penalty!r}. It must be above zero, such as 1.")

    def fit_counts(self, inputs: Floats, counts: Floats) -> Self:
        """Fit to distinct rows, given how many cases of each class (in columns) each row has."""
        totals = counts.sum(axis=1)
        centre, scale = standards(inputs[totals > 0], totals[totals > 0])
        self.penalty_ = self.penalty or default_penalty(max(inputs.shape[1], 1))
        network = Network((inputs - centre) / scale, counts, self.hidden, self.penalty_)
        draws = check_random_state(self.random_state)
        starts = draws.normal(scale=0.5, size=(self.restarts, network.size))
        best = minimise(network, starts, self.max_iter)
        if not best.settled:
            message = f"The network had not converged after {self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        first, second = network.layers(best.at.weights)
        incoming, outgoing = (first[:, :-1] / scale).T, second @ network.contrasts
        self.coefs_ = [incoming, outgoing[:-1]]
        self.intercepts_ = [first[:, -1] - centre @ incoming, outgoing[-1]]
        self.classes_, self.n_features_in_ = np.arange(counts.shape[1]), inputs.shape[1]
        self.loss_, self.n_iter_ = best.at.loss, best.iterations
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        sums = X @ self.coefs_[0] + self.intercepts_[0]
        return memberships(sums, [np.vstack([self.intercepts_[1], self.coefs_[1]])])

    def predict(self, X: Any) -> Any:
        highest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[highest]


def _frequencies(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(rows, 1.0 if sample_weight is None else sample_weight)
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (rows,) or weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight needs a weight for each row: none negative, not all zero.")
    return weights
