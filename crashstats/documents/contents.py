"""Everything that a study's document can draw on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from crashstats.documents import cases, provenance
from crashstats.documents.findings import Findings
from crashstats.errors import ResultsError
from crashstats.present.exhibits import Labels, Picture, Table, interval_label
from crashstats.results.manifest import FRAME_NAME
from crashstats.study.presets import preset_analyses
from crashstats.study.schema import Study


@dataclass(frozen=True)
class Contents:
    """Tables and figures by the names that a document places them by, and the facts it quotes."""

    tables: Mapping[str, Table] = field(default_factory=dict)
    figures: Mapping[str, Picture] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)

    def under(self, labels: Labels) -> Contents:
        tables = {name: labels.stated_in(table) for name, table in self.tables.items()}
        figures = {name: labels.stated_in(figure) for name, figure in self.figures.items()}
        return Contents(tables, figures, self.facts)

    def __or__(self, other: Contents) -> Contents:
        parts = zip(vars(self).values(), vars(other).values(), strict=True)
        return Contents(*({**own, **theirs} for own, theirs in parts))


def contents(
    findings: Findings[Study], own: Callable[[Findings[Study]], Contents] | None = None
) -> Contents:
    """Return those of the study's kind, its other analyses, its `own` code and its provenance."""
    usual = _of_kind(findings).under(Labels(variables=interval_label(findings.study.design)))
    whole = usual | _of_analyses(findings, usual) | (own(findings) if own else Contents())
    tables, figures = {**whole.tables, **provenance.tables(findings)}, whole.figures
    if stray := [name for name in (*tables, *figures) if not FRAME_NAME.fullmatch(name)]:
        raise ResultsError(f'The stored tables are damaged: "{stray[0]}" cannot name a file.')
    if warning := findings.study.simulated:
        tables = {name: replace(t, notes=[*t.notes, warning]) for name, t in tables.items()}
        figures = {
            n: replace(f, caption=f"{f.caption.rstrip('.')}. {warning}") for n, f in figures.items()
        }
    return Contents(tables, figures, whole.facts)


def _of_kind(findings: Findings[Study]) -> Contents:
    if findings.study.kind is None:
        return Contents(cases.tables(findings), {}, cases.facts(findings) | {"headline": ""})
    kind = import_module(f"crashstats.documents.{findings.study.kind}")
    return Contents(kind.tables(findings), kind.figures(findings), kind.facts(findings))


def _of_analyses(findings: Findings[Study], usual: Contents) -> Contents:
    """Return the exhibits of the analyses that the study adds, with `analyses`, their names."""
    preset, tables, figures = preset_analyses(findings.study), {}, {}
    records = [record for record in findings.manifest.analyses if record.name not in preset]
    for record in records:
        for name, result in findings.results(record.name).items():
            name = f"{name}_2" if name in (*usual.tables, *usual.figures, "inputs") else name
            sources = [frame for frame in record.frames.values() if frame in findings.frames]
            sources = [name] if name in sources and result.view.name == "plain" else sources
            tables[name] = replace(result.layout(), sources=sources)
            for part, table in result.further_layouts().items():
                tables[record.frames[part]] = replace(table, sources=[record.frames[part]])
            if picture := result.picture():
                figures[name] = replace(picture, sources=sources[:1])
    return Contents(tables, figures, {"analyses": list(tables)})
