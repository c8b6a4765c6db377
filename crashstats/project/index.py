"""The page that lists a project's reports."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from crashstats.errors import RenderError, ResultsError
from crashstats.project import staging, stamps
from crashstats.project.folder import Project
from crashstats.results.manifest import read_manifest
from crashstats.whole_files import write_text


def write_index(project: Project) -> Path:
    loader = jinja2.FileSystemLoader(staging.document_folders(project))
    environment = ImmutableSandboxedEnvironment(loader=loader, autoescape=True)
    with project.working_on("index"):
        entries = [_entry(project, name) for name in project.studies()]
        try:
            page = environment.get_template("theme/index.html").render(studies=entries)
        except jinja2.TemplateError as error:
            raise RenderError(f"reports/theme/index.html could not be filled in: {error}") from None
        project.output.mkdir(exist_ok=True)
        write_text(index := project.output / "index.html", page)
    return index


def _entry(project: Project, name: str) -> dict[str, Any]:
    """Return what was last rendered of a study, unless its tables have changed since."""
    report = stamps.read_stamp(project, f"{name}.report")
    with suppress(ResultsError):
        if report.get("result_id") == read_manifest(project.tables(name)).result_id:
            formats = [to for to in report["made"] if (project.output / f"{name}.{to}").is_file()]
            return report | {"name": name, "formats": formats}
    return {"name": name, "formats": []}
