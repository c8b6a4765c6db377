"""The chains: each incomplete variable is drawn in turn, given the outcome and all the others."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.formula import Formula
from crashstats.core.sample import Sample, is_factor
from crashstats.errors import DataError
from crashstats.levels import says_not_applicable
from crashstats.models.imputation.conditionals import (
    Equations,
    drawn_levels,
    level_equations,
    matched_donors,
)
from crashstats.models.imputation.predictors import Predictors
from crashstats.parallel import run_all
from crashstats.seeds import step_seed

IMPUTATIONS = 20
_SHARED_SWEEPS, _OWN_SWEEPS = 3, 4
_BANDS = 6
# For each incomplete variable, its gaps and the rows whose values fill them.
Imputation = dict[str, tuple[Integers, Integers]]


def impute(
    sample: Sample, formula: Formula, gaps: Mapping[str, Mask], seed: int
) -> list[Imputation]:
    """Return 20 imputations of the `gaps`, for a model of that formula.

    The chains share three sweeps, which fit the equations, and then each makes four of its own.
    """
    rng = np.random.default_rng(step_seed(seed, "impute"))
    known = {name: _donors(sample.predictors[name]) for name in gaps}
    rows = {name: np.flatnonzero(mask) for name, mask in gaps.items()}
    start = {name: (rows[name], rng.choice(known[name], len(rows[name]))) for name in gaps}
    filled = completed(sample, start)
    layout, matrix = Predictors.of(filled, sample.predictors[list(gaps)], formula)
    models = {
        name: _Model.of(sample.predictors[name], known[name], rows[name], layout) for name in gaps
    }
    chain = _Chain(layout, matrix, filled.predictors, models)
    for _ in range(_SHARED_SWEEPS if len(gaps) > 1 else 1):
        chain.sweep(rng, refit=True)
    seeds = (step_seed(seed, "impute", at) for at in range(IMPUTATIONS))
    return run_all([partial(_continued, chain, own) for own in seeds], "Imputing")


def completed(sample: Sample, imputation: Imputation) -> Sample:
    predictors = sample.predictors.copy(deep=False)
    for name, (gaps, donors) in imputation.items():
        predictors[name] = _filled(predictors[name], gaps, donors)
    return replace(sample, predictors=predictors)


def _filled(column: pd.Series, gaps: Integers, donors: Integers) -> Any:
    source = np.arange(len(column))
    source[gaps] = donors
    return column.array.take(source)


def _donors(column: pd.Series) -> Integers:
    """Return the rows whose value a gap may take. "Does not apply" is never imputed."""
    usable = column.notna()
    if is_factor(column):
        usable &= ~column.isin([*filter(says_not_applicable, column.cat.categories)])
    if not usable.any():
        raise DataError(f'"{column.name}" has no known value to impute from. Leave it out.')
    return np.flatnonzero(usable)


@dataclass(frozen=True)
class _Model:
    """A factor's level is drawn from logits, and a number is matched on its predicted mean.

    A number whose effect is curved is first given a band, as a level, since a line would flatten
    the curve. `band` has each known row's level or band, and `bands` lists them, commonest first.
    """

    known: Integers
    gaps: Integers
    band: Integers
    bands: Integers
    logits: Equations | None
    line: Equations | None

    @classmethod
    def of(cls, column: pd.Series, known: Integers, gaps: Integers, layout: Predictors) -> Self:
        name, band = str(column.name), np.full(len(column), -1)
        columns, line = layout.columns_for(name), None
        if is_factor(column) or column.nunique() <= 2:
            band[known] = pd.factorize(column.iloc[known], sort=True)[0]
        else:
            values = column.to_numpy()[known]
            cuts = np.linspace(0, 1, _BANDS * _is_curved(name, layout) + 1)[1:-1]
            band[known] = np.searchsorted(np.quantile(values, cuts), values)
            targets = np.zeros((len(column), 1))
            targets[known, 0] = (values - values.mean()) / values.std()
            line = Equations.of(columns, targets, band[:, None] >= 0, linear=True)
        sizes = np.bincount(band[known])
        bands = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        logits = level_equations(columns, band, bands) if len(bands) > 1 else None
        return cls(known, gaps, band, bands, logits, line)

    def following(self, matrix: Floats, refit: bool) -> Self:
        move = Equations.refitted if refit else Equations.stepped
        logits, line = (one and move(one, matrix) for one in (self.logits, self.line))
        return replace(self, logits=logits, line=line)

    def donors(self, matrix: Floats, rng: np.random.Generator) -> Integers:
        band = self.band.copy()
        drawn = drawn_levels(self.logits.drawn(matrix[self.gaps], rng), rng) if self.logits else 0
        band[self.gaps] = self.bands[drawn]
        if self.line is not None:
            means = self.line.drawn(matrix, rng)[:, 0]
            return matched_donors(means, band, self.known, self.gaps, rng)
        example = np.empty(self.bands.max() + 1, np.intp)
        example[self.band[self.known]] = self.known
        return np.asarray(example[band[self.gaps]])


def _is_curved(name: str, layout: Predictors) -> bool:
    own = (v for v in layout.terms.formula.variables.values() if name in v.columns)
    return any(variable.df or not isinstance(variable.expression, ast.Name) for variable in own)


@dataclass(frozen=True)
class _Chain:
    """The present values, as a frame and as a matrix, with the models. A sweep changes them."""

    layout: Predictors
    matrix: Floats
    frame: pd.DataFrame
    models: dict[str, _Model]

    def sweep(self, rng: np.random.Generator, refit: bool = False) -> Imputation:
        imputation = {}
        for name, model in self.models.items():
            model = self.models[name] = model.following(self.matrix, refit)
            imputation[name] = model.gaps, model.donors(self.matrix, rng)
            self.frame[name] = _filled(self.frame[name], *imputation[name])
            self.layout.update(self.matrix, self.frame, name, model.gaps)
        return imputation


def _continued(shared: _Chain, seed: int) -> Imputation:
    chain = _Chain(shared.layout, shared.matrix.copy(), shared.frame.copy(), dict(shared.models))
    rng = np.random.default_rng(seed)
    return [chain.sweep(rng) for _ in range(_OWN_SWEEPS if len(chain.models) > 1 else 1)][-1]
