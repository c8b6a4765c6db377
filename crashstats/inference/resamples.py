"""Bootstrap resamples of clusters, held as multipliers so that no row is ever copied."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample
from crashstats.inference.wald import critical_value

MOST_UNITS = 2_000


def cluster_numbers(sample: Sample) -> Integers:
    """Return each row's cluster, numbered without gaps. With no design, each row is its own."""
    if sample.survey is None:
        return np.arange(len(sample))
    present = np.bincount(sample.survey.cluster) > 0
    return (np.cumsum(present) - 1)[sample.survey.cluster]


def design_effect(sample: Sample) -> float:
    """Return the stated factor by which variances are multiplied."""
    return 1.0 if sample.survey is None else sample.survey.design.design_effect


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
    design_effect: float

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
        return cls(unit, sample.weights, with_sample, clustered, design_effect(sample))

    @property
    def widening(self) -> float:
        """The factor by which an interval's limits are moved away from the estimate."""
        return float(np.sqrt(self.design_effect) * _few_units(len(self.times)))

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
        self, draws: Floats, lowest: float = -np.inf, highest: float = np.inf
    ) -> dict[str, float]:
        """Return `estimate`, `conf_low` and `conf_high` from a statistic's value in each column.

        The 95% percentile limits are moved away from the estimate by the square root of the
        stated design effect, and by Hesterberg's (2015) allowance for few units. Resamples in
        which the statistic is undefined are passed over.
        """
        estimate, defined = draws[0], draws[1:][np.isfinite(draws[1:])]
        limits = np.quantile(defined, [0.025, 0.975]) if len(defined) else np.full(2, np.nan)
        low, high = np.clip(estimate + self.widening * (limits - estimate), lowest, highest)
        return {"estimate": float(estimate), "conf_low": float(low), "conf_high": float(high)}


def _few_units(units: int) -> float:
    if units < 2:
        return np.nan
    student = critical_value(units - 1) / critical_value(np.inf)
    return float(student * np.sqrt(units / (units - 1)))
