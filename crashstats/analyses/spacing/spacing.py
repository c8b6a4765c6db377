"""`cs.spacing`: a tree on the crashes within each of several distances of a detector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np
import pandas as pd

from crashstats.analyses.cart import CART, CartResult
from crashstats.analyses.compare import CompareResult, compared
from crashstats.analyses.declare import analysis
from crashstats.analyses.fuse import FuseResult
from crashstats.analyses.holdout import Holdout, held_out
from crashstats.analyses.result import Names, Result, View, labelled
from crashstats.analyses.settings import CartSettings
from crashstats.analyses.spacing.rules import leaf_evidence, recurring_rules
from crashstats.analyses.spacing.scenarios import (
    Fitted,
    Scenario,
    fit_scenario,
    scenario_row,
    spacing_differences,
    with_skill,
)
from crashstats.core.design import Design, Floats
from crashstats.core.sample import make_sample, require_event, typed_predictors
from crashstats.core.stacking import stacked
from crashstats.data.headers import folded
from crashstats.errors import DataError
from crashstats.fusion.settings import Traffic
from crashstats.fusion.traffic import MEASURES
from crashstats.fusion.windows import window_minutes
from crashstats.parallel import run_all
from crashstats.present.figures.spacing import performance_picture
from crashstats.present.tables.spacing import scenarios_table

_VIEW = View(
    "spacing",
    lambda scenarios, severe: scenarios_table(scenarios, severe),
    lambda scenarios, scores, severe: performance_picture(scenarios, scores, severe),
)


@dataclass(frozen=True, repr=False, eq=False)
class SpacingResult(Result):
    """A tree for each spacing that has enough crashes. Those of `trees_m` are looked at closely."""

    also_stored = ("scores",)

    split: Holdout
    distance_m: Floats
    scenarios: list[Scenario]
    fits: dict[int, Fitted]
    trees_m: list[int]
    cart: CartSettings
    resamples: int
    models: Sequence[str]

    def tidy(self) -> pd.DataFrame:
        """Return each spacing's crashes, and its tree's size and held-out confusion matrix."""
        rows = pd.DataFrame([scenario_row(s, self.fits.get(s.spacing_m)) for s in self.scenarios])
        return rows.astype(dict.fromkeys(rows.columns.drop("status"), "Int64"))

    def holdout(self) -> Holdout:
        """Return the split that every spacing shares, with the screen of its training rows."""
        return self.split

    def scores(self) -> pd.DataFrame:
        """Return the held-out scores of each tree, and of always and never answering severe."""
        return with_skill(self._each(lambda fit: fit.scores))

    def differences(self) -> pd.DataFrame:
        """Return each spacing's scores minus those of the best, with paired intervals."""
        split = self.split
        return spacing_differences(
            self.fits, split.test, self.distance_m[split.sides[1]], split.seed
        )

    def importance(self) -> pd.DataFrame:
        """Return each variable's share, out of 100, of each tree's fall in Gini impurity."""
        return self._each(lambda fit: fit.importance)

    def traffic_importance(self) -> pd.DataFrame:
        """Return the total importance of the traffic variables in each tree."""
        traffic = self._traffic
        return self._each(
            lambda fit: pd.DataFrame(
                {"variables": len(traffic), "estimate": [fit.importance_of(traffic)]}
            )
        )

    def nodes(self) -> pd.DataFrame:
        """Return the nodes of each tree, with the condition that leads to each."""
        return self._each(lambda fit: fit.tree.nodes)

    def node_classes(self) -> pd.DataFrame:
        """Return each node's training rows by class, as observed and under the priors."""
        return self._each(lambda fit: fit.tree.node_classes)

    def pruning(self) -> pd.DataFrame:
        """Return each spacing's sequence of subtrees, and the one that was chosen."""
        return self._each(lambda fit: fit.tree.pruning)

    def rules(self) -> pd.DataFrame:
        """Return the conditions on the way to each leaf."""
        return self._each(lambda fit: fit.tree.to_frames()["rules"])

    def leaves(self) -> pd.DataFrame:
        """Return each leaf's severe rate in training and held-out crashes, and its stability."""
        return self._leaves.copy()

    def recurring(self) -> pd.DataFrame:
        """Return the conditions of the severe rules that are found at two spacings or more."""
        return recurring_rules(self.rules(), self._leaves, self.split.sample.classes[-1])

    def comparisons(self) -> pd.DataFrame:
        """Return each model's held-out scores at each spacing of `trees_m`."""
        return stacked({m: one.tidy() for m, one in self._comparisons.items()}, "spacing_m")

    def comparison(self) -> CompareResult:
        """Return each model's held-out scores at the widest spacing."""
        return self._comparisons[self.trees_m[-1]]

    def tree(self) -> CartResult:
        """Return the tree of the widest spacing."""
        widest = self.fits[self.trees_m[-1]]
        return CartResult(widest.tree, widest.scenario.train, view=CART, labels=self.labels)

    def windows(
        self,
        fusion: FuseResult,
        buffers_min: Sequence[float] = (0, 30),
        windows_min: Sequence[float] = (15, 60),
    ) -> pd.DataFrame:
        """Return the narrowest tree of `trees_m`, grown again under other buffers and windows.

        The crashes stay the same. Traffic is unknown where a window has none within the spacing.
        """
        metres, windows = self.trees_m[0], _windows(fusion.fused.traffic, buffers_min, windows_min)
        inside, scenarios = self.distance_m <= metres, []
        matched = [int(inside.sum())]
        for columns in fusion.fused.rejoined(windows[1:]):
            joined = columns.loc[self.split.rows.index]
            near = joined["distance_m"] <= metres
            traffic = typed_predictors(joined.where(near, axis=0), self._traffic)
            split = self.split.with_predictors(self.split.screened.predictors.assign(**traffic))
            scenarios.append(_scenario(split, inside, metres))
            matched.append(int((near.to_numpy() & inside).sum()))
        jobs = [partial(fit_scenario, one, self.cart, self.split.seed) for one in scenarios]
        fits = [self.fits[metres], *run_all(jobs, "Trying other windows")]
        parts = map(self._window_scores, windows, fits, matched, strict=False)
        return pd.concat(parts, ignore_index=True)

    def _window_scores(self, keys: Traffic, fit: Fitted, matched: int) -> pd.DataFrame:
        about = {
            "spacing_m": fit.scenario.spacing_m,
            "buffer_min": float(keys.buffer_min),
            "window_min": window_minutes(keys),
            "n": matched,
            "leaves": fit.tree.nodes.leaf.sum(),
            "traffic_importance": fit.importance_of(self._traffic),
        }
        scores = fit.scores[fit.scores.model == "cart"].drop(columns="model")
        return pd.DataFrame([about]).merge(scores, how="cross")

    def _each(self, part: Callable[[Fitted], pd.DataFrame]) -> pd.DataFrame:
        return stacked({metres: part(fit) for metres, fit in self.fits.items()}, "spacing_m")

    @property
    def _traffic(self) -> list[str]:
        return [name for name in self.split.kept if folded(name) in MEASURES]

    @cached_property
    def _leaves(self) -> pd.DataFrame:
        def evidence(fit: Fitted) -> pd.DataFrame:
            resamples = self.resamples * (fit.scenario.spacing_m in self.trees_m)
            return leaf_evidence(fit, self.cart, self.split.seed, resamples)

        return self._each(evidence)

    @cached_property
    def _comparisons(self) -> dict[int, CompareResult]:
        return {
            metres: compared(
                _within(self.split, self.distance_m <= metres),
                self.models,
                fitted={"cart": self.fits[metres].tree},
            )
            for metres in self.trees_m
        }


@analysis("classes")
def spacing(
    data: pd.DataFrame,
    outcome: str,
    variables: Sequence[str] | None = None,
    *,
    distance: str = "distance_m",
    event: object = None,
    design: Design | None = None,
    spacings_m: Sequence[int] = tuple(range(250, 3001, 250)),
    trees_m: Sequence[int] = (),
    test_share: float = 0.3,
    fewest_events: int = 30,
    cart: CartSettings | None = None,
    resamples: int = 100,
    models: Sequence[str] = ("logit", "gbdt", "mlp"),
    keep_leaking: Sequence[str] = (),
    labels: Names = None,
    units: Names = None,
    seed: int = 1,
) -> SpacingResult:
    """Return a classification tree for the crashes within each spacing of a detector.

    The last class is the severe one. A crash is on the same side of the split at every spacing.
    The trees of `trees_m`, and always the widest, are resampled and compared with `models`.
    """
    if variables is None:
        reserved = [outcome, distance, *(design.columns if design else [])]
        variables = [name for name in data.columns if name not in reserved]
    sample = make_sample(data, outcome, variables, event=event, design=design)
    names = labelled(outcome, labels, units)
    split = held_out(data, sample, test_share, keep_leaking, names, seed, "split").announced()
    if len(split.sample.classes) == 2:
        require_event(split.sample, event)
    metres, keys = split.column(distance).to_numpy(float), CartSettings.given(cart, "cart")
    scenarios = [_scenario(split, metres <= one, one) for one in sorted(set(spacings_m))]
    _require_enough(scenarios[-1], fewest_events)
    enough = [one for one in scenarios if one.is_enough(fewest_events)]
    jobs = [partial(fit_scenario, one, keys, seed, one is enough[-1]) for one in enough]
    fits = {fit.scenario.spacing_m: fit for fit in run_all(jobs, "Growing a tree for each spacing")}
    shown = sorted({*trees_m, max(fits)} & fits.keys())
    about = split.shown()
    about["options"] = {"severe": split.sample.classes[-1]}
    return SpacingResult(
        split, metres, scenarios, fits, shown, keys, resamples, models, view=_VIEW, **about
    )


def _within(split: Holdout, near: np.ndarray) -> Holdout:
    train, test = split.sides
    return replace(split, sides=(train[near[train]], test[near[test]]))


def _scenario(split: Holdout, near: np.ndarray, spacing_m: int) -> Scenario:
    inside = _within(split, near)
    return Scenario(spacing_m, inside.train, inside.test)


def _require_enough(widest: Scenario, fewest_events: int) -> None:
    if not widest.is_enough(fewest_events):
        counts = widest.train.outcome.value_counts()
        raise DataError(
            f"Even within {widest.spacing_m:,} m of a detector there are only {counts.min():,} "
            f'training crashes of the class "{counts.idxmin()}". A tree needs {fewest_events} '
            "(fewest_events), and 5 more to test it. Widen spacings_m, merge classes, or add "
            "crashes."
        )


def _windows(
    own: Traffic | None, buffers_min: Sequence[float], windows_min: Sequence[float]
) -> list[Traffic]:
    """Return the distinct windows: with hourly data, one of 15 minutes is one of 60."""
    if own is None:
        raise DataError("That fusion has no traffic, so it has no window to vary.")
    changes = chain(
        [{}], ({"buffer_min": m} for m in buffers_min), ({"window_min": m} for m in windows_min)
    )
    distinct: dict[tuple[float, float], Traffic] = {}
    for keys in (own.model_copy(update=change) for change in changes):
        distinct.setdefault((keys.buffer_min, window_minutes(keys)), keys)
    return list(distinct.values())
