"""Everything that a study's document can draw on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from crashstats.documents import provenance
from crashstats.documents.findings import Findings
from crashstats.errors import ResultsError
from crashstats.present.exhibits import Picture, Table


@dataclass(frozen=True)
class Contents:
    tables: Mapping[str, Table]
    figures: Mapping[str, Picture]
    facts: Mapping[str, Any]


def contents(findings: Findings) -> Contents:
    """Return the tables, figures and facts of the study's kind, and those of its provenance."""
    kind = import_module(f"crashstats.documents.{findings.study.kind}")
    tables = kind.tables(findings) | provenance.tables(findings)
    figures = kind.figures(findings)
    if stray := [name for name in (*tables, *figures) if not name.isidentifier()]:
        raise ResultsError(f'The stored tables are damaged: "{stray[0]}" cannot name a file.')
    if warning := findings.study.simulated:
        tables = {name: replace(t, notes=[*t.notes, warning]) for name, t in tables.items()}
        figures = {
            n: replace(f, caption=f"{f.caption.rstrip('.')}. {warning}") for n, f in figures.items()
        }
    return Contents(tables, figures, kind.facts(findings))
