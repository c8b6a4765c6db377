"""`cs.stability`: whether effects are the same across years or regions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from crashstats.analyses.declare import analysis
from crashstats.analyses.logit import TESTS
from crashstats.analyses.odds_ratios import ODDS_RATIOS
from crashstats.analyses.regression import formula_labels
from crashstats.analyses.result import Names, Tabulated
from crashstats.core.design import Design
from crashstats.core.formula import Formula
from crashstats.core.model_frame import ModelFrame, model_frame
from crashstats.core.pattern_counts import complete_cases
from crashstats.core.sample import binary_sample, require_variables
from crashstats.core.unknown import Treatment
from crashstats.errors import DataError
from crashstats.inference.highlights import highlighted
from crashstats.inference.variance import design_columns
from crashstats.inference.wald import as_ratios
from crashstats.models.regression.diagnostics import tests
from crashstats.models.regression.logit import fit_regression
from crashstats.models.regression.stability import equal_effects, group_coefficients
from crashstats.models.regression.treatments import Fits

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StabilityResult(Tabulated):
    """Tests of equal effects: of all the variables, and then of each."""

    fits: Fits
    formula: Formula
    across: str

    def by_group(self) -> Tabulated:
        """Return the adjusted odds ratios within each group, side by side."""
        frame = self.fits.findings(partial(group_coefficients, self.formula, self.across))
        ratios = pd.DataFrame(as_ratios(dict(frame.rename(columns={"group": "model"}).items())))
        return Tabulated(ratios, view=ODDS_RATIOS, labels=self.labels)

    def plot(self) -> Figure:
        return self.by_group().plot()


@analysis("binary", formula=True, counted=True)
def stability(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    across: str,
    event: object = None,
    design: Design | None = None,
    unknown: Treatment = "drop",
    labels: Names = None,
    units: Names = None,
    seed: int = 1,
) -> StabilityResult:
    """Return tests that a logit's odds ratios are equal in each group of the column `across`.

    Each group keeps its own base rate. Rows whose group is unknown are dropped. `outcome` may be
    a formula, and then each of its terms is tested.
    """
    sampler = partial(binary_sample, event=event)
    whole = model_frame(sampler, data, outcome, variables, design, (), unknown, seed=seed)
    sample, formula = whole.sample, whole.formula.without(name := str(across))
    fits, names = (
        Fits.of(_grouped(whole, formula, across), fit_regression),
        formula_labels(whole, labels, units),
    )
    frame = tests(fits.each(partial(equal_effects, formula, name)), fits.first.df)
    frame = highlighted(frame, frame.index > 0).drop(columns="caution")
    frame = frame.assign(fit=fits.first.method, **design_columns(sample.survey))
    rows, group = fits.first.rows, names.name(name)
    note = (
        f"A small p says that the odds ratios of {names.outcome} = {sample.classes[1]} differ by "
        f"{group}. The model has {rows.sample.cases:,} rows; {sample.cases - rows.sample.cases:,} "
        f"were dropped for unknown values. Fit: {frame['fit'].iloc[0]}"
        f"{', pooled over imputations' * bool(fits.imputations)}."
    )
    return StabilityResult(
        frame,
        view=TESTS,
        labels=names,
        options={"caption": f"Stability of effects across {group}", "note": note},
        no_outcome=len(data) - len(sample),
        fits=fits,
        formula=formula,
        across=str(across),
    )


def _grouped(whole: ModelFrame, formula: Formula, across: str) -> ModelFrame:
    """Return the rows whose group is known, in a model whose every coefficient varies with it."""
    groups, others = whole.factor(across), whole.sample.predictors[formula.columns]
    require_variables(others if formula.terms else others[[]])
    known = complete_cases(groups.isna().to_frame())
    frame = replace(
        whole,
        formula=formula.crossed_with(str(across)),
        sample=replace(whole.sample, predictors=pd.concat([groups, others], axis=1)).take(known),
        inapplicable={name: blank[known] for name, blank in whole.inapplicable.items()},
    )
    if frame.sample.predictors[str(across)][frame.used].nunique() < 2:
        raise DataError(f'"{across}" has one value in the rows used, and two groups are needed.')
    return frame
