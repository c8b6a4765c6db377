"""`cs.stability`: whether effects are the same across years or regions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from crashstats.api.tabulated import Names, Plotted, Tabulated, labelled
from crashstats.present.exhibits import Labels
from crashstats.present.figures.forest import forest_plot
from crashstats.present.tables.odds_ratios import odds_ratio_table
from crashstats.present.tables.regression import tests_table
from crashstats.stats.design import Design
from crashstats.stats.sample import as_factor, binary_sample, require_columns, require_variables
from crashstats.stats.stability import group_odds_ratios, stability_tests
from crashstats.stats.tally import Tally, Unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StabilityResult(Tabulated):
    """Tests of equal effects: of all the variables, and then of each."""

    tally: Tally
    across: str
    labels: Labels

    def by_group(self) -> Plotted:
        """Return the adjusted odds ratios within each group, side by side."""
        return Plotted(
            group_odds_ratios(self.tally, self.across),
            partial(odds_ratio_table, labels=self.labels),
            picture=partial(forest_plot, labels=self.labels),
        )

    def plot(self) -> "Figure":
        return self.by_group().plot()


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
    caption = f"Stability of effects across {group}"
    lay_out = partial(tests_table, labels=names, caption=caption, note=note)
    return StabilityResult(
        frame, lay_out, len(data) - len(sample), tally=tally, across=str(across), labels=names
    )
