"""Whether a tree's rules are real: their return under the bootstrap, and their held-out rates."""

from functools import partial

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.sample import Sample
from crashstats.inference.rates import against_the_rest, group_rates
from crashstats.inference.resamples import Resamples
from crashstats.models.cart.growing import Coded, Limits
from crashstats.models.cart.pruning import Nested, typical_cps
from crashstats.models.cart.rates import LEAST_OVERLAP, overlaps
from crashstats.models.cart.tree import Cart
from crashstats.parallel import run_all


def return_rates(tree: Cart, train: Sample, limits: Limits, resamples: Resamples) -> Floats:
    """Return, for each leaf, the share of bootstrap trees in which its rule returns.

    Each tree is grown on a resample, with the same priors, and pruned at the same cp. A rule
    returns if a node of that tree gives the same class to nearly the same training rows: those in
    both are at least 70% of those in either (Jaccard's index). So a threshold may move a little,
    and conditions may come in another order.
    """
    coded, leaves = Coded.of(train), tree.nodes[tree.nodes.leaf]
    leaf = np.empty(len(coded.y), np.intp)
    leaf[coded.of_row] = np.searchsorted(leaves.node, tree.leaf_of(train.predictors))
    cp = typical_cps(tree.pruning.cp.to_numpy())[tree.pruning.chosen.to_numpy()][0]
    priors = tree.node_classes.adjusted.to_numpy()[: coded.n_classes]
    fit = partial(Nested.fit, coded, weights=train.weights, priors=priors, limits=limits)
    classes = pd.Index(tree.classes).get_indexer(leaves.predicted)
    returned = partial(
        _returned, fit, resamples.unit, cp, coded.total(train.weights), leaf, classes
    )
    jobs = [partial(returned, times) for times in resamples.times.T[1:]]
    return np.asarray(np.mean(run_all(jobs, "Resampling trees"), axis=0))


def _returned(
    fit: partial[Nested],
    unit: Integers,
    cp: float,
    weights: Floats,
    leaf: Integers,
    classes: Integers,
    times: Floats,
) -> Mask:
    tree = fit(times[unit])
    overlap = overlaps(tree.grown, weights, leaf, len(classes))
    alike = (overlap >= LEAST_OVERLAP) & (tree.predicted[:, None] == classes)
    return np.asarray(alike[tree.kept(cp)].any(axis=0))


def held_out_rates(tree: Cart, test: Sample, resamples: Resamples) -> pd.DataFrame:
    """Return the rate of the last class among each leaf's test rows, against the rest."""
    leaves = tree.nodes.node[tree.nodes.leaf].to_numpy()
    leaf = np.searchsorted(leaves, tree.leaf_of(test.predictors))
    event = test.y == len(test.classes) - 1
    rates = group_rates(event, leaf, len(leaves), resamples).drop(columns="share")
    rates.insert(1, "events", np.bincount(leaf[event], minlength=len(leaves)))
    tests = [against_the_rest(event, leaf == at, resamples) for at in range(len(leaves))]
    return rates.assign(node=leaves).join(pd.DataFrame(tests))
