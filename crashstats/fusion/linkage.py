"""The account of what was matched and what was not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MATCHED = "Matched"
COPIES = "Copies of another row, counted once"
CONFLICTS = "Rows for one site and time that disagree, left out"
UNPLACED = "Rows from a site with no known position"

Reasons = NDArray[np.object_]


@dataclass(frozen=True)
class Link:
    """What one source adds: `columns` with a row for each crash, and its rows of the linkage."""

    columns: pd.DataFrame
    linkage: pd.DataFrame


def first_reason(*reasons: Reasons | tuple[NDArray[np.bool_], str]) -> Reasons:
    """Return, for each crash, the first of the reasons that applies to it, or "Matched"."""
    texts: list[Any] = [np.where(*r, "") if isinstance(r, tuple) else r for r in reasons]
    return np.asarray(np.select([text != "" for text in texts], texts, MATCHED), object)


def counted(
    source: str, unit: str, counts: Mapping[str, int] | Reasons, variable: str | None = None
) -> pd.DataFrame:
    """Return rows of the linkage from a count for each status, or from each unit's status."""
    by_status = counts if isinstance(counts, Mapping) else _by_status(counts)
    shown = {
        k: int(n) for k, n in by_status.items() if (unit == "crashes" if k == MATCHED else k and n)
    }
    rows = [(source, variable, unit, status, n) for status, n in shown.items()]
    return pd.DataFrame(rows, columns=["source", "variable", "unit", "status", "n"])


def _by_status(reasons: Reasons) -> dict[str, int]:
    found = pd.Series(reasons).value_counts().sort_index()
    return {MATCHED: 0, **found.sort_values(ascending=False, kind="stable").to_dict()}


def stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True).astype({"variable": "str", "n": int})
