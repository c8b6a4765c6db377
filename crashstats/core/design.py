"""A survey design: as the user states it, and as arrays beside the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crashstats.errors import DataError, listed, suggestion

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]
LonelyRule = Literal["fail", "adjust", "certainty", "average"]
Estimand = Literal["overall", "levels", "contrasts"]


@dataclass(frozen=True)
class Design:
    """The columns that say how rows were sampled.

    `weights` are sampling weights, not frequencies. `clusters` are nested in `strata` and taken
    as drawn with replacement. `design_effect` multiplies the variances that the stated columns
    give, for files that lack their strata and clusters: one number, or one each for `overall`
    rates, rates by `levels` and `contrasts`. `lonely` is the rule for a stratum with one cluster,
    named as in R's `survey.lonely.psu`. `counts` is the column that says how many cases a row
    stands for, or False to state that the weights are not such counts. `outside` has the strata
    and clusters of sampled rows that are not among the data, so that a subgroup keeps the design.
    """

    weights: str | None = None
    strata: str | None = None
    clusters: str | None = None
    design_effect: float | Mapping[str, float] = 1.0
    lonely: LonelyRule = "fail"
    counts: str | Literal[False] | None = field(default=None, kw_only=True)
    outside: pd.DataFrame | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        effect, kinds = self.design_effect, get_args(Estimand)
        given = effect if isinstance(effect, Mapping) else dict.fromkeys(kinds, effect)
        usable = all(isinstance(one, Real) and 0 < one < np.inf for one in given.values())
        if set(given) != set(kinds) or not usable:
            raise DataError(
                f"design_effect is {effect!r}. It must be a number above zero, or a mapping with "
                f"one for each of {listed(kinds)}."
            )
        if self.lonely not in (rules := get_args(LonelyRule)):
            raise DataError(f'"{self.lonely}" is not a rule. {suggestion(self.lonely, rules)}')
        for role in ("weights", "strata", "clusters"):
            if not isinstance(getattr(self, role), str | int | None):
                raise DataError(f"The design's {role} must be the name of one column.")

    @property
    def columns(self) -> list[str]:
        names = self.weights, self.strata, self.clusters, self.counts or None
        return [name for name in names if name is not None]

    @property
    def only_counts(self) -> bool:
        """Whether it is no survey, but a table of counts."""
        return bool(self.counts) and self == Design(counts=self.counts)

    def effect(self, estimand: Estimand) -> float:
        stated = self.design_effect
        return float(stated[estimand] if isinstance(stated, Mapping) else stated)

    @property
    def grouping(self) -> list[str]:
        return list(dict.fromkeys(n for n in (self.strata, self.clusters) if n is not None))

    def leaving_out(self, rows: pd.DataFrame) -> Self:
        """Return the design of what is left of the sample once those rows are taken from it."""
        if not len(rows) or not set(self.grouping) <= set(rows.columns):
            return self
        parts = [rows[self.grouping].dropna(), *([] if self.outside is None else [self.outside])]
        return replace(self, outside=pd.concat(parts, ignore_index=True))


@dataclass(frozen=True)
class Survey:
    """A design resolved against rows.

    `weights` and `cluster` have one entry a row. Without stated clusters each row is its own.
    `cluster_stratum` has one entry for each cluster of the whole sample and is never subset, so
    a subgroup keeps the whole design. `estimand` says which stated design effect applies.
    """

    design: Design
    weights: Floats
    cluster: Integers
    cluster_stratum: Integers
    stratum_names: tuple[str, ...]
    estimand: Estimand = "contrasts"

    @property
    def effect(self) -> float:
        return self.design.effect(self.estimand)

    def of(self, estimand: Estimand) -> Self:
        return replace(self, estimand=estimand)

    @classmethod
    def resolve(cls, design: Design, data: pd.DataFrame) -> Self:
        weights = np.ones(len(data)) if design.weights is None else _weights(data[design.weights])
        if design.outside is not None:
            data = pd.concat([data[design.grouping], design.outside], ignore_index=True)
        stratum, names = np.zeros(len(data), np.intp), ["all rows"]
        if design.strata is not None:
            stratum, names = _codes(data[design.strata], "strata")
        cluster, cluster_stratum = np.arange(len(data)), stratum
        if design.clusters is not None:
            within, ids = _codes(data[design.clusters], "clusters")
            cluster, keys = pd.factorize(stratum * len(ids) + within, sort=True)
            cluster_stratum = keys // len(ids)
        return cls(
            design, weights, cluster[: len(weights)], cluster_stratum, tuple(map(str, names))
        )

    def take(self, rows: Integers | Mask) -> Self:
        return replace(self, weights=self.weights[rows], cluster=self.cluster[rows])


def _codes(column: pd.Series, role: str) -> tuple[Integers, list[str]]:
    codes, names = pd.factorize(column, sort=True)
    if blank := int((codes < 0).sum()):
        raise DataError(
            f'The {role} column "{column.name}" is empty in {blank:,} rows. '
            "Fill it in, or leave those rows out."
        )
    return codes, names


def _weights(column: pd.Series) -> Floats:
    weights: Floats = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if bad := int((~(np.isfinite(weights) & (weights >= 0))).sum()):
        raise DataError(
            f'The weights column "{column.name}" is empty, negative or not a number in {bad:,} '
            "rows. Correct it, or leave those rows out."
        )
    if not weights.any():
        raise DataError(f'The weights column "{column.name}" is zero in every row.')
    return weights
