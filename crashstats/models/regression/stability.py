"""Whether a logit's effects are the same in every year, region or other group."""

import numpy as np
import pandas as pd

from crashstats.core.formula import Formula
from crashstats.core.pattern_counts import PatternCounts
from crashstats.errors import DataError
from crashstats.inference.variance import design_columns
from crashstats.inference.wald import as_ratios
from crashstats.models.regression.diagnostics import ALL_VARIABLES, positions, zero_test
from crashstats.models.regression.fitted import coefficient_columns
from crashstats.models.regression.logit import fit_regression


def stability_tests(rows: PatternCounts, formula: Formula, across: str) -> pd.DataFrame:
    """Return Wald tests of each variable's interaction with the factor `across`, and of all.

    Every group has its own intercept and its own effects, so a change in the base rate alone is
    not instability. The first row is the test of all variables.
    """
    if rows.patterns[across].nunique(dropna=False) < 2:
        raise DataError(f'"{across}" has one value in the rows used, and two groups are needed.')
    model = fit_regression(rows, formula.crossed_with(across))
    places = {" × ".join(term): positions(model, (*term, across)) for term in formula.terms}
    places = {ALL_VARIABLES: np.concatenate(list(places.values()))} | places
    about = {"fit": model.method} | design_columns(rows.sample.survey)
    return pd.DataFrame({"variable": v} | zero_test(model, at) | about for v, at in places.items())


def group_odds_ratios(rows: PatternCounts, formula: Formula, across: str) -> pd.DataFrame:
    """Return the adjusted odds ratios within each group, which is named in `model`."""
    sample = rows.sample
    others = sample.select([name for name in sample.variables if name != across])
    frames = []
    for group, members in sample.predictors.groupby(across, observed=True).indices.items():
        model = fit_regression(PatternCounts.of(others.take(members)), formula)
        columns = {"model": group} | as_ratios(coefficient_columns(model))
        frames.append(pd.DataFrame(columns | design_columns(sample.survey)).iloc[1:])
    return pd.concat(frames, ignore_index=True)
