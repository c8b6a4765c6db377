"""Writing a study's tables: computing the analyses that an edit touched, and keeping the rest."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from crashstats import progress
from crashstats.data.headers import folded
from crashstats.errors import ResultsError, StudyError
from crashstats.parallel import one_thread_each
from crashstats.project import stamps
from crashstats.project.folder import Project
from crashstats.project.study_file import StudyFile
from crashstats.results.frame import Frame
from crashstats.results.manifest import (
    AnalysisRecord,
    Manifest,
    Origin,
    Resource,
    altered_tables,
    read_manifest,
)
from crashstats.results.store import finish_results, write_frame
from crashstats.study.context import Context
from crashstats.study.own_code import code_files
from crashstats.study.runner import Runner, words_of
from crashstats.whole_files import copy_file

_DATA = ""  # the frames of the data itself are kept or computed as an analysis's are
_ROWS = {"inputs", "sql", "exclude", "fusion", "outcome", "design", "seed"}


class Computation:
    """Unless it `runs_code`, the analyses that need the project's own code are `skipped`."""

    def __init__(self, file: StudyFile, context: Context, origin: Origin, runs_code: bool) -> None:
        self.file, self.origin, self.runner = file, origin, Runner(file.study, context)
        self.skipped = [
            n for n in self.runner.calls if not runs_code and self.runner.needs_own_code(n)
        ]
        self.only: list[str] | None = None
        self._written: dict[str, list[Resource]] = {}
        self._private: dict[str, list[str]] = {}
        self._records: dict[str, AnalysisRecord] = {}

    def write(
        self, folder: Path, project: Project | None = None, private: Path | None = None
    ) -> None:
        """Fill a new folder. With a `project`, whatever is up to date in its tables is kept."""
        folder.mkdir()
        names = [_DATA, *self.runner.calls]
        if project is not None:
            self._keep(project, folder)
        due = [name for name in names if name not in (*self._written, *self.skipped)]
        self.only = [name for name in due if name != _DATA] if self._written else None
        with progress.task(f"Computing {self.file.name}"), one_thread_each():
            if due:
                self.runner.check(name for name in due if name != _DATA)
            for name in due:
                self._store(name, self._frames(name), folder, private)
        title = self.file.study.title or self.file.name
        resources = [resource for own in self._written.values() for resource in own]
        records = [self._records[name] for name in names if name in self._records]
        finish_results(folder, self.file.name, title, self.origin, resources, records)

    def stamp(self, project: Project) -> None:
        """Note what each analysis in the project's tables was computed from."""
        stored = {r.name: r.sha256 for r in read_manifest(project.tables(self.file.name)).resources}
        notes = {
            name: {
                "key": self._key(name),
                "frames": {r.name: stored[r.name] for r in own},
                "private": self._private.get(name, []),
            }
            for name, own in self._written.items()
            if name not in self.skipped
        }
        stamps.write_stamp(project, f"{self.file.name}.analyses", notes)

    def _frames(self, name: str) -> Mapping[str, Frame]:
        if name == _DATA:
            return self.runner.data_frames()
        output = self.runner.output(name)
        self._records[name] = output.record
        return output.frames

    def _store(
        self, name: str, frames: Mapping[str, Frame], folder: Path, private: Path | None
    ) -> None:
        taken = {r.name.casefold(): other for other, own in self._written.items() for r in own}
        for clash in taken.keys() & map(str.casefold, frames):
            raise StudyError(
                f'"{name}" and "{taken[clash]}" both give a frame "{clash}". Rename one.'
            )
        self._written[name] = [
            write_frame(folder, n, f) for n, f in frames.items() if not f.private
        ]
        self._private[name] = [n for n, frame in frames.items() if frame.private]
        for own in self._private[name] if private is not None else ():
            assert private is not None
            private.mkdir(exist_ok=True)
            write_frame(private, own, frames[own])

    def _keep(self, project: Project, folder: Path) -> None:
        tables, notes = (
            project.tables(self.file.name),
            stamps.read_stamp(project, f"{self.file.name}.analyses"),
        )
        with suppress(ResultsError):
            manifest = read_manifest(tables)
            altered = altered_tables(tables, manifest)
            sound = {r.name: r for r in manifest.resources if r.file not in altered}
            for name in (_DATA, *self.runner.calls):
                if (
                    own := self._kept_frames(project, name, notes.get(name), manifest, sound)
                ) is not None:
                    self._written[name] = [sound[frame] for frame in own]
                    self._private[name] = (notes.get(name) or {}).get("private", [])
                    self._records |= {r.name: r for r in manifest.analyses if r.name == name}
                    for resource in self._written[name]:
                        copy_file(tables / resource.file, folder / resource.file)
        if lacking := [name for name in self.skipped if name not in self._written]:
            raise StudyError(
                f'The analysis "{lacking[0]}" is out of date, and needs the project\'s own code, '
                "which this command does not run. If you trust it, run "
                f"`crashstats run {self.file.name}`."
            )

    def _kept_frames(
        self,
        project: Project,
        name: str,
        note: Any,
        manifest: Manifest,
        sound: Mapping[str, Resource],
    ) -> list[str] | None:
        record = next((record for record in manifest.analyses if record.name == name), None)
        if record is None and name != _DATA:
            return None
        if isinstance(note, dict) and note.get("key") == self._key(name):
            is_whole = all(
                f in sound and sound[f].sha256 == sha256 for f, sha256 in note["frames"].items()
            )
            has_private = all(
                (project.private(self.file.name) / f"{n}.csv").is_file() for n in note["private"]
            )
            return list(note["frames"]) if is_whole and has_private else None
        if record is None or name not in self.skipped or manifest.origin != self.origin:
            return None
        return [
            frame
            for frame in record.frames.values()
            if frame in sound and frame not in self.runner.calls.keys() - {name}
        ]

    def _key(self, name: str) -> str:
        return stamps.fingerprint(self._sources(name), self.runner.aliases(name))

    def _sources(self, name: str) -> object:
        """Return all that an analysis's result depends on, besides the code of crashstats."""
        study, call = self.file.study, self.runner.calls.get(name)
        rows = (
            study.model_dump(include=_ROWS),
            study.within_m,
            [one.sha256 for one in self.origin.inputs],
        )
        if call is None:
            return rows, study.variables, self.runner.has_classes
        words, variables = set(map(folded, words_of(call))), study.variables
        if call.of is not None or (call.function and call.given.keys() & {"formula", "variables"}):
            variables = {n: spec for n, spec in variables.items() if folded(n) in words}
        root = self.runner.context.root
        code = (
            []
            if call.function
            else [
                self.file.code[f.relative_to(root).as_posix()] for f in code_files(root, call.use)
            ]
        )
        return (
            rows,
            variables,
            call.use,
            call.prefix,
            call.given,
            code,
            list(map(self._sources, call.needs)),
        )
