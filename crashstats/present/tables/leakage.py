"""The leakage screen: what was measured for each variable, and what was done about it."""

from typing import Any

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table

REASONS = {
    "unknown": "being unknown predicts the outcome",
    "restates": "its values all but restate the outcome",
    "rules out": "most of its values all but rule out one class",
    "together": "it is one of a set that restates the outcome",
}
_RULE = (
    "Unweighted training rows. “Explained” is the share of the outcome's entropy that is removed. "
    "A variable is flagged (a) if being unknown changes the odds more than fivefold, even at the "
    "nearer 95% limit, and explains at least 2%; (b) if its values explain at least 50%; (c) if "
    "values that hold half of the rows all but rule out one class; or (d) if it is needed in a set "
    "that explains at least 85% (65% for counts), or is one of several that each mean a class and "
    "between them hold 70% of it. Neither (b) nor (c) flags a graded variable, whose risk moves by "
    "degrees. Blanks where a variable does not apply are not counted."
)
_MARKS = {"unknown": "a", "restates": "b", "rules out": "c", "together": "d"}


def leakage_table(leakage: pd.DataFrame, labels: Labels) -> Table:
    columns = [
        Column("Variable", "left"),
        Column("Unknown rows"),
        Column("Unknown", spanner="Outcome rate, %"),
        Column("Known", spanner="Outcome rate, %"),
        Column("Unknown", spanner="Explained, %"),
        Column("All values", spanner="Explained, %"),
        Column("Result", "left"),
    ]
    notes = [_RULE, *set_sentences(leakage, labels)]
    if leakage["outcome_class"].nunique() > 1:
        notes.append("Rates are those of the class most tied to being unknown.")
    rows = [_row(row, labels) for row in leakage.itertuples()]
    return Table(
        "Screen for variables that give the outcome away", columns, rows, notes, ["leakage"]
    )


def set_sentences(leakage: pd.DataFrame, labels: Labels) -> list[str]:
    """Return a sentence that names each set of variables that restates the outcome."""
    return [
        f"{formats.series(f'“{labels.name(name)}”' for name in own['variable'])} together restate "
        f"the outcome, and explain {formats.percent(own['set_explained'].iloc[0], 0)} of it."
        for _, own in leakage.groupby("set")
    ]


def left_out_notes(leakage: pd.DataFrame, labels: Labels) -> list[str]:
    """Return a sentence for each variable that the screen left out."""
    return set_sentences(
        leakage.groupby("set").filter(lambda own: not own["kept"].all()), labels
    ) + [
        f"“{labels.name(row.variable)}” was left out, because {REASONS[row.reason]}. "
        "keep_leaking puts it back."
        for row in leakage[leakage["leaks"] & ~leakage["kept"]].itertuples()
    ]


def _row(row: Any, labels: Labels) -> Row:
    shares = (row.rate_unknown, row.rate_known, row.unknown_explained, row.values_explained)
    result = "Passed (graded)" if row.graded else "Passed"
    if row.leaks:
        action = "Put back" if row.kept else "Left out"
        result = f"{action} ({_MARKS[row.reason]})"
    percents = [formats.percent(share, sign="") for share in shares]
    return Row([labels.name(row.variable), formats.count(row.n_unknown), *percents, result])
