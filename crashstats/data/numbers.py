"""Numbers, under either decimal mark, and the identifiers that only look like them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.cells import Cells, all_match, any_match, matching, without_codes
from crashstats.data.kind import Kind
from crashstats.data.raw import is_number
from crashstats.errors import DataError

BARE_EXPONENT = r"\d+[eE]\d+"  # programs write 2.1e13 or 21e+12, so 21E012 is a reference
_EITHER = "either"  # points and commas both serve as decimal marks


def _spelling(mark: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)"
    return rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d{{1,3}})?"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", "."), _EITHER: r"[+-]?\d+([.,]\d+)?"}
_MAY_BE_GROUPED = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"


@dataclass
class _Marks:
    """What a column shows of its decimal mark, in the files that have one delimiter."""

    possible: set[str] = field(default_factory=lambda: set(_SPELLINGS))
    present: set[str] = field(default_factory=set)
    doubtful: str | None = None
    chosen: str = "."

    def see(self, values: pa.Array) -> None:
        self.possible = {mark for mark in self.possible if all_match(values, _SPELLINGS[mark])}
        if not self.possible:
            return
        self.present |= {m for m in ".,eE" if pc.any(pc.match_substring(values, m)).as_py()}
        if len(found := values.filter(matching(values, _MAY_BE_GROUPED))):
            self.doubtful = min(filter(None, [self.doubtful, pc.min(found).as_py()]))

    @property
    def certain(self) -> set[str]:
        return self.possible - {_EITHER}

    def choice(self, stated: str | None, delimiter: str | None, elsewhere: set[str]) -> str | None:
        """Return the decimal mark, or None if it is in doubt.

        Marks that other columns have can raise a doubt, and never settle one.
        """
        # Semicolons are what a spreadsheet writes where the comma is the decimal mark.
        usual = "," if delimiter == ";" else "."
        if len(self.certain) == 1:  # unless "12,500" beside "0.5" is 12.5
            expected = stated or ("," if usual == "," else None)
            if _EITHER not in self.possible or expected not in self.present - self.certain:
                return min(self.certain)
            return _EITHER if stated else None
        if self.doubtful is None or stated:
            return (stated or usual) if self.certain else _EITHER
        if elsewhere - {usual} or self.present >= {".", ","}:
            return None
        grouped_as_usual = delimiter in (",", None) and not self.doubtful.startswith("-")
        return usual if usual in self.present or grouped_as_usual else None


@dataclass
class Numbers(Kind):
    """Whole numbers stay text if one has a leading zero or 12 digits, as codes and ids do.

    `measured` says that the column is no identifier, and `named` that it is one.
    """

    expected = "numbers"

    measured: bool = False
    named: bool = False
    marks: dict[str | None, _Marks] = field(default_factory=lambda: defaultdict(_Marks))
    stored: set[pa.DataType] = field(default_factory=set)
    digits_only: bool = True
    like_identifiers: bool = False
    longest: int = 0
    has_placeholders: bool = False

    def admits(self, cells: Cells) -> bool:
        values = cells.filled
        if not cells.is_text:
            self.stored.add(values.type)
            self.digits_only &= pa.types.is_integer(values.type)
            return is_number(values.type)
        if self.named and not all_match(values, rf"[+-]?\d+(\.0+)?|{BARE_EXPONENT}"):
            return False  # 1.1 and 1.10 are two sites
        marks = self.marks[cells.table.delimiter]
        if not pc.all(pc.ascii_is_decimal(values), min_count=0).as_py():
            self.digits_only = self.digits_only and all_match(values, rf"[+-]?\d+|{BARE_EXPONENT}")
            marks.see(values)
        if self.digits_only and not self.like_identifiers:
            self.like_identifiers = any_match(values, rf"0\d+|\d{{12,}}|{BARE_EXPONENT}")
        self.longest = max(self.longest, pc.max(pc.binary_length(values)).as_py() or 0)
        self.has_placeholders |= values.null_count != cells.values.null_count
        return bool(marks.certain or (marks.possible and marks.doubtful is None))

    def settle(self, others: Sequence[Kind]) -> None:
        columns = [other.marks for other in others if isinstance(other, Numbers)]
        for delimiter, marks in self.marks.items():
            shown = (
                [column[delimiter].certain for column in columns if delimiter in column]
                if marks.doubtful
                else []
            )
            elsewhere = {mark for certain in shown if len(certain) == 1 for mark in certain}
            if (mark := marks.choice(self.options.decimal, delimiter, elsewhere)) is None:
                raise DataError(
                    f'{self.source}: "{marks.doubtful}" in the column "{self.name}" could have a '
                    "decimal mark or a thousands mark. Say which the file uses, with "
                    '`decimal: "."` or `decimal: ","`.'
                )
            marks.chosen = mark

    @property
    def _are_identifiers(self) -> bool:
        is_named = self.named or self.like_identifiers
        return bool(self.marks) and self.digits_only and is_named and not self.measured

    @property
    def type(self) -> pa.DataType:
        if self._are_identifiers:
            return pa.large_string()
        types = set(self.stored)
        for marks in self.marks.values():
            grouping = {".": {","}, ",": {"."}}.get(marks.chosen, set())
            types.add(pa.float64() if marks.present - grouping or self.longest > 18 else pa.int64())
        whole = all(map(pa.types.is_integer, types))
        return types.pop() if len(types) == 1 else pa.int64() if whole else pa.float64()

    def converted(self, cells: Cells) -> pa.Array:
        values = cells.filled
        if not cells.is_text or self._are_identifiers:
            values = values.cast(self.type, safe=False)
            return pc.ascii_upper(values) if self.named and self._are_identifiers else values
        marks = self.marks[cells.table.delimiter]
        grouping = {".": ",", ",": "."}.get(marks.chosen, "")
        if pc.any(pc.match_substring_regex(values, needless := rf"^\+|[{grouping} '’]")).as_py():
            values = pc.replace_substring_regex(values, needless, "")
        if "," in marks.present:
            values = pc.replace_substring(values, ",", ".")
        return without_codes(values.cast(self.type), self.options.missing)

    @property
    def changes_cells(self) -> bool:
        if self._are_identifiers:
            lowercase = any("e" in marks.present for marks in self.marks.values())
            return self.has_placeholders or lowercase or bool(self.stored)
        return bool(self.marks) or len(self.stored) > 1
