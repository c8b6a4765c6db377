"""The multilayer perceptron, as a scikit-learn classifier trained by Levenberg-Marquardt."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from crashstats.core.design import Floats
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

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "hidden": [Interval(Integral, 1, None, closed="left")],
        "penalty": [Interval(Real, 0, None, closed="neither"), None],
        "restarts": [Interval(Integral, 1, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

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
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has only one class, and two are needed.")
        self.fit_counts(X, np.eye(len(classes))[codes] * weights[:, None])
        self.classes_ = classes
        return self

    def fit_counts(self, inputs: Floats, counts: Floats) -> Self:
        """Fit to distinct rows, given how many cases of each class (in columns) each row has."""
        totals = counts.sum(axis=1)
        centre, scale = standards(inputs[totals > 0], totals[totals > 0])
        self.penalty_ = self.penalty or default_penalty(max(inputs.shape[1], 1))
        network = Network((inputs - centre) / scale, counts, self.hidden, self.penalty_)
        draws = check_random_state(self.random_state)
        starts = draws.normal(scale=0.5, size=(self.restarts, network.size))
        found = minimise(network, starts, self.max_iter)
        if not found.settled:
            message = f"The network had not converged after {self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        first, second = network.layers(found.at.weights)
        incoming, outgoing = (first[:, :-1] / scale).T, second @ network.contrasts
        self.coefs_ = [incoming, outgoing[:-1]]
        self.intercepts_ = [first[:, -1] - centre @ incoming, outgoing[-1]]
        self.classes_, self.n_features_in_ = np.arange(counts.shape[1]), inputs.shape[1]
        self.loss_, self.n_iter_ = found.at.loss, found.iterations
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        sums = X @ self.coefs_[0] + self.intercepts_[0]
        return memberships(sums, self.coefs_[1], self.intercepts_[1])

    def predict(self, X: Any) -> Any:
        highest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[highest]


def standards(inputs: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return each column's centre and scale. A 0/1 column's commoner value becomes its zero."""
    mean = np.average(inputs, axis=0, weights=weights)
    centre, scale = mean.round(9).round(), np.ones_like(mean)
    numbers = ((inputs != 0) & (inputs != 1)).any(axis=0)
    spread = np.average((inputs[:, numbers] - mean[numbers]) ** 2, axis=0, weights=weights) ** 0.5
    centre[numbers] = mean[numbers]
    scale[numbers] = np.where(np.ptp(inputs[:, numbers], axis=0) > 0, 2 * spread, np.inf)
    return centre, scale
