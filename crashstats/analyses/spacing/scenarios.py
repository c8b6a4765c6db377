"""One tree for each spacing, scored on held-out crashes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats.analyses.settings import CartSettings
from crashstats.core.design import Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.resamples import Resamples
from crashstats.models.cart.tree import Cart, fit_cart
from crashstats.scores.confusion import class_scores, overall_scores
from crashstats.scores.probabilities import Draws, score_frame
from crashstats.seeds import step_seed

_FEWEST_TEST_EVENTS = 5


@dataclass(frozen=True)
class Scenario:
    """The crashes within one spacing. The last outcome class is the severe one."""

    spacing_m: int
    train: Sample
    test: Sample

    def is_enough(self, fewest_events: int) -> bool:
        train, test = (np.bincount(s.y, minlength=len(s.classes)) for s in (self.train, self.test))
        return bool(train.min() >= fewest_events and test.min() >= _FEWEST_TEST_EVENTS)

    def resamples(self, seed: int) -> Resamples:
        return Resamples.draw(self.test, step_seed(seed, "test", self.spacing_m))


@dataclass(frozen=True)
class Fitted:
    scenario: Scenario
    tree: Cart
    confusion: Integers
    scores: pd.DataFrame

    @property
    def importance(self) -> pd.DataFrame:
        return self.tree.importance(self.scenario.train.variables)

    def importance_of(self, variables: list[str]) -> float:
        return float(self.tree.importance(variables).estimate.sum())


def is_severe(sample: Sample) -> Mask:
    return np.asarray(sample.y == len(sample.classes) - 1)


def fit_scenario(scenario: Scenario, cart: CartSettings, seed: int) -> Fitted:
    """Return the tree, and its scores beside always and never answering "severe"."""
    tree = fit_cart(scenario.train, seed=step_seed(seed, "cart", scenario.spacing_m), **dict(cart))
    test, resamples = scenario.test, scenario.resamples(seed)
    called = tree.predict(test.predictors) == len(test.classes) - 1
    cells = {m: 2 * is_severe(test) + c for m, c in (("cart", called), ("always", 1), ("never", 0))}
    draws = {model: _draws(cell, resamples) for model, cell in cells.items()}
    confusion = np.bincount(cells["cart"], minlength=4)
    return Fitted(scenario, tree, confusion, score_frame(draws, resamples))


def scenario_row(scenario: Scenario, fitted: Fitted | None) -> dict[str, object]:
    parts = (scenario.train, scenario.test)
    row: dict[str, object] = {
        "spacing_m": scenario.spacing_m,
        "status": "too few" if fitted is None else "fitted",
        "n": sum(map(len, parts)),
        "events": sum(int(is_severe(part).sum()) for part in parts),
        "n_train": len(scenario.train),
        "n_test": len(scenario.test),
    }
    names = ("leaves", "true_negatives", "false_positives", "false_negatives", "true_positives")
    counts = [None] * 5 if fitted is None else [fitted.tree.nodes.leaf.sum(), *fitted.confusion]
    return row | dict(zip(names, counts, strict=True))


def _draws(cell: Integers, resamples: Resamples) -> Draws:
    matrices = resamples.totals(cell, 4).reshape(-1, 2, 2)
    scores = class_scores(matrices)
    return {name: scores[name][:, 1] for name in ("accuracy", "precision", "recall")} | {
        "f1": scores["f_score"][:, 1],
        "f2": class_scores(matrices, beta=2)["f_score"][:, 1],
        "balanced_accuracy": overall_scores(matrices)["balanced_accuracy"],
    }
