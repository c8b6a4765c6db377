"""What the imputation models predict from: the analysis's own terms, its outcome and its design."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.formula import Formula
from crashstats.core.matrices import dense
from crashstats.core.pattern_counts import PatternCounts
from crashstats.core.sample import Sample, is_factor
from crashstats.core.terms import Terms, model_matrix

_MOST_SHARES = 5  # of a factor's levels, whose shares in a row's cluster are predictors


@dataclass(frozen=True)
class Predictors:
    """The layout of one matrix: the terms' columns, `partners` times each of `outcome`, the rest.

    A partner interacts with an incomplete variable, whose tie to the outcome then varies with it.
    `made_from` has the variables behind each column, and `only_for` the one that it serves, if any.
    """

    terms: Terms
    centre: Floats
    scale: Floats
    outcome: Floats
    partners: Integers
    made_from: list[set[str]]
    only_for: list[str | None]

    @classmethod
    def of(cls, filled: Sample, known: pd.DataFrame, formula: Formula) -> tuple[Self, Floats]:
        """Return the layout and the matrix. `known` has the incomplete variables, as they were."""
        rows = PatternCounts.of(filled)
        terms, patterns = model_matrix(rows, formula)
        own = dense(patterns)[rows.of_row]
        centre, scale = _standards(own)
        own, outcome = (own - centre) / scale, _outcome(filled, terms)
        partners = _partners(terms, known.columns)
        others = [(None, column) for column in outcome.T] + [*_design(filled, known, outcome)]
        made_from = [_columns(terms, terms.terms[at]) for at in terms.term_of[terms.estimated]]
        made_from += [made_from[at] for at in partners for _ in outcome.T]
        only_for = [*[None] * len(made_from), *(name for name, _ in others)]
        rest = np.column_stack([column for _, column in others])
        shift, spread = _standards(rest)
        matrix = np.hstack([own, _products(own[:, partners], outcome), (rest - shift) / spread])
        made_from += [set()] * len(others)
        return cls(terms, centre, scale, outcome, partners, made_from, only_for), matrix

    def columns_for(self, name: str) -> Integers:
        both = zip(self.made_from, self.only_for, strict=True)
        return np.flatnonzero([name not in made and only in (None, name) for made, only in both])

    def update(self, matrix: Floats, frame: pd.DataFrame, name: str, rows: Integers) -> None:
        """Rewrite those rows of the matrix, after a change in that variable."""
        width = len(self.centre)
        changed = np.flatnonzero([name in made for made in self.made_from[:width]])
        if len(changed):
            needed = list(set().union(*(self.made_from[at] for at in changed)))
            new = dense(self.terms.matrix(frame[needed].iloc[rows], self.terms.estimated[changed]))
            matrix[np.ix_(rows, changed)] = (new - self.centre[changed]) / self.scale[changed]
        if np.isin(self.partners, changed).any():
            products = _products(matrix[np.ix_(rows, self.partners)], self.outcome[rows])
            matrix[rows, width : width + products.shape[1]] = products


def _columns(terms: Terms, term: Collection[str]) -> set[str]:
    return {name for variable in term for name in terms.codings[variable].variable.columns}


def _partners(terms: Terms, incomplete: Collection[str]) -> Integers:
    margins = {
        frozenset(term) - {variable}
        for term in terms.terms
        for variable in term
        if _columns(terms, [variable]) & set(incomplete)
    }
    own = [terms.columns_of(term) for term in terms.terms[1:] if frozenset(term) in margins]
    return np.concatenate([np.empty(0, np.intp), *own])


def _products(left: Floats, right: Floats) -> Floats:
    return np.asarray(left[:, :, None] * right[:, None, :]).reshape(len(left), -1)


def _standards(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the centres and scales that put numbers on the footing of indicators."""
    is_number = ((matrix != 0) & (matrix != 1)).any(axis=0)
    spread = 2 * matrix.std(axis=0)
    return matrix.mean(axis=0) * is_number, np.where(is_number & (spread > 1e-12), spread, 1)


def _outcome(sample: Sample, terms: Terms) -> Floats:
    if is_factor(sample.outcome):
        return np.eye(len(sample.classes))[sample.y, 1:]
    counts = sample.outcome.to_numpy()
    columns = np.column_stack([counts, np.log1p(counts), terms.offset(sample.predictors)])
    centre, scale = _standards(columns)
    return np.asarray((columns - centre) / scale)


def _design(
    sample: Sample, known: pd.DataFrame, outcome: Floats
) -> Iterator[tuple[str | None, Floats]]:
    """Yield the log weight, and the means of the other rows in each row's cluster and stratum."""
    if (survey := sample.survey) is None:
        return
    if survey.design.weights is not None:
        logs = np.log(np.maximum(survey.weights, survey.weights[survey.weights > 0].min()))
        yield from ((None, (logs - logs.mean()) * by) for by in (1, *outcome.T))
    groupings = {"clusters": survey.cluster, "strata": survey.cluster_stratum[survey.cluster]}
    for group in (group for role, group in groupings.items() if getattr(survey.design, role)):
        yield from ((None, _mean_of_others(column, group)) for column in outcome.T)
        for name, column in known.items():
            shown = [column.to_numpy()]
            if is_factor(column):
                levels = column.value_counts(sort=False).nlargest(_MOST_SHARES + 1).index[1:]
                shown = [np.where(column.isna(), np.nan, column == level) for level in levels]
            yield from ((name, _mean_of_others(values, group)) for values in shown)


def _mean_of_others(values: Floats, group: Integers) -> Floats:
    """One more row, at the overall mean, stands in for a group that has no other."""
    known, filled = ~np.isnan(values), np.nan_to_num(values)
    sums, sizes = (np.bincount(group, own)[group] - own for own in (filled, known))
    return np.asarray((sums + values[known].mean()) / (sizes + 1))
