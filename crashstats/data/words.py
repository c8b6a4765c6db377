"""Columns that are neither numbers nor dates: levels, free text, and true or false."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.cells import Cells, all_match
from crashstats.data.headers import folded
from crashstats.data.kind import Kind
from crashstats.levels import MAX_LEVELS


@dataclass
class Booleans(Kind):
    all_stored: bool = True

    def admits(self, cells: Cells) -> bool:
        self.all_stored &= not cells.is_text
        if cells.is_text:
            return all_match(cells.filled, "(?i:true|false)")
        return bool(pa.types.is_boolean(cells.values.type))

    @property
    def type(self) -> pa.DataType:
        return pa.bool_()

    def converted(self, cells: Cells) -> pa.Array:
        return cells.filled.cast(self.type)

    @property
    def changes_cells(self) -> bool:
        return not self.all_stored


@dataclass
class AsStored(Kind):
    """A type that needs no reading, such as a time of day, in every one of the files."""

    types: set[pa.DataType] = field(default_factory=set)

    def admits(self, cells: Cells) -> bool:
        self.types.add(cells.values.type)
        return not cells.is_text and len(self.types) == 1

    @property
    def type(self) -> pa.DataType:
        return next(iter(self.types))

    def converted(self, cells: Cells) -> pa.Array:
        return cells.values

    @property
    def changes_cells(self) -> bool:
        return False


@dataclass
class Words(Kind):
    """Levels that differ only in letter case take their commonest spelling."""

    most_levels: int = MAX_LEVELS
    counts: Counter[str] | None = field(default_factory=Counter)
    respelt: dict[str, str] = field(default_factory=dict)
    all_text: bool = True

    def admits(self, cells: Cells) -> bool:
        self.all_text &= cells.is_text
        if self.counts is not None and cells.is_text and len(cells.values) <= self.most_levels:
            for value, n in zip(cells.values.to_pylist(), cells.counts(), strict=True):
                self.counts[value or ""] += n
        if cells.is_text and max(len(cells.values), len(self.counts or ())) > self.most_levels:
            self.counts = None
        return True

    def settle(self, others: Sequence[Kind]) -> None:
        counts = self.counts or Counter()
        spelling = {folded(v): v for v in sorted(counts, key=lambda v: (counts[v], v))}
        self.respelt = {v: spelling[folded(v)] for v in counts if spelling[folded(v)] != v}

    def converted(self, cells: Cells) -> pa.Array:
        values = cells.values.cast(pa.large_string())
        if not self.respelt:
            return values
        place = pc.index_in(values, pa.array(list(self.respelt), values.type))
        return pc.coalesce(pa.array(list(self.respelt.values()), values.type).take(place), values)

    @property
    def changes_cells(self) -> bool:
        return bool(self.respelt) or not self.all_text


@dataclass
class Verbatim(Kind):
    """The text that a column holds, which the user asked to keep."""

    def admits(self, cells: Cells) -> bool:
        return True

    def converted(self, cells: Cells) -> pa.Array:
        text = cells.values.cast(pa.large_string())
        if pa.types.is_timestamp(cells.values.type):
            return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
        return text
