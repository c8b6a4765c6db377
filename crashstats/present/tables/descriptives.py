"""Counts, rates and summaries by level."""

from dataclasses import replace

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.numerals import in_role
from crashstats.present.tables.cautions import support_notes
from crashstats.present.tables.variables import (
    Record,
    by_variable,
    design_notes,
    grouped_rows,
    is_weighted,
    test_notes,
)

_SOURCES = ("descriptives",)
_QUARTILES = ("median", "q1", "q3")
_CORRECTIONS = {
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
    "fdr": "Benjamini and Hochberg's false discovery rate",
}


def classes_of(frame: pd.DataFrame) -> list[str]:
    return [name.removeprefix("n:") for name in frame.columns if name.startswith("n:")]


def descriptives_table(frame: pd.DataFrame, labels: Labels) -> Table:
    """Return each level's count and event rate, or with many classes its share of each."""
    classes = classes_of(frame)
    if len(classes) > 2:
        return summary_table(frame, labels, "row")
    weighted, records = is_weighted(frame), by_variable(frame)
    raw, rate = ("Unweighted", "Weighted") if weighted else ("", "")
    columns = [
        Column("Variable", "left"),
        Column("n", spanner=raw, name="n"),
        Column("Events", spanner=raw, name="events"),
        *[Column("Rate, %", spanner=raw, name="rate_unweighted")] * weighted,
        *(Column(label, spanner=rate, name="estimate") for label in ["Rate, %", "95% CI"]),
        *_test_columns(frame),
    ]

    def rows_of(name: str) -> list[Row]:
        head = [labels.with_unit(name), *[""] * (4 + weighted), *_test_cells(records[name][0])]
        levels = [row for record in records[name] for row in _rate_rows(record, classes, weighted)]
        always_known = [record["role"] for record in records[name]] == ["number"]
        if always_known:  # its counts would only repeat those of all rows
            levels = [replace(row, indent=1) for row in levels[1:]]
        return [Row(head, "heading"), *levels]

    first = next(iter(records.values()))
    total = [formats.count(sum(record[key] for record in first)) for key in ("n", "events")]
    for key in ["n", "n_weighted"][: 1 + weighted]:
        events, whole = (
            sum(record[key + part] for record in first) for part in (f":{classes[1]}", "")
        )
        total.append(formats.percent(events / whole, sign=""))
    designed = bool(design_notes(frame))
    notes = [
        f"An event is {labels.event(classes[1])}. A rate is the events' share of the rows at "
        f"that level, with {'a logit' if designed else 'a Wilson'} confidence interval (CI).",
        *support_notes(frame[frame["n"] > 0]),
        *_shared_notes(frame, labels),
    ]
    rows = [Row(["All rows", *total], "total"), *grouped_rows(records, labels, rows_of)]
    return Table(f"{labels.outcome}: counts and rates by level", columns, rows, notes, _SOURCES)


def summary_table(frame: pd.DataFrame, labels: Labels, percent: str = "column") -> Table:
    """Return a column for each class, with percentages of the "column" or of the "row"."""
    classes, records = classes_of(frame), by_variable(frame)
    suffixes = ["", *(f":{name}" for name in classes)]
    columns = [
        Column("Variable", "left"),
        Column("Overall"),
        *(Column(name, spanner=labels.outcome) for name in classes),
        *_test_columns(frame),
    ]

    def rows_of(name: str) -> list[Row]:
        head = [labels.with_unit(name), *[""] * len(suffixes), *_test_cells(records[name][0])]
        rows = [Row(head, "heading")]
        for record in records[name]:
            if record["role"] == "number":
                rows += _number_rows(record, suffixes)
            else:
                cells = [_count_cell(record, suffix, percent) for suffix in suffixes]
                rows.append(Row([record["level"], *cells], indent=1))
        return rows

    rows = [*_total_rows(frame, suffixes), *grouped_rows(records, labels, rows_of)]
    notes = [_denominator_note(frame, percent), *_shared_notes(frame, labels)]
    return Table(
        f"Variables by {labels.outcome}" if classes else "Variables", columns, rows, notes, _SOURCES
    )


def _rate_rows(record: Record, classes: list[str], weighted: bool) -> list[Row]:
    keys = [*["rate_unweighted"] * weighted, "estimate", "conf_low", "conf_high"]
    *rates, low, high = (formats.percent(record[key], sign="") for key in keys)
    counts = [formats.count(record[key]) for key in ("n", "events")]
    rows = [Row([record["level"] or "Known", *counts, *rates, formats.span(low, high)], indent=1)]
    if record["role"] == "number":
        rows += [
            Row(
                [f"{name}: mean {_figure(record, 'mean' + of)}, median {_median(record, of)}"],
                indent=2,
            )
            for name, of in (("Events", f":{classes[1]}"), ("Others", f":{classes[0]}"))
        ]
    return rows


def _figure(record: Record, key: str) -> str:
    """Return a summary to the same decimals as its variable's others. Quartiles may need fewer."""
    scale = record["sd"] if record["sd"] > 0 else record["mean"]
    digits = len(formats.significant(scale).partition(".")[2])
    if key.partition(":")[0] in _QUARTILES:
        values = [v for k, v in record.items() if k.partition(":")[0] in _QUARTILES and pd.notna(v)]
        exact = (d for d in range(digits) if all(round(v, d) == round(v, 9) for v in values))
        digits = next(exact, digits)
    return formats.number(record[key], digits)


def _median(record: Record, suffix: str) -> str:
    median, low, high = (_figure(record, key + suffix) for key in ("median", "q1", "q3"))
    return formats.beside(median, formats.span(low, high, ("q1", "q3")))


def _number_rows(record: Record, suffixes: list[str]) -> list[Row]:
    if len(suffixes) > 3:  # one summary to a row, so that many classes fit the page
        names = {"Mean": "mean", "SD": "sd", "Median": "median", "Q1": "q1", "Q3": "q3"}
        return [
            Row([name, *(_figure(record, key + suffix) for suffix in suffixes)], indent=1)
            for name, key in names.items()
        ]
    means = [
        _figure(record, "mean" + s) + " (" + in_role(_figure(record, "sd" + s), "sd") + ")"
        for s in suffixes
    ]
    return [
        Row(["Mean (SD)", *means], indent=1),
        Row(["Median (Q1 to Q3)", *(_median(record, suffix) for suffix in suffixes)], indent=1),
    ]


def _count_cell(record: Record, suffix: str, percent: str) -> str:
    count = formats.count(record[f"n{suffix}"])
    share = record[f"{percent}_share{suffix}" if suffix else "share"]
    if pd.isna(share) or (percent == "row" and not suffix):
        return count
    return formats.beside(count, in_role(formats.points(share), "percent"))


def _total_rows(frame: pd.DataFrame, suffixes: list[str]) -> list[Row]:
    first = frame[frame["variable"] == frame["variable"].iloc[0]]
    totals = {"All rows": "n"}
    if is_weighted(frame):
        totals = {"Rows, unweighted": "n", "Weighted total": "n_weighted"}
    return [
        Row([name, *(formats.count(first[key + suffix].sum()) for suffix in suffixes)], "total")
        for name, key in totals.items()
    ]


def _test_columns(frame: pd.DataFrame) -> list[Column]:
    names = {"smd": "SMD", "p_value": "p", "q_value": "q"}
    return [Column(name) for key, name in names.items() if key in frame]


def _test_cells(record: Record) -> list[str]:
    styles = {"smd": formats.number, "p_value": formats.p_value, "q_value": formats.p_value}
    return [style(record[key]) for key, style in styles.items() if key in record]


def _denominator_note(frame: pd.DataFrame, percent: str) -> str:
    cells = "unweighted n (weighted %)" if is_weighted(frame) else "n (%)"
    if percent == "row":
        return f"Cells are {cells}. Percentages are of the row's total."
    known = frame.loc[frame["role"] == "unknown", "share"].isna().any()
    whole = "rows where the variable is known" if known else "total"
    return f"Cells are {cells}. Percentages are of the column's {whole}."


def _shared_notes(frame: pd.DataFrame, labels: Labels) -> list[str]:
    notes = test_notes(frame, labels) if "p_value" in frame else []
    numbers = frame.loc[frame["role"] == "number", "variable"]
    unknown = frame[(frame["role"] == "unknown") & ~frame["variable"].isin(numbers)]
    if len(unknown) and notes:
        kept = unknown["share"].notna().any()
        notes[0] += (
            f" A factor's unknown values are {'a level in' if kept else 'left out of'} its test."
        )
    if len(numbers):
        weighted = "weighted, and " if is_weighted(frame) else ""
        notes.append(f"Summaries of numbers are {weighted}of known values; ranges are quartiles.")
    if "smd" in frame:
        pairs = ", averaged over pairs of classes" if len(classes_of(frame)) > 2 else ""
        notes.append(f"SMD: absolute standardised mean difference{pairs}.")
    if "q_value" in frame:
        notes.append(f"q: p corrected by {_CORRECTIONS[frame['correction'].iloc[0]]}.")
    return [*notes, *design_notes(frame)]
