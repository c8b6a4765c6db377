"""`cs.spearman`: rank correlations with the outcome, or between all pairs."""

from collections.abc import Sequence

import pandas as pd

from crashstats.analyses.declare import analysis
from crashstats.analyses.result import Names, Tabulated, View, labelled
from crashstats.core.design import Design
from crashstats.core.sample import is_factor, make_sample, require_variables, typed_columns
from crashstats.descriptive import spearman as stats
from crashstats.errors import DataError
from crashstats.present.figures.correlations import correlation_heat_map, correlation_plot
from crashstats.present.tables.spearman import spearman_matrix_table, spearman_table

_WITH_OUTCOME = View("spearman", spearman_table, correlation_plot)
_ALL_PAIRS = View("spearman_matrix", spearman_matrix_table, correlation_heat_map)


@analysis()
def spearman(
    data: pd.DataFrame,
    outcome: str | None = None,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    labels: Names = None,
) -> Tabulated:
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
    names, blank = labelled(outcome, labels), int(ranked.isna().sum())
    return Tabulated(frame, view=_WITH_OUTCOME, labels=names, no_outcome=blank)


def _matrix(
    data: pd.DataFrame, variables: Sequence[str] | None, design: Design | None, labels: Names
) -> Tabulated:
    columns, survey = typed_columns(data, variables, design)
    if columns.shape[1] < 2:
        raise DataError("Correlations need an outcome, or at least two variables.")
    frame = stats.spearman_matrix(columns, survey)
    return Tabulated(frame, view=_ALL_PAIRS, labels=labelled("", labels))
