"""How many crashes matched each source, and why the others did not."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table

_SOURCES = {"traffic": "Traffic", "weather": "Weather", "land_use": "Land use"}


def linkage_table(linkage: pd.DataFrame, labels: Labels) -> Table:
    """Return a block for each source. Weather variables that were linked alike share one."""
    blocks: dict[tuple[str, tuple[tuple[str, str, int], ...]], list[str]] = {}
    for (source, variable), part in linkage.fillna({"variable": ""}).groupby(
        ["source", "variable"], sort=False
    ):
        counts = tuple(zip(part.unit, part.status, part.n, strict=True))
        blocks.setdefault((source, counts), []).extend([labels.name(variable)] if variable else [])
    rows = []
    for (source, counts), variables in blocks.items():
        total = sum(n for unit, _, n in counts if unit == "crashes")
        of = formats.series(variables) or ("" if total else "readings and stations not used")
        rows.append(Row([_SOURCES[source] + (f": {of}" if of else "")], "group"))
        for unit, status, n in counts:
            share = formats.percent(n / total, sign="") if unit == "crashes" else ""
            rows.append(Row([status, unit.capitalize(), formats.count(n), share], indent=1))
    columns = [Column("Result", "left"), Column("Counting", "left"), Column("n"), Column("%")]
    note = "Within a block, each crash is counted once, under the first reason that applies to it."
    return Table("Linkage of crashes to each source", columns, rows, [note], ["linkage"])
