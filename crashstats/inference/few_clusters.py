"""The allowance for a level that lies in few clusters, whose linearised error is too small.

With k effective clusters, under ten, the variance is multiplied by k / (k − 1) and Student's t has
k − 1 degrees of freedom. Under 1.5 there is no interval. `std_error` is never changed.
"""

import numpy as np
from scipy import sparse

from crashstats.core.crosstab import share
from crashstats.core.design import Floats, Integers, Survey

FEW, FEWEST = 10, 1.5


def effective_clusters(survey: Survey | None, group: Integers, size: int) -> Floats:
    """Return (Σw)² / Σw² over each group's cluster totals, or infinity without a design."""
    if survey is None:
        return np.full(size, np.inf)
    totals, clusters = survey.weights, len(survey.cluster_stratum)
    if survey.design.clusters is not None and size * clusters < 1 << 20:
        totals = np.bincount(group * clusters + survey.cluster, totals, size * clusters).astype(
            float
        )
        group = np.repeat(np.arange(size), clusters)
    elif survey.design.clusters is not None:
        cells = sparse.csr_array((totals, (group, survey.cluster))).tocoo()
        totals, group = cells.data, cells.row
    sums, squares = (np.bincount(group, totals**power, size).astype(float) for power in (1, 2))
    return np.nan_to_num(share(sums**2, squares)).round(9)


def allowance(clusters: Floats | float, df: Floats | float) -> tuple[Floats, Floats]:
    """Return the factor on a standard error, or NaN for no interval, and the degrees of freedom."""
    few, k = np.less(clusters, FEW), np.clip(clusters, FEWEST, FEW)
    factor = np.where(np.less(clusters, FEWEST), np.nan, np.where(few, np.sqrt(k / (k - 1)), 1))
    return factor, np.where(few, np.minimum(k - 1, df), df)
