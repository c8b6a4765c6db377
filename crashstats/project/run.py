"""Bringing a study's tables up to date with its study file, its inputs and the code."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from crashstats import __version__, progress
from crashstats.data.inputs import OutsideInputError
from crashstats.errors import MissingInputError, ResultsError
from crashstats.project import stamps
from crashstats.project.folder import Project
from crashstats.project.study_file import (
    StudyFile,
    checked_manifest,
    current_origin,
    files_read,
    locate_inputs,
)
from crashstats.results.manifest import (
    Manifest,
    NewerFormatError,
    Origin,
    altered_tables,
    read_manifest,
)
from crashstats.study.context import Context
from crashstats.whole_files import write_text


class Status(Enum):
    COMPUTED = "computed"
    CONFIRMED = "recomputed; the stored tables agree"
    REPLACED = "recomputed, and the stored tables DID NOT AGREE"
    CURRENT = "up to date"
    STORED = "stored results; the inputs are not at hand"
    NOT_RUN = "not run; name it to download its data"
    RENEWED = "recomputed; the stored tables were from another version of crashstats"


@dataclass(frozen=True)
class Ran:
    """`only` names the analyses that were computed, if others were kept."""

    status: Status
    only: list[str] | None = None

    def told(self, project: Project, name: str) -> str:
        lines = [f"{name}: {self.status.value}"]
        if self.only is not None:
            lines.append(
                f"Analyses recomputed: {', '.join(self.only) or 'none'}. The rest were kept."
            )
        if self.status in (Status.REPLACED, Status.RENEWED):
            old, new = map(os.path.relpath, (project.replaced(name), project.tables(name)))
            lines.append(f"They were replaced. To see what changed: crashstats diff {old} {new}")
        return "\n  ".join(lines)


def run_study(project: Project, file: StudyFile, *, named: bool, accept_stored: bool) -> Ran:
    """Recompute a study if it is out of date. Only a study that was `named` downloads its data."""
    with project.working_on(file.name) as scratch:
        try:
            context = locate_inputs(project, file, download=named)
        except MissingInputError as error:
            if accept_stored and project.tables(file.name).exists():
                checked_manifest(project, file, str(error))
                if isinstance(error, OutsideInputError):
                    progress.note(f"{error} The stored results were used.")
                return Ran(Status.STORED)
            if not named and all(spec.url for spec in file.study.inputs.values()):
                return Ran(Status.NOT_RUN)
            raise
        if project.data_wins:
            progress.note("\n".join(files_read(project, file, context)))
        origin = current_origin(project, file, context)
        if project.data_wins and not project.trusted and _has_other_inputs(project, file, origin):
            progress.note("Those are not the inputs of the stored results, which were used.")
            return Ran(Status.STORED)
        stored = _intact_manifest(project.tables(file.name), origin)
        if stored and stamps.read_stamp(project, f"{file.name}.run") == _stamp(
            project, file, stored
        ):
            return Ran(Status.CURRENT)
        return _recompute(project, file, context, origin, stored, scratch)


def _has_other_inputs(project: Project, file: StudyFile, origin: Origin) -> bool:
    """Return whether this study has sound tables that came from other input files."""
    with suppress(ResultsError):
        return checked_manifest(project, file).origin.inputs != origin.inputs
    return False


def _manifest_of(tables: Path, origin: Origin) -> Manifest | None:
    """Return the stored manifest, if it has that origin."""
    try:
        manifest = read_manifest(tables)
    except NewerFormatError:
        raise
    except ResultsError:
        return None
    return manifest if manifest.origin == origin else None


def _intact_manifest(tables: Path, origin: Origin) -> Manifest | None:
    manifest = _manifest_of(tables, origin)
    return manifest if manifest and not altered_tables(tables, manifest) else None


def _recompute(
    project: Project,
    file: StudyFile,
    context: Context,
    origin: Origin,
    stored: Manifest | None,
    scratch: Path,
) -> Ran:
    from crashstats.project.computation import Computation

    fresh, tables = scratch / "tables", project.tables(file.name)
    computation = Computation(file, context, origin, runs_code=project.trusted)
    computation.write(fresh, project, scratch / "private")
    _keep_private(project.private(file.name), scratch / "private")
    agree = stored is not None and _agree(tables, fresh)
    # Someone may need to explain other numbers, or may not have meant a check to replace them.
    before = None if agree else _manifest_of(tables, origin)
    disputed = before is not None or (
        not agree and not project.trusted and _has_other_inputs(project, file, origin)
    )
    if disputed:
        kept = project.replaced(file.name, 1)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copytree(tables, scratch / "disputed").rename(kept)
    if not agree:
        project.replace_tables(file.name, fresh)
    computation.stamp(project)
    stamps.write_stamp(project, f"{file.name}.run", _stamp(project, file, read_manifest(tables)))
    if before is not None and before.software["crashstats"] != __version__:
        return Ran(Status.RENEWED)
    status = Status.CONFIRMED if agree else Status.REPLACED if disputed else Status.COMPUTED
    return Ran(status, computation.only)


def _stamp(project: Project, file: StudyFile, manifest: Manifest) -> dict[str, str]:
    private = sorted(path.name for path in project.private(file.name).glob("*.csv"))
    return {"of": stamps.fingerprint(manifest, private)}


def _agree(stored: Path, fresh: Path) -> bool:
    from crashstats.results.changes import changes
    from crashstats.results.store import read_frames, result_id

    old = read_frames(stored)
    same = all(change.noise for change in changes(old, read_frames(fresh)))
    before, now = read_manifest(stored), read_manifest(fresh)
    return same and result_id(old) == before.result_id and before.analyses == now.analyses


def _keep_private(folder: Path, drafts: Path) -> None:
    for draft in drafts.glob("*.csv"):
        folder.mkdir(parents=True, exist_ok=True)
        # These list single cases, and must stay out of git whatever the project's own rules say.
        write_text(folder / ".gitignore", "*\n")
        draft.replace(folder / draft.name)
