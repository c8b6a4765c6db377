"""What the binary, multinomial and ordered logits share, and `cs.side_by_side`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crashstats.analyses.declare import analysis
from crashstats.analyses.result import Result, Tabulated, View
from crashstats.core.design import Mask
from crashstats.core.new_rows import known_levels, typed_like
from crashstats.errors import DataError, listed
from crashstats.inference.wald import as_ratios
from crashstats.models.regression import diagnostics
from crashstats.models.regression.logit import Regression, coefficients
from crashstats.present.exhibits import Labels, Picture, Table
from crashstats.present.figures.forest import forest_plot
from crashstats.present.tables.regression import regression_table


def _table(
    coefficients: pd.DataFrame, joint_tests: pd.DataFrame, glance: pd.DataFrame, labels: Labels
) -> Table:
    ratios, tests, fits = (f.assign(model="") for f in (_ratios(coefficients), joint_tests, glance))
    return regression_table(ratios, tests, fits, labels)


def _figure(coefficients: pd.DataFrame, labels: Labels) -> Picture:
    return forest_plot(_ratios(coefficients).assign(model=""), labels)


def _ratios(coefficients: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(as_ratios(dict(coefficients.items())))


REGRESSION = View("regression", _table, _figure)
_SIDE_BY_SIDE = View("side_by_side", regression_table, forest_plot)


@dataclass(frozen=True, repr=False, eq=False)
class RegressionResult(Result):
    """A fitted logit, to `with_outcome` rows less those with an unknown value."""

    also_stored = ("glance", "joint_tests")

    model: Regression
    with_outcome: int

    def tidy(self, exponentiate: bool = False) -> pd.DataFrame:
        """Return the log-odds coefficients, or odds ratios, with Wald intervals and tests.

        `status` says which rows are a reference, separated, aliased or empty.
        """
        frame = self._coefficients()
        return _ratios(frame) if exponentiate else frame

    def glance(self) -> pd.DataFrame:
        """Return the fit's statistics. `n_dropped` counts rows with an unknown variable."""
        fit = diagnostics.fit_statistics(self.model)
        return pd.DataFrame([fit | {"n_dropped": self.with_outcome - fit["n"]}])

    def joint_tests(self) -> pd.DataFrame:
        """Return the Wald test of all the levels of each variable and interaction."""
        return diagnostics.joint_tests(self.model)

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        """Return each class's probability, or NaN for a row that the model would have dropped."""
        predictors, usable = self._typed(data)
        classes = self.model.tally.sample.classes
        probabilities = np.full((len(data), len(classes)), np.nan)
        probabilities[usable] = self.model.predict_proba(predictors[usable])
        return pd.DataFrame(probabilities, data.index, classes)

    def _typed(self, data: pd.DataFrame) -> tuple[pd.DataFrame, Mask]:
        """Return typed rows, and which can be scored. A level that had no weight is refused."""
        tally = self.model.tally
        fitted = tally.patterns[tally.weights.any(axis=1)]
        predictors = typed_like(fitted, data)
        for name in fitted.select_dtypes("category"):
            known_levels(predictors[name], fitted[name].dropna().unique())
        never_unknown = fitted.columns[fitted.notna().all()]
        return predictors, predictors[never_unknown].notna().all(axis=1).to_numpy()

    def _coefficients(self) -> pd.DataFrame:
        return coefficients(self.model)


@analysis()
def side_by_side(models: Mapping[str, RegressionResult] | Sequence[RegressionResult]) -> Tabulated:
    """Return the odds ratios of several logits of one outcome, in one table and one plot."""
    if isinstance(models, Sequence):
        models = {f"Model {at}": fit for at, fit in enumerate(models, 1)}
    fits = models.values() if isinstance(models, Mapping) else []
    if not fits or not all(isinstance(fit, RegressionResult) for fit in fits):
        raise DataError('side_by_side needs fitted logits: {"Base": cs.logit(...), "Full": ...}.')
    kinds = {f"{fit.labels.outcome}: {', '.join(fit.model.tally.sample.classes)}" for fit in fits}
    if len(kinds) > 1 or len({type(fit.model) for fit in fits}) > 1:
        raise DataError(
            f"The models must be of one kind, with the same outcome classes. "
            f"Found {listed(sorted(kinds))}."
        )
    ratios, tests, glances = (
        pd.concat({str(name): part(fit) for name, fit in models.items()}, names=["model"])
        .reset_index("model")
        .reset_index(drop=True)
        for part in (lambda f: f.tidy(True), RegressionResult.joint_tests, RegressionResult.glance)
    )
    names = {key: name for fit in fits for key, name in fit.labels.variables.items()}
    labels = replace(next(iter(fits)).labels, variables=names)
    return Tabulated(ratios, {"tests": tests, "fits": glances}, view=_SIDE_BY_SIDE, labels=labels)
