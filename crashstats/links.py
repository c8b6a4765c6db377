"""Symbolic links, which in someone else's project may lead anywhere."""

import os
from collections.abc import Iterator
from pathlib import Path

from crashstats.errors import StudyError


def leads_out_of(root: Path, path: Path) -> bool:
    return not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def links_under(folder: Path) -> Iterator[Path]:
    """Yield the folder itself if it is a link, or else each link in it. None is followed."""
    if folder.is_symlink():
        yield folder
        return
    for parent, folders, files in os.walk(folder):
        yield from filter(Path.is_symlink, (Path(parent, name) for name in (*folders, *files)))


def require_inside(root: Path, path: Path) -> Path:
    if leads_out_of(root, path):
        raise _refused(path)
    return path


def require_no_way_out(root: Path, folder: Path) -> Path:
    """Return a folder whose only links, if any, are to files under `root`, as git-annex makes."""
    for link in links_under(folder):
        if leads_out_of(root, link) or not link.is_file():
            raise _refused(link)
    return folder


def _refused(path: Path) -> StudyError:
    return StudyError(
        f"{os.path.relpath(path)} is a link, or lies behind one. crashstats does not follow it, "
        "as it could lead out of the project. Remove the link, or put a real copy in its place."
    )
