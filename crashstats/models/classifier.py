"""What every fitted model offers."""

from collections.abc import Collection, Iterable
from typing import Protocol

import pandas as pd

from crashstats.core.design import Floats
from crashstats.errors import DataError, suggestion


class Classifier(Protocol):
    """A fitted model, as each `fit_<model>(sample, *, seed, ...)` returns it."""

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        """Return a row for each row of typed predictors, and a column for each outcome class.

        Probabilities refer to the training rows' own class shares, whatever priors were used.
        """
        ...


def require_settings(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise DataError(f'"{name}" is not a setting of this model. {suggestion(name, known)}')
