"""`cs.logit`, `cs.multinomial_logit` and `cs.ordered_logit`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from crashstats.api.regression import RegressionResult
from crashstats.api.tabulated import Names, Tabulated, labelled
from crashstats.errors import DataError, listed, suggestion
from crashstats.levels import level_name
from crashstats.present import formats
from crashstats.present.exhibits import Table
from crashstats.present.tables.regression import marginal_table, tests_table
from crashstats.stats import ordered
from crashstats.stats.design import Design
from crashstats.stats.diagnostics import variance_inflation
from crashstats.stats.marginal import marginal_effects
from crashstats.stats.regression import fit_regression
from crashstats.stats.sample import Sample, binary_sample, is_factor, make_sample, require_variables
from crashstats.stats.tally import Tally, Unknown

Pairs = Sequence[tuple[str, str]]


class LogitResult(RegressionResult):
    """A binary logit."""

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Return the event's probability, or NaN for a row that the model would have dropped."""
        return super().predict(data).iloc[:, 1]

    def vif(self) -> pd.DataFrame:
        """Return each term's generalised variance inflation factor."""
        return variance_inflation(self.model)

    def marginal_effects(self) -> Tabulated:
        """Return each variable's average effect on the event's probability, with its interval."""
        return Tabulated(marginal_effects(self.model), partial(marginal_table, labels=self.labels))


@dataclass(frozen=True, repr=False, eq=False)
class OrderedResult(RegressionResult):
    """An ordered logit. `.tidy()` ends with its thresholds."""

    model: ordered.OrderedRegression

    def proportional_odds(self) -> Tabulated:
        """Return Brant's test that effects are the same at every cut: in all, and by variable."""
        caption = f"Brant's test of proportional odds for {self.labels.outcome}"
        note = (
            "A small p says that an effect differs between cuts of the outcome. Levels with "
            "separation at some cut are left out."
        )
        lay_out = partial(tests_table, labels=self.term_labels(), caption=caption, note=note)
        return Tabulated(ordered.proportional_odds(self.model), lay_out)

    def layout(self) -> Table:
        table, p_value = super().layout(), self.proportional_odds().frame["p_value"].iloc[0]
        note = (
            f"Classes, lowest first: {', '.join(self.model.tally.sample.classes)}. "
            f"Brant's test of proportional odds, p: {formats.p_value(p_value)}."
        )
        return replace(table, notes=[*table.notes, note])

    def _coefficients(self) -> pd.DataFrame:
        return ordered.ordered_coefficients(self.model)


def logit(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    interactions: Pairs = (),
    unknown: Unknown = "drop",
    labels: Names = None,
    units: Names = None,
) -> LogitResult:
    """Return the logistic regression of `event` against all other values of the outcome.

    Only a 0/1 or False/True outcome needs no `event`. A factor's reference is its first level.
    Rows with an unknown value are dropped and counted, as in R, unless `unknown="level"`. On
    separation the estimates are Firth's. Under a design, errors are linearised.
    """
    sample = binary_sample(data, outcome, variables, event=event, design=design)
    model = fit_regression(_tally(sample, unknown), interactions)
    return LogitResult(model, labelled(outcome, labels, units), len(data), len(sample))


def multinomial_logit(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    reference: object = None,
    design: Design | None = None,
    interactions: Pairs = (),
    unknown: Unknown = "drop",
    labels: Names = None,
    units: Names = None,
) -> RegressionResult:
    """Return a logit of each class against `reference`, by default the first. See `logit`."""
    sample = make_sample(data, outcome, variables, design=design)
    if reference is not None:
        first = level_name(reference)
        if first not in sample.classes:
            found = suggestion(first, sample.classes)
            raise DataError(f'The reference "{first}" is not a value of "{outcome}". {found}')
        sample = _reordered(sample, [first, *(name for name in sample.classes if name != first)])
    model = fit_regression(_tally(sample, unknown), interactions)
    return RegressionResult(model, labelled(outcome, labels, units), len(data), len(sample))


def ordered_logit(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    order: Sequence[object] | None = None,
    design: Design | None = None,
    interactions: Pairs = (),
    unknown: Unknown = "drop",
    labels: Names = None,
    units: Names = None,
) -> OrderedResult:
    """Return the proportional-odds model: an odds ratio above one means a higher class.

    `order` lists the classes from the lowest. A numeric or categorical outcome has its own order;
    text has none. See `logit` for the rest.
    """
    sample = make_sample(data, outcome, variables, design=design)
    classes = listed(sample.classes)
    if len(sample.classes) < 3:
        raise DataError(f'"{outcome}" has only the classes {classes}. Use logit for two.')
    if order is not None:
        names = [name for name in dict.fromkeys(map(level_name, order)) if name in sample.classes]
        if len(names) < len(sample.classes):
            raise DataError(f'order must list every value of "{outcome}": {classes}.')
        sample = _reordered(sample, names)
    elif not is_factor(data[outcome]) and data[outcome].dtype.kind not in "iuf":
        raise DataError(f'"{outcome}" is text. List {classes} from the lowest, with order=[...].')
    model = ordered.fit_ordered(_tally(sample, unknown), interactions)
    return OrderedResult(model, labelled(outcome, labels, units), len(data), len(sample))


def _tally(sample: Sample, unknown: Unknown) -> Tally:
    require_variables(sample.predictors)
    tally = Tally.of(sample, unknown)
    if tally.weights.any(axis=0).sum() < 2:
        raise DataError(
            f'The {len(tally.sample):,} complete rows have one class of "{sample.outcome.name}". '
            'Leave out the variables that are often unknown, or use unknown="level".'
        )
    return tally


def _reordered(sample: Sample, classes: list[str]) -> Sample:
    return replace(sample, outcome=sample.outcome.cat.reorder_categories(classes))
