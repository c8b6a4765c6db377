"""`cs.odds_ratios`: crude beside adjusted."""

from collections.abc import Sequence

import pandas as pd

from crashstats.analyses.declare import analysis
from crashstats.analyses.gbdt.gbdt import GbdtResult
from crashstats.analyses.holdout import Holdout
from crashstats.analyses.result import Names, Tabulated, View, labelled
from crashstats.core.design import Design
from crashstats.core.sample import make_sample, require_event
from crashstats.core.unknown import Unknown
from crashstats.models.regression import odds_ratios as stats
from crashstats.present.figures.forest import forest_plot
from crashstats.present.tables.odds_ratios import odds_ratio_table

ODDS_RATIOS = View("odds_ratios", odds_ratio_table, forest_plot)


@analysis("classes")
def odds_ratios(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    adjust_for: Sequence[str] | Holdout | None = None,
    beside: GbdtResult | None = None,
    unknown: Unknown = "drop",
    labels: Names = None,
    units: Names = None,
) -> Tabulated:
    """Return each variable's odds ratios alone, and adjusted for the others.

    `adjust_for` names the variables of the adjusted model, by default all; or it is a `holdout`,
    for those that passed its screen. `beside` adds the ratios of a boosted model. Each model drops
    the rows that are unknown for it, unless `unknown="level"`. With more than two classes and
    no `event`, the models are multinomial, against the first. `.plot()` is a forest plot.
    """
    sample = make_sample(data, outcome, variables, event=event, design=design)
    if len(sample.classes) == 2:
        require_event(sample, event)
    adjusted = adjust_for.train.variables if isinstance(adjust_for, Holdout) else adjust_for
    frame = stats.odds_ratios(sample, adjusted, unknown)
    if beside is not None:
        frame = pd.concat([frame, beside.odds_ratios()], ignore_index=True)
    names, blank = labelled(outcome, labels, units), len(data) - len(sample)
    return Tabulated(frame, view=ODDS_RATIOS, labels=names, no_outcome=blank)
