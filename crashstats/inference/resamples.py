"""Bootstrap resamples of clusters, held as multipliers so that no row is ever copied."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crashstats.core.design import Estimand, Floats, Integers
from crashstats.core.sample import Sample
from crashstats.inference.proportions import wilson
from crashstats.inference.wald import critical_value

MOST_UNITS = 2_000


def cluster_numbers(sample: Sample) -> Integers:
    """Return each row's cluster, numbered without gaps. With no design, each row is its own."""
    if sample.survey is None:
        return np.arange(len(sample))
    present = np.bincount(sample.survey.cluster) > 0
    return (np.cumsum(present) - 1)[sample.survey.cluster]


def design_effect(sample: Sample, estimand: Estimand) -> float:
    """Return the stated factor by which variances are multiplied."""
    return 1.0 if sample.survey is None else sample.survey.design.effect(estimand)


@dataclass(frozen=True)
class Resamples:
    """How often each unit is drawn. Column 0 of `times` is the sample itself.

    A unit is a cluster. More than 2,000 clusters are dealt at random into 2,000 units, which
    leaves the variance of a total unbiased (the method of random groups). Strata are not used,
    since test clusters are chosen without regard to them; that can only widen an interval.
    """

    unit: Integers
    weights: Floats
    times: Floats
    clustered: bool
    design_effects: Mapping[Estimand, float]

    @classmethod
    def draw(cls, sample: Sample, seed: int, count: int = 1000) -> Self:
        rng = np.random.default_rng(seed)
        cluster = cluster_numbers(sample)
        unit = (rng.permutation(cluster.max() + 1) % MOST_UNITS)[cluster]
        units = int(unit.max()) + 1
        drawn = rng.integers(units, size=(units, count)) * count + np.arange(count)
        times = np.bincount(drawn.ravel(), minlength=units * count).reshape(units, count)
        with_sample = np.column_stack([np.ones(units), times.astype(float)])
        clustered = bool(cluster.max() + 1 < len(sample))
        effects = {kind: design_effect(sample, kind) for kind in get_args(Estimand)}
        return cls(unit, sample.weights, with_sample, clustered, effects)

    def widening(self, estimand: Estimand) -> float:
        """Return the factor by which an interval's limits are moved away from the estimate."""
        return float(np.sqrt(self.design_effects[estimand]) * _few_units(len(self.times)))

    def totals(self, cell: Integers, cells: int) -> Floats:
        """Return the weight in each cell: a row for the sample, then one for each resample."""
        shape = (cells, len(self.times))
        by_unit = sparse.csr_array((self.weights, (cell, self.unit)), shape=shape)
        return np.ascontiguousarray((by_unit @ self.times).T)

    def mean(self, values: NDArray[Any]) -> Floats:
        """Return the weighted mean of `values` in the sample, then in each resample."""
        total = np.bincount(self.unit, self.weights * values) @ self.times
        with np.errstate(invalid="ignore"):
            return np.asarray(total / (np.bincount(self.unit, self.weights) @ self.times))

    def interval(
        self,
        draws: Floats,
        lowest: float = -np.inf,
        highest: float = np.inf,
        estimand: Estimand = "contrasts",
    ) -> dict[str, float]:
        """Return `estimate`, `conf_low` and `conf_high` from a statistic's value in each column.

        The 95% percentile limits are moved away from the estimate for skewness, by the square root
        of the stated design effect, and by Hesterberg's (2015) allowance for few units. A score
        between 0 and 1 has Wilson's limits instead, on the rows that its variance is worth.
        Resamples in which it is undefined are passed over. If it never moves, there is no interval.
        """
        estimate, defined = draws[0], draws[1:][np.isfinite(draws[1:])]
        low = high = np.nan
        if len(defined) and np.ptp(defined) > 1e-12:
            moves = np.quantile(defined, [0.025, 0.975]) - estimate + _for_skewness(defined)
            moves *= self.widening(estimand)
            low, high = np.clip(estimate + moves, lowest, highest)
        if (lowest, highest) == (0, 1) and 0 < estimate < 1 and low < high:
            worth = estimate * (1 - estimate) / defined.var() / self.widening(estimand) ** 2
            limits = wilson(np.array(estimate), np.array(worth))
            low, high = limits["conf_low"], limits["conf_high"]
        low, high = (low, high) if low < high else (np.nan, np.nan)
        return {"estimate": float(estimate), "conf_low": float(low), "conf_high": float(high)}


def _for_skewness(draws: Floats) -> Floats:
    """Return the moves that take the limit of the longer tail to the bootstrap t's.

    To first order that lies (z² + 2) / 6 times the skewness farther out, in standard deviations.
    """
    centred = draws - draws.mean()
    move = (critical_value(np.inf) ** 2 + 2) / 6 * np.mean(centred**3) / centred.var()
    return np.array([min(move, 0), max(move, 0)])


def _few_units(units: int) -> float:
    if units < 2:
        return np.nan
    student = critical_value(units - 1) / critical_value(np.inf)
    return float(student * np.sqrt(units / (units - 1)))
