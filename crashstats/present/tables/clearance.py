"""Prediction sets, and the cases that are clear or go to a person."""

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
        "Cases that are clear, and cases that go to a person",
        [Column("Decision", "left"), *_spanned(("n", "%", "Accuracy, %"), trials)],
        rows,
        [note + _REFITTED * (len(trials) > 1)],
        ["decisions"],
    )


def _decision_name(record: dict[str, Any]) -> tuple[str, int]:
    if pd.notna(record["level"]):
        return f"As “{record['level']}”", 1
    if pd.notna(record["reason"]):
        return record["reason"].capitalize(), 1
    return {"clear": "Clear", "refer": "To a person"}[record["decision"]], 0


def _spanned(heads: tuple[str, ...], trials: list[str]) -> list[Column]:
    return [Column(head, spanner=ROWS[rows]) for rows in trials for head in heads]
