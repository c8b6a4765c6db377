"""The multilayer perceptron on typed predictors, held as plain numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import Sample
from crashstats.errors import DataError
from crashstats.models.counted import Counted
from crashstats.models.indicators import Indicators
from crashstats.models.perceptron.memberships import memberships
from crashstats.models.perceptron.other_shapes import fit_layers
from crashstats.parallel import importing
from crashstats.seeds import step_seed

MOST_HIDDEN = 50
_MOST_WEIGHTS = 1_250  # in the hidden layer: a step solves a system of this size
_ROWS = (5_000, 100_000)
_WORK = 8_000_000  # products of inputs and of units, over all rows, in one step
_PROBE_ROWS = 5_000


@dataclass(frozen=True)
class Perceptron:
    """`incoming` is inputs by hidden units, and `outgoing` units by classes. Biases come first.

    `between` has the weights into each further hidden layer.
    """

    coding: Indicators
    incoming: Floats
    outgoing: Floats
    between: tuple[Floats, ...] = ()
    transfer: str = "logistic"

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        return self.from_sums(self.coding.matrix(predictors) @ self.incoming[1:] + self.incoming[0])

    def from_sums(self, sums: Floats) -> Floats:
        return memberships(sums, [*self.between, self.outgoing], self.transfer)

    def to_frames(self) -> dict[str, pd.DataFrame]:
        """Return `inputs`, and `weights` from each `source` (0 is the bias) to each `target`."""
        further = {f"hidden {at}": layer for at, layer in enumerate(self.between, 2)}
        layers = {"hidden": self.incoming, **further, "output": self.outgoing}
        weights = pd.DataFrame(
            [
                (layer, source, target + 1, value)
                for layer, matrix in layers.items()
                for (source, target), value in np.ndenumerate(matrix)
            ],
            columns=["layer", "source", "target", "weight"],
        )
        return {"inputs": self.coding.columns, "weights": weights.assign(transfer=self.transfer)}

    @classmethod
    def from_frames(cls, frames: Mapping[str, pd.DataFrame]) -> Self:
        weights = frames["weights"].set_index(["layer", "source", "target"])["weight"]
        names = frames["weights"]["layer"].unique()
        first, *between, last = (weights[name].unstack().to_numpy(float) for name in names)
        transfer = frames["weights"].get("transfer", ["logistic"])[0]  # format 1 has no other
        return cls(Indicators(frames["inputs"]), first, last, tuple(between), transfer)


def fit_mlp(
    sample: Sample,
    *,
    seed: int,
    hidden: int = 5,
    penalty: float | None = None,
    restarts: int = 3,
    layers: int = 1,
    transfer: str = "logistic",
) -> Perceptron:
    """Return the network that `MarquardtClassifier` fits to the sample's distinct rows.

    With more `layers`, or another `transfer` function, scikit-learn fits it.

    Work is bounded. Past 1,250 weights in the hidden layer, the rarest levels get no input of
    their own. Past 100,000 distinct rows, or fewer if they are wide, a sample of them is used.
    """
    with importing:
        from crashstats.models.perceptron.estimator import MarquardtClassifier, default_penalty

    _check(hidden, penalty, restarts)
    counted = Counted.of(sample)
    probe = counted.at_most(_PROBE_ROWS, step_seed(seed, "probe"))
    coding = _commonest(Indicators.learn(counted.predictors), counted, _MOST_WEIGHTS // hidden)
    most = _affordable_rows(coding, probe, hidden) if probe is not counted else _PROBE_ROWS
    counted = counted.at_most(most, step_seed(seed, "rows"))
    if (layers, transfer) != (1, "logistic"):
        inputs = coding.matrix(counted.predictors)
        decay = penalty or default_penalty(inputs.shape[1])
        shape = (hidden,) * layers, transfer
        first, *between, last = fit_layers(inputs, counted.counts, *shape, decay, restarts, seed)
        return Perceptron(coding, first, last, tuple(between), transfer)
    fit = MarquardtClassifier(hidden, penalty=penalty, restarts=restarts, random_state=seed)
    fit.fit_counts(coding.matrix(counted.predictors), counted.counts)
    first, last = map(np.vstack, zip(fit.intercepts_, fit.coefs_, strict=True))
    return Perceptron(coding, first, last)


def _check(hidden: int, penalty: float | None, restarts: int) -> None:
    if hidden not in range(1, MOST_HIDDEN + 1):
        raise DataError(f"hidden is {hidden!r}. It must be a whole number from 1 to {MOST_HIDDEN}.")
    if restarts not in range(1, 101):
        raise DataError(f"restarts is {restarts!r}. It must be a whole number from 1 to 100.")
    if penalty is not None and not 0 < penalty < np.inf:
        raise DataError(f"penalty is {penalty!r}. It must be above zero, such as 1.")


def _commonest(coding: Indicators, counted: Counted, most: int) -> Indicators:
    """Return the coding with at most that many columns: the numbers, then the commonest levels."""
    if len(coding.columns) <= most:
        return coding
    cases = pd.Series(counted.counts.sum(axis=1), counted.predictors.index)
    by_level = {
        name: cases.groupby(column, observed=False).sum()
        for name, column in counted.predictors.select_dtypes("category").items()
    }
    sizes = [
        by_level[name][level] if role == "level" else np.inf
        for name, role, level, _ in coding.columns.itertuples(index=False)
    ]
    kept = np.sort(np.argsort(-np.round(sizes, 6), kind="stable")[:most])
    return Indicators(coding.columns.iloc[kept].reset_index(drop=True))


def _affordable_rows(coding: Indicators, probe: Counted, hidden: int) -> int:
    with importing:
        from crashstats.models.perceptron.loss import products_per_row

    inputs = coding.matrix(probe.predictors)
    products = min(products_per_row(inputs != np.median(inputs, axis=0)))
    work = products + hidden * (hidden + 1) * (probe.counts.shape[1] - 1)
    return int(np.clip(_WORK / work, *_ROWS))
