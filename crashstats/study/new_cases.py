"""New cases, coded as a study's own rows were, with whatever is missing or unseen named."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Integers, Mask
from crashstats.core.patterns import collapse
from crashstats.data.codes import codes_text
from crashstats.data.headers import folded
from crashstats.data.recode import key, matches, to_levels
from crashstats.errors import DataError, listed, suggestion
from crashstats.levels import level_name
from crashstats.study.schema import Variable

_UNCOVERED = "\0"
_TRUTHS = {"true": {"true", "yes", "1"}, "false": {"false", "no", "0"}}


@dataclass(frozen=True)
class Seen:
    """What a model met of one variable: a factor's `levels`, or a number's range."""

    spec: Variable
    label: str
    levels: list[str] | None = None
    lowest: float = -np.inf
    highest: float = np.inf

    @property
    def accepted(self) -> str:
        """What may be typed: each level with its codes, or the range."""
        if self.levels is None:
            unit = f" {self.spec.unit}" if self.spec.unit else ""
            return f"a number from {self.lowest:g} to {self.highest:g}{unit}"
        return "; ".join(f"{level}{self._codes(level)}" for level in self.levels)

    def _codes(self, level: str) -> str:
        codes = [c for c in (self.spec.levels or {}).get(level, []) if key(c) != key(level)]
        return f" (or {codes_text(codes)})" if codes else ""


@dataclass(frozen=True)
class NewCases:
    """The distinct cases in a file, and which of them each row is.

    `problems` has a sentence where a value is missing or unseen, and `predictors` is missing there.
    `excluded` has the reason for which the study would have left a case out, if there is one.
    """

    predictors: pd.DataFrame
    problems: pd.DataFrame
    of_row: Integers
    excluded: pd.Series

    @classmethod
    def of(
        cls, table: pd.DataFrame, seen: Mapping[str, Seen], source: str, excluded: pd.Series
    ) -> Self:
        raw = pd.DataFrame(
            {name: table[column] for name, column in _columns(table, seen, source).items()},
            table.index,
        )
        patterns = collapse(raw, pd.factorize(excluded)[0])
        distinct = raw.iloc[patterns.first].reset_index(drop=True)
        coded = {name: _coded(distinct[name], seen[name]) for name in seen}
        parts = (pd.DataFrame({n: c[i] for n, c in coded.items()}, distinct.index) for i in (0, 1))
        reasons = excluded.iloc[patterns.first].reset_index(drop=True)
        return cls(next(parts), next(parts), patterns.of_row, reasons)

    @property
    def complete(self) -> Mask:
        return np.asarray(self.problems.isna().all(axis=1) & self.excluded.isna(), bool)

    def reasons(self) -> pd.Series:
        """Return each distinct case's exclusion, or its problems as one text, or nothing."""
        rows = self.problems[~self.complete]
        texts = ["; ".join(t for t in row if isinstance(t, str)) for row in rows.to_numpy(object)]
        return self.excluded.fillna(pd.Series(texts, rows.index, "str"))


def _columns(table: pd.DataFrame, seen: Mapping[str, Seen], source: str) -> dict[str, str]:
    """Return the file's column for each variable, which may be headed by its name or its label."""
    heads = {folded(column): column for column in table.columns}
    labels = [folded(one.label) for one in seen.values()]
    found = {}
    for name, one in seen.items():
        label = folded(one.label)
        unambiguous = labels.count(label) == 1 and label not in map(folded, seen)
        if column := heads.get(folded(name)) or (unambiguous and heads.get(label)):
            found[name] = column
    if absent := [name for name in seen if name not in found]:
        spare = [column for column in table.columns if column not in found.values()]
        hint = suggestion(absent[0], spare) if spare else ""
        raise DataError(
            f"{source} lacks {'the column' if len(absent) == 1 else 'the columns'} "
            f"{listed(absent, 20)}, which the model needs. Add or rename "
            f"{'it' if len(absent) == 1 else 'them'}. {hint + ' ' if hint.endswith('?') else ''}"
            "Without a file of cases, `crashstats predict` lists the columns and their values."
        )
    return found


def _coded(column: pd.Series, seen: Seen) -> tuple[pd.Series, pd.Series]:
    """Return the typed values, and the problem with each that has one."""
    rows, distinct = pd.factorize(column, use_na_sentinel=False)
    values = pd.Series(distinct, name=column.name)
    blank_is_level = any(None in codes for codes in (seen.spec.levels or {}).values())
    missing = matches(values, [*[None] * (not blank_is_level), *seen.spec.unknown])
    typed = (_numbers if seen.levels is None else _levels)(values, seen).mask(missing)
    problems = pd.Series(None, values.index, "str")
    for at in np.flatnonzero(typed.isna() & ~missing):
        problems[at] = f'{seen.label}: "{level_name(values[at])}" {_expected(seen)}'
    problems[missing] = f"{seen.label}: missing"
    return typed[rows].reset_index(drop=True), problems[rows].reset_index(drop=True)


def _numbers(values: pd.Series, seen: Seen) -> pd.Series:
    if values.dtype.kind not in "iufb":
        values = pd.Series([k if isinstance(k := key(value), float) else None for value in values])
    numbers = values.astype(float)
    return numbers.where(np.isfinite(numbers) & numbers.between(seen.lowest, seen.highest))


def _levels(values: pd.Series, seen: Seen) -> pd.Series:
    """Match the study's codes, and then the levels' own names.

    A study's `other` level takes no value but its own name, or it would take every typing error.
    """
    names = {level: [level] for level in seen.levels or []}
    by_code = to_levels(values, seen.spec.levels or names, seen.spec.unknown, _UNCOVERED)
    by_name = to_levels(values, names, other=_UNCOVERED)
    found = by_code.astype("str").mask(by_code == _UNCOVERED, by_name.astype("str"))
    # TRUE under "Driver's alcohol" must not pass for the code 1, which may mean "Within limit".
    said = values.astype("str").str.strip().str.lower()
    for word, meanings in _TRUTHS.items():
        found = found.mask((said == word) & ~found.isin(_meaning(seen, meanings)))
    return found.astype("category").cat.set_categories(seen.levels)


def _meaning(seen: Seen, words: set[str]) -> list[str]:
    """Return the levels that are named, or that have a code in words, as one of `words`."""
    codes = seen.spec.levels or {}
    return [
        level
        for level in seen.levels or []
        if folded(level) in words
        or any(str(code).isalpha() and folded(str(code)) in words for code in codes.get(level, []))
    ]


def _expected(seen: Seen) -> str:
    if seen.levels is not None:
        return f"is not a value that the model knows ({listed(seen.levels, 30)})"
    return (
        f"is not a number in the range that the model knows ({seen.lowest:g} to {seen.highest:g})"
    )
