"""Classification trees (CART) with class priors, pruned on misclassification."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.errors import DataError, listed
from crashstats.inference.resamples import cluster_numbers, design_effect
from crashstats.levels import level_name
from crashstats.models.cart.growing import Coded, Limits
from crashstats.models.cart.nodes import describe_nodes, leaf_of
from crashstats.models.cart.pruning import (
    Nested,
    beats_the_root,
    held_out_errors,
    smallest_within,
    typical_cps,
)
from crashstats.models.cart.rates import cross_validated_rates
from crashstats.models.cart.rules import leaf_rules
from crashstats.models.training import splits
from crashstats.parallel import run_all
from crashstats.seeds import step_seed

Priors = Literal["equal", "data"] | Mapping[str, float]
Pruning = Literal["auto", "cv", "validation"] | float

MOST_ROWS_FOR_CV = 100_000
VALIDATION_SHARE = 0.3


@dataclass(frozen=True)
class Cart:
    """A pruned tree, held as frames: see `describe_nodes` and `leaf_rules`.

    `pruning` has a row for each subtree of the sequence, and marks the one `chosen`. `rates` are
    the leaves' `cross_validated_rates`, if they were asked for.
    """

    nodes: pd.DataFrame
    node_classes: pd.DataFrame
    pruning: pd.DataFrame
    rules: pd.DataFrame
    rates: pd.DataFrame | None = None

    @property
    def classes(self) -> list[str]:
        return list(self.node_classes.level[self.node_classes.node == 1])

    def leaf_of(self, predictors: pd.DataFrame) -> Integers:
        return leaf_of(self.nodes, predictors)

    def predict(self, predictors: pd.DataFrame) -> Integers:
        """Return the position in `classes` of each row's most probable class under the priors."""
        predicted = pd.Index(self.classes).get_indexer(self.nodes.predicted)
        return np.asarray(predicted[self._positions(predictors)])

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        """Return each leaf's observed class shares, whatever the priors.

        One more row, of the root's shares, is added to each leaf, so that no probability is 0.
        """
        shares, n = self._by_class("share"), self.nodes.n.to_numpy()[:, None]
        return np.asarray(((n * shares + shares[0]) / (n + 1))[self._positions(predictors)])

    def importance(self, variables: list[str]) -> pd.DataFrame:
        """Return each variable's fall in Gini impurity, as an `estimate` out of 100.

        Nodes are weighted by their probability under the priors. No surrogate split counts.
        All are 0 in a tree with no split.
        """
        mass = self._by_class("mass")
        size = mass.sum(axis=1)
        impurity = pd.Series(size - (mass**2).sum(axis=1) / size, self.nodes.node)
        children = self.nodes.iloc[1:]
        falls = impurity[children.node // 2].to_numpy() / 2 - impurity[children.node].to_numpy()
        gains = pd.Series(falls).groupby(children.variable.to_numpy()).sum()
        shares = (100 * gains / gains.sum()).reindex(variables, fill_value=0.0)
        return pd.DataFrame({"variable": variables, "estimate": shares.to_numpy(float)})

    def to_frames(self) -> dict[str, pd.DataFrame]:
        return {name: frame for name, frame in vars(self).items() if name != "rates"}

    @classmethod
    def from_frames(cls, frames: Mapping[str, pd.DataFrame]) -> Self:
        return cls(frames["nodes"], frames["node_classes"], frames["pruning"], frames["rules"])

    def _by_class(self, column: str) -> Floats:
        return np.asarray(self.node_classes[column], float).reshape(len(self.nodes), -1)

    def _positions(self, predictors: pd.DataFrame) -> Integers:
        return np.searchsorted(self.nodes.node.to_numpy(), self.leaf_of(predictors))


def fit_cart(
    sample: Sample,
    *,
    seed: int,
    priors: Priors = "equal",
    prune: Pruning = "auto",
    folds: int = 10,
    min_leaf: int = 20,
    max_depth: int = 6,
    rated: bool = False,
) -> Cart:
    """Return a tree grown on Gini impurity and pruned on misclassification, both under `priors`.

    `prune` is "cv" (the smallest tree within one standard error of the least cross-validated
    error), "validation" (grown on 70% of the rows, and the least error on the others), a fixed
    cp, or "auto": "cv" up to 100,000 rows and "validation" beyond, with no split at all
    unless the least error is clearly below the root's.
    """
    _check(prune, folds, min_leaf, max_depth)
    if is_guarded := prune == "auto":
        prune = "cv" if len(sample) <= MOST_ROWS_FOR_CV else "validation"
    coded, shares = Coded.of(sample), class_priors(priors, sample.classes)
    is_folded = prune == "cv" or (rated and prune != "validation")
    held = _held_out(sample, "cv" if is_folded else prune, folds, step_seed(seed, "pruning"))
    used = ~held[0] if prune == "validation" else np.ones(len(sample), bool)
    fit = partial(Nested.fit, coded, weights=sample.weights, priors=shares)
    parts = [used, *(~rows for rows in held if is_folded)]
    jobs = [partial(fit, rows, limits=Limits(min_leaf, max_depth)) for rows in parts]
    tree, *fold_trees = run_all(jobs, "Growing trees")
    pruning = tree.sequence().assign(held_out_error=np.nan, std_error=np.nan)
    trials = list(zip(fold_trees or [tree], held, strict=False))
    cps = typical_cps(pruning.cp.to_numpy())
    if isinstance(prune, str):
        cluster = cluster_numbers(sample)
        errors, margins = held_out_errors(coded, trials, cps, sample.weights, shares, cluster)
        pruning = pruning.assign(held_out_error=errors, std_error=margins)
        chosen = smallest_within(errors, margins * (prune == "cv"))
        margins = margins * np.sqrt(design_effect(sample, "contrasts"))
        chosen *= not is_guarded or beats_the_root(errors, margins)
    else:
        chosen = int((pruning.cp > prune).sum())
    pruning["chosen"] = pruning.index == chosen
    pruning["method"] = prune if isinstance(prune, str) else "fixed"
    nodes, classes = describe_nodes(tree, pruning.cp[chosen], coded, sample, used)
    rates = None
    if rated:
        node = leaf_of(nodes, sample.predictors)
        rates = cross_validated_rates(sample, coded, node, trials, cps[chosen])
    return Cart(nodes, classes, pruning, leaf_rules(nodes, sample.predictors), rates)


def class_priors(priors: Priors, classes: list[str]) -> Floats | None:
    """Return the prior of each class, or None for the data's own shares."""
    if priors in ("equal", "data"):
        return np.full(len(classes), 1 / len(classes)) if priors == "equal" else None
    named = {level_name(k): v for k, v in priors.items()} if isinstance(priors, Mapping) else {}
    if set(named) != set(classes) or not all(0 < share < np.inf for share in named.values()):
        raise DataError(
            f'priors is {priors!r}. It must be "equal", "data", or a mapping with a number above '
            f"zero for each of {listed(classes)}."
        )
    return np.array([named[name] / sum(named.values()) for name in classes])


def _check(prune: Pruning, folds: int, min_leaf: int, max_depth: int) -> None:
    if not (prune in ("auto", "cv", "validation") if isinstance(prune, str) else prune >= 0):
        raise DataError(
            f'prune is {prune!r}. It must be "auto", "cv", "validation", or a cp of 0 or more.'
        )
    if folds < 2 or min_leaf < 1 or not 1 <= max_depth <= 30:
        raise DataError(
            f"folds is {folds}, min_leaf {min_leaf} and max_depth {max_depth}. A tree needs at "
            "least 2 folds, at least 1 row a leaf, and a depth from 1 to 30."
        )


def _held_out(sample: Sample, prune: Pruning, folds: int, seed: int) -> list[Mask]:
    if prune == "cv":
        parts = [test for _, test in splits.folds(sample, folds, seed)]
    else:
        parts = [splits.holdout(sample, VALIDATION_SHARE, seed)[1]] if prune == "validation" else []
    return [np.bincount(rows, minlength=len(sample)) > 0 for rows in parts]
