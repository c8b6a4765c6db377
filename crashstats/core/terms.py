"""The terms of a regression, coded against reference levels, with no formula strings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from crashstats.core.design import Floats, Integers
from crashstats.core.matrices import DENSE_CELLS, Matrix, gram, independent_columns
from crashstats.core.sample import is_factor
from crashstats.core.tally import Tally
from crashstats.errors import DataError, listed, suggestion
from crashstats.levels import unknown_name

MAX_COEFFICIENTS = 2_000
INTERCEPT = "(Intercept)"
_DENSE_COLUMNS_A_TERM = 3  # up to here, a sparse matrix would save little memory
_SPARSE_ROWS = 1 << 17


class Slot(NamedTuple):
    """A row of a model's table.

    `role` is "intercept", "level", "number", "unknown" or "interaction". `status` is "estimated",
    "reference", "empty" (no rows) or "aliased" (a combination of earlier columns).
    """

    variable: str
    level: str | None
    role: str
    status: str = "estimated"


@dataclass(frozen=True)
class Coding:
    """One variable's slots. Unknown values, if any were seen, have the last.

    A number with unknown values is centred, so that they are compared with its mean.
    """

    slots: tuple[Slot, ...]
    centre: float = 0.0

    @classmethod
    def learn(cls, column: pd.Series, weights: Floats) -> Self:
        name, unknown = str(column.name), np.asarray(pd.isna(column.array))
        levels = list(column.array.categories) if is_factor(column) else []
        last = [Slot(name, unknown_name(levels), "unknown")] if unknown.any() else []
        if not is_factor(column):
            known = weights[~unknown]
            centre = column.to_numpy()[~unknown] @ known / known.sum() if known.any() else 0.0
            return cls((Slot(name, None, "number"), *last), centre if last else 0.0)
        slots = [*(Slot(name, level, "level") for level in levels), *last]
        first = int(cls(tuple(slots)).code(column)[0][weights > 0].min())
        slots[first] = slots[first]._replace(status="reference")
        return cls(tuple(slots))

    def code(self, column: pd.Series) -> tuple[Integers, Floats | float]:
        """Return each row's slot, and its value there."""
        last = len(self.slots) - 1
        if is_factor(column):
            codes = column.array.codes.astype(np.intp)
            codes[codes < 0] = last
            return codes, 1.0
        values = column.to_numpy()
        unknown = np.isnan(values)
        if not unknown.any():
            return np.zeros(len(values), np.intp), values - self.centre
        return np.where(unknown, last, 0), np.where(unknown, 1.0, values - self.centre)


@dataclass(frozen=True)
class Terms:
    """Each term is a tuple of variables: none for the intercept, and two for an interaction.

    `slots` are those of all the terms in turn, and `term_of_slot` says whose each is.
    """

    codings: dict[str, Coding]
    terms: list[tuple[str, ...]]
    slots: list[Slot]
    term_of_slot: Integers

    @property
    def estimated(self) -> Integers:
        """The slots that have a column in the matrix."""
        return np.flatnonzero([slot.status == "estimated" for slot in self.slots])

    def columns_of(self, term: tuple[str, ...]) -> Integers:
        return np.flatnonzero(self.term_of_slot[self.estimated] == self.terms.index(term))

    def matrix(self, frame: pd.DataFrame) -> Matrix:
        """Return the model matrix of typed predictors that have the learned levels."""
        width = len(self.estimated)
        if len(frame) * width <= DENSE_CELLS or width <= _DENSE_COLUMNS_A_TERM * len(self.terms):
            return self._dense(frame)
        starts = range(0, len(frame), _SPARSE_ROWS)
        blocks = [self._sparse(frame.iloc[at : at + _SPARSE_ROWS]) for at in starts]
        return sparse.vstack(blocks, "csr")

    def totals(self, frame: pd.DataFrame, counts: Floats) -> Floats:
        """Return the sums of the columns of `counts` over the rows in each slot."""
        columns, sizes = np.ascontiguousarray(counts.T), np.bincount(self.term_of_slot)
        totals = [
            [np.bincount(slots, column, size) if size > 1 else [column.sum()] for column in columns]
            for size, (slots, _) in zip(sizes, self._located(frame), strict=True)
        ]
        return np.hstack(totals).T

    def marked(self, indices: Integers, status: str) -> Self:
        slots = list(self.slots)
        for index in indices:
            slots[index] = slots[index]._replace(status=status)
        return replace(self, slots=slots)

    def _located(self, frame: pd.DataFrame) -> Iterator[tuple[Integers, Floats | float]]:
        """Yield, for each term, every row's slot within that term and its value there."""
        for term in self.terms:
            coded = [self.codings[name].code(frame[name]) for name in term]
            slots, values = coded[0] if coded else (np.zeros(len(frame), np.intp), 1.0)
            for name, (inner, more) in zip(term[1:], coded[1:], strict=True):
                slots, values = slots * len(self.codings[name].slots) + inner, values * more
            yield slots, values

    def _dense(self, frame: pd.DataFrame) -> Floats:
        estimated = self.estimated
        matrix, terms = np.empty((len(frame), len(estimated)), order="F"), self.term_of_slot
        for term, (slots, values) in enumerate(self._located(frame)):
            for column in np.flatnonzero(terms[estimated] == term):
                slot = estimated[column] - np.searchsorted(terms, term)
                np.multiply(slots == slot, values, out=matrix[:, column])
        return matrix

    def _sparse(self, frame: pd.DataFrame) -> Matrix:
        estimated = self.estimated
        column = np.full(len(self.slots), -1, np.int32)
        column[estimated] = np.arange(len(estimated))
        located = list(self._located(frame))
        columns = np.column_stack(
            [column[self.term_of_slot == term][slots] for term, (slots, _) in enumerate(located)]
        )
        values = np.column_stack([np.broadcast_to(value, len(frame)) for _, value in located])
        used = columns >= 0
        starts = np.concatenate([[0], used.sum(axis=1).cumsum()], dtype=np.int32)
        shape = len(frame), len(estimated)
        return sparse.csr_array((values[used], columns[used], starts), shape=shape)


def model_matrix(tally: Tally, interactions: Sequence[Sequence[str]] = ()) -> tuple[Terms, Matrix]:
    """Return the terms and their full-rank matrix, with a row for each pattern.

    A factor's reference is its first level that has rows. Of columns that repeat each other, the
    first is kept, as in R.
    """
    frame, weights = tally.patterns, tally.weights.sum(axis=1)
    terms = _learn(frame, weights, interactions)
    empty = terms.totals(frame, weights[:, None])[terms.estimated, 0] == 0
    terms = terms.marked(terms.estimated[empty], "empty")
    _check_size(len(terms.estimated) * (tally.counts.shape[1] - 1), terms.codings)
    matrix = terms.matrix(frame)
    kept = independent_columns(gram(matrix, (weights > 0).astype(float)[:, None, None]))
    terms = terms.marked(terms.estimated[~kept], "aliased")
    return terms, matrix if kept.all() else matrix[:, kept]


def _learn(frame: pd.DataFrame, weights: Floats, interactions: Sequence[Sequence[str]]) -> Terms:
    codings = {name: Coding.learn(frame[name], weights) for name in frame.columns}
    pairs = _pairs(interactions, codings)
    parts: list[Sequence[Slot]] = [[Slot(INTERCEPT, None, "intercept")]]
    parts += [coding.slots for coding in codings.values()]
    for a, b in pairs:
        _check_size(len(codings[a].slots) * len(codings[b].slots), codings)
        parts.append([_crossed(*both) for both in product(codings[a].slots, codings[b].slots)])
    return Terms(
        codings,
        [(), *((name,) for name in codings), *pairs],
        [slot for part in parts for slot in part],
        np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
    )


def _pairs(
    interactions: Sequence[Sequence[str]], codings: dict[str, Coding]
) -> list[tuple[str, ...]]:
    pairs: dict[frozenset[str], tuple[str, ...]] = {}
    for pair in interactions:
        if isinstance(pair, str) or len(pair) != 2 or pair[0] == pair[1]:
            raise DataError(
                f"The interaction {pair!r} is not a pair of different variables. "
                'Write, for example, interactions=[("light", "speed")].'
            )
        names = tuple(map(str, pair))
        for name in names:
            if name not in codings:
                raise DataError(
                    f'"{name}" is in an interaction but not among the variables. '
                    f"{suggestion(name, codings)}"
                )
        pairs.setdefault(frozenset(names), names)
    return list(pairs.values())


def _crossed(a: Slot, b: Slot) -> Slot:
    status = "reference" if "reference" in (a.status, b.status) else "estimated"
    level = " × ".join(slot.level for slot in (a, b) if slot.level is not None)
    return Slot(f"{a.variable} × {b.variable}", level or None, "interaction", status)


def _check_size(coefficients: int, codings: dict[str, Coding]) -> None:
    if coefficients > MAX_COEFFICIENTS:
        largest = sorted(codings, key=lambda name: -len(codings[name].slots))[:3]
        raise DataError(
            f"The model needs {coefficients:,} coefficients, and the limit is "
            f"{MAX_COEFFICIENTS:,}. Group the levels of {listed(largest)}, or use fewer variables."
        )
