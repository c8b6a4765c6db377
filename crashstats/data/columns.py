"""What each column holds. The rules for a cell are reached from here, whatever its container."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import pyarrow as pa

from crashstats.data.cells import Cells, numeric_codes
from crashstats.data.clocks import TimesOfDay
from crashstats.data.dates import Dates, Days
from crashstats.data.headers import folded
from crashstats.data.kind import Kind
from crashstats.data.numbers import Numbers
from crashstats.data.options import ReadOptions
from crashstats.data.raw import RawTable, is_number
from crashstats.data.words import AsStored, Booleans, Verbatim, Words
from crashstats.errors import DataError, listed

Role = Literal["id", "number", "time", "day", "time of day"]

_MOST_SITES = 1_000_000
_NAMES_A_DATE = re.compile(r"(?<![a-z])(?<!to.)(date(time)?|timestamp|fecha|datum)(?![a-z])|日期")
_ADVICE = {
    "number": "List such codes under missing, or convert them with sql.",
    "time": "If the date has a column of its own, name it with date. List codes under missing. Any "
    "other layout can be converted with strptime in sql.",
    "day": "List codes under missing. Any other layout can be converted with strptime in sql.",
    "time of day": "List such codes under missing, or convert them with sql.",
}


@dataclass(frozen=True)
class Needs:
    """What the reader's caller knows of the columns, by their folded names.

    A column with a role must hold what the role asks for. The `dated` one may hold dates as
    numbers, unless the `sql` that will run names it, and so may convert them itself. `undated`
    ones keep dates as text, and `verbatim` ones all their text. Only those that are `wanted` are
    given a type. Among the times of `events`, such as crashes, a date alone is not a midnight.
    """

    roles: Mapping[str, Role] = field(default_factory=dict)
    dated: str | None = None
    sql: str = ""
    undated: frozenset[str] = frozenset()
    wanted: Callable[[str], bool] = lambda _: True
    verbatim: Callable[[str], bool] = lambda _: False
    events: bool = False

    def queries(self, name: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.sql) is not None


class Column:
    """The kinds that all of a column's cells so far can be. The first that is left is its kind."""

    def __init__(
        self, source: str, name: str, options: ReadOptions, needs: Needs, factor: pa.DataType | None
    ) -> None:
        self.source, self.name, self.missing = source, name, options.missing
        self.role = needs.roles.get(folded(name))
        is_text = folded(name) in map(folded, options.text) or needs.verbatim(folded(name))
        self.verbatim = is_text and self.role in (None, "id")
        self.factor = factor if self.role is None and not self.verbatim else None
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
        is_dated = folded(name) == needs.dated or bool(_NAMES_A_DATE.search(spaced))
        self._may_be_serials = is_dated and not needs.queries(folded(name))
        self._fresh_kinds = partial(self._kinds, (source, name, options), needs)
        self.kinds = self._fresh_kinds()
        self.stored: set[pa.DataType] = set()
        self.filled = self.tidied = False

    def _kinds(self, own: tuple[str, str, ReadOptions], needs: Needs) -> list[Kind]:
        key = folded(self.name)
        if self.verbatim or self.factor is not None:
            return [Verbatim(*own) if self.verbatim else Words(*own, most_levels=0)]
        if self.role is not None:
            by_role: dict[Role, list[Kind]] = {
                "id": [Numbers(*own, named=True), Words(*own, most_levels=_MOST_SITES)],
                "number": [Numbers(*own, measured=True), Booleans(*own)],
                "time": [Dates(*own, serials=True, named=True, events=needs.events)],
                "day": [Days(*own, serials=True, named=True)],
                "time of day": [TimesOfDay(*own)],
            }
            return by_role[self.role]
        is_named = key == needs.dated and not needs.queries(key)
        is_time = key == needs.dated or needs.queries(
            key
        )  # a query may take the time from any column
        dates = Dates(
            *own,
            serials=self._may_be_serials,
            named=is_named,
            events=needs.events and is_time,
        )
        others = [Numbers(*own), Booleans(*own), AsStored(*own), Words(*own)]
        return others if key in needs.undated else [dates, *others]

    def cells(self, column: pa.ChunkedArray, table: RawTable) -> Cells:
        return Cells.of(column, table, self.missing, self.verbatim)

    def is_told_by(self, stored: pa.DataType) -> bool:
        """Return whether the stored type says all that the rules ask, whatever the values are."""
        if pa.types.is_timestamp(stored):
            return self.role != "time of day"
        may_be_other = self.role in ("time", "day", "time of day") or self._may_be_serials
        is_plain = pa.types.is_integer(stored) or pa.types.is_floating(stored)
        return pa.types.is_boolean(stored) or (is_plain and not may_be_other)

    def see_type(self, stored: pa.DataType, table: RawTable) -> None:
        """Let one made-up cell stand for a column that `is_told_by` its type."""
        may_hold_codes = is_number(stored) and bool(numeric_codes(self.missing))
        self.see(Cells(pa.array([0]).cast(stored), None, table, may_hold_codes))

    def see(self, cells: Cells) -> None:
        self.tidied |= cells.tidied
        self.stored.add(cells.values.type)
        if cells.are_blank:
            return
        self.filled = True
        self.kinds = [kind for kind in self.kinds if kind.admits(cells)]
        if not self.kinds:
            assert self.role is not None
            raise DataError(
                f'{self.source}: "{self.name}" should hold {self._fresh_kinds()[0].expected}, and '
                f"has {listed(self._offending(cells))}. {_ADVICE[self.role]}"
            )

    @property
    def kind(self) -> Kind:
        return self.kinds[0 if self.filled or self.role else -1]

    def settle(self, kinds: Sequence[Kind]) -> None:
        """`kinds` are those of all the table's columns."""
        self.kind.settle([kind for kind in kinds if kind is not self.kind])

    def typed(self, cells: Cells) -> pa.Array:
        if not (self.filled or self.role or self.verbatim) and len(self.stored) == 1:
            values = cells.values
        elif cells.are_blank and not (cells.is_text and isinstance(self.kind, Words | Verbatim)):
            values = pa.nulls(len(cells.values), self.kind.type)
        else:
            values = self.kind.converted(cells)
        if self.factor is None:
            return cells.by_row(values)
        levels = values.dictionary_encode()
        codes = cells.by_row(levels.indices)
        return pa.DictionaryArray.from_arrays(codes, levels.dictionary, ordered=self.factor.ordered)

    @property
    def is_as_stored(self) -> bool:
        return not (self.tidied or len(self.stored) > 1 or self.kind.changes_cells)

    def _offending(self, cells: Cells) -> list[object]:
        """Return the first value that the role does not allow, found by halves, or a few values."""

        def fits(values: pa.Array) -> bool:
            return any(kind.admits(replace(cells, values=values)) for kind in self._fresh_kinds())

        values = cells.filled.drop_null()
        while len(values) > 1:
            halves = values[: len(values) // 2], values[len(values) // 2 :]
            if (wrong := next((half for half in halves if not fits(half)), None)) is None:
                break
            values = wrong
        return list(values[:3].to_pylist())
