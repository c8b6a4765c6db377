"""Prediction sets, and the cases that are decided or referred."""

from typing import Any

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Row, Table
from crashstats.present.formats import points, points_within

ROWS = {"test": "Test cases", "cross-validated": "All cases, cross-validated"}
_REFITTED = " Cross-validated figures refit the network and its thresholds in each of five folds."


def coverage_table(coverage: pd.DataFrame, thresholds: pd.DataFrame, target: float) -> Table:
    trials = list(coverage["rows"].unique())
    limits = thresholds.set_index("level")["threshold"]
    rows = []
    for level, own in coverage.groupby("level", sort=False, dropna=False):
        cells = [
            text
            for r in own.to_dict("records")
            for text in (formats.count(r["n"]), points_within(r), formats.number(r["size"]))
        ]
        if pd.isna(level):
            rows.append(Row(["All", "", *cells], "total"))
        else:
            rows.append(Row([level, formats.number(limits[level], 3), *cells]))
    heads = ("n", "Coverage, %", "Set size")
    note = (
        "A class enters a case's set when its membership reaches the threshold. Coverage is the "
        "share of a class's cases whose set holds that class, with Wilson's 95% interval; the aim "
        f"is {100 * target:g}%. Set size is the mean number of classes."
    )
    return Table(
        "Coverage of the prediction sets, by recorded class",
        [Column("Class", "left"), Column("Threshold"), *_spanned(heads, trials)],
        rows,
        [note + _REFITTED * (len(trials) > 1)],
        ["coverage", "thresholds"],
    )


def decisions_table(decisions: pd.DataFrame) -> Table:
    trials, rows = list(decisions["rows"].unique()), []
    for _, own in decisions.groupby(["decision", "reason", "level"], sort=False, dropna=False):
        records = own.to_dict("records")
        name, indent = _decision_name(records[0])
        cells = [
            t
            for r in records
            for t in (formats.count(r["n"]), points(r["share"]), points_within(r))
        ]
        if own["n"].any() or not indent:
            rows.append(Row([name, *cells], "plain" if indent else "total", indent))
    note = (
        "Accuracy is the agreement of the likeliest class with the record, with Wilson's 95% "
        "interval. A referred case is counted under its first reason."
    )
    return Table(
        "Cases that are decided, and cases that are referred to a person",
        [Column("Decision", "left"), *_spanned(("n", "%", "Accuracy, %"), trials)],
        rows,
        [note + _REFITTED * (len(trials) > 1)],
        ["decisions"],
    )


def trade_table(trade: pd.DataFrame, stated: float) -> Table:
    """Return what the rule decides at each stated accuracy, in the last of its trials."""
    trial, rows = trade["rows"].iloc[-1], []
    for row in trade[trade["rows"] == trial].to_dict("records"):
        cells = [formats.count(row["n"]), points(row["share"]), points_within(row)]
        if pd.isna(row["level"]):
            style: Any = "total" if row["accuracy"] == stated else "plain"
            rows.append(Row([f"{100 * row['accuracy']:g}%", *cells], style))
        elif row["n"]:
            rows.append(Row([f"As “{row['level']}”", *cells], indent=1))
    note = (
        "Each block is the whole rule, had it asked for that accuracy; the study's own is in bold. "
        "In parentheses, Wilson's 95% intervals."
    )
    columns = [Column("Stated accuracy", "left"), *_spanned(("n", "%", "Accuracy, %"), [trial])]
    return Table("Cases decided at other stated accuracies", columns, rows, [note], ["trade"])


def _decision_name(record: dict[str, Any]) -> tuple[str, int]:
    if pd.notna(record["level"]):
        return f"As “{record['level']}”", 1
    if pd.notna(record["reason"]):
        return record["reason"].capitalize(), 1
    return record["decision"].capitalize(), 0


def _spanned(heads: tuple[str, ...], trials: list[str]) -> list[Column]:
    return [Column(head, spanner=ROWS[rows]) for rows in trials for head in heads]
