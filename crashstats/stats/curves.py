"""ROC, precision-recall and calibration curves, thinned so that no point is one case's."""

import numpy as np
import pandas as pd

from crashstats.stats.design import Floats, Mask
from crashstats.stats.proportions import wilson
from crashstats.stats.resamples import Resamples
from crashstats.stats.scores import ranked

_POINTS = 60


def threshold_curve(event: Mask, score: Floats, weights: Floats) -> pd.DataFrame:
    """Return `false_positive_rate`, `recall` and `precision` as the threshold falls.

    The points are exact, and at most 61: the origin, then the first at or past each equal step
    along the ROC curve.
    """
    _, by_rank = ranked(event, score, weights)
    flagged = np.cumsum(by_rank, axis=0)
    with np.errstate(invalid="ignore"):
        rates = flagged / flagged[-1]
        steps = np.linspace(0, 1, _POINTS + 1)[1:].round(9)
        along = np.nan_to_num(rates, nan=1).mean(axis=1).round(9)
        kept = np.unique(np.searchsorted(along, steps))
        precision = flagged[kept, 1] / flagged[kept].sum(axis=1)
    points = np.vstack([[0, 0, np.nan], np.column_stack([rates[kept], precision])])
    return pd.DataFrame(points, columns=["false_positive_rate", "recall", "precision"])


def calibration(event: Mask, probability: Floats, resamples: Resamples) -> pd.DataFrame:
    """Return the mean `predicted` probability and the observed rate in up to ten equal bands.

    Tied rows share a band. Limits are Wilson's, on the rows that the band is worth: Kish's
    effective number, or fewer where the resamples vary more than that implies.
    """
    weights = resamples.weights
    rank, by_rank = ranked(event, -probability, weights)
    size = by_rank.sum(axis=1)
    middle = ((np.cumsum(size) - size / 2) / size.sum()).round(10)
    bands = int(np.clip(len(event) // 30, 2, 10))
    band = np.minimum(middle * bands, bands - 1).astype(int)[rank]
    totals = resamples.totals(2 * band + event, 2 * bands).reshape(-1, bands, 2)
    weight = totals[0].sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = totals[..., 1] / totals.sum(axis=2)
        variance = np.ma.masked_invalid(rates[1:]).var(axis=0).filled(np.nan)
        kish = weight**2 / np.bincount(band, weights**2, bands)
        worth = np.fmin(kish, rates[0] * (1 - rates[0]) / variance) / resamples.widening**2
        predicted = np.bincount(band, weights * probability, bands) / weight
    columns = {"n": np.bincount(band, minlength=bands), "predicted": predicted}
    frame = pd.DataFrame(columns | wilson(rates[0], worth)).drop(columns="std_error")
    return frame[weight > 0].reset_index(drop=True)
