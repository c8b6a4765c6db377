"""Bringing a study's tables up to date with its study file, its inputs and the code."""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from crashstats import progress
from crashstats.data.inputs import OutsideInputError, check_checksum, locate
from crashstats.data.search import main_files
from crashstats.errors import MissingInputError, ResultsError
from crashstats.links import leads_out_of
from crashstats.project import stamps
from crashstats.project.folder import Project
from crashstats.results.frame import Frame
from crashstats.results.manifest import (
    InputFile,
    Manifest,
    NewerFormatError,
    Origin,
    altered_tables,
    read_manifest,
    text_sha256,
)
from crashstats.study import kinds
from crashstats.study.context import Context
from crashstats.study.schema import BaseStudy
from crashstats.study.study_file import parse_study, study_text
from crashstats.whole_files import write_text


class Status(Enum):
    COMPUTED = "computed"
    CONFIRMED = "recomputed; the stored tables agree"
    REPLACED = "recomputed, and the stored tables DID NOT AGREE"
    CURRENT = "up to date"
    STORED = "stored results; the inputs are not at hand"
    NOT_RUN = "not run; name it to download its data"

    def told(self, project: Project, name: str) -> str:
        if self is not Status.REPLACED:
            return f"{name}: {self.value}"
        old, new = map(os.path.relpath, (project.replaced(name), project.tables(name)))
        how = f"They were replaced. To see what changed: crashstats diff {old} {new}"
        return f"{name}: {self.value}\n  {how}"


@dataclass(frozen=True)
class StudyFile:
    name: str
    study: BaseStudy
    sha256: str


def open_study(project: Project, name: str) -> StudyFile:
    path = project.study_file(name)
    text = study_text(path)
    return StudyFile(name, parse_study(text, path.name), text_sha256(text))


def run_study(project: Project, file: StudyFile, *, named: bool, accept_stored: bool) -> Status:
    """Recompute a study if it is out of date. Only a study that was `named` downloads its data."""
    with project.working_on(file.name) as scratch:
        try:
            context = locate_inputs(project, file, download=named)
        except MissingInputError as error:
            if accept_stored and project.tables(file.name).exists():
                checked_manifest(project, file, str(error))
                if isinstance(error, OutsideInputError):
                    progress.note(f"{error} The stored results were used.")
                return Status.STORED
            if not named and all(spec.url for spec in file.study.inputs.values()):
                return Status.NOT_RUN
            raise
        if project.data_wins:
            progress.note("\n".join(files_read(project, file, context)))
        origin = current_origin(project, file, context)
        if project.data_wins and not project.trusted and _has_other_inputs(project, file, origin):
            progress.note("Those are not the inputs of the stored results, which were used.")
            return Status.STORED
        stored = _intact_manifest(project.tables(file.name), origin)
        if stored and stamps.read_stamp(project, f"{file.name}.run") == _stamp(
            project, file, stored
        ):
            return Status.CURRENT
        return _recompute(project, file, context, origin, stored, scratch)


def locate_inputs(project: Project, file: StudyFile, *, download: bool) -> Context:
    files = {n: locate_input(project, file, n, download=download) for n in file.study.inputs}
    return Context(file.name, files)


def locate_input(project: Project, file: StudyFile, name: str, *, download: bool) -> list[Path]:
    spec = file.study.inputs[name]
    others = [other.path for other in file.study.inputs.values() if other.path != spec.path]
    return locate(name, spec, project.search, download=download, others=others)


def files_read(project: Project, file: StudyFile, context: Context) -> list[str]:
    """Return a line for each input that says where it was found."""
    lines = []
    for name, found in context.files.items():
        first, *more = main_files(found)
        place = os.path.relpath(first) if first.is_relative_to(project.root) else str(first)
        lines.append(f'Read "{name}" from {place}' + f" and {len(more):,} more files" * bool(more))
        if (
            project.data_wins
            and project.data
            and leads_out_of(project.data, first)
            and not first.is_relative_to(project.data)
        ):
            lines[-1] += ", as the data folder does not have it" * (
                not file.study.inputs[name].example
            )
    return lines


def current_origin(project: Project, file: StudyFile, context: Context) -> Origin:
    paths = [path for files in context.files.values() for path in files]
    return origin_of(file, context, stamps.checksums(project, file.name, paths).__getitem__)


def origin_of(file: StudyFile, context: Context, sha256: Callable[[Path], str]) -> Origin:
    """Return what the study would be computed from, once each stated checksum has held."""
    inputs = []
    for name, spec in file.study.inputs.items():
        for path in context.files[name]:
            checksum = sha256(path)
            check_checksum(name, spec, path, checksum)
            inputs.append(InputFile(name, path.name, checksum, spec.source, spec.url))
    return Origin(file.study.kind, file.sha256, file.study.seed, inputs)


def compute_into(
    folder: Path, file: StudyFile, context: Context, origin: Origin
) -> dict[str, Frame]:
    """Write a study's tables and manifest into a new folder. Return its case-by-case frames."""
    from crashstats.parallel import one_thread_each
    from crashstats.results.store import write_results

    with progress.task(f"Computing {file.name}"), one_thread_each():
        frames = kinds.compute(file.study, context)
    folder.mkdir()
    public = {name: frame for name, frame in frames.items() if not frame.private}
    write_results(folder, file.name, file.study.title or file.name, origin, public)
    return {name: frame for name, frame in frames.items() if frame.private}


def checked_manifest(project: Project, file: StudyFile, why_not_recomputed: str = "") -> Manifest:
    """Return the manifest of tables that are unaltered and belong to this study file."""
    tables = project.tables(file.name)
    manifest = read_manifest(tables)
    manifest = replace(manifest, study=file.name)  # its folder may have been renamed
    if manifest.origin.study_sha256 != file.sha256:
        problem = f"reports/{file.name}.yml has changed since tables/{file.name} was computed"
    elif altered := altered_tables(tables, manifest):
        problem = f"tables/{file.name}/{altered[0]} was edited or removed after it was computed"
    else:
        return manifest
    raise ResultsError(
        f"{problem}, so the stored results are refused. Undo the change, or supply the inputs "
        f"and run `crashstats run {file.name}`. {why_not_recomputed}".strip()
    )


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
) -> Status:
    fresh, tables = scratch / "tables", project.tables(file.name)
    private = compute_into(fresh, file, context, origin)
    _write_private(project.private(file.name), private, scratch / "private")
    agree = stored is not None and _agree(tables, fresh)
    disputed = not agree and _manifest_of(tables, origin) is not None
    # Someone may need to explain other numbers, or may not have meant a check to replace them.
    disputed |= not project.trusted and _has_other_inputs(project, file, origin)
    if disputed:
        kept = project.replaced(file.name, 1)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copytree(tables, scratch / "disputed").rename(kept)
    if not agree:
        project.replace_tables(file.name, fresh)
    stamps.write_stamp(project, f"{file.name}.run", _stamp(project, file, read_manifest(tables)))
    return Status.CONFIRMED if agree else Status.REPLACED if disputed else Status.COMPUTED


def _stamp(project: Project, file: StudyFile, manifest: Manifest) -> dict[str, str]:
    private = sorted(path.name for path in project.private(file.name).glob("*.csv"))
    return {"of": stamps.fingerprint(manifest, private)}


def _agree(stored: Path, fresh: Path) -> bool:
    from crashstats.results.changes import changes
    from crashstats.results.store import read_frames, result_id

    old = read_frames(stored)
    same = all(change.noise for change in changes(old, read_frames(fresh)))
    return same and result_id(old) == read_manifest(stored).result_id


def _write_private(folder: Path, frames: Mapping[str, Frame], draft: Path) -> None:
    from crashstats.results.store import write_frame

    if not frames:
        return
    draft.mkdir()
    folder.mkdir(parents=True, exist_ok=True)
    # These list single cases, and must stay out of git whatever the project's own rules say.
    write_text(folder / ".gitignore", "*\n")
    for name, frame in frames.items():
        written = write_frame(draft, name, frame).file
        (draft / written).replace(folder / written)
