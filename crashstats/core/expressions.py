"""Arithmetic on columns, as syntax trees that are walked and never compiled or run."""

import ast
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import is_factor
from crashstats.errors import DataError

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
}


def _operation(node: ast.expr) -> tuple[Callable[..., Any], list[ast.expr]] | None:
    """Return a node's function and its operands. This is the whole whitelist."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], [left, right]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], [operand]
        case ast.Call(ast.Name(name), [operand], []) if name in FUNCTIONS:
            return FUNCTIONS[name], [operand]
    return None


def is_arithmetic(node: ast.expr) -> bool:
    """Return whether a tree holds only columns, numbers, and the listed operators and functions."""
    if operation := _operation(node):
        return all(map(is_arithmetic, operation[1]))
    match node:
        case ast.Constant(int(number) | float(number)):
            return number < 1e300
    return isinstance(node, ast.Name)


def column_nodes(node: ast.expr) -> list[ast.Name]:
    if operation := _operation(node):
        return [name for operand in operation[1] for name in column_nodes(operand)]
    return [node] if isinstance(node, ast.Name) else []


def written(node: ast.expr, label: Callable[[str], str] = str) -> str:
    """Return an expression as text, with each column under its `label`."""
    if isinstance(node, ast.Name):
        return label(node.id)
    node = deepcopy(node)
    for name in column_nodes(node):
        name.id = label(name.id)
    return ast.unparse(node).replace(" ** ", "^")


def evaluate(node: ast.expr, frame: pd.DataFrame) -> Floats:
    """Return an expression's value in each row, which may be infinite or NaN."""
    if operation := _operation(node):
        with np.errstate(all="ignore"):
            return np.asarray(operation[0](*(evaluate(part, frame) for part in operation[1])))
    if not isinstance(node, ast.Name):
        return np.asarray(ast.literal_eval(node), float)
    if is_factor(column := frame[node.id]):
        raise DataError(f'"{node.id}" holds levels, so a formula cannot compute with it.')
    return np.asarray(column.to_numpy())


def finite_values(node: ast.expr, frame: pd.DataFrame) -> Floats:
    """Return `evaluate`, with NaN where a column is unknown. Any other gap is refused."""
    values = evaluate(node, frame)
    if isinstance(node, ast.Name):
        return values
    inputs = {name.id: frame[name.id].to_numpy() for name in column_nodes(node)}
    unknown = np.isnan(list(inputs.values())).any(axis=0)
    if len(bad := np.flatnonzero(~np.isfinite(values) & ~unknown)):
        place = " and ".join(f'"{name}" is {column[bad[0]]:g}' for name, column in inputs.items())
        raise DataError(
            f"{written(node)} has no finite value where {place}. Correct those rows, leave them "
            "out with where=, or change the formula."
        )
    return np.where(unknown, np.nan, values)
