"""How an analysis declares itself. Its `cs.` name and its keys in a study file follow from that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Literal, TypeVar

import pandas as pd

from crashstats.core.design import Design
from crashstats.core.sample import require_frame
from crashstats.errors import DataError
from crashstats.present.exhibits import SUBGROUP

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
OutcomeKind = Literal["any", "binary", "classes", "ordered", "count"]


@dataclass(frozen=True)
class Declaration:
    """The kind of `outcome` that an analysis suits, and whether a `formula` may stand for it."""

    outcome: OutcomeKind
    formula: bool


def analysis(
    outcome: OutcomeKind = "any", *, formula: bool = False
) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Make a function of `data` and `design` an analysis, which then also takes `where`.

    `where` is a SQL condition on the rows. Those that it leaves out stay part of the design.
    It travels with the labels, so that every table and figure of the result states it.
    """

    def declared(function: Callable[..., R]) -> Callable[..., R]:
        @wraps(function)
        def subgroup(data: pd.DataFrame, *given: Any, where: str | None = None, **keys: Any) -> R:
            if where is not None:
                data, keys["design"] = rows_where(where, data, keys.get("design"))
                if "labels" in own.parameters and isinstance(keys.get("labels"), Mapping | None):
                    keys["labels"] = {**(keys.get("labels") or {}), SUBGROUP: where}
            return function(data, *given, **keys)

        own, public = signature(function), function
        if "data" in own.parameters:
            where = Parameter("where", Parameter.KEYWORD_ONLY, default=None, annotation=str | None)
            public = subgroup
            vars(public)["__signature__"] = own.replace(
                parameters=[*own.parameters.values(), where]
            )
        vars(public)["declaration"] = Declaration(outcome, formula)
        return public

    return declared


def case_by_case(method: F) -> F:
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
