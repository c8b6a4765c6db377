"""A study's variables, coded as its file says."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain

import pandas as pd

from crashstats.core.sample import as_factor, is_factor, typed_predictors
from crashstats.data import recode as recoding
from crashstats.data.codes import codes_text
from crashstats.data.headers import find_column
from crashstats.errors import DataError
from crashstats.levels import unknown_name
from crashstats.study.schema import Variable


def recode_predictors(
    variables: Mapping[str, Variable], frame: pd.DataFrame, source: str
) -> pd.DataFrame:
    """Return the variables as factors and floats, as `Sample.predictors` holds them."""
    columns = {name: column_of(frame, name, source) for name in variables}
    with naming(source):
        recoded = {name: _recoded(columns[name], spec) for name, spec in variables.items()}
        typed = typed_predictors(pd.DataFrame(recoded, copy=False), list(variables))
    ordered = (name for name, spec in variables.items() if spec.ordered and is_factor(typed[name]))
    return typed.assign(**{name: typed[name].cat.as_ordered() for name in ordered})


def _recoded(column: pd.Series, spec: Variable) -> pd.Series:
    if spec.levels is not None:
        if spec.type == "numeric":
            raise DataError(f'"{column.name}" has both `levels` and `type: numeric`. Remove one.')
        if spec.other is not None:
            recoding.check_spelling(column, [*chain(*spec.levels.values()), *spec.unknown])
        return recoding.to_levels(column, spec.levels, spec.unknown, spec.other)
    if spec.other is not None:
        raise DataError(f'"{column.name}" has `other` but no `levels`. List the levels to keep.')
    column = recoding.without_unknown(column, spec.unknown)
    if spec.type == "factor":
        return as_factor(column)
    if spec.type == "numeric" or spec.unit is not None or recoding.holds_measurements(column):
        return recoding.to_numbers(column)
    return column


def column_of(frame: pd.DataFrame, name: str, source: str, role: str = "variable") -> pd.Series:
    return frame[find_column(name, frame.columns, source, role)]


@contextmanager
def naming(source: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{source}: {error}") from None


def coding_frame(variables: Mapping[str, Variable], predictors: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each level of a factor, for each number, and for each set of unknown codes.

    `level` is empty for a number, and `codes` where a level is the file's own value.
    """
    rows = []
    for name, spec in variables.items():
        kind = "factor" if is_factor(predictors[name]) else "numeric"
        about = (name, spec.label or name, spec.group, spec.unit, kind)
        rows += [(*about, *coding) for coding in _codings(spec, predictors[name])]
    columns = ["variable", "label", "group", "unit", "type", "level", "codes"]
    return pd.DataFrame(rows, columns=columns, dtype="str")


def _codings(spec: Variable, column: pd.Series) -> Iterator[tuple[str | None, str | None]]:
    levels = list(column.cat.categories) if is_factor(column) else []
    for level in levels:
        codes = [codes_text((spec.levels or {}).get(level, []))]
        codes += ["any other value"] if level == spec.other else []
        yield level, ", ".join(filter(None, codes)) or None
    if not levels:
        yield None, None
    if spec.unknown:
        yield unknown_name(levels), codes_text(spec.unknown)
