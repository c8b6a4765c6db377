"""Survey totals, means and proportions."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.cautions import support_notes
from crashstats.present.tables.variables import Record, by_variable, design_notes

_HEADS = {"total": "Total", "mean": "Mean", "proportion": "%"}


def population_table(frame: pd.DataFrame, labels: Labels, by: str | None = None) -> Table:
    metric = frame["metric"].iloc[0]
    rows = []
    for group, part in frame.groupby("group", sort=False, dropna=False):
        rows += [] if by is None else [Row([f"{labels.name(by)}: {group}"], "group")]
        for name, records in by_variable(part).items():
            if records[0]["level"]:
                rows.append(Row([labels.name(name)], "heading"))
                rows += [Row([r["level"], *_cells(r)], indent=1) for r in records]
            else:
                rows.append(Row([labels.with_unit(name), *_cells(records[0])]))
    scale = " on the logit scale" if metric == "proportion" else ""
    notes = [
        f"SE: standard error. Confidence intervals (CI) use Student's t{scale}, with the degrees "
        "of freedom (df) of the rows in question. The design effect is the variance over that of "
        "a simple random sample.",
        *([] if metric == "total" else ["Rows where a variable is unknown are left out of it."]),
        *support_notes(frame),
        *design_notes(frame),
    ]
    columns = [
        Column("Variable", "left"),
        Column("Unweighted n", name="n"),
        Column(_HEADS[metric], name="estimate"),
        *map(Column, ["SE", "95% CI", "df"]),
        Column("Design effect", name="deff"),
    ]
    return Table(f"Estimated population {metric}s", columns, rows, notes)


def _cells(record: Record) -> list[str]:
    unit = 100 if record["metric"] == "proportion" else 1
    digits = len(formats.significant(unit * record["std_error"], 2).partition(".")[2])
    keys = ("estimate", "std_error", "conf_low", "conf_high")
    value, error, low, high = (formats.number(unit * record[key], min(digits, 8)) for key in keys)
    n, df = formats.count(record["n"]), formats.count(record["df"])
    return [n, value, error, formats.span(low, high), df, formats.number(record["deff"])]
