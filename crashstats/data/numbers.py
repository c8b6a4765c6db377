"""Text to numbers, under either decimal mark."""

import re
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

# Among numbers these are missing. Among words, "None" or "N/A" may be a real level.
_NO_NUMBER = pa.array(
    [
        "na",
        "n/a",
        "nan",
        "null",
        ".",
        "-",
        "<na>",
        "#n/a",
        "#null!",
        "#div/0!",
        "#value!",
        "#num!",
        "#ref!",
        "#name?",
    ]
)
_IDENTIFIER = r"0\d+|\d{12,}"
_CODE = r"[+-]?(0|[1-9]\d*)([.,]\d+)?"  # "0000" is text, and must not erase every zero


def _spelling(mark: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)"
    return rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d{{1,3}})?"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def without_placeholders(values: pa.Array) -> pa.Array:
    """Return text with NA, #N/A and their like made missing, and plain digits and minus signs."""
    if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
        values = pc.replace_substring(pc.utf8_normalize(values, "NFKC"), "−", "-")
    return pc.if_else(pc.is_in(pc.ascii_lower(values), _NO_NUMBER), None, values)


def numeric_codes(codes: list[str]) -> list[float]:
    """Return the codes that spell numbers, so that -99 also stands for -99.0."""
    return [float(code.replace(",", ".")) for code in codes if re.fullmatch(_CODE, code)]


def code_pattern(codes: list[str]) -> str:
    """Return a regular expression for the codes as text, a number with any trailing zeros."""
    spellings = [re.escape(code) for code in codes]
    for value in numeric_codes(codes):
        whole, _, decimals = f"{Decimal(repr(value)).normalize():f}".partition(".")
        spellings.append(f"{whole}[.,]{decimals}0*" if decimals else f"{whole}([.,]0+)?")
    return "|".join(spellings)


def without_codes(column: pa.ChunkedArray, codes: list[str]) -> pa.ChunkedArray:
    """Return a column of numbers with those codes made missing. Any other column is unchanged."""
    kind, values = column.type, numeric_codes(codes)
    exact = pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    if not values or not (exact or pa.types.is_floating(kind)):
        return column
    compared = column.cast(pa.float64(), safe=False) if exact else column
    return pc.if_else(pc.is_in(compared, pa.array(values).cast(compared.type)), None, column)


def all_match(values: pa.Array, pattern: str) -> bool:
    """Return whether there are values, and the whole of each matches."""
    return bool(pc.all(_matches(values[:50], pattern), min_count=0).as_py()) and bool(
        pc.all(_matches(values, pattern)).as_py()
    )


def decimal_marks(values: pa.Array) -> set[str]:
    """Return the decimal marks under which every value is a number: none, one or both."""
    if _all_digits(values):
        return set(_SPELLINGS)
    return {mark for mark, spelling in _SPELLINGS.items() if all_match(values, spelling)}


def are_identifiers(values: pa.Array) -> bool:
    """Return whether whole numbers have a leading zero or 12 digits, as codes and ids do."""
    whole = _all_digits(values) or all_match(values, r"[+-]?\d+")
    return whole and bool(pc.any(_matches(values, _IDENTIFIER)).as_py())


def first_with_mark(values: pa.Array) -> str | None:
    """Return the first value that holds a point or a comma."""
    marked = values.filter(pc.match_substring_regex(values, "[.,]"))
    return marked[0].as_py() if len(marked) else None


def mixes_marks(values: pa.Array) -> bool:
    """Return whether points and commas both serve as decimal marks, with no value in doubt."""
    in_doubt = _matches(values, r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
    return all_match(values, r"[+-]?\d+([.,]\d+)?") and not pc.any(in_doubt).as_py()


def to_numbers(values: pa.Array, mark: str) -> pa.Array:
    """Return text as integers if all of it is whole and fits, else as floats."""
    grouping = "," if mark == "." else "."
    plain = pc.replace_substring_regex(values, rf"^\+|[{grouping} ']", "")
    if all_match(plain, r"-?\d{1,18}"):
        return plain.cast(pa.int64())
    return pc.replace_substring(plain, ",", ".").cast(pa.float64())


def _all_digits(values: pa.Array) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(values)).as_py())


def _matches(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, f"^(?:{pattern})$")
