"""The networks behind `cs.mlp`, each fitted once and only when it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, get_args

import pandas as pd

from crashstats.analyses.holdout import Holdout
from crashstats.analyses.settings import Relabelling
from crashstats.core.design import Floats
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.conformal import ConformalClassifier, NetworkFitter
from crashstats.models.perceptron.hyperparameters import Hyperparameters
from crashstats.models.perceptron.relabelling import Method, Retrained, Round, relabelling_rounds
from crashstats.models.training.comparison import probabilities_of
from crashstats.scores.triage import Bands
from crashstats.seeds import step_seed

# Past these numbers of rows, a test set is large enough to need less help from cross-validation.
_REPEATS = {1_000: 3, 5_000: 1}


@dataclass(frozen=True)
class Networks:
    """`original` learned the labels as recorded, and `deciding` is the one that scores new cases.

    They are the same unless `relabelling` asks otherwise.
    """

    split: Holdout
    hyperparameters: Hyperparameters
    coverage: float
    accuracy: float
    bands: Bands
    relabelling: Relabelling

    @cached_property
    def settled(self) -> tuple[Hyperparameters, pd.DataFrame | None]:
        return self.hyperparameters.settled(self.split.train, self._seed)

    @cached_property
    def original(self) -> ConformalClassifier:
        return ConformalClassifier.fit(self.split.train, self.settled[0], self.coverage, self._seed)

    @cached_property
    def deciding(self) -> ConformalClassifier:
        if not self.relabelling.use_for_predict:
            return self.original
        fit = self.deciding_fitter(self.settled[0])
        return ConformalClassifier.fit(self.split.train, fit, self.coverage, self._seed)

    def deciding_fitter(self, hyperparameters: Hyperparameters) -> NetworkFitter:
        keys = self.relabelling
        retrained = Retrained(hyperparameters, keys.rounds, keys.method, keys.within)
        return retrained if keys.use_for_predict else hyperparameters

    @cached_property
    def rounds(self) -> Mapping[Method, list[Round]]:
        """The rounds of relabelling by each method, starting with the original network."""
        start, keys = (
            Round(self.original.network, self.split.train, self.split.test),
            self.relabelling,
        )
        given: dict[str, Any] = {
            "seed": self._seed,
            "within": keys.within,
            "held_out": self.original.held_out,
        }
        return {
            method: [
                start,
                *islice(
                    relabelling_rounds(start, self.settled[0], method=method, **given), keys.rounds
                ),
            ]
            for method in get_args(Method)
        }

    @property
    def retrained(self) -> Round:
        return self.rounds[self.relabelling.method][-1]

    @cached_property
    def unseen(self) -> Floats:
        """Every row's memberships, from an original network that was not fitted to it."""
        of_test = probabilities_of(self.original.network, self.split.test.predictors)
        return self.split.in_row_order(self.original.held_out, of_test)

    @cached_property
    def resamples(self) -> Resamples:
        return Resamples.draw(self.split.test, step_seed(self.split.seed, "resamples"))

    @property
    def usual_repeats(self) -> int:
        return next((n for rows, n in _REPEATS.items() if len(self.split.sample) <= rows), 0)

    @property
    def _seed(self) -> int:
        return step_seed(self.split.seed, "mlp")
