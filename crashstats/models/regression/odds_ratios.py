"""Crude odds ratios beside adjusted ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.formula import Formula
from crashstats.core.matrices import Matrix, dense
from crashstats.core.model_frame import ModelFrame
from crashstats.core.pattern_counts import PatternCounts
from crashstats.errors import DataError, suggestion
from crashstats.inference.highlights import highlighted
from crashstats.inference.pooling import pooled
from crashstats.inference.variance import design_columns, design_df
from crashstats.inference.wald import as_ratios
from crashstats.models.imputation.chains import completed, impute
from crashstats.models.regression.fitted import coefficient_columns, coefficients
from crashstats.models.regression.logit import fit_counts, fit_regression
from crashstats.models.regression.multinomial import LogitFit, fit_saturated
from crashstats.models.regression.treatments import Fits, usual_treatment


def crude_ratios(frame: ModelFrame, is_finding: bool) -> pd.DataFrame:
    """Return each variable's ratios in a model of its own, as `adjusted_ratios` does.

    Under "auto" unknown is a level, which changes no other crude ratio.
    """
    if frame.unknown == "impute" and frame.gaps:
        imputations = impute(frame.sample, frame.formula, frame.gaps, frame.seed)
        filled = (PatternCounts.of(completed(frame.sample, one)) for one in imputations)
        each = [_alone([_of_one(rows, name) for name in frame.sample.variables]) for rows in filled]
        ratios = pooled(each, design_df(frame.sample.survey))
    else:
        whole, dropped = (
            PatternCounts.of(frame.sample),
            frame.gaps if frame.unknown == "drop" else {},
        )
        ratios = _alone(
            [
                frame.select([name]).rows if name in dropped else _of_one(whole, name)
                for name in frame.sample.variables
            ]
        )
    ratios = ratios.assign(**design_columns(frame.sample.survey))
    looked_at = ratios["role"].isin(["level", "number"]) & is_finding
    return _as_ratios(highlighted(ratios, looked_at).assign(model="crude"))


def adjusted_fits(frame: ModelFrame, adjust_for: Sequence[str]) -> Fits:
    names = [adjust_for] if isinstance(adjust_for, str) else list(map(str, adjust_for))
    for name in names:
        if name not in frame.sample.variables:
            raise DataError(
                f'"{name}" is in adjust_for but not among the variables. '
                f"{suggestion(name, frame.sample.variables)}"
            )
    chosen = frame.select([name for name in frame.sample.variables if name in names])
    return Fits.of(chosen, partial(fit_regression, fitter=_fit))


def adjusted_ratios(fits: Fits) -> pd.DataFrame:
    """Return a row for each variable, level and `outcome` class.

    `estimate` is the odds ratio of `outcome` against the class `versus`, relative to the
    variable's reference level or for one unit of a number. `std_error` is that of its log.
    """
    return _as_ratios(fits.findings(coefficients).assign(model="adjusted"))


def unscreened_ratios(frame: ModelFrame) -> pd.DataFrame:
    """Return the ratios of the model with every variable, which are shown and are no findings."""
    fits = Fits.of(frame.treated(usual_treatment(frame)), partial(fit_regression, fitter=_fit))
    return _as_ratios(highlighted(fits.table(coefficients), False).assign(model="unscreened"))


def treatment_ratios(fits: Fits) -> pd.DataFrame:
    return _as_ratios(fits.treatments(coefficients))


def _as_ratios(frame: pd.DataFrame) -> pd.DataFrame:
    limits = as_ratios(
        {key: frame[key].to_numpy() for key in ("estimate", "conf_low", "conf_high")}
    )
    shown = frame.drop(columns="model").assign(**limits)
    shown.insert(0, "model", frame["model"])
    return shown[shown["role"] != "intercept"].reset_index(drop=True)


def _of_one(rows: PatternCounts, name: str) -> PatternCounts:
    return rows if list(rows.patterns) == [name] else rows.select([name])


def _alone(each: list[PatternCounts]) -> pd.DataFrame:
    parts: list[dict[str, Any]] = [
        coefficient_columns(fit_regression(rows, Formula.of(rows.patterns), _fit)) for rows in each
    ]
    return pd.DataFrame({key: np.concatenate([part[key] for part in parts]) for key in parts[0]})


def _fit(matrix: Matrix, counts: Floats) -> LogitFit:
    """Return the fit, which for a lone factor with no empty cell is only arithmetic."""
    saturated = matrix.shape[0] == matrix.shape[1] and counts.all()
    return fit_saturated(dense(matrix), counts) if saturated else fit_counts(matrix, counts)
