"""A screen for variables that give the outcome away. It is meant for training rows.

It counts rows and ignores weights, since a leak is a fact about how the file was recorded.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Mask
from crashstats.core.sample import Sample
from crashstats.core.unknown import not_applicable
from crashstats.errors import DataError, listed, suggestion
from crashstats.models.training.restating import (
    cells,
    class_counts,
    explained,
    is_graded,
    restating_sets,
)

UNKNOWN_ODDS_RATIO = 5.0
UNKNOWN_EXPLAINED = 0.02
VALUES_EXPLAINED = 0.5
RULED_OUT = 0.5
_COLUMNS = [
    "variable",
    "leaks",
    "reason",
    "n_unknown",
    "outcome_class",
    "rate_unknown",
    "rate_known",
    "unknown_odds_ratio",
    "unknown_explained",
    "values_explained",
    "ruled_out",
    "graded",
    "n_inapplicable",
]


def screen(sample: Sample, keep: Collection[str] = ()) -> pd.DataFrame:
    """Return a row for each variable, with `leaks`, the `reason` and the evidence.

    "Explained" is the share of the outcome's entropy that is removed (Theil's U). The reasons:

    - "unknown": being unknown multiplies or divides the odds of some class by more than 5, even
      at the nearer 95% limit, and explains at least 2%.
    - "restates": the values explain at least 50%, with each row left out of its own prediction.
    - "rules out": some class all but never occurs (under 1% of an expected 50 or more) in values
      that hold at least half of the rows.
    - "together": it is one of a set, numbered in `set`, that restates the outcome.

    The second and third spare a `graded` variable, whose risk moves by degrees. Blanks where a
    variable does not apply are not unknown values, and are left out of its screen.

    `kept` marks a variable that leaks but is in `keep`.
    """
    for name in keep:
        if name not in sample.variables:
            raise DataError(
                f'keep_leaking names "{name}", which is not among the variables. '
                f"{suggestion(name, sample.variables)}"
            )
    rows = {name: _assess(sample, name, np.False_) for name in sample.variables}
    passed = sample.predictors[[name for name, row in rows.items() if not row["leaks"]]]
    for name, blank in not_applicable(sample.predictors.drop(columns=passed), passed).items():
        rows[name] = _assess(sample, name, blank)
    types = {"leaks": bool, "reason": "str", "outcome_class": "str"}
    frame = pd.DataFrame(rows.values(), columns=_COLUMNS).astype(types)
    frame = _with_sets(frame.assign(set=np.nan, set_explained=np.nan), sample)
    return frame.assign(kept=frame["leaks"] & frame["variable"].isin(keep))


def _with_sets(frame: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    candidates = frame.loc[frame["values_explained"] < 0.97, "variable"]
    for number, (names, share) in enumerate(restating_sets(sample, list(candidates)), 1):
        own = frame["variable"].isin(names)
        frame.loc[own, ["leaks", "reason", "set", "set_explained"]] = (
            True,
            "together",
            number,
            share,
        )
    return frame


def kept_variables(leakage: pd.DataFrame) -> list[str]:
    """Return the variables that passed a screen or were kept. There must be at least one."""
    admitted = ~leakage["leaks"] | leakage["kept"]
    if not admitted.any():
        raise DataError(
            f"Every variable gives the outcome away ({listed(leakage['variable'])}), so none is "
            "left to model. Add other variables, or name some in keep_leaking."
        )
    return list(leakage.loc[admitted, "variable"])


def _assess(sample: Sample, name: str, inapplicable: Mask | np.bool_) -> dict[str, Any]:
    column, y, classes = sample.predictors[name], sample.y, sample.classes
    if inapplicable.any():
        column, y = column[~inapplicable], y[~inapplicable]
    counts = class_counts(cells(column, y), y, len(classes))  # unknown, and then each value
    unknown, known = counts[0], counts[1:].sum(axis=0)
    row: dict[str, Any] = {
        "variable": name,
        "n_unknown": int(unknown.sum()),
        "unknown_explained": explained(np.array([unknown, known])),
        "values_explained": explained(counts),
        "ruled_out": _ruled_out(counts[1:]),
        "n_inapplicable": int(inapplicable.sum()),
    }
    is_strong = row["values_explained"] >= VALUES_EXPLAINED or row["ruled_out"] >= RULED_OUT
    row["graded"] = is_strong and is_graded(column, y, len(classes))
    evidence, nearer_limit = _unknown_odds(unknown, known, classes)
    reasons = {
        "unknown": nearer_limit > UNKNOWN_ODDS_RATIO
        and row["unknown_explained"] >= UNKNOWN_EXPLAINED,
        "restates": row["values_explained"] >= VALUES_EXPLAINED and not row["graded"],
        "rules out": row["ruled_out"] >= RULED_OUT and not row["graded"],
    }
    reason = next((reason for reason, holds in reasons.items() if holds), None)
    return row | evidence | {"leaks": reason is not None, "reason": reason}


def _ruled_out(counts: Floats) -> float:
    """Return the largest share of known rows whose values all but exclude one class."""
    if not counts.any():
        return 0.0
    size = counts.sum(axis=1, keepdims=True)
    expected = size * counts.sum(axis=0) / counts.sum()
    excluded = (expected >= 5) & (counts < expected / 100)
    enough = (expected * excluded).sum(axis=0) >= 50
    return float(((size * excluded).sum(axis=0) * enough).max() / counts.sum())


def _unknown_odds(
    unknown: Floats, known: Floats, classes: list[str]
) -> tuple[dict[str, Any], float]:
    """Return the class most tied to being unknown, by Woolf's interval with 0.5 added to cells."""
    if not (unknown.any() and known.any()):
        return {}, 0.0
    cells = np.array([unknown, unknown.sum() - unknown, known, known.sum() - known]) + 0.5
    log_ratio = np.array([1, -1, -1, 1]) @ np.log(cells)
    nearer = np.abs(log_ratio) - special.ndtri(0.975) * np.sqrt((1 / cells).sum(axis=0))
    k = 1 if len(classes) == 2 else int(nearer.round(10).argmax())
    evidence = {
        "outcome_class": classes[k],
        "rate_unknown": unknown[k] / unknown.sum(),
        "rate_known": known[k] / known.sum(),
        "unknown_odds_ratio": np.exp(log_ratio[k]),
    }
    return evidence, float(np.exp(nearer[k]))
