"""A page for each new case, rendered as the reports are."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from markupsafe import Markup

from crashstats.bundle import BUNDLE
from crashstats.data.headers import folded
from crashstats.documents.findings import Findings
from crashstats.errors import DataError
from crashstats.levels import level_name
from crashstats.present import floats, quarto
from crashstats.present.escaping import front_matter
from crashstats.present.tables.cases import facts_table, memberships_table
from crashstats.present.templates import filled
from crashstats.project import staging
from crashstats.project.folder import Project
from crashstats.project.scoring import Forecast
from crashstats.study.presets.responsibility import ResponsibilityStudy
from crashstats.study.schema import Study
from crashstats.whole_files import copy_file, write_text

MOST_SHEETS = 200


def write_case_sheets(
    findings: Findings[Study], found: Forecast, table: pd.DataFrame, target: Path
) -> None:
    if len(table) > MOST_SHEETS:
        raise DataError(
            f"There are {len(table):,} cases, and --case-sheets makes at most {MOST_SHEETS} pages. "
            "Put the cases that need a sheet in a file of their own."
        )
    to = target.suffix.lower().removeprefix(".")
    cases = zip(_names(findings, table), found.cases.of_row, strict=True)
    names = {
        "cases": [{"name": name} | _case(findings, found, at, to) for name, at in cases],
        "study": findings.study,
        "manifest": findings.manifest,
        "outcome": findings.labels.outcome,
        "rows": lambda name, /, **where: findings.rows(name, **where).to_dict("records"),
    }
    front = {"pagetitle": "Case sheets", "number-sections": False}
    text = front_matter(front | {"format": {quarto.QUARTO_FORMATS[to]: "default"}})
    # The project's own templates and Quarto filters could run code, so the bundled ones are used.
    bundled = Project(BUNDLE)
    text += filled("_parts/case-sheets.qmd", [bundled.reports], names)
    with TemporaryDirectory() as scratch:
        document = staging.stage(bundled, Path(scratch)) / "case-sheets.qmd"
        write_text(document, text)
        copy_file(quarto.render(document, to), target)


def _names(findings: Findings[Study], table: pd.DataFrame) -> list[str]:
    """Name cases by the study's `id_column`, or else by a first column that is not a variable."""
    heads = {folded(column): column for column in table.columns}
    column = heads.get(folded(getattr(findings.study, "id_column", None) or ""))
    variables = [*findings.labels.variables, *findings.labels.variables.values()]
    if column is None and folded(table.columns[0]) not in map(folded, variables):
        column = table.columns[0]
    given = table[column] if column is not None else [None] * len(table)
    return [
        f"Case {place}" + ("" if pd.isna(name) else f": {level_name(name)[:60]}")
        for place, name in enumerate(given, 1)
    ]


def _case(findings: Findings[Study], found: Forecast, at: int, to: str) -> dict[str, Any]:
    answer, cases = found.answers.loc[at].dropna().to_dict(), found.cases
    facts = (frame.loc[at] for frame in (cases.predictors, cases.problems, found.effects))
    values, problems, effects = facts
    tables = [facts_table(values, problems, effects, len(findings["outcome"]), findings.labels)]
    if "predicted" in answer and isinstance(findings.study, ResponsibilityStudy):
        shares = findings.study.shares or {}
        tables.insert(0, memberships_table(answer, findings["thresholds"], shares))
    return {
        "answer": answer,
        "problems": list(problems.dropna()),
        "excluded": pd.notna(cases.excluded[at]),
        "tables": {table.caption: Markup(floats.raw_table(table, to)) for table in tables},
    }
