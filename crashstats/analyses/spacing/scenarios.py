"""One tree for each spacing, scored on held-out crashes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from crashstats.analyses.settings import CartSettings
from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.highlights import highlighted, highlighted_by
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


def fit_scenario(scenario: Scenario, cart: CartSettings, seed: int, rated: bool = False) -> Fitted:
    """Return the tree, and its scores beside always and never answering "severe"."""
    own_seed = step_seed(seed, "cart", scenario.spacing_m)
    tree = fit_cart(scenario.train, seed=own_seed, rated=rated, **dict(cart))
    test, resamples = scenario.test, scenario.resamples(seed)
    called = _called_severe(tree, test)
    cells = {m: 2 * is_severe(test) + c for m, c in (("cart", called), ("always", 1), ("never", 0))}
    draws = {model: _draws(cell, resamples) for model, cell in cells.items()}
    confusion = np.bincount(cells["cart"], minlength=4)
    return Fitted(scenario, tree, confusion, score_frame(draws, resamples))


def with_skill(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the spacings' scores, with a highlight on each balanced accuracy above chance."""
    own = (scores["model"] == "cart") & (scores["metric"] == "balanced_accuracy")
    margins = scores[["estimate", "conf_low", "conf_high"]] - 0.5
    return scores.assign(
        highlight=highlighted(margins, own)["highlight"] & (margins["estimate"] > 0)
    )


def spacing_differences(
    fits: Mapping[int, Fitted], test: Sample, distance_m: Floats, seed: int
) -> pd.DataFrame:
    """Return each spacing's scores minus those of the one with the best balanced accuracy.

    The spacings share their test crashes, so they share resamples too. Since the best was picked
    from among them, highlights allow for every pair.
    """
    resamples, draws = Resamples.draw(test, step_seed(seed, "spacings")), {}
    for metres, fit in fits.items():
        cell = 2 * is_severe(test) + _called_severe(fit.tree, test)
        scores = _draws(np.where(distance_m <= metres, cell, 4), resamples)
        draws[metres] = {metric: scores[metric] for metric in ("balanced_accuracy", "f2")}
    ranked = sorted(draws, key=lambda metres: -draws[metres]["balanced_accuracy"][0].round(9))
    pairs = pd.DataFrame(
        [
            {"spacing_m": worse, "reference": better, "metric": metric}
            | resamples.interval(draws[worse][metric] - values)
            for better, worse in combinations(ranked, 2)
            for metric, values in draws[better].items()
        ],
        columns=["spacing_m", "reference", "metric", "estimate", "conf_low", "conf_high"],
    )
    pairs = highlighted_by(pairs, "metric").query(f"reference == {ranked[0]}")
    return pairs.sort_values("spacing_m", kind="stable", ignore_index=True)


def _called_severe(tree: Cart, test: Sample) -> Mask:
    return np.asarray(tree.predict(test.predictors) == len(test.classes) - 1)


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
    matrices = resamples.totals(cell, 5)[:, :4].reshape(-1, 2, 2)
    scores = class_scores(matrices)
    return {name: scores[name][:, 1] for name in ("accuracy", "precision", "recall")} | {
        "f1": scores["f_score"][:, 1],
        "f2": class_scores(matrices, beta=2)["f_score"][:, 1],
        "balanced_accuracy": overall_scores(matrices)["balanced_accuracy"],
    }
