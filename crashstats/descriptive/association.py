"""Tests of association between one variable and the outcome, chosen as gtsummary chooses them.

Each returns columns for a frame, with the test's name in `method`, or nothing when fewer than
two levels or two classes have rows.
"""

from typing import Any

import numpy as np
from scipy import special

from crashstats.core.crosstab import Crosstab, mid_ranks
from crashstats.core.design import Floats, Survey
from crashstats.inference.few_clusters import FEW, FEWEST, allowance, effective_clusters
from crashstats.inference.variance import design_df, group_covariance
from crashstats.inference.wald import chi_square, f_test, wald_statistic
from crashstats.parallel import importing

DRAWS = 9_999


def independence_test(counts: Floats, seed: int) -> dict[str, Any]:
    """Return Pearson's test without Yates' correction, or Fisher's if an expected count is < 5."""
    table = _occupied(counts)
    if min(table.shape) < 2:
        return {}
    if _expected(table).min() >= 5:
        df = (table.shape[0] - 1) * (table.shape[1] - 1)
        return chi_square(_pearson(table), df, "Pearson's chi-square test")
    with importing:
        from scipy.stats import fisher_exact

    if table.shape == (2, 2):
        return {"p_value": fisher_exact(table.astype(int)).pvalue, "method": "Fisher's exact test"}
    method = f"Fisher's test by Monte Carlo ({DRAWS:,} seeded draws)"
    return {"p_value": _simulated_fisher(table, seed), "method": method}


def pearson_p(table: Floats) -> float:
    """Return the p of Pearson's test, of a table with no empty row or column."""
    return float(special.chdtrc((table.shape[0] - 1) * (table.shape[1] - 1), _pearson(table)))


def design_test(table: Crosstab, levels: int, survey: Survey, covariance: Floats) -> dict[str, Any]:
    """Return Rao and Scott's test of a table's first `levels`, given all its cells' covariance.

    A level whose rows crowd into few clusters would pass for precise, so it is left out. If that
    leaves no two levels, the test takes the allowance for few clusters instead. A level in under 20
    clusters, and under a third of them, also bounds the degrees of freedom.
    """
    clusters = effective_clusters(survey, table.code, len(table.weights))
    tested = (np.arange(len(clusters)) < levels) & (clusters > 0)
    total, squares = (np.bincount(table.code, survey.weights**p, len(clusters)) for p in (1, 2))
    clusters = np.where(2 * clusters * squares <= total**2, clusters, np.inf)
    kept = tested & (clusters >= FEW)
    kept = kept if kept.sum() > 1 else tested & (clusters >= FEWEST)
    fewest = clusters[kept].min(initial=np.inf)
    factor, df = allowance(fewest, design_df(survey.take(kept[table.code])))
    if fewest < min(2 * FEW, len(survey.cluster_stratum) / 3):
        df = np.minimum(df, fewest - 1)
    cells = np.repeat(kept, table.weights.shape[1])
    test = rao_scott_test(
        table.weights[kept], covariance[np.ix_(cells, cells)] * factor**2, float(df)
    )
    if test and (tested & ~kept).any():
        test["method"] += ", without the levels in few clusters"
    return test


def rao_scott_test(weights: Floats, covariance: Floats, df: float) -> dict[str, Any]:
    """Return Pearson's test with the second-order correction, as an F test.

    `covariance` is that of the cells' weighted totals, row by row. Source: Rao and Scott (1984),
    Annals of Statistics 12, 46-60.
    """
    table = _occupied(weights)
    if min(table.shape) < 2:
        return {}
    kept = np.outer(weights.any(axis=1), weights.any(axis=0)).ravel()
    shares = table.ravel() / table.sum()
    contrasts = np.kron(*(np.diff(np.eye(size), axis=1) for size in table.shape))
    scaled = contrasts * np.divide(1, shares, out=np.zeros_like(shares), where=shares > 0)[:, None]
    to_shares = (scaled - shares @ scaled) / table.sum()
    spread = to_shares.T @ covariance[np.ix_(kept, kept)] @ to_shares
    effects = np.linalg.pinv(contrasts.T @ scaled, rcond=1e-13, hermitian=True) @ spread
    trace = np.trace(effects)
    if not trace > 1e-14:
        return {}
    size = trace**2 / (effects * effects.T).sum()
    return f_test(_pearson(table / table.sum()) / trace, size, size * df, "Rao-Scott F test")


def cramers_v(weights: Floats) -> float:
    """Return the root of Pearson's statistic over its greatest possible value."""
    table = _occupied(weights)
    if min(table.shape) < 2:
        return np.nan
    return float(np.sqrt(_pearson(table / table.sum()) / (min(table.shape) - 1)))


def rank_test(counts: Floats) -> dict[str, Any]:
    """Return Wilcoxon's rank-sum test for two classes, and Kruskal and Wallis's for more.

    `counts` has a row for each distinct value, in order. Ties are allowed for.
    """
    table = _occupied(counts)
    if min(table.shape) < 2:
        return {}
    ties, sizes, n = table.sum(axis=1), table.sum(axis=0), table.sum()
    ranks = n * (mid_ranks(ties) - 0.5)
    sums, spread = ranks @ table, ties @ ranks**2 / (n - 1)
    if len(sizes) > 2:
        return chi_square((sums**2 / sizes).sum() / spread, len(sizes) - 1, "Kruskal-Wallis test")
    if sizes.max() < 50 and ties.max() == 1:
        with importing:
            from scipy.stats import mannwhitneyu

        p_value = mannwhitneyu(*(ranks[column > 0] for column in table.T), method="exact").pvalue
    else:
        z = max(abs(sums[0]) - 0.5, 0) / np.sqrt(spread * sizes.prod() / n)
        p_value = 2 * special.ndtr(-z)
    statistic = sums[0] + sizes.prod() / 2
    return {"statistic": statistic, "p_value": p_value, "method": "Wilcoxon rank-sum test"}


def design_rank_test(table: Crosstab, survey: Survey) -> dict[str, Any]:
    """Return the test that the classes' weighted mean ranks are equal.

    Source: Lumley and Scott (2013), Biometrika 100, 831-842.
    """
    weights = table.weights[:-1]
    if min(_occupied(weights).shape) < 2:
        return {}
    known = table.code < len(weights)
    survey, y = survey.take(known), table.y[known]
    ranks, present = mid_ranks(weights.sum(axis=1)), weights.any(axis=0)
    sizes = np.where(present, weights.sum(axis=0), 1)
    means = ranks @ weights / sizes
    spread = group_covariance(
        survey, y, len(sizes), (ranks[table.code[known]] - means[y]) / sizes[y]
    )
    contrasts = np.diff(np.eye(len(sizes))[present], axis=0)
    size = len(contrasts)
    statistic = wald_statistic(contrasts @ means, contrasts @ spread @ contrasts.T) / size
    return f_test(statistic, size, design_df(survey) - size, "design-based rank test")


def _occupied(table: Floats) -> Floats:
    return np.asarray(table[table.any(axis=1)][:, table.any(axis=0)])


def _expected(table: Floats) -> Floats:
    return np.asarray(np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum())


def _pearson(table: Floats) -> float:
    expected = _expected(table)
    return float(((table - expected) ** 2 / expected).sum())


def _simulated_fisher(table: Floats, seed: int) -> float:
    """Return the share of tables with these margins that are no likelier than this one."""
    with importing:
        from scipy.stats import random_table

    tables = random_table(table.sum(axis=1), table.sum(axis=0), seed=np.random.default_rng(seed))
    observed = special.gammaln(table + 1).sum()
    rarer = 0
    for _ in range(9):
        drawn = special.gammaln(tables.rvs(DRAWS // 9) + 1).sum(axis=(1, 2))
        rarer += int((drawn >= observed - 1e-9 - 1e-13 * observed).sum())
    return (rarer + 1) / (DRAWS + 1)
