"""A laid-out table as data: a named field for each column of text, and for each of its numbers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from crashstats.present.exhibits import Column, Table
from crashstats.present.numerals import Numeral, parts_of

_VOCABULARY = {"p": "p_value", "q": "q_value", "SE": "std_error", "95% CI": "estimate"}

Pattern = tuple[str | int, ...]


@dataclass(frozen=True)
class Fields:
    """One printed column. It is text if it has no `numerals`, which are by field and then by row.

    Each row's pattern is its words, with the position of a field wherever a number goes.
    """

    names: list[str]
    numerals: list[dict[int, Numeral]]
    patterns: list[Pattern]


def table_fields(table: Table) -> list[Fields]:
    """Return each column's fields. A name that is already taken ends in _2, _3 and so on."""
    rows = [table.cells(row) for row in table.rows]
    fields, taken = [], set[str]()
    for at, column in enumerate(table.columns):
        cells = [str(row[at]) if column.align == "left" else row[at] for row in rows]
        roles, numerals, patterns = _taken_apart(cells)
        if column.align != "left" and not any(cells):  # so that it takes a number's format
            numerals = [{}]
        names = []
        for role in roles or [""]:
            names.append(_unused(_name(column, role), taken))
            taken.add(names[-1])
        fields.append(Fields(names, numerals, patterns))
    return fields


def _taken_apart(cells: Sequence[str]) -> tuple[list[str], list[dict[int, Numeral]], list[Pattern]]:
    """Return the roles in a column, the main one first, with their numerals and the patterns."""
    keyed = [_keyed(cell) for cell in cells]
    seen = dict.fromkeys(key for parts in keyed for key in parts if isinstance(key, tuple))
    keys = sorted(seen, key=lambda key: key != ("", 0))
    numerals: list[dict[int, Numeral]] = [{} for _ in keys]
    patterns = [tuple(k if isinstance(k, str) else keys.index(k) for k in row) for row in keyed]
    for row, (cell, pattern) in enumerate(zip(cells, patterns, strict=True)):
        for part, field in zip(parts_of(cell), pattern, strict=True):
            if isinstance(part, Numeral) and isinstance(field, int):
                numerals[field][row] = part
    return [role for role, _ in keys], numerals, patterns


def _keyed(cell: str) -> list[str | tuple[str, int]]:
    """Return a cell's words, and for each number its role and how many before it had that role."""
    keys: list[str | tuple[str, int]] = []
    for part in parts_of(cell):
        if isinstance(part, str):
            keys.append(part)
        else:
            keys.append((part.role, sum(isinstance(k, tuple) and k[0] == part.role for k in keys)))
    return keys


def _name(column: Column, role: str) -> str:
    """Return a name such as `n`, `crude_estimate`, `crude_conf_low` or `auc_conf_low`."""
    label = re.sub(r"[a-z-]+ (?=95% CI)", "", column.label)
    label = _VOCABULARY.get(label, label)
    label = "estimate" if label.endswith("(95% CI)") else label
    name = column.name or f"{column.spanner} {label}"
    if role:
        name = f"{name.removesuffix('estimate')} {role}"
    return "_".join(re.findall(r"[^\W_]+", name.replace("%", " percent ").lower())) or "column"


def _unused(name: str, taken: Collection[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
