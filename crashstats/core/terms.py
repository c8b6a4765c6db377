"""A formula's terms, coded against reference levels, and their model matrix."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from crashstats.core.coding import Coding, Coefficient
from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.expressions import finite_values
from crashstats.core.formula import Formula, Term
from crashstats.core.matrices import DENSE_CELLS, Matrix, gram, independent_columns
from crashstats.core.pattern_counts import PatternCounts
from crashstats.errors import DataError, listed
from crashstats.parallel import importing

MAX_COEFFICIENTS = 2_000
INTERCEPT = "(Intercept)"
_DENSE_COLUMNS_A_TERM = 3  # up to here, a sparse matrix would save little memory
_BLOCK_CELLS = 1 << 22
_NO_COLUMNS = pd.DataFrame()


@dataclass(frozen=True)
class Terms:
    """`terms` are the formula's, after an empty one for the intercept.

    `coefficients` are those of all the terms in turn. `term_of` says whose each is, and `parts`
    which coefficient of each of that term's variables it is the product of.
    """

    formula: Formula
    codings: dict[str, Coding]
    terms: list[Term]
    coefficients: list[Coefficient]
    term_of: Integers
    parts: list[tuple[int, ...]]

    @cached_property
    def estimated(self) -> Integers:
        """The coefficients that have a column in the matrix."""
        return np.flatnonzero([row.status == "estimated" for row in self.coefficients])

    @property
    def column_names(self) -> list[str]:
        rows = (self.coefficients[at] for at in self.estimated)
        return [row.variable + (f" = {row.level}" if row.level else "") for row in rows]

    def columns_of(self, term: Term) -> Integers:
        return np.flatnonzero(self.term_of[self.estimated] == self.terms.index(term))

    def matrix(self, frame: pd.DataFrame, wanted: Integers | None = None) -> Matrix:
        """Return the model matrix of typed predictors that have the learned levels.

        Its columns are the `wanted` coefficients', by default the estimated ones'.
        """
        wanted = self.estimated if wanted is None else wanted
        width = len(wanted)
        step = max(_BLOCK_CELLS // width, 1)
        blocks = [slice(start, start + step) for start in range(0, len(frame), step)]
        if len(frame) * width > DENSE_CELLS and width > _DENSE_COLUMNS_A_TERM * len(self.terms):
            frames = (frame.iloc[rows] for rows in blocks)
            parts = (self._dense(f, wanted, np.empty((len(f), width), order="F")) for f in frames)
            return sparse.vstack(list(map(sparse.csr_array, parts)), "csr")
        matrix = np.empty((len(frame), width), order="F")
        for rows in blocks:  # so that formulaic's copies stay small
            self._dense(frame if len(blocks) == 1 else frame.iloc[rows], wanted, matrix[rows])
        return matrix

    def offset(self, frame: pd.DataFrame) -> Floats:
        parts = (finite_values(offset.expression, frame) for offset in self.formula.offsets)
        return sum(parts, np.zeros(len(frame)))

    def totals(self, frame: pd.DataFrame, counts: Floats) -> Floats:
        """Return the sums of the columns of `counts` over each coefficient's own rows."""
        columns, totals = np.ascontiguousarray(counts.T), [counts.sum(axis=0)[:, None]]
        for term in self.terms[1:]:
            first, *others = (self.codings[name] for name in term)
            cells, cell_of = first.cells(frame), first.cell_of
            for coding in others:
                size = coding.cell_of[-1] + 1
                cells = cells * size + coding.cells(frame)
                cell_of = np.add.outer(cell_of * size, coding.cell_of).ravel()
            totals.append(np.array([np.bincount(cells, c, len(cell_of))[cell_of] for c in columns]))
        return np.hstack(totals).T

    def marked(self, indices: Integers, status: str) -> Self:
        coefficients = list(self.coefficients)
        for index in indices:
            coefficients[index] = coefficients[index]._replace(status=status)
        return replace(self, coefficients=coefficients)

    def _dense(self, frame: pd.DataFrame, wanted: Integers, matrix: Floats) -> Floats:
        """Fill a matrix. Indicators are made apart from numbers, as bytes, which is quicker."""
        term_of = self.term_of[wanted]
        factors = np.array([all(self.codings[n].is_factor for n in term) for term in self.terms])
        matrix[:, term_of == 0] = 1
        for kind in (factors[term_of] & (term_of > 0), ~factors[term_of]):
            if kind.any():
                columns = self._products(frame, wanted[kind])
                for at, column in zip(np.flatnonzero(kind), columns, strict=True):
                    matrix[:, at] = column
        return matrix

    def _products(self, frame: pd.DataFrame, wanted: Integers) -> list[Floats]:
        """Return formulaic's columns for those coefficients, from the coded variables."""
        needs: dict[str, tuple[Coding, set[int]]] = {}
        products, names = [], []
        for at in wanted:
            term = self.terms[self.term_of[at]]
            keys = {f"t{self.term_of[at]}_{i}": self.codings[n] for i, n in enumerate(term)}
            for (key, coding), part in zip(keys.items(), self.parts[at], strict=True):
                needs.setdefault(key, (coding, set()))[1].add(part)
            products.append(":".join(keys))
            names.append(":".join(map("{}[{}]".format, keys, self.parts[at], strict=False)))
        coded = {
            key: coding.columns(frame, sorted(parts)) for key, (coding, parts) in needs.items()
        }
        matrix = _parsed(*dict.fromkeys(products)).get_model_matrix(
            _NO_COLUMNS, context=coded, output="numpy", na_action="ignore", ensure_full_rank=False
        )
        places, values = matrix.model_spec.column_indices, np.asarray(matrix)
        return [values[:, places[name]] for name in names]


def model_matrix(rows: PatternCounts, formula: Formula) -> tuple[Terms, Matrix]:
    """Return the terms and their full-rank matrix, with a row for each pattern.

    A factor's reference is its first level that has rows. Of columns that repeat each other, the
    first is kept, as in R. If earlier terms repeat a reference, as "pedestrian" may be a level of
    two factors, nothing could be set against it, so the next level takes its place.
    """
    frame, weights = rows.patterns, rows.weights.sum(axis=1)
    eligible: dict[str, Floats] = {}
    while True:
        terms = _learn(formula, frame, weights, eligible)
        empty = terms.totals(frame, weights[:, None])[terms.estimated, 0] == 0
        terms = terms.marked(terms.estimated[empty], "empty")
        _check_size(len(terms.estimated) * max(rows.counts.shape[1] - 1, 1), terms.codings)
        matrix = terms.matrix(frame)
        products = gram(matrix, (weights > 0).astype(float)[:, None, None])
        kept = independent_columns(products)
        if (name := _repeated_reference(terms, products, kept)) is None:
            break
        coding = terms.codings[name]
        reference = [row.status for row in coding.coefficients].index("reference")
        eligible[name] = eligible.get(name, weights) * (coding.cells(frame) != reference)
    terms = terms.marked(terms.estimated[~kept], "aliased")
    return terms, matrix if kept.all() else matrix[:, kept]


def _repeated_reference(terms: Terms, products: Floats, kept: Mask) -> str | None:
    """Return a factor that adds something, whose reference is a combination of earlier terms."""
    for term in terms.terms if not kept.all() else ():
        own = terms.columns_of(term)
        if len(term) == 1 and terms.codings[term[0]].is_factor and 0 < kept[own].sum() < len(own):
            # The sum of its columns is the intercept less the reference.
            columns = np.eye(len(products))
            mix = np.column_stack([columns[:, : own[0]], columns[:, own].sum(axis=1)])
            if not independent_columns(mix.T @ products @ mix)[-1]:
                return term[0]
    return None


@lru_cache(maxsize=64)
def _parsed(*products: str) -> Any:
    with importing:
        from formulaic import Formula as Products

    return Products(list(products), _ordering="none")


def _learn(
    formula: Formula, frame: pd.DataFrame, weights: Floats, eligible: dict[str, Floats]
) -> Terms:
    terms: list[Term] = [(), *formula.terms]
    present = set(map(frozenset, terms))
    # The variables of each term whose margin, the term without them, is not in the model.
    nested = {term: {n for n in term if frozenset(term) - {n} not in present} for term in terms}
    uncentred = set().union(*nested.values())  # moving their zero would change the model
    codings = {
        name: Coding.learn(variable, frame, eligible.get(name, weights), name not in uncentred)
        for name, variable in formula.variables.items()
        if any(name in term for term in terms)
    }
    coefficients: list[Coefficient] = []
    parts: list[tuple[int, ...]] = []
    sizes = []
    for term in terms:
        own = [codings[name].coefficients for name in term]
        _check_size(prod(map(len, own)) if len(own) > 1 else 0, codings)
        within = {name for name in nested[term] if codings[name].is_factor}
        coefficients += [_crossed(rows, within) for rows in product(*own)]
        parts += product(*(range(len(rows)) for rows in own))
        sizes.append(prod(map(len, own)))
    return Terms(formula, codings, terms, coefficients, np.repeat(range(len(terms)), sizes), parts)


def _crossed(rows: tuple[Coefficient, ...], within: set[str]) -> Coefficient:
    """Return a product of coefficients. A factor that it lies `within` has no reference."""
    if len(rows) < 2:
        return rows[0] if rows else Coefficient(INTERCEPT, None, "intercept")
    reference = any(row.status == "reference" and row.variable not in within for row in rows)
    return Coefficient(
        " × ".join(row.variable for row in rows),
        " × ".join(row.level for row in rows if row.level is not None) or None,
        "nested" if within else "interaction",
        "reference" if reference else "estimated",
    )


def _check_size(coefficients: int, codings: dict[str, Coding]) -> None:
    if coefficients > MAX_COEFFICIENTS:
        largest = sorted(codings, key=lambda name: -len(codings[name].coefficients))[:3]
        raise DataError(
            f"The model needs {coefficients:,} coefficients, and the limit is "
            f"{MAX_COEFFICIENTS:,}. Group the levels of {listed(largest)}, or use fewer variables."
        )
