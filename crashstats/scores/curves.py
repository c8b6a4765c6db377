"""ROC, precision-recall and calibration curves, thinned so that no point is one case's."""

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Mask
from crashstats.inference.rates import group_rates
from crashstats.inference.resamples import Resamples
from crashstats.scores.probabilities import ranked

_POINTS = 60


def threshold_curve(event: Mask, score: Floats, weights: Floats) -> pd.DataFrame:
    """Return `false_positive_rate`, `recall` and `precision` as the threshold falls.

    There are 61 points, at equal steps along the ROC curve. Tied rows are flagged in proportion,
    which is the right way to join points of precision (Davis and Goadrich 2006).
    """
    _, by_rank = ranked(event, score, weights)
    flagged = np.vstack([[0, 0], np.cumsum(by_rank, axis=0)])
    steps = np.linspace(0, 1, _POINTS + 1)
    with np.errstate(invalid="ignore"):
        along = (flagged / flagged[-1]).mean(axis=1)
        others, events = (np.interp(steps, along, column) for column in flagged.T)
        points = np.column_stack(
            [others / others[-1], events / events[-1], events / (others + events)]
        )
    return pd.DataFrame(points, columns=["false_positive_rate", "recall", "precision"])


def calibration(event: Mask, probability: Floats, resamples: Resamples) -> pd.DataFrame:
    """Return the mean `predicted` probability and the observed rate in up to ten equal bands.

    Tied rows share a band. Limits are those of `group_rates`.
    """
    weights = resamples.weights
    rank, by_rank = ranked(event, -probability, weights)
    size = by_rank.sum(axis=1)
    middle = ((np.cumsum(size) - size / 2) / size.sum()).round(10)
    bands = int(np.clip(len(event) // 30, 2, 10))
    band = np.minimum(middle * bands, bands - 1).astype(int)[rank]
    weight = np.bincount(band, weights, bands)
    predicted = np.bincount(band, weights * probability, bands) / np.where(weight > 0, weight, 1)
    frame = group_rates(event, band, bands, resamples).drop(columns="share")
    frame.insert(0, "predicted", predicted)
    return frame[weight > 0].reset_index(drop=True)
