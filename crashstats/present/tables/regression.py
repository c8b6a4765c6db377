"""One fitted regression: its odds ratios, its tests and its marginal effects."""

from dataclasses import replace

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.numerals import joined
from crashstats.present.tables.odds_ratios import NO_ESTIMATE, odds_ratio_table, p_cell
from crashstats.present.tables.variables import (
    Record,
    by_variable,
    design_notes,
    grouped_rows,
    level_label,
)

_UNSEEN = "A dash marks an effect that needs a combination of interacting values that no row has."


def regression_table(
    ratios: pd.DataFrame, tests: pd.DataFrame, fits: pd.DataFrame, labels: Labels
) -> Table:
    """Return the odds ratios of each `model`, with its joint tests, and its fit in a note."""
    table = odds_ratio_table(ratios, labels, tests)
    notes = list(table.notes)
    if any(column.label == "p" for column in table.columns):
        methods = formats.series(tests["method"].unique(), "or")
        classes = ", in all classes" if ratios["outcome"].nunique() > 1 else ""
        notes.append(f"The p beside a variable's name tests all its levels{classes} ({methods}).")
    if (ratios["role"] == "interaction").any():
        notes.append(
            "An interaction's estimate is a ratio of odds ratios. Its variables' own estimates and "
            "tests hold where the other is at its reference level, or at zero."
        )
    return replace(table, notes=[*notes, *map(_fit_note, fits.to_dict("records"))], sources=())


def tests_table(frame: pd.DataFrame, labels: Labels, caption: str, note: str) -> Table:
    """Return a test for each variable, after the one of them all."""
    rows = [
        Row(
            [
                labels.name(record["variable"]) if at else "All variables",
                formats.number(record["statistic"]),
                joined(
                    (formats.count(record[k]) for k in ("df", "df_denominator") if k in record),
                    ", ",
                ),
                formats.p_value(record["p_value"]),
            ],
            "plain" if at else "total",
        )
        for at, record in enumerate(frame.to_dict("records"))
    ]
    notes = [f"{note} Test: {frame['method'].iloc[0]}.", *design_notes(frame)]
    if frame["p_value"].isna().any():
        notes.append("A dash means that the rows, or the design's clusters, are too few to test.")
    columns = [Column("Variable", "left"), *map(Column, ["Statistic", "df", "p"])]
    return Table(caption, columns, rows, notes)


def marginal_table(frame: pd.DataFrame, labels: Labels) -> Table:
    records = by_variable(frame)

    def cell(record: Record) -> str:
        value, low, high = (100 * record[key] for key in ("estimate", "conf_low", "conf_high"))
        digits = 3 if record["role"] == "number" else 1
        return NO_ESTIMATE.get(record["status"]) or formats.estimate(value, low, high, digits)

    def rows_of(name: str) -> list[Row]:
        levels = [
            Row([level_label(r, labels), cell(r), p_cell(r)], indent=1) for r in records[name]
        ]
        return [Row([labels.name(name)], "heading"), *levels]

    note = (
        f"The mean change in the probability that {labels.outcome} = {frame['outcome'].iloc[0]}, "
        "in percentage points. Confidence intervals (CI) and p are by the delta method."
    )
    return Table(
        f"Average marginal effects on {labels.outcome}",
        [Column("Variable", "left"), Column("Change (95% CI)"), Column("p")],
        grouped_rows(records, labels, rows_of),
        [note, *[_UNSEEN] * bool((frame["status"] == "unseen").any()), *design_notes(frame)],
    )


def _fit_note(fit: Record) -> str:
    parts = [f"{formats.count(fit['n'])} rows"]
    if pd.notna(fit.get("events")):
        parts.append(f"{formats.count(fit['events'])} events")
    if fit["n_dropped"]:
        parts.append(f"{formats.count(fit['n_dropped'])} more rows dropped for unknown values")
    if pd.notna(fit["aic"]):
        parts.append(f"AIC {formats.number(fit['aic'], 1)}")
    parts.append(f"McFadden's R² {formats.number(fit['mcfadden_r2'], 3)}")
    return f"{fit['model'] or 'Fit'}: {'; '.join(parts)}."
