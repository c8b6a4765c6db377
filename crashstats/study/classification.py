"""The frame that says how each of a study's variables is coded."""

from collections.abc import Iterator, Mapping

import pandas as pd

from crashstats.core.sample import is_factor
from crashstats.data.codes import codes_text
from crashstats.levels import unknown_name
from crashstats.study.schema import Variable


def classification(variables: Mapping[str, Variable], predictors: pd.DataFrame) -> pd.DataFrame:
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
