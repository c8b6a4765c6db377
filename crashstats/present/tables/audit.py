"""Recorded labels against the network: bands, relabelling, and identical rows that disagree."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.formats import points, points_within
from crashstats.present.tables.classes import NETWORKS

_UNSEEN = "Each case's memberships come from a network that was not trained on it."
_MOST_PATTERNS = 10
_METHODS = {
    "out-of-fold": "From out-of-fold memberships",
    "in-sample": "From in-sample memberships",
}


def band_ranges(limits: Any) -> dict[str, str]:
    match, reliable, unclear = (
        formats.number(limit, 2 if round(limit, 2) == limit else 3)
        for limit in (limits.match, limits.reliable, limits.unclear)
    )
    return {
        "match": f"above {match}",
        "reliable": f"{reliable} to {match}",
        "unclear": f"{unclear} to {reliable}",
        "unreliable": f"below {unclear}",
    }


def bands_table(bands: pd.DataFrame, limits: Any) -> Table:
    ranges = band_ranges(limits)
    rows = [
        Row(
            [
                r["band"].title(),
                ranges[r["band"]],
                formats.count(r["n"]),
                points(r["share"]),
                points_within(r),
            ]
        )
        for r in bands.to_dict("records")
    ]
    columns = [
        Column("Band", "left"),
        Column("Highest membership", "left"),
        Column("n"),
        Column("%"),
    ]
    return Table(
        "Confidence bands, and how often the network agrees with the record in each",
        [*columns, Column("Agreement, % (95% CI)")],
        rows,
        [f"All cases. {_UNSEEN} Intervals are Wilson's."],
        ["bands"],
    )


def sources_table(sources: pd.DataFrame) -> Table:
    rows = [
        Row(
            [
                r.source,
                formats.count(r.n),
                *map(points, (r.match + r.reliable, r.unclear, r.unreliable, r.agrees)),
            ]
        )
        for r in sources.itertuples()
    ]
    bands = [Column(c, spanner="Band, %") for c in ("Match or reliable", "Unclear", "Unreliable")]
    note = (
        f"{_UNSEEN} A band says how sure the network is, whatever was recorded. The last column "
        "says how often its likeliest class is the recorded one."
    )
    return Table(
        "Matches and mismatches by source",
        [Column("Source", "left"), Column("n"), *bands, Column("Agreement, %")],
        rows,
        [note],
        ["sources"],
    )


def relabelling_table(scores: pd.DataFrame, method: str) -> Table:
    """Return the accuracy after each round. The study's own `method` comes first."""
    accuracy = scores[scores["metric"] == "accuracy"]
    rows = [_round_row(accuracy[(accuracy["round"] == 0) & (accuracy["method"] == method)])]
    for name in sorted(_METHODS, key=lambda name: name != method):
        later = accuracy[(accuracy["method"] == name) & (accuracy["round"] > 0)]
        rows += [
            Row([_METHODS[name]], "group"),
            *(_round_row(own) for _, own in later.groupby("round")),
        ]
    columns = [
        Column("Network", "left"),
        *(Column(c, spanner="Training cases") for c in ("Relabelled", "Accuracy")),
        *(Column(c, spanner="Test cases, as recorded") for c in ("Accuracy", "Change")),
        *(
            Column(c, spanner="Test cases, rewritten (circular)")
            for c in ("Relabelled", "Accuracy")
        ),
    ]
    note = (
        "Accuracy in per cent, with 95% bootstrap intervals; the change is paired. Training "
        "accuracy is against the labels that were fitted. The circular score moves test labels "
        "towards the network's own answers before scoring, so it is no evidence of a better model."
    )
    return Table("Accuracy before and after relabelling", columns, rows, [note], ["relabelling"])


def _round_row(own: pd.DataFrame) -> Row:
    by = own.set_index("against").to_dict("index")
    training, rewritten, number = by["training"], by["rewritten"], by["training"]["round"]
    cells = [formats.count(training["changed"]), points(training["estimate"])]
    cells.append(points_within(by["recorded"]))
    if not number:
        return Row(["Original", *cells])
    circular = [formats.count(rewritten["changed"]), points(rewritten["estimate"])]
    return Row([f"Round {number}", *cells, points_within(by["gain"]), *circular], indent=1)


def questionable_table(questionable: pd.DataFrame, limits: Any) -> Table:
    shares = questionable.set_index(["level", "model"])[["share", "questionable"]]
    rows = []
    for level in questionable["level"].unique():
        values = shares.loc[level].reindex(list(NETWORKS)).to_numpy().ravel()
        rows.append(Row([level, *map(points, values)]))
    columns = [
        Column(label, spanner=network)
        for network in NETWORKS.values()
        for label in ("Share of cases, %", "Questionable, %")
    ]
    note = (
        "All cases, training ones included, under the labels that each network was fitted to. "
        f"A case is questionable if its highest membership is {limits.reliable:g} or less."
    )
    return Table(
        "Questionable attributions by class",
        [Column("Class", "left"), *columns],
        rows,
        [note],
        ["questionable"],
    )


def conflicts_table(
    precedents: pd.DataFrame, variables: pd.DataFrame, least: int, labels: Labels
) -> Table:
    """Return the patterns with the most rows outside their commonest class. It may be empty."""
    counts = precedents.filter(regex="^n:").rename(columns=lambda column: column[2:])
    outvoted = (precedents["n"] - counts.max(axis=1)).astype(int)
    first = variables.groupby("variable")["level"].first().to_dict()
    rows = []
    for at in outvoted[outvoted > 0].nlargest(_MOST_PATTERNS).index:
        facts = json.loads(precedents.at[at, "facts"]).items()
        told = [f"{labels.name(n)}: {fact_text(v)}" for n, v in facts if v is None or v != first[n]]
        cells = ["; ".join(told) or "None", formats.count(precedents.at[at, "n"])]
        rows.append(Row([*cells, counts_text(counts.loc[at].to_dict())]))
    note = "The patterns with the most cases outside their commonest class."
    note += f" Those of fewer than {least} cases are not listed." if least > 2 else ""
    return Table(
        "Identical cases that were recorded in different classes",
        [
            Column("Facts other than the reference level", "left"),
            Column("n"),
            Column("Recorded as", "left"),
        ],
        rows,
        [note],
        ["precedents"],
    )


def fact_text(value: object) -> str:
    if pd.isna(value):
        return "unknown"
    return f"{value:.10g}".replace("-", "−") if isinstance(value, float) else str(value)


def counts_text(counts: Mapping[str, int]) -> str:
    """Return "A: 12; C: 3", the commonest first."""
    commonest = sorted(counts.items(), key=lambda item: -item[1])
    return "; ".join(f"{level}: {n:,}" for level, n in commonest if n)
