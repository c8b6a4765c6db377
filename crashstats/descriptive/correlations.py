"""Each pair's association: Spearman's rho where both can be ranked, and otherwise Cramér's V."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from crashstats.core.crosstab import Crosstab, ordered_codes
from crashstats.core.design import Survey
from crashstats.core.sample import is_factor
from crashstats.descriptive import association
from crashstats.descriptive.spearman import COLUMNS, Coded, correlation
from crashstats.inference import variance
from crashstats.inference.highlights import highlighted

_BANDS = 5


@dataclass(frozen=True)
class Orders:
    """The factors whose order is `declared`, and whether to rank the others all the same."""

    declared: Collection[str]
    rank_all: bool

    def hold_for(self, column: pd.Series) -> bool:
        if not is_factor(column) or str(column.name) in self.declared:
            return True
        if len(column.array.categories) <= 2:
            return True
        codes = column.array.codes
        return all(np.count_nonzero(np.unique(some) >= 0) <= 2 for some in (codes[:500], codes))


def with_outcome(
    columns: pd.DataFrame, outcome: pd.Series, survey: Survey | None, ordered: Orders
) -> pd.DataFrame:
    """Return each variable's association with the outcome, over the rows where it is known."""
    second = _Ranked.of(outcome, ordered)
    rows = [
        {"variable": name, "levels": len(column.array.categories) if is_factor(column) else np.nan}
        | _association(_Ranked.of(column, ordered), second, survey, ordered)
        for name, column in columns.items()
    ]
    return with_highlights(pd.DataFrame([row | variance.design_columns(survey) for row in rows]))


def of_all_pairs(columns: pd.DataFrame, survey: Survey | None, ordered: Orders) -> pd.DataFrame:
    """Return a row for each pair, `variable` and `other`, over the rows where both are known."""
    ranked = {name: _Ranked.of(column, ordered) for name, column in columns.items()}
    rows = [
        {"variable": a, "other": b} | _association(ranked[a], ranked[b], survey, ordered)
        for a, b in combinations(columns, 2)
    ]
    return with_highlights(pd.DataFrame([row | variance.design_columns(survey) for row in rows]))


@dataclass(frozen=True)
class _Ranked:
    column: pd.Series
    coded: Coded
    has_order: bool

    @classmethod
    def of(cls, column: pd.Series, ordered: Orders) -> Self:
        return cls(column, ordered_codes(column), ordered.hold_for(column))


def _association(
    first: _Ranked, second: _Ranked, survey: Survey | None, ordered: Orders
) -> dict[str, Any]:
    has_order = first.has_order and second.has_order
    if has_order or ordered.rank_all:
        rho = correlation(first.coded, second.coded, survey)
        return {"metric": "rho", "arbitrary": not has_order} | rho
    v = _cramers_v(_banded(first.column), _banded(second.column), survey)
    return {"metric": "cramers_v", "arbitrary": False} | v


def with_highlights(frame: pd.DataFrame) -> pd.DataFrame:
    """A rho that is `arbitrary`, resting on an order that was not declared, is no finding."""
    arbitrary = frame.pop("arbitrary").to_numpy(bool)
    return highlighted(frame, barred=(arbitrary, "order not declared"))


def _banded(column: pd.Series) -> pd.Series:
    if is_factor(column) or column.nunique() <= _BANDS:
        return column
    return column.rank(pct=True).mul(_BANDS).apply(np.ceil)


def _cramers_v(first: pd.Series, second: pd.Series, survey: Survey | None) -> dict[str, Any]:
    """Return V with the table's test. It has no interval, since it is biased upwards near zero."""
    (a, rows), (b, columns) = ordered_codes(first), ordered_codes(second)
    known = (a < len(rows)) & (b < len(columns))
    cell, size = (a * len(columns) + b)[known], len(rows) * len(columns)
    counts = weights = np.bincount(cell, minlength=size).reshape(len(rows), -1).astype(float)
    if survey is None:
        test = association.independence_test(counts, seed=0)
    else:
        survey = survey.take(known)
        weights = np.bincount(cell, survey.weights, size).reshape(counts.shape).astype(float)
        table = Crosstab(rows, a[known], b[known], counts, weights)
        covariance = variance.group_covariance(survey, cell, size)
        test = association.design_test(table, len(rows), survey, covariance)
    fewest = min(np.sort(counts.sum(axis=side))[-2:].min(initial=len(cell)) for side in (0, 1))
    found = {"n": len(cell), "estimate": association.cramers_v(weights), "fewest_events": fewest}
    return dict.fromkeys(COLUMNS, np.nan) | {"method": None} | test | found
