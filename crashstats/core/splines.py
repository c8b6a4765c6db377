"""Natural cubic splines, in the same basis as R's `ns`."""

import numpy as np

from crashstats.core.design import Floats
from crashstats.errors import DataError
from crashstats.parallel import importing


def spline_knots(
    values: Floats, df: int, name: str, counts: Floats | None = None
) -> tuple[float, ...]:
    """Return the range of the values, and between its ends `df` − 1 of their quantiles."""
    known, shares = np.isfinite(values), np.linspace(0, 1, df + 1)
    if not known.any():
        knots = np.zeros(2)
    elif counts is None:
        knots = np.quantile(values[known], shares)
    else:  # the same quantiles, of each value repeated
        order = np.argsort(values[known])
        ends, ordered = counts[known][order].cumsum(), values[known][order]
        places = np.column_stack([ends - counts[known][order], ends - 1]).ravel()
        knots = np.interp(shares * (ends[-1] - 1), places, np.repeat(ordered, 2))
    if knots[0] == knots[1] or knots[-2] == knots[-1] or (knots[2:] == knots[:-2]).any():
        raise DataError(
            f"{name} has too many tied values to place its knots. Give it fewer degrees of "
            "freedom, or make it a factor with C()."
        )
    return tuple(knots.tolist())


def natural_spline(values: Floats, knots: tuple[float, ...]) -> Floats:
    """Return a basis of the cubic splines that are zero at the first knot and straight outside.

    These are the B-splines' combinations with no curvature at either end.
    """
    with importing:
        from scipy.interpolate import BSpline

    ends = knots[0], knots[-1]
    padded = np.r_[[ends[0]] * 3, knots, [ends[1]] * 3]
    pieces = np.eye(len(knots) + 2)[:, 1:]
    curvature = BSpline(padded, pieces, 3)(ends, nu=2)
    basis = BSpline(padded, pieces @ np.linalg.qr(curvature.T, "complete").Q[:, 2:], 3)
    inside = np.clip(values, *ends)
    return np.asarray(basis(inside) + (values - inside)[:, None] * basis(inside, nu=1))
