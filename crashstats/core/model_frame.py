"""From a regression's arguments to its formula and its rows."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Design, Mask
from crashstats.core.expressions import evaluate
from crashstats.core.formula import Formula, Variable, parse_formula
from crashstats.core.pattern_counts import PatternCounts, complete_cases
from crashstats.core.sample import (
    Sample,
    as_factor,
    is_factor,
    refuse_rows,
    require_columns,
    require_frame,
    require_variables,
    typed_predictors,
)
from crashstats.core.splines import spline_knots
from crashstats.core.unknown import Unknown, check_unknown
from crashstats.errors import DataError, suggestion

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class ModelFrame:
    """`sample` has the rows of `data` that have an `outcome`, and `used` marks those to fit."""

    data: pd.DataFrame
    outcome: str
    formula: Formula
    sample: Sample
    used: Mask

    @cached_property
    def rows(self) -> PatternCounts:
        sample = self.sample if self.used.all() else self.sample.take(self.used)
        rows = PatternCounts.of(sample)
        if is_factor(sample.outcome) and rows.weights.any(axis=0).sum() < 2:
            raise DataError(
                f'The {len(sample):,} complete rows have one class of "{self.outcome}". '
                'Leave out the variables that are often unknown, or use unknown="level".'
            )
        for name, level in self.formula.factors.items():
            if level and not rows.weights[(rows.patterns[name] == level).to_numpy()].any():
                raise DataError(f'No row that is used has "{level}", the reference of "{name}".')
        return rows

    def factor(self, name: str) -> pd.Series:
        """Return any column of the data as a factor, for the rows of `sample`."""
        require_columns(self.data, [name])
        outcome = self.data[self.outcome]
        known = (as_factor(outcome) if is_factor(self.sample.outcome) else outcome).notna()
        column = typed_predictors(self.data[known.to_numpy()], [name])[str(name)]
        return as_factor(column)

    def with_classes(self, classes: list[str]) -> Self:
        """Return the same rows, with the outcome's classes in that order."""
        outcome = self.sample.outcome.cat.reorder_categories(classes)
        return replace(self, sample=replace(self.sample, outcome=outcome))


def model_frame(
    sampler: Callable[..., Sample],
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None,
    design: Design | None,
    interactions: Pairs = (),
    unknown: Unknown = "drop",
    exposure: str | None = None,
) -> ModelFrame:
    """Return the rows and formula of a regression. `outcome` is a column's name, or a formula.

    `sampler` types the outcome, as `make_sample` does. The log of `exposure` is an offset, and a
    row whose offset is unknown is always dropped.
    """
    require_frame(data)
    check_unknown(unknown)
    formula = None
    if isinstance(outcome, str) and "~" in outcome and outcome not in data.columns:
        formula = _whole_formula(outcome, variables, interactions)
        columns = {str(name): name for name in data.columns}
        outcome, *variables = (columns.get(n, n) for n in [str(formula.outcome), *formula.columns])
    sample = sampler(data, outcome, variables, design=design)
    if formula is None:
        names = [n for n in sample.variables if variables is not None or n != str(exposure)]
        require_variables(sample.predictors[names])
        formula = Formula.of(names, interactions)
    if exposure is not None:
        formula, sample = _exposed(formula, sample, data, exposure, outcome)
    if formula.offsets and is_factor(sample.outcome):
        raise DataError("An offset is for an outcome that is a count. Take it out of the formula.")
    needed = (
        sample.variables if unknown == "drop" else [c for o in formula.offsets for c in o.columns]
    )
    used = complete_cases(sample.predictors[list(dict.fromkeys(needed))])
    formula, sample = _with_knots(formula, data), _with_factors(sample, formula)
    return ModelFrame(data.copy(deep=False), outcome, formula, sample, used)


def _whole_formula(text: str, variables: Sequence[str] | None, interactions: Pairs) -> Formula:
    formula = parse_formula(text)
    if formula.outcome is None:
        raise DataError(f'The formula "{text}" needs its outcome, before the ~.')
    if variables is not None or interactions:
        raise DataError("A formula names its own terms. Leave out variables and interactions.")
    return formula


def _exposed(
    formula: Formula, sample: Sample, data: pd.DataFrame, exposure: str, outcome: str
) -> tuple[Formula, Sample]:
    require_columns(data, [exposure])
    if formula.offsets:
        raise DataError("Give an exposure or an offset() in the formula, not both.")
    name, counted = str(exposure), data[data[outcome].notna().to_numpy()]
    column = typed_predictors(counted, [exposure])[name]
    if is_factor(column) or exposure == outcome:
        raise DataError(f'The exposure "{name}" must hold numbers, and not be the outcome.')
    refuse_rows(counted, column.to_numpy() <= 0, f'The exposure "{name}" is zero or negative')
    offset = Variable(ast.Call(ast.Name("log"), [ast.Name(name)], []))
    predictors = sample.predictors.copy(deep=False)
    predictors[name] = column
    return replace(formula, offsets=(offset,)), replace(sample, predictors=predictors)


def _with_knots(formula: Formula, data: pd.DataFrame) -> Formula:
    """Return the formula with its splines' knots: as in R, from rows that are dropped as well."""
    variables = dict(formula.variables)
    for name, variable in formula.variables.items():
        if variable.df:
            columns = typed_predictors(data.rename(columns=str), variable.columns)
            knots = spline_knots(evaluate(variable.expression, columns), variable.df, name)
            variables[name] = replace(variable, knots=knots)
    return replace(formula, variables=variables)


def _with_factors(sample: Sample, formula: Formula) -> Sample:
    """Return the sample with the formula's factors, each with its reference level first."""
    predictors = sample.predictors.copy(deep=False)
    for name, reference in formula.factors.items():
        if name in formula.numbers and not is_factor(predictors[name]):
            raise DataError(
                f'The formula has "{name}" both as a factor and as a number. Write C({name}) '
                "each time, or give the number a column of its own."
            )
        factor = as_factor(predictors[name])
        levels = list(factor.cat.categories)
        if reference is not None and reference not in levels:
            raise DataError(
                f'The reference "{reference}" is not a level of "{name}". '
                f"{suggestion(reference, levels)}"
            )
        first = np.argsort([level != reference for level in levels], kind="stable")
        predictors[name] = factor.cat.reorder_categories([levels[at] for at in first])
    return replace(sample, predictors=predictors)
