"""Whether a logit's effects are the same in every year, region or other group."""

import numpy as np
import pandas as pd

from crashstats.core.formula import Formula
from crashstats.core.pattern_counts import PatternCounts
from crashstats.core.stacking import stacked
from crashstats.inference.pooling import Hypothesis
from crashstats.models.regression.diagnostics import ALL_VARIABLES, all_zero, positions
from crashstats.models.regression.fitted import Regression, coefficients
from crashstats.models.regression.logit import fit_regression


def equal_effects(formula: Formula, across: str, model: Regression) -> dict[str, Hypothesis]:
    """Return the hypotheses that no term, and then each, interacts with the factor `across`.

    Every group has its own intercept and its own effects, so a change in the base rate alone is
    not instability.
    """
    places = {" × ".join(term): positions(model, (*term, across)) for term in formula.terms}
    places = {ALL_VARIABLES: np.concatenate(list(places.values()))} | places
    return {name: all_zero(model, at) for name, at in places.items()}


def group_coefficients(formula: Formula, across: str, model: Regression) -> pd.DataFrame:
    """Return the coefficients of a fit within each group, which is named in `group`."""
    sample = model.rows.sample
    others = sample.select([name for name in sample.variables if name != across])
    frames = {
        group: coefficients(fit_regression(PatternCounts.of(others.take(rows)), formula)).iloc[1:]
        for group, rows in sample.predictors.groupby(across, observed=True).indices.items()
    }
    return stacked(frames, "group")
