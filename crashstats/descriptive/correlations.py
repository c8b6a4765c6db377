"""Each pair's association: Spearman's rho where both can be ranked, and otherwise Cramér's V."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.crosstab import Crosstab, ordered_codes
from crashstats.core.design import Survey
from crashstats.core.sample import is_factor
from crashstats.descriptive import association
from crashstats.descriptive.spearman import COLUMNS, correlation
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
        return len(column.array.categories) <= 2 or column.nunique() <= 2


def with_outcome(
    columns: pd.DataFrame, outcome: pd.Series, survey: Survey | None, ordered: Orders
) -> pd.DataFrame:
    """Return each variable's association with the outcome, over the rows where it is known."""
    rows = [
        {"variable": name, "levels": len(column.array.categories) if is_factor(column) else np.nan}
        | _association(column, outcome, survey, ordered)
        for name, column in columns.items()
    ]
    return with_highlights(pd.DataFrame(rows).assign(**variance.design_columns(survey)))


def of_all_pairs(columns: pd.DataFrame, survey: Survey | None, ordered: Orders) -> pd.DataFrame:
    """Return a row for each pair, `variable` and `other`, over the rows where both are known."""
    rows = [
        {"variable": a, "other": b} | _association(columns[a], columns[b], survey, ordered)
        for a, b in combinations(columns, 2)
    ]
    return with_highlights(pd.DataFrame(rows).assign(**variance.design_columns(survey)))


def _association(
    first: pd.Series, second: pd.Series, survey: Survey | None, ordered: Orders
) -> dict[str, Any]:
    has_order = ordered.hold_for(first) and ordered.hold_for(second)
    if has_order or ordered.rank_all:
        rho = correlation(ordered_codes(first), ordered_codes(second), survey)
        return {"metric": "rho", "arbitrary": not has_order} | rho
    v = _cramers_v(_banded(first), _banded(second), survey)
    return {"metric": "cramers_v", "arbitrary": False} | v


def with_highlights(frame: pd.DataFrame) -> pd.DataFrame:
    """A rho that is `arbitrary`, resting on an order that was not declared, is no finding."""
    arbitrary, frame = frame["arbitrary"], highlighted(frame.drop(columns="arbitrary"))
    caution = frame["caution"].mask(arbitrary, "order not declared")
    return frame.assign(caution=caution, highlight=frame["highlight"] & ~arbitrary)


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
