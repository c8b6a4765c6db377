"""What each variable does to a network's answer, when it takes the values of other cases."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample, is_factor
from crashstats.models.perceptron.perceptron import Perceptron

_MOST_LEVELS = 20
_SLICES = 10


def usual_values(train: Sample) -> pd.DataFrame:
    """Return each variable's `level` or `value`, with its `share` of the weight.

    A number is represented by the middles of ten equal slices. A row with neither level nor value
    stands for unknown.
    """
    parts = [
        _usual(column, train.weights).assign(variable=name)
        for name, column in train.predictors.items()
    ]
    frame = pd.concat(parts, ignore_index=True).reindex(
        columns=["variable", "level", "value", "share"]
    )
    return frame.astype({"level": "str", "value": float})


def _usual(column: pd.Series, weights: Floats) -> pd.DataFrame:
    shares, known = pd.Series(weights / weights.sum()), column.notna().to_numpy()
    parts = [pd.DataFrame({"share": [shares[~known].sum()]})] if not known.all() else []
    if is_factor(column):
        seen = shares.groupby(column, observed=True).sum()
        parts.insert(0, pd.DataFrame({"level": list(seen.index), "share": seen.to_numpy()}))
    elif shares[known].any():
        middles = (np.arange(_SLICES) + 0.5) / _SLICES - 1e-9
        values = np.quantile(column[known], middles, weights=weights[known], method="inverted_cdf")
        slices = pd.Series(shares[known].sum() / _SLICES, values)
        parts.insert(
            0, slices.groupby(level=0).sum().rename_axis("value").reset_index(name="share")
        )
    return pd.concat(parts)


def case_effects(
    network: Perceptron, usual: pd.DataFrame, predictors: pd.DataFrame, classes: Integers
) -> pd.DataFrame:
    """Return, for each case and variable, how much that fact adds to the given class's membership.

    It is the membership, less its mean when that one fact is replaced by other cases' values.
    """
    own = _of(classes, network.predict_proba(predictors))
    replaced = _replaced(network, usual, predictors, classes)
    return pd.DataFrame({name: own - shares @ after for name, shares, after in replaced})


def _replaced(
    network: Perceptron, usual: pd.DataFrame, predictors: pd.DataFrame, classes: Integers
) -> Iterator[tuple[str, Floats, Floats]]:
    """Yield each variable, the shares of its 20 commonest values, and each one's memberships."""
    coding, incoming = network.coding, network.incoming[1:]
    sums = coding.matrix(predictors) @ incoming + network.incoming[0]
    for name, values in usual[usual["share"] > 0].groupby("variable", sort=False):
        values = values.loc[values["share"].round(9).nlargest(_MOST_LEVELS).index]
        column = (
            values["level"].astype("category") if is_factor(predictors[name]) else values["value"]
        )
        own = (coding.columns["variable"] == name).to_numpy()
        part = type(coding)(coding.columns[own])
        others = sums - part.matrix(predictors) @ incoming[own]
        after = [
            _of(classes, network.from_sums(others + shift))
            for shift in part.matrix(column.to_frame(name)) @ incoming[own]
        ]
        yield name, (values["share"] / values["share"].sum()).to_numpy(), np.array(after)


def _of(classes: Integers, probabilities: Floats) -> Floats:
    return probabilities[np.arange(len(classes)), classes]
