"""How a study makes its network: the hidden size, chosen if need be, and any resampling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from crashstats.core.sample import Sample
from crashstats.errors import DataError
from crashstats.models.constant import class_shares
from crashstats.models.perceptron.perceptron import Perceptron, fit_mlp
from crashstats.models.training import balancing
from crashstats.models.training.cross_fitting import out_of_fold, point_scores
from crashstats.seeds import step_seed

Resampling = Literal["smote", "adasyn"]
_RESAMPLERS = {"smote": balancing.smote, "adasyn": balancing.adasyn}


@dataclass(frozen=True)
class Hyperparameters:
    """A fitter. Given several `hidden` sizes, each fit chooses among them on its own rows."""

    hidden: Sequence[int] = (5,)
    penalty: float | None = None
    restarts: int = 3
    resampling: Resampling | None = None

    def __post_init__(self) -> None:
        if not self.hidden:
            raise DataError("hidden is empty. Give a number of hidden units, such as 5.")
        if self.resampling not in (None, *_RESAMPLERS):
            raise DataError(f'resampling is {self.resampling!r}. It must be "smote" or "adasyn".')

    def __call__(self, sample: Sample, *, seed: int) -> Perceptron:
        """Return the network. After resampling, its biases restore the true class shares."""
        (hidden,) = self.settled(sample, seed)[0].hidden
        rows = sample
        if self.resampling is not None:
            rows = _RESAMPLERS[self.resampling](sample, step_seed(seed, self.resampling))
        network = fit_mlp(
            rows, seed=seed, hidden=hidden, penalty=self.penalty, restarts=self.restarts
        )
        if rows is sample:
            return network
        true, fitted = class_shares(sample), class_shares(rows)
        outgoing = network.outgoing.copy()
        outgoing[0, true > 0] += np.log(true[true > 0] / fitted[true > 0])
        return replace(network, outgoing=outgoing)

    def settled(self, sample: Sample, seed: int) -> tuple[Self, pd.DataFrame | None]:
        """Return the hyperparameters with the size of least five-fold NLL, and each size's scores.

        Of sizes that tie to three decimals, the smallest wins. One size needs no scores.
        """
        sizes = sorted(set(self.hidden))
        if len(sizes) == 1:
            return replace(self, hidden=sizes), None
        rows = []
        for size in sizes:
            held_out = out_of_fold(sample, replace(self, hidden=[size]), step_seed(seed, "sizes"))
            rows.append({"hidden": size} | point_scores(sample.y, held_out, sample.weights))
        scores = pd.DataFrame(rows)
        best = sizes[scores["nll"].round(3).argmin()]
        return replace(self, hidden=[best]), scores.assign(chosen=scores["hidden"] == best)
