"""The model that does nothing: every row gets the training rows' class shares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import Sample


@dataclass(frozen=True)
class Constant:
    shares: Floats

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        return np.tile(self.shares, (len(predictors), 1))


def class_shares(sample: Sample) -> Floats:
    """Return each class's share of the weight."""
    totals = np.bincount(sample.y, sample.weights, len(sample.classes))
    return np.asarray(totals / totals.sum())


def fit_constant(sample: Sample, *, seed: int) -> Constant:
    return Constant(class_shares(sample))
