"""`cs.stability`: whether effects are the same across years or regions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from crashstats.analyses.declare import analysis
from crashstats.analyses.logit import TESTS
from crashstats.analyses.odds_ratios import ODDS_RATIOS
from crashstats.analyses.result import Names, Tabulated, labelled
from crashstats.core.design import Design
from crashstats.core.sample import as_factor, binary_sample, require_columns, require_variables
from crashstats.core.tally import Tally, Unknown
from crashstats.models.regression.stability import group_odds_ratios, stability_tests

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StabilityResult(Tabulated):
    """Tests of equal effects: of all the variables, and then of each."""

    tally: Tally
    across: str

    def by_group(self) -> Tabulated:
        """Return the adjusted odds ratios within each group, side by side."""
        return Tabulated(
            group_odds_ratios(self.tally, self.across), view=ODDS_RATIOS, labels=self.labels
        )

    def plot(self) -> "Figure":
        return self.by_group().plot()


@analysis("binary")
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

    Each group keeps its own base rate. Rows whose group is unknown are dropped.
    """
    sample = binary_sample(data, outcome, variables, event=event, design=design)
    require_columns(data, [across])
    others = [name for name in sample.variables if name != str(across)]
    require_variables(sample.predictors[others])
    groups = as_factor(binary_sample(data, outcome, [across], event=event).predictors[str(across)])
    predictors = pd.concat([groups, sample.predictors[others]], axis=1)
    grouped = replace(sample, predictors=predictors).take(groups.notna().to_numpy())
    tally, names = Tally.of(grouped, unknown), labelled(outcome, labels, units)
    frame, group = stability_tests(tally, str(across)), names.name(str(across))
    note = (
        f"A small p says that the odds ratios of {names.outcome} = {sample.classes[1]} differ by "
        f"{group}. The model has {len(tally.sample):,} rows; {len(sample) - len(tally.sample):,} "
        f"were dropped for unknown values. Fit: {frame['fit'].iloc[0]}."
    )
    return StabilityResult(
        frame,
        view=TESTS,
        labels=names,
        options={"caption": f"Stability of effects across {group}", "note": note},
        no_outcome=len(data) - len(sample),
        tally=tally,
        across=str(across),
    )
