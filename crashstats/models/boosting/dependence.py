"""Exact partial dependence of boosted trees on the log-odds scale, and interaction strength.

Partial dependence is the weighted mean prediction when every row is given the same value
(Friedman 2001). A leaf that admits the value adds its own value, times the share of the rows that
meet its other conditions. So nothing is ever predicted on modified rows.
"""

from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample
from crashstats.models.boosting.ensemble import Ensemble, centred
from crashstats.models.boosting.regions import Regions
from crashstats.models.training.importance import strongest_first


class Dependence:
    """A model's partial dependence over the rows of a sample. Pairs need two classes.

    `cover` is each leaf's share of the rows, and `effects` each variable's dependence less the
    `mean` score, with a row for each bin and a column for each output.
    """

    def __init__(self, model: Ensemble, sample: Sample) -> None:
        self.model, self.regions = model, Regions(model, sample)
        self.axes = self.regions.axes
        output, value = (model.leaves[name].to_numpy() for name in ("output", "value"))
        self.values = centred(np.eye(model.outputs)[output] * value[:, None])
        (_, self.cover), *singles = self.regions.shares([(), *combinations(self.axes, 1)])
        self._singles = dict(zip(self.axes, singles, strict=True))
        self.mean = self.cover @ self.values
        self.effects = {
            name: self._moved(name, leaves) @ self.values[leaves]
            for name, (leaves, _) in self._singles.items()
        }

    def single(self, values: pd.Series) -> Floats:
        """Return each output (columns) at each value of the variable that `values` is named after.

        With many classes an output is a class's log-probability, less the mean of all of them.
        """
        bins = self.axes[values.name].bins(values)
        return np.asarray(self.mean + self.effects[values.name][bins])

    def pair(self, first: pd.Series, second: pd.Series) -> Floats:
        """Return the log-odds with a row for each of `first` and a column for each of `second`."""
        rows, columns = (self.axes[v.name].bins(v) for v in (first, second))
        joint = self._joint(first.name, second.name)[np.ix_(rows, columns)]
        return np.asarray(joint + self.single(first) + self.single(second).T - self.mean)

    def interactions(self) -> pd.DataFrame:
        """Return every pair, strongest first.

        `estimate` is the root mean square, over the rows, of the pair's dependence less the two
        single ones, in log-odds. `h_statistic` is Friedman and Popescu's (2008) H: the same over
        the root mean square of the pair's dependence. H can be large for a pair that hardly
        matters, so it does not set the order.
        """
        rows = [(a, b, *self._strength(a, b)) for a, b in combinations(self.axes, 2)]
        frame = pd.DataFrame(rows, columns=["variable", "other", "estimate", "h_statistic"])
        return strongest_first(frame.astype({"variable": "str", "other": "str", "estimate": float}))

    def _strength(self, first: str, second: str) -> tuple[float, float]:
        joint, bins = self._joint(first, second), self.regions.bins
        cell = bins[first].astype(np.intp) * joint.shape[1] + bins[second]
        shares = np.bincount(cell, self.regions.weights, joint.size).astype(float)
        whole = joint + self.effects[first] + self.effects[second].T
        spread, total = (_deviation(values.ravel(), shares) for values in (joint, whole))
        return spread, spread / total if total else 0.0

    def _moved(self, name: str, leaves: Integers) -> Floats:
        """Return the change in each leaf's share (columns) when all rows are put in each bin."""
        own, shares = self._singles[name]
        others = shares[np.searchsorted(own, leaves)]
        return np.asarray(self.axes[name].admitted(leaves) * others - self.cover[leaves])

    @cached_property
    def _pairs(self) -> dict[frozenset[str], tuple[Integers, Floats]]:
        pairs = list(combinations(self.axes, 2))
        return dict(zip(map(frozenset, pairs), self.regions.shares(pairs), strict=True))

    def _joint(self, first: str, second: str) -> Floats:
        """Return what the pair adds to its single effects. Only leaves with both add anything."""
        leaves, shares = self._pairs[frozenset((first, second))]
        values = self.values[leaves, 0]
        a, b = (self.axes[name].admitted(leaves) for name in (first, second))
        both = (a * (shares * values)) @ b.T - self.cover[leaves] @ values
        singles = [self._moved(name, leaves) @ values for name in (first, second)]
        return np.asarray(both - singles[0][:, None] - singles[1])


def _deviation(values: Floats, shares: Floats) -> float:
    return round(float(np.sqrt(shares @ (values - shares @ values) ** 2)), 12)
