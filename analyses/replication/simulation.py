"""What relabelling does to a score, on simulated cases whose labels can be kept apart."""

from functools import partial

import numpy as np
import pandas as pd

from crashstats.core.sample import make_sample
from crashstats.data.examples.responsibility import FAULTS, cases
from crashstats.models.perceptron.hyperparameters import Hyperparameters
from crashstats.models.perceptron.relabelling import PAPER_RANGE, Round, relabelling_rounds
from crashstats.models.training.cross_fitting import corrected_interval, point_scores
from crashstats.models.training.splits import holdout
from crashstats.parallel import run_all
from crashstats.scores.triage import Bands
from crashstats.seeds import step_seed

from .published import CASES, VALIDATION_CASES

# The paper gives no limits. The narrow range fits its worked patterns, and the wide one takes in
# all of its two lowest bands.
RULES = {"narrow": PAPER_RANGE, "wide": (0.0, Bands().reliable)}
_KEYS = ["rule", "model", "against", "lowest", "highest"]
_LIMITS = ["estimate", "conf_low", "conf_high", "difference", "difference_low", "difference_high"]


def relabelling(simulations: int, seed: int) -> pd.DataFrame:
    """Return the mean test accuracy by `rule`, `model`, and the labels that it is scored `against`.

    `difference` is from the original network against the recorded labels, and `changed` the mean
    number of rewritten test labels. Limits are 95% t intervals over the simulated sets.
    """
    jobs = [partial(_one_set, step_seed(seed, "simulation", i)) for i in range(simulations)]
    runs, rows = pd.concat(run_all(jobs, "Simulating relabelling"), ignore_index=True), []
    for keys, run in runs.groupby(_KEYS, sort=False):
        limits = [corrected_interval(run[c], 1 / simulations) for c in ("accuracy", "difference")]
        rows.append([*keys, run["n"].mean(), run["changed"].mean(), *np.ravel(limits)])
    frame = pd.DataFrame(rows, columns=[*_KEYS, "n", "changed", *_LIMITS])
    return frame.assign(sets=simulations, cases=CASES)


def _one_set(seed: int) -> pd.DataFrame:
    """Draw cases and fit. Under each rule, relabel by the network's memberships and fit again."""
    sample = make_sample(cases(seed), "category", list(FAULTS))
    split = holdout(sample, VALIDATION_CASES / CASES, step_seed(seed, "split"))
    (train, test), hyperparameters, seed = (
        map(sample.take, split),
        Hyperparameters(),
        step_seed(seed, "mlp"),
    )
    original, rows = Round(hyperparameters(train, seed=seed), train, test), []
    before = original.memberships(test)
    for rule, within in RULES.items():
        rounds = relabelling_rounds(
            original, hyperparameters, seed=seed, method="in-sample", within=within
        )
        retrained = next(rounds)
        found = {"original": before, "retrained": retrained.memberships(test)}
        rows += [
            dict(zip(_KEYS, (rule, model, against, *within), strict=True))
            | {"n": len(y), "changed": (y != test.y).sum()}
            | point_scores(y, memberships, test.weights)
            for against, y in (("recorded", test.y), ("rewritten", retrained.rewritten.y))
            for model, memberships in found.items()
        ]
    frame = pd.DataFrame(rows)
    return frame.assign(difference=frame["accuracy"] - frame["accuracy"][0])
