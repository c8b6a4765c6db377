"""A column's raw values, to labelled levels or to numbers.

A value matches a code whatever its letter case and spacing, and 1, 1.0, "1" and "01" are one.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from numbers import Real
from os.path import commonprefix

import numpy as np
import pandas as pd

from crashstats.data.codes import Code, Range
from crashstats.data.headers import folded
from crashstats.data.numbers import BARE_EXPONENT
from crashstats.errors import DataError, listed
from crashstats.levels import level_name, natural_order

Key = float | str | None

_NUMBER = re.compile(rf"(?!{BARE_EXPONENT}$)[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{{1,2}})?")
_DECIMAL_COMMA = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?\d+,\d+")


def key(value: object) -> Key:
    """Return the form in which a value is matched: a number if it spells one; None if blank."""
    if pd.isna(value):
        return None
    if isinstance(value, Real | np.bool_):
        return float(value)
    text = folded(str(value))
    if _NUMBER.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text):
        return float(text.replace(",", "."))
    return {"true": 1.0, "false": 0.0, "": None}.get(text, text)


def matches(column: pd.Series, codes: Sequence[Code]) -> np.ndarray:
    """Return whether each row's value is among the codes."""
    if not codes:
        return np.zeros(len(column), bool)
    rows, values = _distinct(column)
    owner = _owners({"": codes})
    return np.asarray(np.array([bool(owner(key(value))) for value in values]).take(rows))


def to_levels(
    column: pd.Series,
    levels: Mapping[str, Sequence[Code]],
    unknown: Sequence[Code] = (),
    other: str | None = None,
) -> pd.Series:
    """Return a factor with the given levels, in their order. Unknown and blank are missing.

    A listed value comes before a range, so `unknown: [99]` holds beside `{from: 65}`.
    """
    rows, values = _distinct(column)
    names = list(dict.fromkeys([*levels, *([] if other is None else [other])]))
    owner = _owners({**levels, "unknown ": unknown})
    position = {name: place for place, name in enumerate(names)}
    lookup, uncovered = [], []
    for value in values:
        found = owner(wanted := key(value))
        if len(found) > 1:
            raise DataError(
                f'The value "{level_name(value)}" of "{column.name}" is covered by '
                f"{listed(name.strip() for name in found)}. Keep it in one of them."
            )
        if not found and wanted is not None:
            found = [other] if other is not None else []
            uncovered += [] if found else [level_name(value)]
        lookup.append(position.get(found[0], -1) if found else -1)
    if uncovered:
        raise DataError(
            f'"{column.name}" has values that no level covers: '
            f"{listed(sorted(uncovered, key=natural_order), 30)}. "
            "Add each to a level, or to `unknown`."
        )
    factor = pd.Categorical.from_codes(np.array(lookup, np.int16)[rows], names, validate=False)
    return pd.Series(factor, index=column.index, name=column.name)


def check_spelling(column: pd.Series, codes: Sequence[Code]) -> None:
    """Raise if a listed word is in no row, and a value that is not listed is one slip from it.

    A level for all other values would otherwise take the rows of a mistyped one unseen.
    """
    values = {key(value): value for value in _distinct(column)[1]}
    words = {key(code): code for code in codes if isinstance(code, str)}
    unlisted = [k for k in values if isinstance(k, str) and k not in words]
    for word in (k for k in words if isinstance(k, str) and k not in values):
        if close := next((k for k in unlisted if _one_slip_apart(word, k)), None):
            raise DataError(
                f'"{column.name}" has no value "{words[word]}". Did you mean "{values[close]}"? '
                "Correct it, or remove it."
            )


def _one_slip_apart(first: str, second: str) -> bool:
    """Return whether one letter of a word is added, lost, changed or swapped with the next."""
    pairs = [
        pair
        for pair in zip_longest(first.split(), second.split(), fillvalue="")
        if len(set(pair)) > 1
    ]
    if (
        len(pairs) != 1
        or not all(word.isalpha() for word in pairs[0])
        or max(map(len, pairs[0])) < 4
    ):
        return False
    a, b = pairs[0]
    for _ in range(2):  # drops what the two share at the start, and then at the end
        shared = len(commonprefix([a, b]))  # noqa: RUF071 (these are words, not paths)
        a, b = a[shared:][::-1], b[shared:][::-1]
    return max(len(a), len(b)) == 1 or (len(a) == 2 and a == b[::-1])


def to_numbers(column: pd.Series, unknown: Sequence[Code] = ()) -> pd.Series:
    """Return a column as floats, with the unknown codes missing."""
    column = without_unknown(column, unknown)
    if column.dtype.kind in "iufb":
        return column.astype(float)
    rows, values = _distinct(column)
    keys = [key(value) for value in values]
    if words := [value for value, k in zip(values, keys, strict=True) if isinstance(k, str)]:
        raise DataError(
            f'"{column.name}" should hold numbers, but has {listed(words)}. Correct those cells '
            "or list them under `unknown`; or, if its values are categories, set `type: factor`."
        )
    return pd.Series(np.array(keys, float)[rows], index=column.index, name=column.name)


def without_unknown(column: pd.Series, unknown: Sequence[Code]) -> pd.Series:
    """Return a column with the unknown codes missing."""
    hidden = matches(column, unknown)
    if not hidden.any():
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_categories(column[hidden].dropna().unique())
    return column.mask(hidden)


def holds_measurements(column: pd.Series) -> bool:
    """Return whether a column is numbers, or is text only because a few of many values are not."""
    if column.dtype.kind in "iuf":
        return True
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    keys = [key(value) for value in column.dropna().unique()[:1000]]
    return len(keys) > 12 and 0.9 * len(keys) <= sum(isinstance(k, float) for k in keys) < len(keys)


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[object]]:
    """Return each row's place among the distinct values. The last, which is place -1, is None."""
    rows, values = pd.factorize(column)
    return rows, [*values.tolist(), None]


def _owners(groups: Mapping[str, Sequence[Code]]) -> Callable[[Key], list[str]]:
    """Return a function that names the groups which cover a key."""
    exact: dict[Key, dict[str, None]] = {}
    ranges = []
    for name, codes in groups.items():
        for code in codes:
            if isinstance(code, Range):
                ranges.append((name, code))
            else:
                exact.setdefault(key(code), {})[name] = None

    def owner(wanted: Key) -> list[str]:
        if wanted in exact or not isinstance(wanted, float):
            return list(exact.get(wanted, ()))
        return list({name: None for name, bounds in ranges if wanted in bounds})

    return owner
