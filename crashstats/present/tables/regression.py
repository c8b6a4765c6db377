"""One fitted regression: its odds ratios, its tests and its marginal effects."""

from dataclasses import replace

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.numerals import joined
from crashstats.present.tables.cautions import per_coefficient
from crashstats.present.tables.odds_ratios import ODDS, odds_ratio_table
from crashstats.present.tables.variables import Record, design_notes

_ROLE_NOTES = {
    "interaction": (
        "An interaction's estimate is a ratio of {ratio}s. Its variables' own estimates and "
        "tests hold where the other is at its reference level, or at zero."
    ),
    "nested": "A term whose main effect is not in the model has an estimate within each level.",
    "spline": (
        "A spline's estimates mean nothing one by one: read its joint test, and its curve of "
        "adjusted predictions."
    ),
}


def regression_table(
    ratios: pd.DataFrame, tests: pd.DataFrame, fits: pd.DataFrame, labels: Labels, ratio: str = ODDS
) -> Table:
    """Return each `model`'s ratios, with its joint tests, and its fit in a note."""
    table = odds_ratio_table(ratios, labels, tests, ratio)
    notes = list(table.notes)
    if len(tests) and any(column.label == "p" for column in table.columns):
        methods = formats.series(tests["method"].unique(), "or")
        classes = ", in all classes" if ratios["outcome"].nunique() > 1 else ""
        notes.append(f"The p beside a variable's name tests all its levels{classes} ({methods}).")
    roles = set(ratios["role"]) - (set() if ratio else {"interaction"})
    notes += [note.format(ratio=ratio) for role, note in _ROLE_NOTES.items() if role in roles]
    return replace(table, notes=[*notes, *map(_fit_note, fits.to_dict("records"))], sources=())


def treatments_table(frame: pd.DataFrame, labels: Labels, ratio: str = ODDS) -> Table:
    """Return one model's ratios under each treatment of unknown values."""
    table = odds_ratio_table(frame, labels, ratio=ratio)
    note = (
        "Complete cases hold if gaps do not depend on the outcome, given the variables. Imputation "
        "holds if they depend only on what is recorded. Neither can be checked from the data, so a "
        "finding is named only where the two agree."
    )
    caption = f"{table.caption}, under each treatment of unknown values"
    sources = ["odds_ratios_treatments"]
    return replace(table, caption=caption, notes=[*table.notes, note], sources=sources)


def unscreened_table(frame: pd.DataFrame, labels: Labels) -> Table:
    """Return the adjusted ratios with the variables that the screen flagged, and without."""
    table = odds_ratio_table(frame.assign(p_value=float("nan")), labels)
    note = (
        "If a flagged variable is known before the outcome, read the first model, and name it in "
        "keep_leaking. If it follows from the outcome, read the second."
    )
    caption = f"{table.caption}, with and without the variables that the screen flagged"
    sources = ["odds_ratios_unscreened"]
    return replace(table, caption=caption, notes=[*table.notes, note], sources=sources)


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


def _fit_note(fit: Record) -> str:
    parts = [f"{formats.count(fit['n'])} rows"]
    if pd.notna(fit.get("events")):
        parts.append(f"{formats.count(fit['events'])} events")
    parts += filter(None, [per_coefficient(fit)])
    if fit["n_dropped"]:
        parts.append(f"{formats.count(fit['n_dropped'])} more rows dropped for unknown values")
    if pd.notna(fit["aic"]):
        parts.append(f"AIC {formats.number(fit['aic'], 1)}")
    parts.append(f"McFadden's R² {formats.number(fit['mcfadden_r2'], 3)}")
    return f"{fit['model'] or 'Fit'}: {'; '.join(parts)}."
