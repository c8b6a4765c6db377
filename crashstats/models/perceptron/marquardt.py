"""Levenberg-Marquardt minimisation, with the damping rule of Nielsen (1999)."""

from dataclasses import dataclass

from scipy.linalg.lapack import dposv

from crashstats.core.design import Floats
from crashstats.models.perceptron.loss import Network, Pass

_FIRST_DAMPING = 0.01  # of the number of cases
_NEARLY = 1e-3
_CONVERGED = 1e-13


@dataclass(frozen=True)
class Descent:
    """Where a search stands, and whether it stopped because there was no more to gain."""

    at: Pass
    damping: float
    iterations: int = 0
    settled: bool = False


def minimise(network: Network, starts: Floats, max_iter: int) -> Descent:
    """Return the minimum of the loss that lies below the most promising of the `starts`.

    Each start takes Gauss-Newton steps until one gains under 0.1%. The best then goes on with the
    exact Hessian in place of J'J. Classes leave large residuals, with which Gauss-Newton steps
    crawl, and where they were cut off would depend on the processor's rounding.
    """
    damping = _FIRST_DAMPING * network.totals.sum()
    rough = [
        _descend(network, Descent(network.forward(start), damping), max_iter, exact=False)
        for start in starts
    ]
    best = min(rough, key=lambda descent: round(descent.at.loss, 4))
    return _descend(network, best, max_iter, exact=True)


def _descend(network: Network, start: Descent, max_iter: int, *, exact: bool) -> Descent:
    at, damping = start.at, start.damping
    for iteration in range(start.iterations + 1, max_iter + 1):
        before = at.loss
        at, damping, converged = _step(network, at, damping, exact)
        if converged or (not exact and before - at.loss < _NEARLY * before):
            return Descent(at, damping, iteration, settled=True)
    return Descent(at, damping, max_iter)


def _step(network: Network, at: Pass, damping: float, exact: bool) -> tuple[Pass, float, bool]:
    """Return the next point and damping, and whether the step was too small to measure."""
    gradient, curvature = network.derivatives(at, exact)
    growth = 2
    while True:
        damped = curvature.copy()
        damped.flat[:: network.size + 1] += damping
        _, step, indefinite = dposv(damped.T, -gradient, lower=True, overwrite_a=True)
        if not indefinite:
            promised = step @ (damping * step - gradient) / 2
            trial = network.forward(at.weights + step)
            if not promised > _CONVERGED * (1 + at.loss):
                return trial, damping, True
            if (kept := (at.loss - trial.loss) / promised) > 0:
                return trial, damping * max(1 / 3, 1 - (2 * kept - 1) ** 3), False
        damping *= growth
        growth *= 2
