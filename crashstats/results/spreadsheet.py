"""CSV text in which no text cell can act as a formula in a spreadsheet."""

import io
import re

import pandas as pd

# A leading apostrophe is guarded too, so that guarding can be undone. A plain number is no formula.
_NEEDS_GUARD = re.compile(r"(?!-\d+(\.\d+)?\Z)(\s*[=+\-@]|['\t\r])")
_DTYPES = {"integer": "Int64", "number": "float64", "boolean": "boolean", "string": "str"}


def field_type(column: pd.Series) -> str:
    """Return a column's Frictionless type."""
    inferred = pd.api.types.infer_dtype(column)
    if inferred in ("floating", "mixed-integer-float"):
        return "number"
    return str(inferred) if inferred in ("integer", "boolean") else "string"


def to_csv(frame: pd.DataFrame, digits: int = 12) -> str:
    """Return a frame as CSV, with `digits` significant digits and "'" before risky text."""
    cells = pd.DataFrame({_guarded(str(name)): _writable(frame[name]) for name in frame.columns})
    return str(cells.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n"))


def from_csv(text: str, types: dict[str, str]) -> pd.DataFrame:
    """Return what `to_csv` wrote, given each column's type. Only an empty cell is missing."""
    frame = pd.read_csv(
        io.StringIO(text),
        dtype={_guarded(name): _DTYPES[kind] for name, kind in types.items()},
        keep_default_na=False,
        na_values=[""],
    )
    return pd.DataFrame({name: _plain(frame[_guarded(name)]) for name in types})


def _guarded(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def _writable(column: pd.Series) -> pd.Series:
    kind = field_type(column)
    if kind == "number":
        return column.astype("float64") + 0.0  # turns -0.0 into 0.0
    if kind != "string":
        return column
    text = column.astype("str")
    risky = {value: _guarded(value) for value in text.dropna().unique()}
    return text.map(risky) if any(old != new for old, new in risky.items()) else text


def _plain(column: pd.Series) -> pd.Series:
    """Return a column with numpy types where it can have them, and its text unguarded."""
    if column.dtype == "Int64":
        return column.astype("float64" if column.hasnans else "int64")
    if column.dtype == "boolean":
        return column if column.hasnans else column.astype(bool)
    return column.str.removeprefix("'") if column.dtype == "str" else column
