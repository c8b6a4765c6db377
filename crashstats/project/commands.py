"""`run`, `report` and `prepare` over several studies: one study's fault stops no other."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from crashstats import progress
from crashstats.errors import CrashstatsError
from crashstats.present.quarto import QUARTO_FORMATS
from crashstats.project import staging
from crashstats.project.folder import Project
from crashstats.project.index import write_index
from crashstats.project.report import assemble, render_study
from crashstats.project.run import Status, run_study
from crashstats.project.study_file import StudyFile, open_study

Say = Callable[[str], None]


def run(project: Project, asked: Sequence[str], say: Say) -> None:
    """Write each study's tables. One that is named must have its inputs."""
    with _gathering_faults() as faults:
        for _ in _up_to_date(project, asked, say, faults, accept_stored=not asked):
            pass


def report(project: Project, asked: Sequence[str], formats: Sequence[str], say: Say) -> None:
    """Compute what is out of date and render it, each report while the next study computes."""
    with _gathering_faults() as faults, ThreadPoolExecutor(os.cpu_count()) as pool:
        rendering = {
            file.name: pool.submit(render_study, project, file, formats, stored=stored)
            for file, stored in _up_to_date(project, asked, say, faults, accept_stored=True)
        }
        written: list[Path] = []
        for name, future in rendering.items():
            with _noting_fault(name, faults), progress.task(f"Rendering {name}"):
                written += future.result()
        index = []
        with _noting_fault("The index", faults):
            index.append(write_index(project))
        if written:
            say("\n  ".join(["Reports:", *map(os.path.relpath, [*written, *index])]))


def prepare(project: Project, say: Say) -> None:
    """Compute what is out of date, and write every document into `generated/` for Quarto."""
    folder = project.written("generated")
    with _gathering_faults() as faults, project.working_on(".generated"):
        for stale in [*folder.glob("*.qmd")]:
            stale.unlink()
        for stale in (folder / "figures", folder / "tables"):
            shutil.rmtree(stale, ignore_errors=True)
        staging.copy_assets(project, folder)
        for file, stored in _up_to_date(project, [], say, faults, accept_stored=True):
            with _noting_fault(file.name, faults):
                assemble(project, file, folder, _configured_formats(project), stored=stored)


def _configured_formats(project: Project) -> list[str]:
    rendered = staging.config(project.root).get("format") or ["html"]
    return [to for to, name in QUARTO_FORMATS.items() if name in rendered]


def _up_to_date(
    project: Project, asked: Sequence[str], say: Say, faults: list[str], *, accept_stored: bool
) -> Iterator[tuple[StudyFile, bool]]:
    """Yield each study that has tables, and whether they are only stored."""
    for name in project.studies(asked):
        with _noting_fault(name, faults):
            file = open_study(project, name)
            ran = run_study(project, file, named=bool(asked), accept_stored=accept_stored)
            say(ran.told(project, name))
            if ran.status is not Status.NOT_RUN:
                yield file, ran.status is Status.STORED


@contextmanager
def _noting_fault(name: str, faults: list[str]) -> Iterator[None]:
    try:
        yield
    except CrashstatsError as error:
        faults.append(str(error) if str(error).startswith(name) else f"{name}: {error}")


@contextmanager
def _gathering_faults() -> Iterator[list[str]]:
    faults: list[str] = []
    yield faults
    if faults:
        raise CrashstatsError("\n".join(faults))
