"""A project folder: where its studies, tables, reports and working files are."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from crashstats.errors import StudyError, suggestion

CONFIG = "_quarto.yml"


def require_folder_for(option: str, path: Path) -> None:
    """Raise before any work is done, if the file that an option names could not be written."""
    if not path.parent.is_dir():
        raise StudyError(f"{option} is {path}, but there is no folder {path.parent}. Make it.")


@dataclass(frozen=True)
class Project:
    """`data` is the folder in which inputs are looked for when they are not beside their study."""

    root: Path
    data: Path | None = None

    @classmethod
    def find(cls, data: Path | None = None) -> Self:
        """Return the project that the working folder is in."""
        if data is not None and not data.is_dir():
            raise StudyError(f"The data folder {data} (--data or CRASHSTATS_DATA) does not exist.")
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / CONFIG).is_file():
                return cls(folder, None if data is None else data.resolve())
        raise StudyError(
            f"{here} is not in a project: it has no {CONFIG}. Change to the project's folder, "
            "or make one with `crashstats new`."
        )

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def output(self) -> Path:
        return self.root / "_output"

    @property
    def local(self) -> Path:
        """The ignored folder of stamps, locks and unfinished work."""
        return self.root / ".crashstats"

    @property
    def input_folders(self) -> list[Path]:
        return [self.reports] if self.data is None else [self.reports, self.data]

    def study_file(self, name: str) -> Path:
        return self.reports / f"{name}.yml"

    def tables(self, name: str) -> Path:
        return self.root / "tables" / name

    def replaced(self, name: str, later: int = 0) -> Path:
        """The latest, or a `later`, copy of stored tables that a recomputation disagreed with."""
        folder = self.local / "replaced" / name
        return folder / str(max((int(p.name) for p in folder.glob("[0-9]*")), default=0) + later)

    def private(self, name: str) -> Path:
        """The ignored folder of a study's case-by-case results."""
        return self.root / "private" / name

    def studies(self, asked: Sequence[str] = ()) -> list[str]:
        """Return the studies asked for, by name or by file, or else all of them."""
        present = sorted(path.stem for path in self.reports.glob("[!_.]*.yml"))
        if not present:
            raise StudyError(f"{self.reports} has no study file, such as my-study.yml.")
        names = [Path(name).name.removesuffix(".yml") for name in asked] or present
        for name in names:
            if name not in present:
                raise StudyError(f'There is no study "{name}". {suggestion(name, present)}')
            if name == "index" or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
                raise StudyError(
                    f'Rename reports/{name}.yml. The name of a study is not "index", and has '
                    "only letters from a to z, digits, dots, hyphens and underscores."
                )
        return list(dict.fromkeys(names))

    @contextmanager
    def working_on(self, name: str) -> Iterator[Path]:
        """Yield an empty scratch folder, once no other run is working on that study.

        The system drops the lock of a killed run, and what that run left is cleared here.
        """
        scratch = self.local / "scratch" / name
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.local / "locks" / name):
            self._clear(name, scratch)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                self._clear(name, scratch)

    def _clear(self, name: str, scratch: Path) -> None:
        set_aside = scratch / f"{name}.previous"
        if set_aside.is_dir() and not self.tables(name).exists():
            set_aside.rename(self.tables(name))
        shutil.rmtree(scratch, ignore_errors=True)

    def replace_tables(self, name: str, finished: Path) -> None:
        """Put a finished folder, from the study's scratch folder, in place of its tables."""
        tables = self.tables(name)
        tables.parent.mkdir(exist_ok=True)
        if tables.exists():
            tables.rename(finished.parent / f"{name}.previous")
        finished.rename(tables)
