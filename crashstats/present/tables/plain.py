"""Any frame as a table, for a result that has no layout of its own."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table

MOST_ROWS, MOST_COLUMNS = 60, 9


def plain_table(frame: pd.DataFrame, labels: Labels, caption: str = "") -> Table:
    shown = frame.dropna(axis=1, how="all").iloc[:MOST_ROWS, :MOST_COLUMNS] if len(frame) else frame
    columns = [
        Column(
            str(name).replace("_", " ").capitalize(), "right" if c.dtype.kind in "iuf" else "left"
        )
        for name, c in shown.items()
    ]
    cells = [
        [_cell(str(name), value, labels) for value in column] for name, column in shown.items()
    ]
    is_cut = len(frame) > MOST_ROWS or frame.notna().any().sum() > MOST_COLUMNS
    notes = ["Only the first rows and columns are shown. The frame has them all."] * bool(is_cut)
    return Table(
        caption or labels.outcome, columns, list(map(Row, zip(*cells, strict=True))), notes
    )


def _cell(column: str, value: object, labels: Labels) -> str:
    if pd.isna(value):
        return formats.MISSING
    if isinstance(value, bool) or not isinstance(value, int | float):
        return labels.name(str(value)) if column == "variable" else str(value)
    if column == "p_value":
        return formats.p_value(value)
    if float(value).is_integer():
        return str(int(value)) if 0 <= value < 10_000 else formats.count(value)  # it may be a year
    return formats.significant(value)
