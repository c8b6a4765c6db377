"""The page that lists a project's reports."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2

from crashstats.errors import ResultsError
from crashstats.project import staging, stamps
from crashstats.project.folder import Project
from crashstats.results.manifest import read_manifest


def write_index(project: Project) -> Path:
    loader = jinja2.FileSystemLoader(staging.document_folders(project))
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("theme/index.html")
    with project.working_on("index") as scratch:
        draft = scratch / "index.html"
        entries = [_entry(project, name) for name in project.studies()]
        draft.write_text(template.render(studies=entries), "utf-8")
        project.output.mkdir(exist_ok=True)
        return draft.replace(project.output / draft.name)


def _entry(project: Project, name: str) -> dict[str, Any]:
    """Return what was last rendered of a study, unless its tables have changed since."""
    report = stamps.read_stamp(project, f"{name}.report")
    with suppress(ResultsError):
        if report.get("result_id") == read_manifest(project.tables(name)).result_id:
            formats = [to for to in report["made"] if (project.output / f"{name}.{to}").is_file()]
            return report | {"name": name, "formats": formats}
    return {"name": name, "formats": []}
