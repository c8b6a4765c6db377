"""`cs.odds_ratios`: crude beside adjusted."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from crashstats.api.tabulated import Names, Plotted, labelled
from crashstats.present.figures.forest import forest_plot
from crashstats.present.tables.odds_ratios import odds_ratio_table
from crashstats.stats import odds_ratios as stats
from crashstats.stats.design import Design
from crashstats.stats.sample import make_sample, require_event
from crashstats.stats.tally import Unknown


def odds_ratios(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    adjust_for: Sequence[str] | None = None,
    unknown: Unknown = "drop",
    labels: Names = None,
    units: Names = None,
) -> Plotted:
    """Return each variable's odds ratios alone, and adjusted for the others.

    `adjust_for` names the variables of the adjusted model, by default all. Each model drops the
    rows that are unknown for it, unless `unknown="level"`. With more than two classes and no
    `event`, the models are multinomial, against the first class. `.plot()` is a forest plot.
    """
    sample = make_sample(data, outcome, variables, event=event, design=design)
    if len(sample.classes) == 2:
        require_event(sample, event)
    names = labelled(outcome, labels, units)
    return Plotted(
        stats.odds_ratios(sample, adjust_for, unknown),
        partial(odds_ratio_table, labels=names),
        len(data) - len(sample),
        picture=partial(forest_plot, labels=names),
    )
