"""Spearman's correlations: with the outcome, and between all pairs."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.variables import by_variable, design_notes, grouped_rows, is_weighted

_ORDER = "A factor is ranked in the order of its levels."
_UNORDERED = "have no natural order, another order would give another ρ."


def spearman_table(frame: pd.DataFrame, labels: Labels) -> Table:
    records = by_variable(frame)

    def rows_of(name: str) -> list[Row]:
        record = records[name][0]
        cells = [
            labels.name(name) + (" †" if record["levels"] > 2 else ""),
            formats.count(record["n"]),
            formats.number(record["estimate"], 3),
            formats.interval(record["conf_low"], record["conf_high"], 3),
            formats.p_value(record["p_value"]),
        ]
        return [Row(cells)]

    first, rho = frame.iloc[0], Column("ρ", name="estimate")
    notes = [_ORDER]
    if "outcome" in first:
        notes[0] += f" The highest rank of {labels.outcome} is {first['outcome']}."
    if first.get("classes", 0) > 2:
        notes[0] += f" If its classes {_UNORDERED}"
    if (frame["levels"] > 2).any():
        notes.append(f"† More than two levels: if they {_UNORDERED}")
    return Table(
        f"Spearman's rank correlation of each variable with {labels.outcome}",
        [Column("Variable", "left"), Column("n"), rho, Column("95% CI"), Column("p")],
        grouped_rows(records, labels, rows_of),
        [*notes, *_method_notes(frame, "n counts the rows where the variable is known")],
        ("spearman",),
    )


def matrix_names(frame: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*frame["variable"], *frame["other"]]))


def spearman_matrix_table(frame: pd.DataFrame, labels: Labels) -> Table:
    """Return the lower triangle, with columns numbered as the rows are."""
    names = matrix_names(frame)
    rho = frame.set_index(["variable", "other"])["estimate"].to_dict()
    rows = [
        Row([f"{at + 1}. {labels.name(b)}", *(formats.number(rho[a, b]) for a in names[:at])])
        for at, b in enumerate(names)
    ]
    numbered = (Column(str(at), name=name) for at, name in enumerate(names[:-1], 1))
    columns = [Column("Variable", "left"), *numbered]
    notes = [f"{_ORDER} If they {_UNORDERED}", "Each pair uses the rows where both are known."]
    notes += ["Ranks and correlations are weighted."] if is_weighted(frame) else []
    return Table("Spearman's rank correlations", columns, rows, notes, ("spearman_matrix",))


def _method_notes(frame: pd.DataFrame, counted: str) -> list[str]:
    design = design_notes(frame)
    pivot = "Fisher's z" if design else "the t approximation"
    weighted = ", unweighted; ranks and correlations are weighted" if is_weighted(frame) else ""
    return [f"{counted}{weighted}. Confidence intervals (CI) and p come from {pivot}.", *design]
