"""`cs.compare`: several models, fitted and scored on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from warnings import warn

import numpy as np
import pandas as pd

from crashstats.analyses.declare import analysis
from crashstats.analyses.result import Result, View, labelled
from crashstats.core.design import Design
from crashstats.core.new_rows import typed_like
from crashstats.core.sample import (
    Sample,
    binary_sample,
    make_sample,
    require_variables,
)
from crashstats.errors import DataError, suggestion
from crashstats.models.classifier import Classifier
from crashstats.models.training import comparison as comparing
from crashstats.models.training.leakage import kept_variables, screen
from crashstats.models.training.splits import holdout
from crashstats.present.exhibits import Labels, Table
from crashstats.present.figures import curves, theme
from crashstats.present.tables.comparison import comparison_table
from crashstats.present.tables.leakage import left_out_notes
from crashstats.seeds import step_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VIEW = View("comparison", comparison_table)
MODELS = ("gbdt", "cart", "forest", "logit", "mlp")


@dataclass(frozen=True, repr=False, eq=False)
class CompareResult(Result):
    """Fitted models and their test scores. `leakage` is the screen of every variable."""

    models: Mapping[str, Classifier]
    train: Sample
    comparison: comparing.Comparison
    leakage: pd.DataFrame

    def tidy(self) -> pd.DataFrame:
        """Return each `model`'s score on each `metric`, with its 95% bootstrap interval."""
        return self.comparison.scores()

    def layout(self) -> Table:
        return self.noted(comparison_table(self.tidy(), self.labels))

    def noted(self, table: Table) -> Table:
        """Return a table with notes on the rows, the event and whatever was left out."""
        sizes = f"{len(self.train):,} training rows and {len(self.comparison.test):,} test rows."
        if len(self.train.classes) == 2:
            sizes += f" The event is {self.labels.event(self.train.classes[1])}."
        if self.train.survey is not None:
            sizes += " Fits and scores follow the design's weights and clusters."
        notes = [sizes, *table.notes, *left_out_notes(self.leakage, self.labels)]
        blank = f"Rows left out because they have no outcome: {self.no_outcome:,}."
        return replace(table, notes=[*notes, *[blank] * bool(self.no_outcome)])

    def glance(self) -> pd.DataFrame:
        """Return a row for each model, with the numbers of rows and a column for each score."""
        sizes = {"n_train": len(self.train), "n_test": len(self.comparison.test)}
        return pd.DataFrame(
            {"model": model, **sizes} | {metric: values[0] for metric, values in scores.items()}
            for model, scores in self.comparison.draws.items()
        )

    def differences(self, reference: str | None = None) -> pd.DataFrame:
        """Return each model's scores minus those of `reference`, by default the first model."""
        reference = reference or next(iter(self.models))
        if reference not in self.models:
            raise DataError(f'"{reference}" was not fitted. {suggestion(reference, self.models)}')
        return self.comparison.differences(reference)

    def plot(self, kind: str = "curves") -> "Figure":
        """Return the ROC and precision-recall "curves", or the "calibration", of two classes."""
        if kind not in (kinds := ("curves", "calibration")):
            raise DataError(f'There is no plot "{kind}". {suggestion(kind, kinds)}')
        if len(self.train.classes) != 2:
            raise DataError("These plots need an outcome of two classes. Name one, with event=...")
        if kind == "curves":
            return theme.drawn(curves.curves_figure(self.comparison.curves(), self.labels))
        return theme.drawn(curves.calibration_figure(self.comparison.calibration(), self.labels))

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        """Return each model's probability of the event, or with more classes of each class."""
        found = comparing.predictions(self.models, typed_like(self.train.predictors, data))
        if len(self.train.classes) == 2:
            return pd.DataFrame({model: p[:, 1] for model, p in found.items()}, index=data.index)
        columns = pd.MultiIndex.from_product([list(found), self.train.classes])
        return pd.DataFrame(np.hstack(list(found.values())), data.index, columns)


@analysis("classes")
def compare(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    models: Sequence[str] = MODELS,
    test_share: float = 0.4,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    keep_leaking: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    seed: int = 1,
) -> CompareResult:
    """Return `models` fitted on training rows and scored on the rest, beside doing nothing.

    The split is stratified by outcome and keeps a design's clusters whole. Its weights enter
    every fit and score. A variable that gives the outcome away is left out, with a warning,
    unless it is in `keep_leaking`. `settings` holds keywords by model: `{"gbdt": {"leaves": 4}}`.
    """
    sample = make_sample(data, outcome, variables, event=event, design=design)
    if len(sample.classes) == 2 and event is None:
        sample = binary_sample(data, outcome, variables, design=design)
    names = [models] if isinstance(models, str) else models
    named, blank = labelled(outcome, labels), len(data) - len(sample)
    return compared(sample, names, test_share, settings, keep_leaking, named, seed, blank)


def compared(
    sample: Sample,
    models: Sequence[str],
    test_share: float,
    settings: Mapping[str, Mapping[str, Any]] | None,
    keep_leaking: Sequence[str],
    labels: Labels,
    seed: int,
    no_outcome: int,
) -> CompareResult:
    require_variables(sample.predictors)
    train, test = map(sample.take, holdout(sample, test_share, step_seed(seed, "holdout")))
    leakage = screen(train, [keep_leaking] if isinstance(keep_leaking, str) else keep_leaking)
    train, test = (side.select(kept_variables(leakage)) for side in (train, test))
    for note in left_out_notes(leakage, labels):
        warn(note, stacklevel=3)
    fitted = comparing.fit_models(train, models, seed=seed, settings=settings)
    scored = comparing.compare(test, comparing.predictions(fitted, test.predictors), seed=seed)
    return CompareResult(
        fitted, train, scored, leakage, view=VIEW, labels=labels, no_outcome=no_outcome
    )
