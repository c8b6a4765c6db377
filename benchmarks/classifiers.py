"""The perceptron beside scikit-learn's, and the growth of the other models' cost."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

import crashstats as cs
from benchmarks import inputs
from benchmarks.records import Bench, Check, Cost, Peer, Timing
from benchmarks.timing import timed, traced
from crashstats.core.sample import make_sample
from crashstats.data.examples.responsibility import FAULTS, cases
from crashstats.models.perceptron.estimator import default_penalty
from crashstats.models.perceptron.perceptron import fit_mlp

_TRAINING_CASES, _SPLITS = 382, 5
_SAME_LOSS = 0.005


def mlp(_: Bench) -> Iterator[Timing]:
    """The peer is the fastest of the solvers that share the least validation loss."""
    seconds, loss = _over_splits(_ours)
    solvers = {name: _over_splits(partial(_theirs, name)) for name in ("lbfgs", "adam")}
    least = min(theirs for _, theirs in solvers.values())
    best = min(
        (name for name in solvers if solvers[name][1] <= least + _SAME_LOSS), key=solvers.get
    )
    check = Check(loss <= least + _SAME_LOSS, f"validation loss {loss:.3f} against {least:.3f}")
    peer = Peer(f"MLPClassifier, {best}", Cost(solvers[best][0]), check)
    yield Timing("MLP", "14 binary", _TRAINING_CASES, Cost(seconds), peer, 2, budget=Cost(0.05))


def _over_splits(fit: Callable[[pd.DataFrame, int], Any]) -> tuple[float, float]:
    """Return the mean seconds and validation loss."""
    by_split = []
    for seed in range(_SPLITS):
        rows = cases()[[*FAULTS, "category"]].sample(frac=1, random_state=seed)
        train, test = rows[:_TRAINING_CASES], rows[_TRAINING_CASES:]
        model, cost = timed(partial(fit, train, seed))
        loss = log_loss(test["category"], model.predict_proba(test[list(FAULTS)]))
        by_split.append((cost.seconds, loss))
    return tuple(np.mean(by_split, axis=0))


def _ours(train: pd.DataFrame, seed: int) -> Any:
    return fit_mlp(make_sample(train, "category"), seed=seed)


def _theirs(solver: str, train: pd.DataFrame, seed: int) -> MLPClassifier:
    """The same network and weight decay, from one start where ours takes three."""
    keys = {"batch_size": len(train), "learning_rate_init": 0.1} if solver == "adam" else {}
    keys |= {"alpha": default_penalty(len(FAULTS)), "max_iter": 2000, "random_state": seed}
    model = MLPClassifier((5,), "logistic", solver=solver, **keys)
    return model.fit(train[list(FAULTS)], train["category"])


def models(bench: Bench) -> Iterator[Timing]:
    """Whole calls, with their cross-validation and scores. They have no peer."""
    for name in ("cart", "gbdt", "mlp"):
        for size in ("crss", "10x"):
            if size in bench.sizes:
                crashes = inputs.simulated("categorical", size)
                cost = traced(partial(getattr(cs, name), crashes.frame, "y"))[1]
                yield crashes.timing(f"`cs.{name}`", cost)
