"""Where an input's files are looked for, and where they may not be."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path, PurePath

from crashstats.cache import cache_folder
from crashstats.data.unpack import SHAPEFILE_PARTS
from crashstats.links import leads_out_of, links_under


class OutOfBounds(Exception):
    """A path leads out of the folders that may be read."""


@dataclass(frozen=True)
class Search:
    """Paths are relative to `home`, the study file's folder, or lie in the `data` folder.

    The data folder comes second, unless it `wins`. With a `project`, which may be a stranger's,
    nothing is read or listed outside that project, the data folder and the cache.
    """

    home: Path | None = None
    data: Path | None = None
    wins: bool = False
    project: Path | None = None

    @property
    def folders(self) -> list[Path]:
        ordered = (self.data, self.home) if self.wins else (self.home, self.data)
        return [folder for folder in ordered if folder is not None]

    def files(self, path: str, others: Iterable[str] = ()) -> list[Path]:
        """Return the files from the first place that has any. `others` are other inputs' paths."""
        refused = False
        for folder, pattern in self._places(path, others):
            try:
                if found := self._matching(pattern, folder):
                    return found
            except OutOfBounds:
                refused = True
        if refused:
            raise OutOfBounds
        return []

    def _places(self, path: str, others: Iterable[str]) -> Iterator[tuple[Path, str]]:
        for folder in self.folders:
            patterns = paths_in_data_folder(path, others) if folder is self.data else [path]
            yield from ((folder, pattern) for pattern in patterns)
        if self.data is not None:
            yield self.data, path

    def _matching(self, pattern: str, folder: Path) -> list[Path]:
        parts = PurePath(pattern).parts
        fixed = list(takewhile(lambda part: not glob.has_magic(part), parts))
        self._require(start := folder.joinpath(*fixed))
        if self.project is not None and len(parts) > len(fixed) + 1:
            if ".." in parts[len(fixed) :]:
                raise OutOfBounds
            self._require(*filter(Path.is_dir, links_under(start)))
        found = with_companions(matching_files(pattern, folder))
        self._require(*found)
        return found

    def _require(self, *paths: Path) -> None:
        if self.project is None:
            return
        roots = [root for root in (self.project, cache_folder(), self.data) if root is not None]
        for path in paths:
            # Links in the data folder are the reader's own, unless it lies in the project.
            is_readers = self.data and path.is_relative_to(self.data) and ".." not in path.parts
            if is_readers and not path.is_relative_to(self.project):
                continue
            if all(leads_out_of(root, path) for root in roots):
                raise OutOfBounds


def paths_in_data_folder(path: str, others: Iterable[str] = ()) -> list[str]:
    """Return where another reader may keep an input, with the plainest place last.

    A path that leaves reports/ is cut to its name, if that tells it from the `others`.
    """
    own = PurePath(path)
    if not own.is_absolute() and ".." not in own.parts:
        return [path]
    inward = PurePath(
        *dropwhile(lambda part: part in ("..", own.anchor), PurePath(os.path.normpath(own)).parts)
    )
    is_telling = not own.name.startswith("*") and own.name not in (PurePath(p).name for p in others)
    return [inward.as_posix(), *[own.name] * is_telling]


def matching_files(pattern: str, folder: Path) -> list[Path]:
    """Return the file of that name, or else the files that it matches as a glob, in name order."""
    if (folder / pattern).is_file():
        return [folder / pattern]
    names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207 (absolute)
    return [folder / name for name in names if (folder / name).is_file()]


def with_companions(files: list[Path]) -> list[Path]:
    """Add the other files of a shapefile, which are read with it and so must be checksummed."""
    beside = [
        other
        for file in files
        if file.suffix.lower() in (".shp", ".dbf")
        for other in sorted(file.parent.iterdir())
        if other.stem == file.stem and other.suffix.lower() in (".shp", *SHAPEFILE_PARTS)
    ]
    return list(dict.fromkeys([*files, *beside]))


def main_files(files: Iterable[Path]) -> list[Path]:
    """Return the files less their companions. A .dbf with no shapefile is a table of its own."""
    files = list(files)
    shapefiles = {file.with_suffix("") for file in files if file.suffix.lower() == ".shp"}
    return [
        file
        for file in files
        if file.suffix.lower() not in SHAPEFILE_PARTS
        or (file.suffix.lower() == ".dbf" and file.with_suffix("") not in shapefiles)
    ] or files
