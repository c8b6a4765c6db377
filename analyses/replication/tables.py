"""The tables of evidence in the replication report."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Row, Table

_NETWORKS = {"original": "Original network", "retrained": "Retrained network"}


def recovered_table(levels: pd.DataFrame) -> Table:
    columns = [
        Column("The paper's level", "left"),
        Column("NHTSA's column", "left"),
        Column("Its codes", "left"),
        Column("Crashes"),
        Column("Sets"),
        Column("Records", spanner="Share, %"),
        Column("Weighted (95% CI)", spanner="Share, %"),
    ]
    rows = [
        Row(
            [
                *(row.item, row.column, row.codes, formats.count(row.n), formats.count(row.sets)),
                formats.percent(row.share, sign=""),
                formats.points_within(row._asdict()),
            ]
        )
        for row in levels.itertuples()
    ]
    note = (
        "“Sets” is the number of different sets of that column's codes that give exactly the "
        "printed count. Weighted shares follow the sample's weights, strata and clusters. A column "
        "that ends in _IM holds NHTSA's imputed values."
    )
    caption = "Levels of the hit-and-run paper in NHTSA's accident file for 2021"
    return Table(caption, columns, rows, [note], ("levels",))


def light_table(codes: pd.DataFrame) -> Table:
    rows = []
    for item, part in codes[codes["variable"] == "L"].groupby("item", sort=False):
        rows.append(Row([item], "group"))
        rows += [Row([r.meaning, r.code, formats.count(r.n)], indent=1) for r in part.itertuples()]
    columns = [Column("The paper's level, and NHTSA's labels", "left"), Column("Code")]
    caption = "The light conditions whose counts make up the paper's two levels"
    return Table(caption, [*columns, Column("Crashes")], rows, sources=("codes",))


def crude_table(ratios: pd.DataFrame) -> Table:
    columns = [
        Column("Variable", "left"),
        Column("Comparison", "left"),
        Column("Published"),
        Column("Ratio", spanner="Crude, from its Table 3"),
        Column("Square", spanner="Crude, from its Table 3"),
    ]
    rows = [
        Row(
            [
                *(row.label, f"{row.level} against {row.versus}"),
                *(formats.number(x, 3) for x in (row.published, row.estimate, row.square)),
            ]
        )
        for row in ratios.itertuples()
    ]
    note = (
        "The published ratios come from the boosted model, and cannot be checked without the data. "
        "We read the paper's table as its second column against its first."
    )
    caption = "The hit-and-run paper's Table 5 beside the crude odds ratios"
    return Table(caption, columns, rows, [note], ("crude_odds_ratios",))


def class_counts_table(counts: pd.DataFrame) -> Table:
    names = {"n": "Cases", "true_positives": "True positives", "false_positives": "False positives"}
    columns = [Column("Class", "left")]
    for model in counts["model"].unique():
        columns += [Column(name, spanner=f"{model} relabelling") for name in names.values()]
    rows = [
        Row([level, *map(formats.count, part[list(names)].to_numpy().ravel())])
        for level, part in counts.groupby("level", sort=False)
    ]
    note = (
        "The driver's share of responsibility is all in class A, none in B, three quarters in C, "
        "one quarter in D and half in E."
    )
    caption = "The validation counts that the responsibility paper's Table 6 implies"
    return Table(caption, columns, rows, [note], ("class_counts",))


def codings_table(codings: pd.DataFrame) -> Table:
    columns = [Column("Coding", "left"), Column("AUC (95% CI)"), Column("Change (95% CI)")]
    rows = [Row([row["coding"], *_with_change(row)]) for row in codings.to_dict("records")]
    note = (
        "Vehicle 1 of each crash, unweighted. Each row names what it changes from the first, and "
        "the changes in AUC are paired. Intervals resample the crashes, and allow for neither the "
        "sample's clusters nor refitting."
    )
    caption = "Five-fold AUC for hit-and-run in the 2020 extract, by the coding of unknown values"
    return Table(caption, columns, rows, [note], ("codings",))


def speed_limits_table(shares: pd.DataFrame) -> Table:
    spanner = "2020 extract, with the bounds read as"
    columns = [Column("The paper's level", "left"), Column("Published")]
    columns += [Column(unit, spanner=spanner) for unit in ("mph", "km/h")]
    rows = [
        Row([row.level.capitalize(), *map(formats.percent, (row.published, row.mph, row.kmh))])
        for row in shares.itertuples()
    ]
    note = "Vehicle 1 of each crash, unweighted. An unknown limit is counted as no restriction."
    return Table("Shares of crashes by speed limit", columns, rows, [note], ("speed_limits",))


def relabelling_table(scores: pd.DataFrame) -> Table:
    columns = [
        Column("Network and test labels", "left"),
        Column("Test labels changed"),
        Column("Accuracy (95% CI)"),
        Column("Change (95% CI)"),
    ]
    start, *later = scores.to_dict("records")
    rows = [Row([_scored(start), "", _with_change(start)[0]])]
    for record in later:
        if (record["model"], record["against"]) == ("retrained", "recorded"):
            limits = formats.interval(record["lowest"], record["highest"], 3)
            rows.append(Row([f"{record['rule'].capitalize()} rule: {limits}"], "group"))
        if (record["model"], record["against"]) != ("original", "recorded"):
            changed = formats.number(record["changed"], 1)
            rows.append(Row([_scored(record), changed, *_with_change(record)], indent=1))
    note = (
        f"Simulated cases, not real rulings. Means over {start['sets']} sets, each with "
        f"{formats.count(start['n'])} test cases, and t intervals. Changes are from the first row. "
        "A rule relabels a case whose highest membership is in its range."
    )
    caption = "Simulation: test accuracy after one round of relabelling"
    return Table(caption, columns, rows, [note], ("relabelling",))


def _scored(record: dict[str, str]) -> str:
    return f"{_NETWORKS[record['model']]}, {record['against']} labels"


def _with_change(row: dict[str, float]) -> list[str]:
    return [
        formats.estimate(row["estimate"], row["conf_low"], row["conf_high"], 3),
        formats.estimate(row["difference"], row["difference_low"], row["difference_high"], 3),
    ]
