"""What each contrast rests on: its fewest events and clusters, and whether it occurs at all."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from math import prod
from typing import Any, Self

import numpy as np

from crashstats.core.coding import Coding
from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.expressions import finite_values
from crashstats.core.formula import Variable
from crashstats.core.pattern_counts import PatternCounts
from crashstats.core.sample import is_factor
from crashstats.core.terms import Terms
from crashstats.inference.few_clusters import effective_clusters

# By variable and level: the fewest events for each response, the clusters, and the overlap.
Supports = dict[tuple[str, str | None], tuple[Floats, float, bool]]

_LACKING, _EXPECTED = 0.05, 3
_SPACED, _GROUP_CELLS = 2_000, 150
_DECILES = np.linspace(0.1, 0.9, 9)


@dataclass(frozen=True)
class Cells:
    """Each pattern's cell of one variable. Coefficient i sets cell `own[i]` against `reference`.

    A number that has one value in most rows, as a 0/1 column has, sets its other rows against
    those. Any other number has one cell. Unknown values have the last.
    """

    codes: Integers
    size: int
    own: Integers
    reference: int | None

    @classmethod
    def of(cls, coding: Coding, rows: PatternCounts) -> Self:
        if coding.is_factor:
            statuses = [row.status for row in coding.coefficients]
            size, reference = len(statuses), statuses.index("reference")
            return cls(coding.cells(rows.patterns), size, np.arange(size), reference)
        values = finite_values(coding.variable.expression, rows.patterns)
        some = _spaced(values, rows)
        distinct, sizes = np.unique(some, return_counts=True)
        usual, known = distinct[sizes.argmax()] if len(some) else np.nan, ~np.isnan(values)
        others = known & (values != usual)
        lumped = bool(others.any() and 2 * (rows.sizes @ others) <= rows.sizes @ known)
        cells = np.where(known, others & lumped, 2)
        own = [2 if row.role == "unknown" else int(lumped) for row in coding.coefficients]
        return cls(cells, 3, np.array(own), 0)

    def alone(self) -> Self:
        """Return the same cells, each set against no other."""
        return replace(self, reference=None)


def least_support(
    rows: PatternCounts, sides: Floats, cells: Sequence[Cells], among: Mask | None = None
) -> tuple[Floats, Floats]:
    """Return each contrast's fewest events, by equation, and its fewest effective clusters.

    They are the least over every cell that it compares, in the patterns `among`. `sides` has each
    pattern's events and non-events, by equation.
    """
    shape, code = [one.size for one in cells], np.zeros(len(rows.counts), np.intp)
    for one in cells:
        code = code * one.size + one.codes
    size = prod(shape)
    code = code if among is None else np.where(among, code, size)
    survey = rows.sample.survey
    tables: list[Any] = [
        np.bincount(code, side, size + 1) for side in sides.reshape(len(code), -1).T
    ]
    tables.append(effective_clusters(survey, code[rows.of_row] if survey else code, size + 1))
    table = np.array(tables)[:, :size].reshape(-1, *shape)
    for axis, one in enumerate(cells, 1):
        against = one.own if one.reference is None else [one.reference]
        table = np.minimum(table.take(one.own, axis), table.take(against, axis))
    table = table.reshape(len(tables), -1)
    return table[:-1].reshape(*sides.shape[1:], -1).min(axis=1), table[-1]


def term_support(rows: PatternCounts, terms: Terms, sides: Floats) -> tuple[Floats, Floats, Mask]:
    """Return `least_support` for every coefficient, and whether its contrast occurs.

    A term that is part of an interaction holds where its partners are at their reference, or zero.
    """
    cells = {name: Cells.of(coding, rows) for name, coding in terms.codings.items()}
    overlap, parts = overlaps(rows, terms.codings, cells), []
    for term in terms.terms:
        partners = {n for other in terms.terms if term and set(term) < set(other) for n in other}
        held = [_at_zero(terms.codings[n], cells[n], rows) for n in sorted(partners - set(term))]
        among = np.all([mask for mask, _ in held], axis=0) if held else None
        own = [cells[n].alone() if _is_within(terms, term, n) else cells[n] for n in term]
        events, clusters = least_support(rows, sides, own, among)
        occurs = overlap[term[0]] if len(term) == 1 else np.ones(len(clusters), bool)
        parts.append((events, clusters, occurs & all(is_seen for _, is_seen in held)))
    fewest, effective, seen = (np.hstack(part) for part in zip(*parts, strict=True))
    return fewest, effective, seen


def overlaps(
    rows: PatternCounts, codings: Mapping[str, Coding], cells: Mapping[str, Cells]
) -> dict[str, Mask]:
    """Return whether each coefficient's rows and its reference's have their like in each other.

    They have not if most rows of either lie in levels, or deciles, of another variable that the
    other all but lacks: it has under 5% of its share of them, which would be three rows or more.
    """
    occurs = {name: np.ones(len(one.own), bool) for name, one in cells.items()}
    if len(cells) < 2:
        return occurs
    strata = {name: _strata(codings[name], one, rows) for name, one in cells.items()}
    for pair, table in _cross_tables(strata, rows.sizes):
        sides = [name for name in pair if strata[name][0] is cells[name].codes]
        first, second = (set(codings[name].variable.columns) for name in pair)
        if not sides or first & second:
            continue
        for name in sides:
            own, one = table if name == pair[0] else table.T, cells[name]
            levels, reference = own[one.own], own[[one.reference or 0]]
            occurs[name] &= ~(_lacks(levels, reference) | _lacks(reference, levels))
    return occurs


def _lacks(counts: Floats, others: Floats) -> Mask:
    shares = others / np.maximum(others.sum(axis=1, keepdims=True), 1)
    expected = counts.sum(axis=1, keepdims=True) * shares
    lacking = (counts < _LACKING * expected) & (expected >= _EXPECTED)
    return np.asarray((shares * lacking).sum(axis=1) > 0.5)


def _spaced(values: Floats, rows: PatternCounts) -> Floats:
    """Return the known values of about 2,000 evenly spaced cases."""
    ends = rows.sizes.cumsum()
    some = values[np.searchsorted(ends, (np.arange(_SPACED) + 0.5) * ends[-1] / _SPACED)]
    return np.asarray(some[~np.isnan(some)])


def _cross_tables(
    strata: Mapping[str, tuple[Integers, int]], sizes: Floats
) -> Iterator[tuple[tuple[str, str], Floats]]:
    """Yield each pair's table of rows. Counting several variables at a time is quicker."""
    groups: list[dict[str, int]] = []
    for name, (_, size) in strata.items():
        if not groups or prod(groups[-1].values()) * size > _GROUP_CELLS:
            groups.append({})
        groups[-1][name] = size
    codes = [np.ravel_multi_index([strata[n][0] for n in g], list(g.values())) for g in groups]
    for (first, a), (second, b) in combinations_with_replacement(
        zip(groups, codes, strict=True), 2
    ):
        shape = first | second
        cell = a if first is second else a * prod(second.values()) + b
        table = (
            np.bincount(cell, sizes, prod(shape.values()))
            .astype(float)
            .reshape(list(shape.values()))
        )
        axis = {name: at for at, name in enumerate(shape)}
        for one in first:
            others = [name for name in second if axis[name] > axis[one]]
            kept = [axis[one], *(axis[name] for name in others)]
            margin = np.einsum(table, range(table.ndim), kept)
            for at, other in enumerate(others, 1):
                yield (one, other), np.einsum(margin, range(margin.ndim), [0, at])


def _strata(coding: Coding, cells: Cells, rows: PatternCounts) -> tuple[Integers, int]:
    if coding.is_factor or cells.own[0] == 1:
        return cells.codes, cells.size
    values = finite_values(coding.variable.expression, rows.patterns)
    some = _spaced(values, rows)
    edges = np.quantile(some, _DECILES) if len(some) else _DECILES
    return np.where(np.isnan(values), 10, (values > edges[:, None]).sum(axis=0, dtype=np.int8)), 11


def _at_zero(coding: Coding, cells: Cells, rows: PatternCounts) -> tuple[Mask, bool]:
    """Return the patterns that stand for a partner's reference, and whether it is in the data."""
    if coding.is_factor:
        return cells.codes == cells.reference, True
    values = finite_values(coding.variable.expression, rows.patterns)
    if coding.variable.df or np.any(coding.centre):
        return ~np.isnan(values), True
    is_zero = values == 0
    at_zero = is_zero if cells.own[0] == 1 and is_zero.any() else ~np.isnan(values)
    return at_zero, bool((values <= 0).any() and (values >= 0).any())


def _is_within(terms: Terms, term: tuple[str, ...], name: str) -> bool:
    """Return whether the term has an estimate within each level of that factor."""
    return terms.codings[name].is_factor and set(term) - {name} not in map(set, terms.terms)


def column_supports(
    rows: PatternCounts,
    terms: Terms,
    sides: Floats,
    names: Sequence[str],
    alone: bool,
    among: Mask | None,
    by: str | None = None,
) -> Supports:
    """Return the support of each column's levels, whatever the formula makes of the column.

    A level is set against its reference, unless `alone`. `among` are the patterns of a group `by`.
    """
    weights, supports = rows.weights.sum(axis=1), {}
    codings = {
        name: terms.codings[name]
        if is_factor(rows.patterns[name])
        else Coding.learn(Variable(ast.Name(name)), rows.patterns, weights, False)
        for name in names
    }
    cells = {name: Cells.of(coding, rows) for name, coding in codings.items()}
    for name, occurs in overlaps(rows, codings, cells).items():
        own = cells[name].alone() if alone else cells[name]
        events, clusters = least_support(rows, sides, [own], None if name == by else among)
        for at, row in enumerate(codings[name].coefficients):
            supports[row[:2]] = events[:, at], clusters[at], occurs[at]
    return supports
