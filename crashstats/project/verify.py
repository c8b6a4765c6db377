"""Recomputing studies from their inputs, and comparing with the stored tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from crashstats.errors import CrashstatsError, ResultsError
from crashstats.project.folder import Project
from crashstats.project.run import (
    StudyFile,
    compute_into,
    files_read,
    locate_inputs,
    open_study,
    origin_of,
)
from crashstats.project.versions import Version, compare
from crashstats.results.changes import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE
from crashstats.results.manifest import altered_tables, file_sha256, read_manifest
from crashstats.results.store import result_id
from crashstats.study.context import Context

AGREE, DIFFER, UNCHECKED = 0, 1, 2
_VERDICTS = {AGREE: "agrees", DIFFER: "DIFFERS", UNCHECKED: "could not check"}


def verify(
    project: Project, asked: Sequence[str], say: Callable[[str], None], every: bool, download: bool
) -> int:
    """Return 1 if any study differs, else 2 if any could not be checked, else 0.

    Nothing in the project is written, and no stamp is read.
    """
    names = project.studies(asked)
    stored = [name for name in names if project.tables(name).exists()]
    verdicts = set()
    for name in names if asked or not stored else stored:
        try:
            verdict, lines = _verify_study(project, name, download, every)
        except CrashstatsError as error:
            verdict, lines = UNCHECKED, [str(error)]
        say("\n  ".join([f"{name}: {_VERDICTS[verdict]}", *lines]))
        verdicts.add(verdict)
    say(
        "Counts and text must be equal. Other numbers may differ by "
        f"{RELATIVE_TOLERANCE:g} of their size plus {ABSOLUTE_TOLERANCE:g}."
    )
    return DIFFER if DIFFER in verdicts else max(verdicts)


@contextmanager
def recomputed(file: StudyFile, context: Context) -> Iterator[Path]:
    """Yield a scratch folder that holds the study's tables, computed afresh."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, file.name)
        compute_into(folder, file, context, origin_of(file, context, file_sha256))
        yield folder


def _verify_study(
    project: Project, name: str, download: bool, every: bool
) -> tuple[int, list[str]]:
    tables, study_file = project.tables(name), project.study_file(name)
    altered = altered_tables(tables, read_manifest(tables))
    edits = [f"{file} does not have the checksum in its manifest" for file in altered]
    try:
        stored = Version.read(tables, study_file)
    except ResultsError as error:
        return DIFFER, [str(error)]
    if result_id(stored.frames) != stored.manifest.result_id:
        edits.append(f"The tables do not give their stated result id, {stored.manifest.result_id}")
    read = []
    try:
        file = open_study(project, name)
        context = locate_inputs(project, file, download=download)
        read = files_read(project, file, context)
        with recomputed(file, context) as folder:
            fresh = Version.read(folder, study_file)
    except CrashstatsError as error:
        return (DIFFER if edits else UNCHECKED), [*read, *edits, str(error)]
    agree, lines = compare(stored, fresh, ("stored", "recomputed"), every)
    cells = sum(frame.size for frame in stored.frames.values())
    summary = f"Result {stored.manifest.result_id}: {cells:,} cells in {len(stored.frames)} tables"
    return (AGREE if agree and not edits else DIFFER), [summary, *read, *edits, *lines]
