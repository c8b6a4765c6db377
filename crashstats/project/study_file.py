"""A study's file, the files that it reads, and whether stored tables belong to them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from crashstats.data.inputs import check_checksum, locate
from crashstats.data.search import main_files
from crashstats.errors import ResultsError
from crashstats.links import leads_out_of
from crashstats.project import stamps
from crashstats.project.folder import Project
from crashstats.results.manifest import (
    InputFile,
    Manifest,
    Origin,
    altered_tables,
    read_manifest,
    text_sha256,
)
from crashstats.study.context import Context
from crashstats.study.own_code import study_code
from crashstats.study.schema import Study
from crashstats.study.study_file import parse_study, study_text


@dataclass(frozen=True)
class StudyFile:
    """`code` has the checksum of each file of the project's own code that the study runs."""

    name: str
    study: Study
    sha256: str
    code: dict[str, str]


def open_study(project: Project, name: str) -> StudyFile:
    path = project.study_file(name)
    text = study_text(path)
    study = parse_study(text, path.name)
    code = {
        file.relative_to(project.root).as_posix(): text_sha256(file.read_text("utf-8", "replace"))
        for file in study_code(project.root, study)
    }
    return StudyFile(name, study, text_sha256(text), code)


def locate_inputs(project: Project, file: StudyFile, *, download: bool) -> Context:
    files = {n: locate_input(project, file, n, download=download) for n in file.study.inputs}
    return Context(file.name, files, project.root)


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
    return Origin(file.study.kind, file.sha256, file.study.seed, inputs, file.code)


def checked_manifest(project: Project, file: StudyFile, why_not_recomputed: str = "") -> Manifest:
    """Return the manifest of tables that are unaltered and belong to this study file."""
    tables = project.tables(file.name)
    manifest = read_manifest(tables)
    manifest = replace(manifest, study=file.name)  # its folder may have been renamed
    if manifest.origin.study_sha256 != file.sha256:
        problem = f"reports/{file.name}.yml has changed since tables/{file.name} was computed"
    elif changed := [f for f, sha256 in file.code.items() if manifest.origin.code.get(f) != sha256]:
        problem = f"{changed[0]} has changed since tables/{file.name} was computed"
    elif altered := altered_tables(tables, manifest):
        problem = f"tables/{file.name}/{altered[0]} was edited or removed after it was computed"
    else:
        return manifest
    raise ResultsError(
        f"{problem}, so the stored results are refused. Undo the change, or supply the inputs "
        f"and run `crashstats run {file.name}`. {why_not_recomputed}".strip()
    )
