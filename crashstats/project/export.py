"""A report's tables and figures as separate files, in the formats that journals ask for."""

from collections.abc import Sequence
from pathlib import Path

from crashstats.documents.contents import Contents
from crashstats.documents.document import named
from crashstats.errors import RenderError, suggestion
from crashstats.present.figures import theme
from crashstats.present.writers import latex, xlsx
from crashstats.project.folder import Project
from crashstats.project.report import current_findings, exhibits_of
from crashstats.whole_files import write_text

TABLE_FORMATS = ("tex", "xlsx")
FIGURE_FORMATS = ("pdf", "png", "svg")


def list_exhibits(project: Project, study: str) -> list[str]:
    with exhibits_of(project, current_findings(project, study)) as found:
        return [
            f"Tables (--to {' or '.join(TABLE_FORMATS)}):",
            *(f"  {name}: {table.caption}" for name, table in found.tables.items()),
            f"Figures (--to {' or '.join(FIGURE_FORMATS)}):",
            *(f"  {name}: {one.caption.split('. ')[0]}" for name, one in found.figures.items()),
        ]


def export(project: Project, study: str, names: Sequence[str], to: str) -> list[Path]:
    """Write the named tables or figures, or all that take the format, under `_output/export/`."""
    to = "tex" if to == "latex" else to
    if to not in (formats := TABLE_FORMATS + FIGURE_FORMATS):
        raise RenderError(f'--to has no format "{to}". {suggestion("", formats)}')
    findings = current_findings(project, study)
    study = findings.manifest.study
    folder = project.output / "export" / study
    folder.mkdir(parents=True, exist_ok=True)
    with project.working_on(study), exhibits_of(project, findings) as found:
        chosen = names or list(found.tables if to in TABLE_FORMATS else found.figures)
        for name in chosen:
            named(
                {**found.tables, **found.figures},
                name,
                "figure" if to in FIGURE_FORMATS else "table",
            )
        return [_write(found, name, folder, to) for name in dict.fromkeys(chosen)]


def _write(found: Contents, name: str, folder: Path, to: str) -> Path:
    path = folder / f"{name}.{to}"
    formats = TABLE_FORMATS * (name in found.tables) + FIGURE_FORMATS * (name in found.figures)
    if formats and to not in formats:
        raise RenderError(f'"{name}" cannot be written as {to}. {suggestion("", formats)}')
    if to in FIGURE_FORMATS:
        theme.save(named(found.figures, name, "figure"), path)
    elif to == "xlsx":
        xlsx.write(named(found.tables, name, "table"), path)
    else:
        write_text(path, latex.write(named(found.tables, name, "table"), name))
    return path
