"""The one rule for what prose may name as a finding.

A finding survives Holm's (1979) allowance for the number looked at, rests on at least ten events
and ten non-events on each side, and is a contrast that occurs in the data.
"""

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Mask

FEWEST_EVENTS, LEVEL = 10, 0.05
_CAUTIONS = np.array([None, "few events", "no overlap"])


def highlighted(
    frame: pd.DataFrame, looked_at: pd.Series | bool = True, barred: tuple[Mask, str] | None = None
) -> pd.DataFrame:
    """Return the frame with `caution` and `highlight`. The rows `looked_at` are one family.

    A row's p is its `p_value`, or else is read from its interval. `fewest_events` and `overlap`
    are heeded where the frame has them. `barred` are rows with a caution of their own.
    """
    p_values = np.array(frame["p_value"] if "p_value" in frame else _from_interval(frame), float)
    few = np.less(np.asarray(frame.get("fewest_events", np.inf), float), FEWEST_EVENTS)
    apart = np.equal(np.asarray(frame.get("overlap", True)), False)
    reason = np.broadcast_to(np.where(few, 1, 2 * apart), len(frame))
    highlight = survives(np.where(looked_at, p_values, np.nan), reason == 0)
    caution = _CAUTIONS[reason]
    if barred is not None:
        caution[barred[0]], highlight[barred[0]] = barred[1], False
    return frame.assign(caution=pd.array(caution, "str"), highlight=highlight)


def highlighted_by(
    frame: pd.DataFrame, by: str, looked_at: pd.Series | bool = True
) -> pd.DataFrame:
    """Return `highlighted`, with a family for each value of a column."""
    chosen = pd.Series(looked_at, frame.index)
    parts = [highlighted(own, chosen[own.index]) for _, own in frame.groupby(by, sort=False)]
    return pd.concat(parts).loc[frame.index] if parts else frame.assign(highlight=False)


def agree(first: pd.DataFrame, second: pd.DataFrame) -> Mask:
    """Return where two estimates' intervals lie on the same side of zero, and meet."""
    low, high = (np.array([f[key] for f in (first, second)]) for key in ("conf_low", "conf_high"))
    same_side = (low > 0).all(axis=0) | (high < 0).all(axis=0)
    return np.asarray(same_side & (low.max(axis=0) <= high.min(axis=0)))


def survives(p_values: Floats, usable: Mask) -> Mask:
    """Return which pass Holm's steps. One that is not `usable` counts, and fails. NaN is no test.

    statsmodels' own function collects garbage at each call, which outlasts a fit.
    """
    tested = ~np.isnan(p_values)
    order = np.argsort(p_values := np.where(usable | ~tested, p_values, 1), kind="stable")
    passed = p_values[order] * (tested.sum() - np.arange(len(order))) < LEVEL
    return np.asarray(np.logical_and.accumulate(passed)[np.argsort(order)])


def _from_interval(frame: pd.DataFrame) -> Floats:
    """Return the normal p that matches the 95% limit on the side of zero."""
    estimate = frame["estimate"].to_numpy(float)
    reach = np.where(estimate > 0, estimate - frame["conf_low"], frame["conf_high"] - estimate)
    z = special.ndtri(0.975) * np.abs(estimate) / np.where(reach > 0, reach, np.nan)
    return np.asarray(2 * special.ndtr(-z))
