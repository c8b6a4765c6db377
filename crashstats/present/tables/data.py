"""The tables of a report's data section: the rows that were left out, and the coding."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.variables import Record, by_variable, grouped_rows

_LONGEST_CODES = 160


def exclusions_table(exclusions: pd.DataFrame) -> Table:
    columns = [Column("Step", "left"), Column("Change"), Column("Rows left")]
    rows = [
        Row([step["step"], _signed(step["change"]) if index else "", formats.count(step["n"])])
        for index, step in enumerate(exclusions.to_dict("records"))
    ]
    return Table("Rows, from the input to the models", columns, rows, sources=["exclusions"])


def variables_table(variables: pd.DataFrame, labels: Labels) -> Table:
    """Return a row for each variable, with its levels and the file's codes for them."""
    records = by_variable(variables)
    columns = [
        Column(name, "left") for name in ("Variable", "Column", "Levels (codes in the file)")
    ]

    def rows_of(name: str) -> list[Row]:
        return [Row([labels.with_unit(name), name, "; ".join(map(_coding, records[name]))])]

    rows = grouped_rows(records, labels, rows_of)
    notes = ["Levels are ranked in this order. The first with rows is the reference."]
    return Table("Variables and their levels", columns, rows, notes, ["variables"])


def _signed(change: float) -> str:
    return ("+" if change > 0 else "") + formats.count(change)


def _coding(record: Record) -> str:
    level, codes = record["level"] or "A number", record["codes"]
    if pd.isna(codes) or codes.casefold() == level.casefold():
        return str(level)
    return f"{level} ({codes if len(codes) <= _LONGEST_CODES else 'listed in variables.csv'})"
