"""Products of model matrices, a block of rows at a time, so that memory stays small."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import sparse

from crashstats.core.design import Floats, Mask

type Matrix = Any  # a NumPy array when small, and a SciPy CSR array when large
DENSE_CELLS = 1 << 23
_BLOCK_CELLS = 1 << 16
_WIDE = 100


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())


def product(left: Matrix, right: Matrix) -> Floats:
    """Return `left @ right`, dense. SciPy would first copy a column-major `right` whole."""
    if isinstance(right, np.ndarray) and not isinstance(left, np.ndarray) and right.flags.fnc:
        return np.column_stack([left @ column for column in right.T])
    return dense(left @ right)


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(_BLOCK_CELLS // max(width, 1), 1024)
    return (slice(start, start + step) for start in range(0, rows, step))


def gram(matrix: Matrix, weights: Floats) -> Floats:
    """Return the sum over rows of `weights[row] ⊗ x x'`, each `weights[row]` being symmetric."""
    size, width = weights.shape[1], matrix.shape[1]
    total = np.zeros((size, width, size, width))
    pairs = list(combinations_with_replacement(range(size), 2))
    for rows in row_blocks(matrix.shape[0], width if isinstance(matrix, np.ndarray) else 1):
        block = matrix[rows]
        for j, k in pairs:
            total[j, :, k] += _weighted_square(block, weights[rows, j, k, None])
    for j, k in pairs:
        total[k, :, j] = total[j, :, k].T
    return total.reshape(size * width, size * width)


def _weighted_square(block: Matrix, column: Floats) -> Floats:
    if isinstance(block, np.ndarray) and column.min() >= 0:
        rooted = block * np.sqrt(column)  # a matrix times itself takes half the work
        return np.asarray(rooted.T @ rooted)
    return dense(block.T @ (block * column))


def compressed(matrix: Matrix) -> Matrix:
    """Return a matrix as a sparse one, if it is wide and so empty that products will be quicker."""
    if not isinstance(matrix, np.ndarray) or matrix.shape[1] < _WIDE:
        return matrix
    return sparse.csr_array(matrix) if np.count_nonzero(matrix) < matrix.size / 12 else matrix


def quadratic_forms(matrix: Matrix, inner: Floats) -> Floats:
    """Return `x' inner[j, k] x` for each row, and each pair of the blocks of `inner`."""
    count, width = matrix.shape
    size = len(inner) // width
    blocks = inner.reshape(size, width, size, width)
    forms = np.empty((count, size, size))
    for rows in row_blocks(count, width):
        block = matrix[rows]
        values = dense(block)
        for j, k in combinations_with_replacement(range(size), 2):
            form = np.einsum("ij,ij->i", block @ blocks[j, :, k], values)
            forms[rows, j, k] = forms[rows, k, j] = form
    return forms


def inverse(symmetric: Floats) -> Floats:
    """Return the inverse of a positive definite matrix, whatever the units of its columns."""
    scale = np.sqrt(np.diag(symmetric))
    units = np.outer(scale, scale)
    return np.asarray(np.linalg.inv(symmetric / units) / units)


def independent_columns(products: Floats) -> Mask:
    """Return which columns are not combinations of earlier ones, given their cross-products."""
    factor = np.zeros_like(products)
    for j in range(len(products)):
        rest = products[j:, j] - factor[j:, :j] @ factor[j, :j]
        if rest[0] > 1e-11 * products[j, j]:
            factor[j:, j] = rest / np.sqrt(rest[0])
    return np.diag(factor) > 0
