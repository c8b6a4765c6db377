"""`cs.spearman`: rank correlations with the outcome, or between all pairs."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from crashstats.api.tabulated import Names, Plotted, labelled
from crashstats.errors import DataError
from crashstats.present.figures.correlations import correlation_heat_map, correlation_plot
from crashstats.present.tables.spearman import spearman_matrix_table, spearman_table
from crashstats.stats import spearman as stats
from crashstats.stats.design import Design
from crashstats.stats.sample import is_factor, make_sample, require_variables, typed_columns


def spearman(
    data: pd.DataFrame,
    outcome: str | None = None,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    labels: Names = None,
) -> Plotted:
    """Return Spearman's rho of each variable with the outcome, with its interval and test.

    Without an outcome, it is that of every pair of variables, and `.plot()` is a heat map. Each
    pair uses the rows where both are known. The outcome may be a number, or a factor ranked in
    the order of its levels; with `event`, that value ranks above all others.
    """
    if outcome is None:
        return _matrix(data, variables, design, labels)
    ranked = typed_columns(data, [outcome], None)[0].iloc[:, 0]
    if event is None and not is_factor(ranked) and ranked.nunique() > 2:
        columns, survey = typed_columns(data, variables, design, outcome)
        require_variables(columns)
        frame = stats.spearman_with(columns, ranked, survey, {})
    else:
        frame = stats.spearman(make_sample(data, outcome, variables, event=event, design=design))
    names = labelled(outcome, labels)
    return Plotted(
        frame,
        partial(spearman_table, labels=names),
        int(ranked.isna().sum()),
        picture=partial(correlation_plot, labels=names),
    )


def _matrix(
    data: pd.DataFrame, variables: Sequence[str] | None, design: Design | None, labels: Names
) -> Plotted:
    columns, survey = typed_columns(data, variables, design)
    if columns.shape[1] < 2:
        raise DataError("Correlations need an outcome, or at least two variables.")
    names = labelled("", labels)
    return Plotted(
        stats.spearman_matrix(columns, survey),
        partial(spearman_matrix_table, labels=names),
        picture=partial(correlation_heat_map, labels=names),
    )
