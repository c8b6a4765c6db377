"""How the levels of a factor are named and ordered."""

import re
from collections.abc import Collection

MAX_LEVELS = 1_000

_NUMBER = re.compile(r"((?:(?<![\w.])-)?\d+(?:,\d{3})*(?:\.\d+)?)")
_BELOW = re.compile(r"(<=?|≤|under|below|less than|up to)\s*(?=-?\d)")
_ABOVE = re.compile(r"(>=?|≥|over|above|more than)\s*(?=-?\d)")
_NOT_APPLICABLE = re.compile(r"n/a|(does not apply|not applicable|inapplicable)\b.*")
_UNKNOWN_WORDS = (
    "unknown",
    "unk",
    "not known",
    "not reported",
    "reported as unknown",
    "not recorded",
    "not stated",
    "missing",
    "unable to determine",
    "unknown/na",
    "?",
    "desconocido",
    "desconocida",
    "se desconoce",
)


def level_name(value: object) -> str:
    """Return a value as the name of a level: 1.0 is "1", and outer spaces go."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def says_unknown(text: str) -> bool:
    return " ".join(text.casefold().split()) in _UNKNOWN_WORDS


def says_not_applicable(text: str) -> bool:
    return bool(_NOT_APPLICABLE.fullmatch(" ".join(text.casefold().split())))


def unknown_name(levels: Collection[str], name: str = "Unknown") -> str:
    """Return the name under which missing values are shown: never that of a real level."""
    name = name if name not in levels else "(Missing)"
    while name in levels:
        name = f"({name})"
    return name


def natural_order(level: str) -> tuple[list[str | float], int, str]:
    """Return a sort key that puts "<10", "10-20" and ">20" in that order, and 2 before 10."""
    text, side = level.casefold(), 0
    for pattern, sign in ((_BELOW, -1), (_ABOVE, 1)):
        if bound := pattern.match(text):
            text, side = text[bound.end() :], sign
    parts = _NUMBER.split(text)
    key = [float(part.replace(",", "")) if i % 2 else part for i, part in enumerate(parts)]
    return (key[:2] if side < 0 else key), side, level
