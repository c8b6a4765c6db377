"""Which table to read from a file that holds several: sheets, layers, or R's data frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crashstats.data.headers import folded
from crashstats.errors import DataError, listed, suggestion


@dataclass(frozen=True)
class Candidate:
    cells: int
    columns: Sequence[str]

    def is_like(self, other: Candidate) -> bool:
        own, theirs = ({folded(name) for name in one.columns} - {""} for one in (self, other))
        return 2 * len(own & theirs) > max(len(own), len(theirs))


def chosen(
    file: str,
    what: str,
    names: Sequence[str],
    wanted: str | None,
    described: Callable[[str], Candidate | None],
) -> str:
    """Return the name that was asked for, or the only table. A hidden one is described as None.

    Notes are far smaller than the table that they describe, and have other columns.
    """
    if wanted is not None:
        if found := [name for name in names if folded(name) == folded(wanted)]:
            return found[0]
        raise DataError(f'{file} has no {what} "{wanted}". {suggestion(wanted, names)}')
    if len(names) == 1:
        return names[0]
    shown = {name: one for name in names if (one := described(name)) is not None}
    if not shown:
        raise DataError(f"{file} holds no table. Check that it is the right file.")
    largest = max(shown.values(), key=lambda one: one.cells)
    tables = [
        n for n, one in shown.items() if 10 * one.cells >= largest.cells or one.is_like(largest)
    ]
    if len(tables) > 1:
        raise DataError(f"{file} has the {what}s {listed(tables)}. Say which to read with `sheet`.")
    return tables[0]
