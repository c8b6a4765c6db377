"""What a column's name hints at. Hints are in English and Spanish, with NHTSA's abbreviations."""

import re
import unicodedata

_HINTS = {
    "id": "ids?|index|ref|reference|vin|zip|postcode|case|casenum|expediente",
    "crash": "crash|accident|accidente|collision|case|casenum|report|expediente|incident",
    "coordinate": "lat|lon|lng|long|latitude?|longitude?|easting|northing|utm|coord[a-z]*|x|y",
    "code": "typ|type|tipo|class|code|cod|band|group|category|sex|month|mes|day|week|weekday|hour"
    "|district|distrito|beat|region|state|county|city|cond|condition|status|make|severity|sev",
    "measure": "age|edad|speed|velocidad|vspd|limit|count|cnt|total|length|width|height|distance"
    "|lanes?|year|yr|decile|units|vehicles|casualties|occupants|numoccs|aadt|flow|temperature",
    "hour": "hour|hora",
    "minute": "minute|minutename|minuto",
    "imputed": "im|imname",
    "design": "psu|pj|stratum|stratumname|psustrat",
}
_NUMBER = ("no", "nr", "num", "number", "numero")


def words(name: str) -> list[str]:
    """Return the words of a name, in lower case and without accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())


def hints(name: str, kind: str) -> bool:
    return any(re.fullmatch(_HINTS[kind], word) for word in words(name))


def is_count(name: str) -> bool:
    """Return whether a name reads as "number of": NUM_UNITS does, and STREET_NO does not."""
    first, *rest = words(name) or [""]
    return first in _NUMBER and bool(rest) and not hints(name, "id")


def is_id(name: str) -> bool:
    """Return whether a name reads as that of an identifier, as STREET_NO and crash_id do."""
    ends_in_number = any(word in _NUMBER for word in words(name)[-1:])
    return (hints(name, "id") or ends_in_number) and not hints(name, "measure")


def label(name: str) -> str:
    """Return a column's name or a value as a report might print it."""
    spaced = " ".join(name.replace("_", " ").split()) or name
    is_word = len(spaced) > 3 and (spaced.isupper() or spaced.islower())
    return spaced.capitalize() if is_word else spaced


def column_label(name: str) -> str:
    return label(name.removesuffix("_I") or name)  # some agencies mark a flag so
