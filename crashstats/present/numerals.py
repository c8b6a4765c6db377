"""Text that remembers the numbers that it shows, so that a writer can hand them on unrounded."""

from collections.abc import Iterable
from math import nan
from typing import NamedTuple, Self


class Numeral(NamedTuple):
    """A number as it is printed. `role`, such as "conf_low", is "" for a cell's main number."""

    text: str
    value: float
    role: str = ""


Part = str | Numeral


class Formatted(str):
    """Words and numerals. `+` and `joined` keep the numbers; an f-string keeps only the text."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        text = super().__new__(cls, "".join([p if isinstance(p, str) else p.text for p in parts]))
        text.parts = parts
        return text

    def __add__(self, other: str) -> str:
        # Other kinds of text, such as a template's markup, have their own rules for joining.
        return joined([self, other]) if type(other) in (str, Formatted) else str(self) + other

    def __radd__(self, other: str) -> str:
        return joined([other, self])


def numeral(text: str, value: float | None) -> str:
    """Return `text`, as the way that `value` is printed."""
    return Formatted(Numeral(str(text), nan if value is None else float(value)))


def parts_of(text: str) -> tuple[Part, ...]:
    return text.parts if isinstance(text, Formatted) else (text,)


def joined(texts: Iterable[str], separator: str = "") -> str:
    parts = [part for text in texts for part in (separator, *parts_of(text))]
    return Formatted(*filter(None, parts[1:]))


def in_role(text: str, role: str) -> str:
    """Return the same text, with its number named for what it is beside a cell's main one."""
    return Formatted(*(p if isinstance(p, str) else p._replace(role=role) for p in parts_of(text)))
