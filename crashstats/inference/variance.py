"""Design-based variance by Taylor linearisation, with clusters drawn with replacement.

Source: Binder (1983), International Statistical Review 51, 279-292.
"""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from crashstats.core.design import Floats, Integers, Survey
from crashstats.core.matrices import Matrix, gram, product, row_blocks
from crashstats.errors import DataError, listed


def covariance(survey: Survey, of_row: Integers, matrix: Matrix, factors: Floats) -> Floats:
    """Return the covariance of the weighted total of `factors[row] ⊗ matrix[of_row[row]]`.

    Clusters with no row in `survey` count with a total of zero, so a subgroup keeps the whole
    design. A stated design effect multiplies the result.
    """
    scores = factors * survey.weights[:, None]
    clusters = np.bincount(survey.cluster_stratum)
    scale = _stratum_scale(survey, clusters)
    stratum = survey.cluster_stratum[survey.cluster]
    if survey.design.clusters is None:
        total = _row_squares(scores, of_row, matrix, scale[stratum])
    else:
        total = _squares(scores, of_row, matrix, survey.cluster, scale[survey.cluster_stratum])
    total -= _squares(scores, of_row, matrix, stratum, scale / clusters)
    if survey.design.lonely == "adjust" and (clusters == 1).any():
        total += _about_grand_mean(scores, of_row, matrix, stratum, clusters)
    return total * survey.effect


def group_covariance(
    survey: Survey, group: Integers, size: int, values: Floats | None = None
) -> Floats:
    """Return the covariance of the groups' weighted totals of `values`, or of their sizes."""
    factors = np.ones(len(group)) if values is None else values
    return covariance(survey, group, np.eye(size), factors[:, None])


def standard_errors(variances: Floats) -> Floats:
    """Return square roots. A variance of zero can come out just below it, by rounding."""
    return np.sqrt(np.maximum(variances, 0))


def group_df(survey: Survey, group: Integers, size: int) -> Floats:
    """Return, for each group, the clusters that hold its rows less the strata that do."""
    weighted = survey.weights > 0
    group, cluster = group[weighted], survey.cluster[weighted]
    if survey.design.clusters is not None:
        cluster, group = np.divmod(pd.unique(cluster * size + group), size)
    strata = pd.unique(survey.cluster_stratum[cluster] * size + group) % size
    return (np.bincount(group, minlength=size) - np.bincount(strata, minlength=size)).astype(float)


def design_df(survey: Survey | None) -> float:
    """Return clusters less strata, as R's `degf` does, or infinity without a design."""
    if survey is None:
        return np.inf
    return float(group_df(survey, np.zeros(len(survey.weights), np.intp), 1)[0])


def design_columns(survey: Survey | None) -> dict[str, Any]:
    """Return the columns in which a frame records its design, for the notes of its table."""
    if survey is None:
        return {"design": "none", "design_df": np.nan, "design_effect": np.nan}
    design = survey.design
    parts = [part for part in ("weights", "strata", "clusters") if getattr(design, part)]
    return {
        "design": " ".join(parts) or "rows",
        "design_df": design_df(survey),
        "design_effect": survey.effect,
    }


def _stratum_scale(survey: Survey, clusters: Integers) -> Floats:
    lonely = clusters == 1
    rule = survey.design.lonely
    if lonely.all():
        raise DataError(
            "No stratum has more than one cluster, so no variance can be estimated. "
            "Check the strata and clusters of the design."
        )
    if lonely.any() and rule == "fail":
        names = listed(np.array(survey.stratum_names)[lonely])
        raise DataError(
            f'These strata of "{survey.design.strata}" have only one cluster: {names}. Merge each '
            'with a similar stratum, or set lonely to "adjust", "average" or "certainty".'
        )
    scale = np.where(lonely, 0, clusters / np.maximum(clusters - 1, 1))
    return np.asarray(scale / (1 - lonely.mean()) if rule == "average" else scale)


def _sums(scores: Floats, of_row: Integers, size: int, group: Integers, count: int) -> list[Matrix]:
    """Return each column of scores, summed into a table of groups by patterns."""
    if count * size > 1 << 18:
        return [sparse.csr_array((s, (group, of_row)), shape=(count, size)) for s in scores.T]
    cell = group * size + of_row
    return [np.bincount(cell, s, count * size).reshape(count, size) for s in scores.T]


def _squares(
    scores: Floats, of_row: Integers, matrix: Matrix, group: Integers, scale: Floats
) -> Floats:
    """Return the sum over groups of `scale[group]` times the outer square of its total."""
    sums = _sums(scores, of_row, matrix.shape[0], group, len(scale))
    width = len(sums) * matrix.shape[1]
    result = np.zeros((width, width))
    for rows in row_blocks(len(scale), width):
        totals = np.hstack([product(part[rows], matrix) for part in sums])
        result += totals.T @ (totals * scale[rows, None])
    return result


def _row_squares(scores: Floats, of_row: Integers, matrix: Matrix, scale: Floats) -> Floats:
    count, size = matrix.shape[0], scores.shape[1]
    weights = np.empty((count, size, size))
    for j, k in combinations_with_replacement(range(size), 2):
        products = scale * scores[:, j] * scores[:, k]
        weights[:, j, k] = weights[:, k, j] = np.bincount(of_row, products, count)
    return gram(matrix, weights)


def _about_grand_mean(
    scores: Floats, of_row: Integers, matrix: Matrix, stratum: Integers, clusters: Integers
) -> Floats:
    """Return the squared distances of the lonely clusters' totals from the mean of all."""
    sums = _sums(scores, of_row, matrix.shape[0], stratum, len(clusters))
    totals = np.hstack([product(part, matrix) for part in sums])
    distances = totals[clusters == 1] - totals.sum(axis=0) / clusters.sum()
    return np.asarray(distances.T @ distances)
