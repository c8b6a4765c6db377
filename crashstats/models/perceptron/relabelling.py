"""Relabelling and retraining, after Moreno-Sanfélix et al. (2026), with the labels kept apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import Sample
from crashstats.inference.resamples import Resamples
from crashstats.models.perceptron.hyperparameters import Hyperparameters
from crashstats.models.perceptron.perceptron import Perceptron
from crashstats.models.training.comparison import probabilities_of
from crashstats.models.training.cross_fitting import out_of_fold
from crashstats.scores.class_scores import overall_draws
from crashstats.scores.confusion import most_likely
from crashstats.scores.probabilities import score_range
from crashstats.scores.triage import highest

Method = Literal["out-of-fold", "in-sample"]
PAPER_RANGE = (0.55, 0.675)


def relabelled(
    sample: Sample, memberships: Floats, within: tuple[float, float] = PAPER_RANGE
) -> Sample:
    """Return the sample with the likeliest class as label, where its membership is in range."""
    top = highest(memberships)
    y = np.where((top >= within[0]) & (top <= within[1]), most_likely(memberships), sample.y)
    outcome = pd.Categorical.from_codes(y, sample.classes)
    return replace(sample, outcome=pd.Series(outcome, name=sample.outcome.name))


@dataclass(frozen=True)
class Round:
    """A `network` and the `train` rows, as labelled, that it was fitted to.

    `rewritten` is the test rows with the same rule applied. A score against them is circular.
    """

    network: Perceptron
    train: Sample
    rewritten: Sample

    def memberships(self, rows: Sample) -> Floats:
        return probabilities_of(self.network, rows.predictors)


def relabelling_rounds(
    start: Round,
    hyperparameters: Hyperparameters,
    *,
    seed: int,
    method: Method = "out-of-fold",
    within: tuple[float, float] = PAPER_RANGE,
    held_out: Floats | None = None,
) -> Iterator[Round]:
    """Yield round after round. `held_out` is the out-of-fold memberships at `start`, if known.

    Every network is fitted with `seed`. If the first was too, only the labels differ between them.
    """
    now = start
    while True:
        if method == "in-sample":
            held_out = now.memberships(now.train)
        elif held_out is None:
            held_out = out_of_fold(now.train, hyperparameters, seed)
        train, held_out = relabelled(now.train, held_out, within), None
        on_test = now.memberships(now.rewritten)
        unchanged = train.outcome.equals(now.train.outcome)
        network = now.network if unchanged else hyperparameters(train, seed=seed)
        now = Round(network, train, relabelled(now.rewritten, on_test, within))
        yield now


@dataclass(frozen=True)
class Retrained:
    """A fitter whose network is that of the last round."""

    hyperparameters: Hyperparameters
    rounds: int
    method: Method
    within: tuple[float, float]

    def __call__(self, sample: Sample, *, seed: int) -> Perceptron:
        hyperparameters = self.hyperparameters.settled(sample, seed)[0]
        start = Round(hyperparameters(sample, seed=seed), sample, sample)
        rounds = relabelling_rounds(
            start, hyperparameters, seed=seed, method=self.method, within=self.within
        )
        return next(islice(rounds, self.rounds - 1, None)).network


def round_scores(rounds: Sequence[Round], resamples: Resamples) -> pd.DataFrame:
    """Return each round's scores `against` the "recorded" and the "rewritten" test labels.

    `rounds` starts with the network of the recorded labels, and `resamples` are of its test rows.
    "gain" is the paired change in a recorded score since then, and "training" the fit to the
    round's own labels. `changed` counts the labels, of training or test rows, that differ.
    """
    first = rounds[0]
    rows: list[tuple[object, ...]] = []
    before = overall_draws(first.rewritten.y, first.memberships(first.rewritten), resamples)
    for number, now in enumerate(rounds):
        memberships = now.memberships(now.rewritten)
        recorded = overall_draws(first.rewritten.y, memberships, resamples)
        fit = np.average(
            most_likely(now.memberships(now.train)) == now.train.y, weights=now.train.weights
        )
        changed = (now.train.y != first.train.y).sum(), (now.rewritten.y != first.rewritten.y).sum()
        rows.append((number, "training", "accuracy", changed[0], fit, np.nan, np.nan))
        for against, draws, count in (
            ("recorded", recorded, 0),
            ("gain", {metric: recorded[metric] - before[metric] for metric in before}, 0),
            ("rewritten", overall_draws(now.rewritten.y, memberships, resamples), changed[1]),
        ):
            for metric, values in draws.items():
                bounds = (-1, 1) if against == "gain" else score_range(metric)
                limits = resamples.interval(values, *bounds).values()
                rows.append((number, against, metric, count, *limits))
    columns = ["round", "against", "metric", "changed", "estimate", "conf_low", "conf_high"]
    return pd.DataFrame(rows, columns=columns)
