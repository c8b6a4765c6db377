"""How an analysis declares itself. Its `cs.` name and its keys in a study file follow from that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Literal

import pandas as pd

from crashstats.core.counts import case_counts, expanded, refuse_counts_as_weights
from crashstats.core.design import Design
from crashstats.core.sample import require_columns, require_design, require_frame
from crashstats.errors import DataError
from crashstats.present.exhibits import SUBGROUP, interval_label

OutcomeKind = Literal["any", "binary", "classes", "ordered", "count"]
_SHARED = ("where", "counts")


@dataclass(frozen=True)
class Declaration:
    """The kind of `outcome` that an analysis suits, and whether a `formula` may stand for it."""

    outcome: OutcomeKind
    formula: bool


def analysis[R](
    outcome: OutcomeKind = "any", *, formula: bool = False, counted: bool = False
) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Make a function of `data` and `design` an analysis, which also takes `where` and `counts`.

    `where` is a SQL condition on the rows. Those that it leaves out stay part of the design.
    `counts` is a column: each row stands for that many cases. The function gets a row for each
    case, unless it is `counted` and so can work on `Sample.counts`.
    """

    def declared(function: Callable[..., R]) -> Callable[..., R]:
        @wraps(function)
        def public(data: pd.DataFrame, *given: Any, **keys: Any) -> R:
            where, counts = (keys.pop(key, None) for key in _SHARED)
            direct = counted and keys.get("unknown", "drop") in ("drop", "level")
            data, keys["design"] = _cases(data, keys.get("design"), counts, direct)
            if where is not None:
                data, keys["design"] = rows_where(where, data, keys["design"])
            if "labels" in own.parameters and isinstance(keys.get("labels"), Mapping | None):
                keys["labels"] = {**(keys.get("labels") or {}), **_stated(where, keys["design"])}
            return function(data, *given, **keys)

        own, shown = signature(function), function
        if "data" in own.parameters:
            shared = (
                Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=str | None)
                for key in _SHARED
            )
            shown = public
            vars(shown)["__signature__"] = own.replace(
                parameters=[*own.parameters.values(), *shared]
            )
        vars(shown)["declaration"] = Declaration(outcome, formula)
        return shown

    return declared


def _stated(where: str | None, design: Design | None) -> dict[str, str]:
    """Return what travels with the labels, so that every table and figure of a result says it."""
    return {**({SUBGROUP: where} if where else {}), **interval_label(design)}


def _cases(
    data: pd.DataFrame, design: Design | None, counts: str | None, direct: bool
) -> tuple[pd.DataFrame, Design | None]:
    """Return the rows and their design, once any counts are taken into one or the other."""
    require_frame(data)
    require_design(design)
    if design is not None and counts is None:
        refuse_counts_as_weights(data, design)
    if (counts := counts or (design and design.counts) or None) is None:
        return data, design
    require_columns(data, [counts])
    design = replace(design or Design(), counts=counts)
    if design.only_counts and direct:
        return data[case_counts(data[counts]) > 0], design
    cases = expanded(data, counts).drop(columns=[counts] * (counts != design.weights))
    return cases, None if design.only_counts else replace(design, counts=False)


def case_by_case[F: Callable[..., Any]](method: F) -> F:
    """Mark a method whose frame lists single cases. A study keeps that frame out of `tables/`."""
    vars(method)["case_by_case"] = True
    return method


def rows_where(
    condition: str, data: pd.DataFrame, design: Design | None
) -> tuple[pd.DataFrame, Design | None]:
    """Return the rows that meet a condition, and their design as a subgroup of the whole."""
    from crashstats.data import sql

    require_frame(data)
    asked = condition, data.rename(columns=str), f'where="{condition}"'
    kept = sql.rows_where(*asked)
    sql.require_levels(*asked)
    if not kept.any():
        raise DataError(f'No row meets where="{condition}". Check the names of its levels.')
    return data[kept], design.leaving_out(data[~kept]) if isinstance(design, Design) else design
