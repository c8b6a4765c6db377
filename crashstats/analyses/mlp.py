"""`cs.mlp`: a perceptron that says how sure it is, scored on held-out rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crashstats.analyses.compare import CompareResult, compared
from crashstats.analyses.declare import analysis
from crashstats.analyses.result import Result, labelled
from crashstats.core.design import Design, Floats, Mask
from crashstats.core.new_rows import typed_like
from crashstats.core.sample import Sample, make_sample
from crashstats.errors import DataError, suggestion
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.conformal import (
    ConformalClassifier,
    check_class_sizes,
    compare_classes,
)
from crashstats.models.perceptron.hyperparameters import Hyperparameters, Resampling
from crashstats.models.training.importance import permutation_importance
from crashstats.present.exhibits import Table
from crashstats.present.figures import classes as figures
from crashstats.present.figures import theme
from crashstats.present.tables.classes import class_scores_table
from crashstats.scores import class_scores, triage
from crashstats.seeds import step_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class MlpResult(Result):
    """A network fitted on training rows. Every score is of the test rows."""

    compared: CompareResult
    conformal: ConformalClassifier
    bands: triage.Bands

    def tidy(self) -> pd.DataFrame:
        """Return each class's accuracy, recall, precision, specificity, F1 and AUC."""
        return class_scores.by_class(self._test, self._memberships, self._resamples)

    def layout(self) -> Table:
        table = class_scores_table(self.tidy().assign(model="mlp"), self.compared.labels)
        return self.compared.noted(table)

    def glance(self) -> pd.DataFrame:
        """Return the numbers of rows and of hidden units, and the overall scores."""
        row = self.compared.glance().head(1).drop(columns="model")
        return row.assign(hidden=self.conformal.network.incoming.shape[1])

    def scores(self) -> pd.DataFrame:
        """Return the overall scores with their intervals, beside those of doing nothing."""
        return self.compared.tidy()

    def confusion(self) -> pd.DataFrame:
        """Return the test rows by true class (`level`) and `predicted` class."""
        return class_scores.confusion_frame(self._test, self._memberships)

    def coverage(self) -> pd.DataFrame:
        """Return how often the prediction sets hold each class, and then any class."""
        return triage.coverage(self._test, self._sets, self._resamples)

    def decisions(self) -> pd.DataFrame:
        """Return the share of rows that are clear or referred, and the accuracy in each."""
        found = (self._memberships, self._sets, self.bands, self._resamples)
        return triage.decisions(self._test, *found)

    def influence(self) -> pd.DataFrame:
        """Return each variable's permutation importance, the largest first."""
        return permutation_importance(self.conformal.network, self._test, self._resamples, seed=1)

    def plot(self, kind: str = "roc") -> "Figure":
        """Return the "roc" curves, the "triage" curve, or each variable's "influence"."""
        labels = self.compared.labels
        if kind == "roc":
            roc = class_scores.roc_frame(self._test, self._memberships)
            return theme.drawn(figures.roc_figure(roc.assign(model="mlp"), labels))
        if kind == "triage":
            curve = triage.triage_curve(self._test.y, self._memberships, self._test.weights)
            frames = (frame.assign(rows="test") for frame in (curve, self.decisions()))
            return theme.drawn(figures.triage_figure(*frames))
        if kind == "influence":
            return theme.drawn(figures.influence_figure(self.influence(), labels))
        choices = ("roc", "triage", "influence")
        raise DataError(f'There is no plot "{kind}". {suggestion(kind, choices)}')

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        """Return each row's class, band, prediction set and memberships, and whether to `refer` it.

        A row with a missing value is referred and gets no answer. An unseen level is an error.
        """
        predictors = typed_like(self.compared.train.predictors, data)
        complete = predictors.notna().all(axis=1)
        memberships = self.conformal.network.predict_proba(predictors[complete])
        thresholds = pd.Series(self.conformal.thresholds, self._test.classes)
        found = triage.advice(memberships, thresholds, self.bands, self.decisions())
        found = found.set_axis(np.flatnonzero(complete)).reindex(predictors.index)
        found.loc[~complete, "reason"] = triage.REFERRALS[0]
        return found.assign(refer=found["reason"].notna()).set_axis(data.index)

    @property
    def _test(self) -> Sample:
        return self.compared.comparison.test

    @property
    def _resamples(self) -> Resamples:
        return self.compared.comparison.resamples

    @property
    def _memberships(self) -> Floats:
        return self.compared.comparison.probabilities["mlp"]

    @property
    def _sets(self) -> Mask:
        return triage.prediction_sets(self._memberships, self.conformal.thresholds)


@analysis("classes")
def mlp(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    event: object = None,
    design: Design | None = None,
    test_share: float = 0.25,
    hidden: int | Sequence[int] = 5,
    penalty: float | None = None,
    restarts: int = 3,
    resampling: Resampling | None = None,
    coverage: float = 0.9,
    bands: tuple[float, float, float] = (0.85, 0.75, 0.60),
    keep_leaking: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    seed: int = 1,
) -> MlpResult:
    """Return the perceptron of Moreno-Sanfélix et al. (2026), with conformal prediction sets.

    Without `event`, every class is kept. Given several `hidden` sizes, cross-validation within the
    training rows chooses one. `resampling` is "smote" or "adasyn". `bands` are the limits of a
    match, a reliable row and an unclear one. The split, the leakage screen and the design are
    handled as in `compare`.
    """
    if not 0.5 <= coverage < 1:
        raise DataError(f"coverage is {coverage}. It must be from 0.5 to below 1, such as 0.9.")
    if len(bands) != 3 or not 1 > bands[0] > bands[1] > bands[2] > 0:
        raise DataError(f"bands is {bands}. Give three falling limits, such as (0.85, 0.75, 0.6).")
    hyperparameters = Hyperparameters(np.atleast_1d(hidden).tolist(), penalty, restarts, resampling)
    sample = make_sample(data, outcome, variables, event=event, design=design)
    check_class_sizes(sample)
    named, no_outcome = labelled(outcome, labels), len(data) - len(sample)
    split = compared(sample, [], test_share, None, keep_leaking, named, seed, no_outcome)
    own_seed, test = step_seed(seed, "mlp"), split.comparison.test
    conformal = ConformalClassifier.fit(
        split.train, hyperparameters.settled(split.train, own_seed)[0], coverage, own_seed
    )
    models = {"mlp": conformal.network, **split.models}
    scored = compare_classes(models, test, seed)
    return MlpResult(
        replace(split, models=models, comparison=scored),
        conformal,
        triage.Bands(*bands),
        view=split.view,
        labels=named,
    )
