"""Spearman's correlations: with the outcome, and between all pairs."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.cautions import marks, support_notes
from crashstats.present.tables.variables import by_variable, design_notes, grouped_rows, is_weighted

_ORDER = "A factor is ranked in the order of its levels."
_CRAMER = (
    "V is Cramér's, for a factor whose levels have no order. It runs from 0 to 1, has no sign and "
    "no interval, and takes a number in fifths."
)


def is_unranked(frame: pd.DataFrame) -> pd.Series:
    return frame["metric"] == "cramers_v"


def spearman_table(frame: pd.DataFrame, labels: Labels) -> Table:
    records, unranked = by_variable(frame), is_unranked(frame)
    with_rho, with_v = not unranked.all(), bool(unranked.any())

    def rows_of(name: str) -> list[Row]:
        record = records[name][0]
        value, is_v = formats.number(record["estimate"], 3), record["metric"] == "cramers_v"
        rho = (
            ["", ""]
            if is_v
            else [value, formats.interval(record["conf_low"], record["conf_high"], 3)]
        )
        cells = [*rho * with_rho, *[value if is_v else ""] * with_v]
        head = [marks(record) + labels.name(name), formats.count(record["n"])]
        return [Row([*head, *cells, formats.p_value(record["p_value"])])]

    first, notes = frame.iloc[0], []
    if with_rho:
        highest = f" The highest rank of {labels.outcome} is {first.get('outcome')}."
        notes.append(f"ρ is Spearman's. {_ORDER}{highest * ('outcome' in first)}")
    if with_v:
        notes.append(f"{_CRAMER} Its p is from the test of the table.")
    measures = [Column("ρ", name="estimate"), Column("95% CI")] * with_rho
    measures += [Column("V", name="cramers_v")] * with_v
    counted = _method_notes(frame, "n counts the rows where the variable is known")
    return Table(
        f"{_measures(frame)} of each variable with {labels.outcome}",
        [Column("Variable", "left"), Column("n"), *measures, Column("p")],
        grouped_rows(records, labels, rows_of),
        [*notes, *support_notes(frame), *counted],
        ("spearman",),
    )


def _measures(frame: pd.DataFrame) -> str:
    names = {"rho": "Spearman's rank correlation", "cramers_v": "Cramér's V"}
    return " or ".join(name for metric, name in names.items() if metric in set(frame["metric"]))


def matrix_names(frame: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*frame["variable"], *frame["other"]]))


def spearman_matrix_table(frame: pd.DataFrame, labels: Labels) -> Table:
    """Return the lower triangle, with columns numbered as the rows are."""
    names = matrix_names(frame)
    cells = {
        (row.variable, row.other): "V " * (row.metric == "cramers_v") + formats.number(row.estimate)
        for row in frame.itertuples()
    }
    rows = [
        Row([f"{at + 1}. {labels.name(b)}", *(cells[a, b] for a in names[:at])])
        for at, b in enumerate(names)
    ]
    numbered = (Column(str(at), name=name) for at, name in enumerate(names[:-1], 1))
    columns = [Column("Variable", "left"), *numbered]
    notes = [
        _ORDER,
        *[_CRAMER] * bool(is_unranked(frame).any()),
        "Each pair uses the rows where both are known.",
    ]
    notes += ["If a factor's levels have no order, another order gives another ρ."] * bool(
        (frame["caution"] == "order not declared").any()
    )
    notes += ["Ranks and correlations are weighted."] if is_weighted(frame) else []
    return Table(f"{_measures(frame)} of each pair", columns, rows, notes, ("spearman_matrix",))


def _method_notes(frame: pd.DataFrame, counted: str) -> list[str]:
    design = design_notes(frame)
    pivot = "Fisher's z" if design else "the t approximation"
    weighted = ", unweighted; ranks and correlations are weighted" if is_weighted(frame) else ""
    source = f" For ρ, confidence intervals (CI) and p come from {pivot}."
    return [f"{counted}{weighted}.{source * (not is_unranked(frame).all())}", *design]
