"""Which new cases a study would have left out. Its model says nothing about those."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats.data import sql
from crashstats.data.headers import folded
from crashstats.errors import CrashstatsError, listed
from crashstats.study.schema import Study

_PLACE = "crashstats_row"
_BY_QUERY = "Left out by the study's query"


@dataclass(frozen=True)
class Excluded:
    """Each row's first reason to be left out, if any, and what could not be checked."""

    reasons: pd.Series
    unchecked: list[str]


def queries_of(study: Study) -> list[str]:
    """Return the SQL that chose the study's cases."""
    return [*_selects(study), *(exclusion.where for exclusion in study.exclude)]


def _selects(study: Study) -> list[str]:
    return list(filter(None, [*(spec.sql for spec in study.inputs.values()), study.sql]))


def excluded(study: Study, table: pd.DataFrame, labels: Mapping[str, str]) -> Excluded:
    """Apply the study's exclusions to a table of cases, whose columns may be headed by `labels`."""
    heads = set(map(folded, table))
    names = {folded(label): name for name, label in labels.items() if folded(name) not in heads}
    table = table.rename(columns=lambda column: names.get(folded(column), column))
    table = table.reset_index(drop=True)
    reasons, unchecked = pd.Series(None, table.index, "str"), []
    if (queried := _queried(study, table)) is not None:
        reasons, table = reasons.mask(~table.index.isin(queried.index), _BY_QUERY), queried
    elif any(map(sql.has_filter, _selects(study))):
        unchecked.append("the conditions in the study's `sql`, which cannot run on this file")
    for exclusion in study.exclude:
        source = f'"{exclusion.reason}"'
        needed = sql.columns_in(exclusion.where, source)
        try:
            out = table.index[sql.rows_where(exclusion.where, table, source)]
            reasons = reasons.fillna(pd.Series(exclusion.reason, out, "str"))
        except CrashstatsError:
            lacking = [name for name in needed if folded(name) not in map(folded, table)]
            need = f"needs {listed(lacking)}" if lacking else f"cannot read {listed(needed)}"
            unchecked.append(f"the exclusion {source}, which {need}")
    return Excluded(reasons, unchecked)


def _queried(study: Study, table: pd.DataFrame) -> pd.DataFrame | None:
    """Return the rows that the study's queries keep, with the columns that they make.

    That can be done only if there is one input, and each row stays one row.
    """
    if len(study.inputs) != 1:
        return None
    (name,), rows = study.inputs, table.assign(**{_PLACE: np.arange(len(table))})
    with suppress(CrashstatsError):
        for query in _selects(study):
            rows = sql.run_sql(query, {name: rows}, "sql").frame
        if _PLACE in rows and rows[_PLACE].is_unique:
            return rows.set_index(_PLACE)
    return None
