"""Codes with their value labels, as Stata, SPSS, SAS and R's haven keep them."""

import re
import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd

from crashstats.data.recode import matches
from crashstats.errors import CrashstatsWarning, listed
from crashstats.levels import level_name, says_unknown

_MOST_UNLABELLED_CODES = 10
_BOUND = re.compile(
    r"(<|>|≤|≥|under|less than|below|over|more than|above) ?(\d|one)|\d ?(\+|(years )?(or|and) )"
    r"|^(none|zero|nil|newborn|no (?!data|answer|info|response|record|value|entry|reply))",
    re.IGNORECASE,
)


def labelled(codes: pd.Series, labels: Mapping[Any, str], missing: list[str]) -> pd.Series:
    """Return a factor in the order of its codes, or a number if the labels name only a few.

    A labelled code of a number is unknown, unless its label is a value, as "98 or more" is.
    """
    codes = codes.mask(matches(codes, missing) | (codes == ""))
    present = sorted(codes.dropna().unique())
    named = {code: labels[code].strip() for code in present if labels.get(code, "").strip()}
    if codes.dtype.kind in "iuf" and _is_a_number(present, named):
        unknown = [code for code, label in named.items() if not _BOUND.search(label)]
        largest = max(code for code in present if code not in named)
        if doubtful := [
            named[c] for c in unknown if 0 <= c <= largest and not says_unknown(named[c])
        ]:
            warnings.warn(
                f'In "{codes.name}", a number, the codes labelled {listed(doubtful)} were taken as '
                "unknown. If they are real values, remove those labels from the file.",
                CrashstatsWarning,
                stacklevel=2,
            )
        return codes.mask(codes.isin(unknown))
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
