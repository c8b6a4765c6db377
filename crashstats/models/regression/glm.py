"""statsmodels' generalised linear model, fitted to pattern counts by Newton's method.

Importing statsmodels takes half a second, so import this module only where a fit is made.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special
from statsmodels.genmod.families import Binomial, links
from statsmodels.genmod.generalized_linear_model import GLM

from crashstats.core.design import Floats
from crashstats.core.matrices import gram, inverse
from crashstats.models.regression.newton import maximise

_MOST_STEPS = 12


class Bernoulli(Binomial):  # type: ignore[misc]
    """The binomial family for a pattern's share of events, with the likelihood of its rows."""

    def loglike_obs(self, endog: Floats, mu: Floats, var_weights: Any = 1, scale: Any = 1) -> Any:
        return var_weights * (special.xlogy(endog, mu) + special.xlog1py(1 - endog, -mu))


class FullRankGLM(GLM):  # type: ignore[misc]
    """A GLM that neither decomposes its matrix to find the rank, nor copies it for the Hessian."""

    _last: tuple[Floats, Floats] = np.empty(0), np.empty(0)

    def initialize(self) -> None:
        self.df_model = self.exog.shape[1] - 1
        self.wnobs = self.freq_weights.sum()
        self.df_resid = self.wnobs - self.exog.shape[1]

    def hessian(self, params: Floats, scale: Any = None, observed: bool | None = None) -> Floats:
        if observed is None:  # the two are equal under the logit link, and this one is quicker
            observed = type(self.family.link) is not links.Logit
        factor = self.hessian_factor(params, scale=scale, observed=observed)
        if not np.array_equal(factor, self._last[0]):  # a fit asks twice for that at its maximum
            self._last = factor, gram(self.exog, factor[:, None, None])
        return -self._last[1]


def glm(
    matrix: Floats, outcome: Floats, weights: Floats, family: Any, offset: Floats | None = None
) -> FullRankGLM:
    """Return the model of patterns that each stand for `weights` rows."""
    return FullRankGLM(outcome, matrix, family, offset, freq_weights=weights, hasconst=True)


def newton_fit(model: FullRankGLM, start: Floats, steps: int = _MOST_STEPS) -> Any:
    """Return statsmodels' results, with the expected information, or None short of a maximum.

    Its steps are not guarded, so they can overshoot. Under separation they never end.
    """
    options = {"method": "newton", "cov_type": "eim", "tol": 1e-5, "ridge_factor": 0}
    with np.errstate(all="ignore"):
        try:
            results = model.fit(start, steps, max_start_irls=0, warn_convergence=False, **options)
        except np.linalg.LinAlgError:
            return None
        covariance = results.normalized_cov_params
        if covariance is None or not (np.diag(covariance) > 0).all():
            return None
        step = covariance @ model.score(results.params)
        return results if np.abs(model.exog @ step).max() < 1e-7 else None


def guarded_maximum(model: FullRankGLM, start: Floats) -> tuple[Floats, Floats]:
    """Return a start from which `newton_fit` cannot overshoot, and any drift to infinity."""

    def objective(point: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        return model.loglike(point), lambda: (model.score(point), inverse(-model.hessian(point)))

    point, _, drift = maximise(objective, start, lambda step: np.abs(model.exog @ step).max())
    return point, drift
