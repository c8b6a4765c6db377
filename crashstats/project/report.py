"""Rendering a study's stored tables into `_output/`, when that is out of date."""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any
from warnings import warn

from crashstats import progress
from crashstats.errors import CrashstatsWarning, ResultsError
from crashstats.present import quarto
from crashstats.project import staging, stamps
from crashstats.project.folder import CONFIG, Project
from crashstats.project.run import Status, run_study
from crashstats.project.study_file import StudyFile, checked_manifest, open_study
from crashstats.results.manifest import Manifest, file_sha256
from crashstats.study.own_code import own_function
from crashstats.study.schema import Study

if TYPE_CHECKING:
    from crashstats.documents.contents import Contents
    from crashstats.documents.findings import Findings

_drawing = Lock()  # matplotlib's settings are global, so one thread draws at a time


def render_study(
    project: Project, file: StudyFile, formats: Sequence[str], *, stored: bool
) -> list[Path]:
    """Return the study's reports. Each replaces the previous one only once it is complete."""
    outputs = {to: project.output / f"{file.name}.{to}" for to in quarto.QUARTO_FORMATS}
    with project.working_on(file.name) as scratch:
        manifest = checked_manifest(project, file)
        key = _render_key(project, file, manifest, stored)
        stamp = stamps.read_stamp(project, f"{file.name}.report")
        made = stamp["made"] if stamp.get("key") == key else {}
        made = {
            to: sha for to, sha in made.items() if to in outputs and _has_checksum(outputs[to], sha)
        }
        if due := [to for to in formats if to not in made]:
            finished, headline = _render(project, file, scratch, due, stored)
            _publish(project, file.name, {finished[to]: outputs[to] for to in due})
            made |= {to: file_sha256(outputs[to]) for to in due}
            stamp = {"key": key, "made": made} | _summary(file, manifest, headline, stored)
            stamps.write_stamp(project, f"{file.name}.report", stamp)
    return [outputs[to] for to in formats]


def _render(
    project: Project, file: StudyFile, scratch: Path, formats: Sequence[str], stored: bool
) -> tuple[dict[str, Path], str]:
    """Return each format's file, and the headline. Quarto renders one while the next is written.

    Each format has a document of its own: one with the tables of all takes twice as long.
    """
    rendering, figures = {}, scratch / "figures"
    figures.mkdir()
    with ThreadPoolExecutor(len(formats)) as pool:
        for to in formats:
            folder = staging.stage(project, scratch / to)
            figures = shutil.copytree(figures, folder / "figures")  # so that none is drawn again
            document, headline = assemble(project, file, folder, [to], stored=stored)
            rendering[to] = pool.submit(quarto.render, document, to)
    return {to: future.result() for to, future in rendering.items()}, headline


def current_findings(project: Project, study: str) -> Findings[Study]:
    """Return a study's results, recomputed first if they are out of date."""
    file = open_study(project, *project.studies([study]))
    ran = run_study(project, file, named=False, accept_stored=True)
    if ran.status in (Status.COMPUTED, Status.REPLACED, Status.RENEWED):
        progress.note(ran.told(project, file.name))
    return findings_of(project, file, stored=ran.status is Status.STORED)


def findings_of(project: Project, file: StudyFile, *, stored: bool = False) -> Findings[Study]:
    """Return a study's stored results, once they are known to be unaltered."""
    from crashstats.documents.findings import Findings
    from crashstats.results.store import read_frames, result_id

    manifest = checked_manifest(project, file)
    frames = read_frames(project.tables(file.name))
    if result_id(frames) != manifest.result_id:
        raise ResultsError(
            f"tables/{file.name} no longer gives its result id {manifest.result_id}, so it was "
            f"edited. Undo that, or supply the inputs and run `crashstats run {file.name}`."
        )
    return Findings.of(file.study, manifest, frames, stored)


def assemble(
    project: Project, file: StudyFile, folder: Path, formats: Sequence[str], *, stored: bool
) -> tuple[Path, str]:
    """Write the study's document, figures and CSVs into `folder`. Return it and its headline."""
    with _drawing:
        from crashstats.documents.document import write_document

        findings = findings_of(project, file, stored=stored)
        search, template = (
            staging.document_folders(project),
            staging.documents(project, file)[0].name,
        )
        with exhibits_of(project, findings) as shown:
            document = write_document(findings, shown, template, search, folder, formats)
    shutil.copytree(project.tables(file.name), folder / "tables" / file.name, dirs_exist_ok=True)
    return document, shown.facts["headline"]


@contextmanager
def exhibits_of(project: Project, findings: Findings[Study]) -> Iterator[Contents]:
    """Yield the study's tables and figures. Its own `exhibits` are drawn only if it is trusted."""
    from crashstats.documents.contents import contents

    if (use := findings.study.exhibits) and not project.trusted:
        unseen = f"{use} would add tables and figures. If you trust that code, --run-code runs it."
        warn(unseen, CrashstatsWarning, stacklevel=1)
    with own_function(project.root, use) if use and project.trusted else nullcontext() as own:
        yield contents(findings, own)


def _render_key(project: Project, file: StudyFile, manifest: Manifest, stored: bool) -> str:
    sources = [project.root / CONFIG, *staging.documents(project, file)]
    sources += staging.assets(project).values()
    return stamps.fingerprint(manifest, stored, [file_sha256(path) for path in sources])


def _has_checksum(path: Path, sha256: str) -> bool:
    return path.is_file() and file_sha256(path) == sha256


def _publish(project: Project, name: str, reports: dict[Path, Path]) -> None:
    folder = next(iter(reports)).parent
    linked = project.output / "tables" / name
    linked.parent.mkdir(parents=True, exist_ok=True)
    if linked.exists():
        linked.rename(folder / "tables" / f"{name}.replaced")
    (folder / "tables" / name).rename(linked)
    for finished, output in reports.items():
        finished.replace(output)


def _summary(file: StudyFile, manifest: Manifest, headline: str, stored: bool) -> dict[str, Any]:
    return {
        "title": manifest.title,
        "headline": headline,
        "result_id": manifest.result_id,
        "simulated": bool(file.study.simulated),
        "stored": stored,
    }
