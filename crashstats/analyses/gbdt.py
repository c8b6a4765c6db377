"""`cs.gbdt`: gradient boosting, with its explanations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from crashstats.analyses.compare import CompareResult, compared
from crashstats.analyses.declare import analysis
from crashstats.analyses.result import Result, labelled
from crashstats.core.design import Design
from crashstats.core.sample import binary_sample
from crashstats.errors import DataError, suggestion
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.boosting.explanation import Explanation
from crashstats.present.exhibits import Table
from crashstats.present.figures import boosting as figures
from crashstats.present.figures import theme
from crashstats.present.tables.boosting import importance_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class GbdtResult(Result):
    """Boosted trees, fitted on training rows. Explanations are computed when first asked for."""

    compared: CompareResult
    explanation: Explanation

    def tidy(self) -> pd.DataFrame:
        """Return each variable's importance, with `metric` "gain" (a share) and "permutation"."""
        return self._importance.copy()

    def layout(self) -> Table:
        return self.compared.noted(importance_table(self._importance, self.compared.labels))

    def glance(self) -> pd.DataFrame:
        """Return the numbers of rows and trees, and the test scores."""
        row = self.compared.glance().head(1).drop(columns="model")
        return row.assign(trees=self.explanation.model.rounds)

    def scores(self) -> pd.DataFrame:
        """Return the test scores with their intervals, beside those of doing nothing."""
        return self.compared.tidy()

    def dependence(self, *variables: str) -> pd.DataFrame:
        """Return partial dependence in log-odds: for every variable, for one, or for a pair."""
        self._require(variables)
        if len(variables) > 2 or len(set(variables)) < len(variables):
            raise DataError("Name one variable, or two different ones.")
        if len(variables) == 2:
            return self.explanation.pair(*variables)
        frame = self.explanation.dependence()
        return frame[frame["variable"].isin(variables or frame["variable"])].reset_index(drop=True)

    def odds_ratios(self) -> pd.DataFrame:
        """Return odds ratios from partial dependence. A number's is for one unit."""
        return self.explanation.odds_ratios()

    def interactions(self) -> pd.DataFrame:
        """Return every pair of variables, strongest interaction first."""
        return self.explanation.interactions.copy()

    def plot(self, *variables: str) -> "Figure":
        """Return the importance chart, or the partial dependence on one variable or on a pair."""
        labels = self.compared.labels
        if not variables:
            return theme.drawn(figures.importance_figure(self._importance, labels))
        frame = self.dependence(*variables)
        if len(variables) == 2:
            return theme.drawn(figures.pairs_figure(frame, labels))
        return theme.drawn(figures.dependence_figure(frame, variables, labels))

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Return each row's probability of the event."""
        return self.compared.predict(data)["gbdt"].rename("probability")

    @cached_property
    def _importance(self) -> pd.DataFrame:
        return self.explanation.importance()

    def _require(self, names: Sequence[str]) -> None:
        known = self.explanation.train.variables
        for name in names:
            if name not in known:
                raise DataError(f'"{name}" is not in the model. {suggestion(name, known)}')


@analysis("classes")
def gbdt(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    test_share: float = 0.4,
    learning_rate: float = 0.1,
    leaves: int = 6,
    variables_per_split: int = 8,
    subsample: float = 0.6,
    trees: int | None = None,
    keep_leaking: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    seed: int = 1,
) -> GbdtResult:
    """Return gradient boosting (Friedman 2001) of a binary outcome, scored on held-out rows.

    The defaults are those of Han et al. (2025). Without `trees`, cross-validation within the
    training rows chooses their number. The split, the leakage screen and the design are handled
    as in `compare`.
    """
    settings = {
        "learning_rate": learning_rate,
        "leaves": leaves,
        "variables_per_split": variables_per_split,
        "subsample": subsample,
        "trees": trees,
    }
    sample = binary_sample(data, outcome, variables, event=event, design=design)
    named, blank = labelled(outcome, labels, units), len(data) - len(sample)
    fit = compared(
        sample, ["gbdt"], test_share, {"gbdt": settings}, keep_leaking, named, seed, blank
    )
    model = fit.models["gbdt"]
    assert isinstance(model, Ensemble)
    return GbdtResult(
        fit,
        Explanation(model, fit.train, fit.comparison.test, seed, settings, {}),
        view=fit.view,
        labels=named,
    )
