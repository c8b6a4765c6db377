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
from crashstats.core.pattern_counts import PatternCounts, complete_cases
from crashstats.core.sample import binary_sample, require_variables
from crashstats.core.unknown import Unknown, check_unknown
from crashstats.models.regression.stability import group_odds_ratios, stability_tests

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StabilityResult(Tabulated):
    """Tests of equal effects: of all the variables, and then of each."""

    rows: PatternCounts
    formula: Formula
    across: str

    def by_group(self) -> Tabulated:
        """Return the adjusted odds ratios within each group, side by side."""
        return Tabulated(
            group_odds_ratios(self.rows, self.formula, self.across),
            view=ODDS_RATIOS,
            labels=self.labels,
        )

    def plot(self) -> "Figure":
        return self.by_group().plot()


@analysis("binary", formula=True)
def stability(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    across: str,
    event: object = None,
    design: Design | None = None,
    unknown: Unknown = "drop",
    labels: Names = None,
    units: Names = None,
) -> StabilityResult:
    """Return tests that a logit's odds ratios are equal in each group of the column `across`.

    Each group keeps its own base rate. Rows whose group is unknown are dropped. `outcome` may be
    a formula, and then each of its terms is tested.
    """
    whole = model_frame(
        partial(binary_sample, event=event), data, outcome, variables, design, (), "level"
    )
    sample, formula = whole.sample, whole.formula.without(str(across))
    rows, names = _grouped(whole, formula, across, unknown), formula_labels(whole, labels, units)
    frame, group = stability_tests(rows, formula, str(across)), names.name(str(across))
    note = (
        f"A small p says that the odds ratios of {names.outcome} = {sample.classes[1]} differ by "
        f"{group}. The model has {len(rows.sample):,} rows; {len(sample) - len(rows.sample):,} "
        f"were dropped for unknown values. Fit: {frame['fit'].iloc[0]}."
    )
    return StabilityResult(
        frame,
        view=TESTS,
        labels=names,
        options={"caption": f"Stability of effects across {group}", "note": note},
        no_outcome=len(data) - len(sample),
        rows=rows,
        formula=formula,
        across=str(across),
    )


def _grouped(whole: ModelFrame, formula: Formula, across: str, unknown: Unknown) -> PatternCounts:
    """Return the rows whose group is known, with it as their first variable."""
    check_unknown(unknown)
    groups, others = whole.factor(across), whole.sample.predictors[formula.columns]
    require_variables(others if formula.terms else others[[]])
    predictors = pd.concat([groups, others], axis=1)
    used = complete_cases(predictors if unknown == "drop" else groups.to_frame())
    return replace(whole, sample=replace(whole.sample, predictors=predictors), used=used).rows
