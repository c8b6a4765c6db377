"""The loss of a perceptron with one log-sigmoid layer and a softmax output, and its derivatives.

Arrays of activations have one column a case. With K classes the output layer has K − 1 units,
which orthonormal contrasts spread over the classes: the same network as one with K penalised
units, less the direction in which the softmax is flat.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import helmert

from crashstats.core.design import Floats, Mask
from crashstats.models.perceptron.memberships import sigmoid

# A product of two inputs that is stored costs about as much as this many in a matrix product.
_SPARSE_COST = 12
_SMALL = 200_000  # products, below which sparse arrays cost more than they save


def products_per_row(inputs: Floats | Mask) -> tuple[float, float]:
    """Return the work in a row's outer product: skipping zeros, and by dense multiplication."""
    filled = np.count_nonzero(inputs, axis=1) + 1
    return float((filled * (filled + 1) / 2).mean()), (inputs.shape[1] + 1) ** 2 / _SPARSE_COST


@dataclass(frozen=True)
class Pass:
    """One forward pass. The last row of `activations` is the constant 1."""

    weights: Floats
    loss: float
    activations: Floats
    memberships: Floats


class Network:
    """Cross-entropy of class `counts` given `inputs`, plus `penalty` / 2 × the squared weights.

    Biases are all but free: they get a thousandth of the penalty, to keep them finite.
    """

    def __init__(self, inputs: Floats, counts: Floats, hidden: int, penalty: float) -> None:
        rows, self.width = len(inputs), inputs.shape[1] + 1
        self.hidden, self.contrasts = hidden, helmert(counts.shape[1])
        self.counts, self.totals = np.ascontiguousarray(counts.T), counts.sum(axis=1)
        self.size = hidden * self.width + (hidden + 1) * len(self.contrasts)
        self.decay = np.full(self.size, penalty)
        first, second = self.layers(self.decay)
        first[:, -1] = second[-1] = penalty / 1000
        self._inputs: Any = np.column_stack([inputs, np.ones(rows)])
        self._pairs: Any = None
        self._units = np.triu_indices(hidden)
        self._unit_pair, self._input_pair = _pair_numbers(hidden), _pair_numbers(self.width)
        skipping, dense = products_per_row(inputs)
        if rows * self.width**2 < _SMALL:
            left, right = np.triu_indices(self.width)
            self._pairs = (self._inputs[:, left] * self._inputs[:, right]).T
        elif skipping < dense:
            self._inputs = sparse.csr_array(self._inputs)
            self._pairs = _pair_products(self._inputs, self._input_pair).T

    def layers(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return views: hidden units by inputs, and hidden units by outputs. Biases come last."""
        split = self.hidden * self.width
        return weights[:split].reshape(self.hidden, -1), weights[split:].reshape(
            self.hidden + 1, -1
        )

    def forward(self, weights: Floats) -> Pass:
        first, second = self.layers(weights)
        activations = np.ones((self.hidden + 1, len(self.totals)))
        activations[:-1] = sigmoid(self._inputs @ first.T).T
        logits = (second @ self.contrasts).T @ activations
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        scale = odds.sum(axis=0)
        misfit = self.totals @ np.log(scale) - np.vdot(self.counts, logits)
        loss = misfit + (self.decay * weights) @ weights / 2
        return Pass(weights, float(loss), activations, odds / scale)

    def derivatives(self, at: Pass, exact: bool) -> tuple[Floats, Floats]:
        """Return the gradient J'r and the curvature J'ΛJ, each with the penalty's part.

        J is the Jacobian of the logits, r the residuals and Λ the multinomial covariance. A row of
        J is a Kronecker product, so J is used in its factors and never stored. With `exact`, the
        residuals' own curvature is added, which makes the Gauss-Newton matrix the Hessian.
        """
        units, p = at.activations[:-1], at.memberships
        outgoing = self.layers(at.weights)[1][:-1]
        slopes, expected = units * (1 - units), self.totals * p
        residuals = self.contrasts @ (expected - self.counts)
        errors = slopes * (outgoing @ residuals)
        mean = self.contrasts @ p
        outputs = len(mean)
        squares = (self.contrasts[:, None] * self.contrasts).reshape(outputs**2, -1)
        spread = (squares @ expected).reshape(outputs, outputs, -1)
        spread -= mean[:, None] * (self.totals * mean)
        half = (outgoing @ spread) * slopes  # outputs, hidden units, cases
        left, right = self._units
        among_units = (outgoing @ half.reshape(outputs, -1)).reshape(self.hidden, self.hidden, -1)
        among_units = among_units[left, right] * slopes[left]
        across = half.transpose(1, 0, 2)[:, None] * at.activations[:, None]
        if exact:
            own = np.arange(self.hidden)
            among_units[left == right] += errors * (1 - 2 * units)
            across[own, own] += slopes[:, None] * residuals
        gradient = np.concatenate([errors @ self._inputs, at.activations @ residuals.T], axis=None)
        curvature = self._assembled(among_units, across, spread, at.activations)
        return gradient + self.decay * at.weights, curvature

    def _assembled(
        self, among_units: Floats, across: Floats, spread: Floats, activations: Floats
    ) -> Floats:
        hidden, outputs, rows = self.hidden, len(spread), len(self.totals)
        split, curvature = hidden * self.width, np.empty((self.size, self.size))
        first = self._moments(among_units)[self._unit_pair].transpose(0, 2, 1, 3)
        curvature[:split, :split] = first.reshape(split, split)
        mixed = (across.reshape(-1, rows) @ self._inputs).reshape(hidden, -1, self.width)
        curvature[:split, split:] = mixed.transpose(0, 2, 1).reshape(split, -1)
        curvature[split:, :split] = curvature[:split, split:].T
        second = (activations[:, None] * activations).reshape(-1, rows) @ spread.reshape(-1, rows).T
        blocks = second.reshape(hidden + 1, hidden + 1, outputs, outputs).transpose(0, 2, 1, 3)
        curvature[split:, split:] = blocks.reshape(self.size - split, -1)
        curvature.flat[:: self.size + 1] += self.decay
        return curvature

    def _moments(self, row_weights: Floats) -> Floats:
        """Return X' diag(w) X for each row w of weights."""
        if self._pairs is None:
            return np.array([(self._inputs.T * row) @ self._inputs for row in row_weights])
        return np.asarray((self._pairs @ row_weights.T).T[:, self._input_pair])


def _pair_numbers(size: int) -> Any:
    """Return a symmetric matrix of each pair's position in the upper triangle."""
    numbers = np.zeros((size, size), np.int32)
    numbers[np.triu_indices(size)] = np.arange(size * (size + 1) // 2)
    return np.maximum(numbers, numbers.T)


def _pair_products(inputs: sparse.csr_array, pair_numbers: Any) -> sparse.csr_array:
    """Return the products of each row's non-zero inputs, two at a time."""
    filled, entry = np.diff(inputs.indptr), np.arange(inputs.nnz)
    partners = np.repeat(inputs.indptr[1:], filled) - entry
    left = np.repeat(entry, partners)
    right = np.arange(len(left)) - np.repeat(np.cumsum(partners) - partners - entry, partners)
    starts = np.append(0, np.cumsum(filled * (filled + 1) // 2))
    columns = pair_numbers[inputs.indices[left], inputs.indices[right]]
    shape = (len(filled), pair_numbers[-1, -1] + 1)
    return sparse.csr_array((inputs.data[left] * inputs.data[right], columns, starts), shape)
