"""A screen for variables that give the outcome away. It is meant for training rows.

It counts rows and ignores weights, since a leak is a fact about how the file was recorded.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample, is_factor
from crashstats.errors import DataError, listed, suggestion

UNKNOWN_ODDS_RATIO = 5.0
UNKNOWN_EXPLAINED = 0.02
VALUES_EXPLAINED = 0.5
RULED_OUT = 0.5
_MOST_VALUES = 30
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
]


def screen(sample: Sample, keep: Collection[str] = ()) -> pd.DataFrame:
    """Return a row for each variable, with `leaks`, the `reason` and the evidence.

    "Explained" is the share of the outcome's entropy that is removed (Theil's U). The reasons:

    - "unknown": being unknown multiplies or divides the odds of some class by more than 5, even
      at the nearer 95% limit, and explains at least 2%.
    - "restates": the values explain at least 50%, with each row left out of its own prediction.
    - "rules out": some class all but never occurs (under 1% of an expected 50 or more) in values
      that hold at least half of the rows.

    `kept` marks a variable that leaks but is in `keep`.
    """
    for name in keep:
        if name not in sample.variables:
            raise DataError(
                f'keep_leaking names "{name}", which is not among the variables. '
                f"{suggestion(name, sample.variables)}"
            )
    y, classes = sample.y, sample.classes
    rows = [
        _assess(name, _counts(sample.predictors[name], y, len(classes)), classes)
        for name in sample.variables
    ]
    types = {"leaks": bool, "reason": "str", "outcome_class": "str"}
    frame = pd.DataFrame(rows, columns=_COLUMNS).astype(types)
    return frame.assign(kept=frame["leaks"] & frame["variable"].isin(keep))


def kept_variables(leakage: pd.DataFrame) -> list[str]:
    """Return the variables that passed a screen or were kept. There must be at least one."""
    admitted = ~leakage["leaks"] | leakage["kept"]
    if not admitted.any():
        raise DataError(
            f"Every variable gives the outcome away ({listed(leakage['variable'])}), so none is "
            "left to model. Add other variables, or name some in keep_leaking."
        )
    return list(leakage.loc[admitted, "variable"])


def _assess(name: str, counts: Floats, classes: list[str]) -> dict[str, Any]:
    """`counts` has a row for unknown, then one for each value, and a column for each class."""
    unknown, known = counts[0], counts[1:].sum(axis=0)
    row: dict[str, Any] = {
        "variable": name,
        "n_unknown": int(unknown.sum()),
        "unknown_explained": _explained(np.array([unknown, known])),
        "values_explained": _explained(counts),
        "ruled_out": _ruled_out(counts[1:]),
    }
    evidence, nearer_limit = _unknown_odds(unknown, known, classes)
    reasons = {
        "unknown": nearer_limit > UNKNOWN_ODDS_RATIO
        and row["unknown_explained"] >= UNKNOWN_EXPLAINED,
        "restates": row["values_explained"] >= VALUES_EXPLAINED,
        "rules out": row["ruled_out"] >= RULED_OUT,
    }
    reason = next((reason for reason, holds in reasons.items() if holds), None)
    return row | evidence | {"leaks": reason is not None, "reason": reason}


def _counts(column: pd.Series, y: Integers, classes: int) -> Floats:
    codes = column.array.codes.astype(np.intp) if is_factor(column) else _bands(column, y)
    cells = (codes.max() + 2) * classes
    return (
        np.bincount((codes + 1) * classes + y, minlength=cells).reshape(-1, classes).astype(float)
    )


def _bands(column: pd.Series, y: Integers) -> Integers:
    """Cut at quantiles within each class, so that a rare class's own range is seen."""
    codes, values = pd.factorize(column)
    if len(values) <= _MOST_VALUES:
        return np.asarray(codes)
    edges = column.groupby(y).quantile([0.02, 0.25, 0.5, 0.75, 0.98]).dropna().to_numpy()
    edges = np.unique(edges)
    band = np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    return np.where(codes < 0, -1, band[codes])


def _explained(counts: Floats) -> float:
    """Each value's class shares are drawn towards the overall ones by two rows."""
    shares = counts.sum(axis=0) / counts.sum()
    others = (np.maximum(counts - 1, 0) + 2 * shares) / (counts.sum(axis=1, keepdims=True) + 1)
    entropy = counts.sum() * special.entr(shares).sum()
    return max(0.0, float(1 + special.xlogy(counts, others).sum() / entropy)) if entropy else 0.0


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
