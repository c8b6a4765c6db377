"""Each leaf's rates among rows that took no part in finding its rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.rates import against_the_rest, rate
from crashstats.inference.resamples import Resamples
from crashstats.models.cart.growing import Coded, Grown
from crashstats.models.cart.pruning import Nested

LEAST_OVERLAP = 0.7  # of two nodes that have the same rule
# The folds' rules differ a little, and the leaf exists because of these same rows. In simulations
# that raised the variance of its rate by a third to a half.
_INFLATION = 1.5


def overlaps(grown: Grown, weights: Floats, leaf: Integers, leaves: int) -> Floats:
    """Return Jaccard's index of each node with each of another tree's leaves, in distinct rows."""
    both = grown.totals(weights, leaf, leaves)
    either = both.sum(axis=1, keepdims=True) + both[0] - both
    return np.asarray((both / np.where(either > 0, either, 1)).round(10))


def cross_validated_rates(
    sample: Sample, coded: Coded, node: Integers, trials: Sequence[tuple[Nested, Mask]], cp: float
) -> pd.DataFrame:
    """Return each class's rate for each leaf, given each row's `node`.

    In each fold, the pruned tree's node that is most like the leaf stands for its rule, and that
    node's held-out rows are counted. A rule that under half of the folds find has no rate.
    """
    nodes, of_row = np.unique(node, return_inverse=True)
    leaf = np.empty(len(coded.y), np.intp)
    leaf[coded.of_row] = of_row
    counted, found = np.zeros((len(nodes), len(sample)), bool), np.zeros(len(nodes))
    for tree, held in trials:
        alike = overlaps(tree.grown, coded.total(sample.weights * ~held), leaf, len(nodes))
        alike *= tree.kept(cp)[:, None]
        for at in np.flatnonzero(alike.max(axis=0) >= LEAST_OVERLAP):
            inside = tree.grown.below(int(alike[:, at].argmax()))[tree.grown.leaf_of]
            counted[at] |= inside[coded.of_row] & held
            found[at] += 1 / len(trials)
    resamples, rows = Resamples.draw(sample, 0, 1), []
    effects = {kind: _INFLATION * effect for kind, effect in resamples.design_effects.items()}
    resamples = replace(resamples, design_effects=effects)
    for number, among in zip(nodes, counted & (found.round(10) >= 0.5)[:, None], strict=True):
        for k, level in enumerate(sample.classes):
            own, test = (f(sample.y == k, among, resamples) for f in (rate, against_the_rest))
            rows.append({"node": number, "level": level, "n_held_out": own["n"]} | own | test)
    return pd.DataFrame(rows).drop(columns=["n", "share"])
