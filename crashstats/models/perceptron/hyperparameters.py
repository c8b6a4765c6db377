"""How a study makes its network: its shape, chosen if need be, and any resampling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from crashstats.core.sample import Sample
from crashstats.errors import DataError, listed
from crashstats.models.constant import class_shares
from crashstats.models.perceptron.memberships import TRANSFERS
from crashstats.models.perceptron.perceptron import Perceptron, fit_mlp
from crashstats.models.training import balancing
from crashstats.models.training.cross_fitting import out_of_fold, point_scores
from crashstats.seeds import step_seed

Resampling = Literal["smote", "adasyn"]
_RESAMPLERS = {"smote": balancing.smote, "adasyn": balancing.adasyn}


@dataclass(frozen=True)
class Hyperparameters:
    """A fitter. Given several shapes, each fit chooses among them on its own rows."""

    hidden: Sequence[int] = (5,)
    penalty: float | None = None
    restarts: int = 3
    resampling: Resampling | None = None
    layers: Sequence[int] = (1,)
    transfer: Sequence[str] = ("logistic",)

    def __post_init__(self) -> None:
        if not self.hidden:
            raise DataError("hidden is empty. Give a number of hidden units, such as 5.")
        if not self.layers or set(self.layers) - {1, 2, 3}:
            raise DataError(f"layers is {self.layers!r}. Give 1, 2 or 3, or a list of them.")
        if not self.transfer or set(self.transfer) - set(TRANSFERS):
            raise DataError(f"transfer is {self.transfer!r}. It may be {listed(TRANSFERS)}.")
        if self.resampling not in (None, *_RESAMPLERS):
            raise DataError(f'resampling is {self.resampling!r}. It must be "smote" or "adasyn".')

    def __call__(self, sample: Sample, *, seed: int) -> Perceptron:
        """Return the network. After resampling, its biases restore the true class shares."""
        (shape,) = self.settled(sample, seed)[0].shapes
        rows = sample
        if self.resampling is not None:
            rows = _RESAMPLERS[self.resampling](sample, step_seed(seed, self.resampling))
        network = fit_mlp(rows, seed=seed, penalty=self.penalty, restarts=self.restarts, **shape)
        if rows is sample:
            return network
        true, fitted = class_shares(sample), class_shares(rows)
        outgoing = network.outgoing.copy()
        outgoing[0, true > 0] += np.log(true[true > 0] / fitted[true > 0])
        return replace(network, outgoing=outgoing)

    @property
    def shapes(self) -> list[dict[str, Any]]:
        """Every combination, the fewest layers and then the fewest units first."""
        every = product(
            sorted(set(self.layers)), sorted(set(self.hidden)), dict.fromkeys(self.transfer)
        )
        return [dict(zip(("layers", "hidden", "transfer"), one, strict=True)) for one in every]

    def settled(self, sample: Sample, seed: int) -> tuple[Self, pd.DataFrame | None]:
        """Return the hyperparameters with the shape of least five-fold NLL, and each one's scores.

        Of shapes that tie to three decimals, the first wins. One shape needs no scores.
        """
        if len(self.shapes) == 1:
            return self, None
        each = [
            replace(
                self, layers=[one["layers"]], hidden=[one["hidden"]], transfer=[one["transfer"]]
            )
            for one in self.shapes
        ]
        held_out = (out_of_fold(sample, fit, step_seed(seed, "sizes")) for fit in each)
        scores = pd.DataFrame(point_scores(sample.y, own, sample.weights) for own in held_out)
        best = scores["nll"].round(3).argmin()
        return each[best], pd.DataFrame(self.shapes).join(scores).assign(
            chosen=scores.index == best
        )
