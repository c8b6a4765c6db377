"""Codes with their value labels, as Stata, SPSS, SAS and R's haven keep them."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from crashstats.data.recode import matches
from crashstats.levels import level_name, says_unknown

_MOST_UNLABELLED_CODES = 10
_BOUND = re.compile(
    r"(<|>|≤|≥|under|less than|below|over|more than|above) ?(\d|one)|\d ?(\+|(years )?(or|and) )",
    re.IGNORECASE,
)


def labelled(codes: pd.Series, labels: Mapping[Any, str], missing: list[str]) -> pd.Series:
    """Return a factor in the order of its codes, or a number if the labels name only a few.

    A labelled code of a number is unknown, unless its label is a bound such as "98 or more".
    """
    codes = codes.mask(matches(codes, missing) | (codes == ""))
    present = sorted(codes.dropna().unique())
    named = {code: labels[code].strip() for code in present if labels.get(code, "").strip()}
    if codes.dtype.kind in "iuf" and _is_a_number(present, named):
        return codes.mask(codes.isin([c for c, label in named.items() if not _BOUND.search(label)]))
    levels = {code: named.get(code, level_name(code)) for code in present}
    kind = pd.CategoricalDtype(list(dict.fromkeys(levels.values())), ordered=True)
    return codes.map(levels).astype(kind)


def _is_a_number(present: list[float], named: Mapping[float, str]) -> bool:
    """Return whether most values have no label, and are not a short run with the labelled ones."""
    bare = [code for code in present if code not in named]
    if len(bare) <= len(named):
        return False
    return len(bare) > _MOST_UNLABELLED_CODES or all(
        code < 0 or not bare[0] - 1 <= code <= bare[-1] + 1 or says_unknown(label)
        for code, label in named.items()
    )
