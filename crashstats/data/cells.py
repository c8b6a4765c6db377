"""A batch of one column's cells, with stray spaces gone and the codes for "no value" missing.

Text is held as its distinct values, so that the cost of reading it does not grow with the rows.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crashstats.data.raw import RawTable, is_number, is_text

# Among numbers and dates these are missing. Among words, "None" or "N/A" may be a real level.
_PLACEHOLDERS = (
    "na", "n/a", "nan", "nat", "null", ".", "-", "<na>", "#n/a", "#null!", "#div/0!", "#value!",
    "#num!", "#ref!", "#name?", "inf", "-inf", "infinity", "-infinity",
)  # fmt: skip
_SAMPLE = 20_000
_CODE = r"[+-]?(0|[1-9]\d*)([.,]\d+)?"  # "0000" is text, and must not erase every zero


@dataclass(frozen=True)
class Cells:
    """`values` are each row's own, or with `codes`, those that the codes point to.

    They are `tidied` if they are not as `table` holds them.
    """

    values: pa.Array
    codes: pa.Array | None
    table: RawTable
    tidied: bool

    @classmethod
    def of(
        cls, column: pa.ChunkedArray, table: RawTable, missing: list[str], verbatim: bool
    ) -> Self:
        if pa.types.is_dictionary(column.type) and not is_text(column.type.value_type):
            column = column.cast(column.type.value_type)
        if is_text(column.type):
            column = _coded(column.cast(pa.large_string()))
        array = column.combine_chunks() if column.num_chunks != 1 else column.chunk(0)
        if not pa.types.is_dictionary(array.type):
            values = without_codes(array, missing)
            return cls(values, None, table, values.null_count != array.null_count)
        given = array.dictionary.cast(pa.large_string())
        values = _without_texts(
            (pc.utf8_trim_whitespace if verbatim else _single_spaced)(given), missing
        )
        return cls(values, array.indices, table, not values.equals(given))

    @property
    def is_text(self) -> bool:
        return self.codes is not None

    @cached_property
    def filled(self) -> pa.Array:
        """The values less NA, #N/A and their like, and with plain digits and minus signs."""
        values = self.values
        if not self.is_text:
            return values
        if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
            values = pc.replace_substring(pc.utf8_normalize(values, "NFKC"), "−", "-")
        if (pc.min(pc.binary_length(values)).as_py() or 0) > max(map(len, _PLACEHOLDERS)):
            return values
        return pc.if_else(pc.is_in(pc.ascii_lower(values), pa.array(_PLACEHOLDERS)), None, values)

    @property
    def are_blank(self) -> bool:
        return bool(self.filled.null_count == len(self.filled))

    def plain_numbers(self) -> NDArray[np.float64] | None:
        """Return the values if they are stored as numbers, or are digits with at most one mark."""
        values = self.filled
        if self.is_text and all_match(values, r"\d+([.,]\d+)?"):
            values = pc.replace_substring(values, ",", ".")
        elif not is_number(values.type):
            return None
        return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(False))

    def by_row(self, values: pa.Array) -> pa.Array:
        return values if self.codes is None else values.take(self.codes)

    def counts(self) -> np.ndarray:
        """Return how many rows have each of the distinct values."""
        assert self.codes is not None
        return np.bincount(self.codes.drop_null(), minlength=len(self.values))


def numeric_codes(codes: list[str]) -> list[float]:
    return [float(code.replace(",", ".")) for code in codes if re.fullmatch(_CODE, code)]


def without_codes(values: pa.Array, codes: list[str]) -> pa.Array:
    """Return numbers with those codes made missing, so that -99 also stands for -99.0."""
    numbers = numeric_codes(codes)
    if not numbers or not is_number(values.type):
        return values
    # A code such as -99.9 equals a single-precision value only in single precision.
    compared = (
        values if pa.types.is_floating(values.type) else values.cast(pa.float64(), safe=False)
    )
    coded = pc.is_in(compared, pa.array(numbers).cast(compared.type))
    return pc.if_else(coded, None, values) if pc.any(coded).as_py() else values


def all_match(values: pa.Array, pattern: str) -> bool:
    """Return whether the whole of each value matches. Text of another kind fails at once."""
    parts = (values[:50], values[50:])
    return all(pc.all(matching(part, pattern), min_count=0).as_py() for part in parts)


def any_match(values: pa.Array, pattern: str) -> bool:
    return bool(pc.any(matching(values, pattern)).as_py())


def matching(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, f"^(?:{pattern})$")


def _coded(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that hardly repeats, such as ids, is not searched for repeats."""
    if len(text) < _SAMPLE or pc.count_distinct(text[:_SAMPLE]).as_py() < 0.99 * _SAMPLE:
        return text.dictionary_encode()
    places = pa.array(np.arange(len(text), dtype=np.int32))
    return pa.chunked_array([pa.DictionaryArray.from_arrays(places, text.combine_chunks())])


def _single_spaced(values: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(values, "^ | $|  |[^ -~]")).as_py():
        return values
    values = pc.replace_substring_regex(values, r"[\s\p{Z}\x00]+", " ")
    return pc.utf8_normalize(pc.utf8_trim_whitespace(values), "NFC")


def _without_texts(values: pa.Array, missing: list[str]) -> pa.Array:
    return pc.if_else(pc.is_in(values, pa.array(["", *missing], values.type)), None, values)
