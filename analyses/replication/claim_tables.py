"""Printed numbers beside ours, with their verdicts."""

from typing import Any

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Row, Table

Claim = dict[str, Any]
_SOURCES = ("claims",)
_REASONS = {
    "Road surface (VC), sum": "Its two counts in Table 3 fall 810 short",
    "Road surface (VC)": "Ours follows from those short counts",
    "Class C: recall": "The class's other scores fix it at 3 in 7",
    "Balanced accuracy after": "It is the mean of the recalls with that one as printed",
    "Training accuracy after, as": "Two digits are in the other order",
    "Band of pattern 243": "That membership is below the paper's limit of 0.75",
}


def printed(claim: Claim) -> str:
    return formats.number(float(claim["published"]), claim["decimals"])


def ours(claim: Claim) -> str:
    return formats.number(claim["estimate"], claim["decimals"])


def paper_heading(paper: str) -> Row:
    return Row([f"The {paper} paper"], "group")


def claims_table(claims: pd.DataFrame, caption: str, first: str, *notes: str) -> Table:
    """Return a row for each item, and a set of columns for each measure.

    A measure of which nothing can be checked has its printed values alone.
    """
    claims = claims.fillna({"measure": ""})
    checked = claims.groupby("measure", sort=False)["estimate"].count() > 0
    columns = [Column(first, "left")]
    for measure, has_ours in checked.items():
        columns += _compared(measure) if has_ours else [Column(measure)]
    rows = []
    for item, part in claims.groupby("item", sort=False):
        cells = [_cells(c)[: 3 if checked[c["measure"]] else 1] for c in part.to_dict("records")]
        rows.append(Row([item, *(cell for three in cells for cell in three)]))
    unchecked = formats.series(f"“{measure}”" for measure in checked.index[~checked])
    if unchecked:
        which = f"The values under {unchecked}" if checked.any() else "All values"
        notes = (*notes, f"{which} are as printed, and cannot be checked without the data.")
    return Table(caption, columns, rows, notes, _SOURCES)


def differences_table(claims: pd.DataFrame) -> Table:
    rows = []
    for paper, part in claims[claims["verdict"] == "differs"].groupby("paper", sort=False):
        rows.append(paper_heading(paper))
        for claim in part.fillna({"measure": ""}).to_dict("records"):
            cells = [_name(claim), claim["source"], *_cells(claim)[:2], _reason(claim)]
            rows.append(Row(cells, indent=1))
    columns = [Column("Number", "left"), Column("Where", "left"), *_compared("")[:2]]
    columns.append(Column("Reason", "left"))
    note = "Each is compared with other numbers in the same paper."
    notes = [] if (claims["independent"] & (claims["verdict"] == "differs")).any() else [note]
    return Table("Every printed number that differs from ours", columns, rows, notes, _SOURCES)


def counts_table(claims: pd.DataFrame) -> Table:
    """Return each printed share that should be of whole cases, beside the nearest that is."""
    rows = [
        Row(
            [
                _name(claim),
                claim["source"],
                formats.count(claim["out_of"]),
                printed(claim),
                formats.number(claim["nearest_share"], claim["decimals"]),
                "No" if claim["no_whole_count"] else "Yes",
            ]
        )
        for claim in claims.dropna(subset="out_of").fillna({"measure": ""}).to_dict("records")
    ]
    columns = [Column("Number", "left"), Column("Where", "left")]
    columns += [*map(Column, ["Out of", "Published", "Nearest"]), Column("Fits", "center")]
    note = "A share that fits no whole count may be a mean over several runs, or have another base."
    caption = "The responsibility paper's shares beside the nearest that whole cases give"
    return Table(caption, columns, rows, [note], _SOURCES)


def _name(claim: Claim) -> str:
    return ", ".join(filter(None, [claim["item"], claim["measure"].lower()]))


def _reason(claim: Claim) -> str:
    known = (reason for start, reason in _REASONS.items() if _name(claim).startswith(start))
    return next(known, "Not found")


def verdicts_table(verdicts: pd.DataFrame) -> Table:
    columns = [
        Column("Where", "left"),
        Column("Numbers"),
        Column("From NHTSA's file", spanner="Reproduced"),
        Column("From the paper's other numbers", spanner="Reproduced"),
        Column("Differs"),
        Column("Cannot be checked without the data"),
    ]
    counts = verdicts[["n", "from_data", "from_print", "differs", "unchecked"]].map(formats.count)
    rows = []
    for paper, part in verdicts.groupby("paper", sort=False):
        rows.append(paper_heading(paper))
        rows += [Row([source, *counts.loc[at]], indent=1) for at, source in part["source"].items()]
    note = (
        "The numbers depend on one another and vary in importance, so the counts are not a score. "
        "The sums of the hit-and-run paper's Table 3 are counted with that table."
    )
    return Table("Verdicts, by paper and table", columns, rows, [note], ("verdicts",))


def _compared(spanner: str) -> list[Column]:
    return [
        Column("Published", spanner=spanner),
        Column("Ours", spanner=spanner),
        Column("Verdict", "center", spanner),
    ]


def _cells(claim: Claim) -> list[str]:
    verdict = claim["verdict"].removesuffix(" without the data").capitalize()
    return [printed(claim), ours(claim), verdict]
