"""Comparing the results in two folders, archives or git revisions. Nothing is unpacked."""

import os
import zipfile
from collections.abc import Callable
from importlib.resources.abc import Traversable
from pathlib import Path

from crashstats.errors import ResultsError
from crashstats.links import require_inside, require_no_way_out
from crashstats.project import git
from crashstats.project.versions import Version, compare
from crashstats.results.manifest import MANIFEST, read_manifest

MAX_MEMBER_BYTES = 256 * 2**20

Sources = dict[str, tuple[Traversable, Traversable | None]]


def diff(old: str, new: str, say: Callable[[str], None], every: bool) -> int:
    """Return 0 if the studies that both sides hold agree, and 1 if not."""
    before, after = _studies(old), _studies(new)
    pairs = [(name, name) for name in before if name in after]
    if len(before) == len(after) == 1:
        pairs = [(*before, *after)]  # type: ignore[list-item]
    elif not pairs:
        raise ResultsError(f"{old} and {new} have no study in common.")
    else:
        for name in sorted(before.keys() ^ after.keys()):
            say(f"{name}: only in {old if name in before else new}")
    status = 0
    for first, second in pairs:
        versions = Version.read(*before[first]), Version.read(*after[second])
        agree, lines = compare(*versions, ("old", "new"), every)
        name = second if first == second else f"{first} against {second}, another study"
        say("\n  ".join([f"{name}: {'the same' if agree else 'changed'}", *lines]))
        status |= not agree
    return status


def _studies(source: str) -> Sources:
    """Return each study's folder of tables and, where it is beside them, its study file."""
    path = Path(source)
    if (path / MANIFEST).is_symlink() or (path / MANIFEST).is_file():
        folder = path.resolve()
        home = folder.parent.parent if folder.parent.name == "tables" else folder
        name = read_manifest(require_no_way_out(home, folder)).study
        return {name: (path, require_inside(home, home / "reports" / f"{name}.yml"))}
    root: Traversable = _without_ways_out(path.resolve()) if path.is_dir() else _zip_root(source)
    tables = root / "tables" if (root / "tables").is_dir() else root
    found: Sources = {
        folder.name: (folder, root / "reports" / f"{folder.name}.yml")
        for folder in sorted(tables.iterdir(), key=lambda folder: folder.name)
        if (folder / MANIFEST).is_file()
    }
    if not found:
        raise ResultsError(f"{source} holds no results: there is no tables/<study>/{MANIFEST}.")
    return found


def _without_ways_out(root: Path) -> Path:
    require_no_way_out(root, root / "tables" if os.path.lexists(root / "tables") else root)
    for study_file in require_inside(root, root / "reports").glob("*.yml"):
        require_inside(root, study_file)
    return root


def _zip_root(source: str) -> zipfile.Path:
    try:
        archive = zipfile.ZipFile(
            source if Path(source).is_file() else git.results_at(source, MAX_MEMBER_BYTES)
        )
    except zipfile.BadZipFile as error:
        raise ResultsError(f"{source} is not a zip archive, or is damaged.") from error
    for member in archive.infolist():
        is_read = member.filename.endswith((".yml", ".json")) or "tables/" in member.filename
        if is_read and member.file_size > MAX_MEMBER_BYTES:
            raise ResultsError(
                f"{source}: {member.filename} unzips to {member.file_size:,} bytes, and a table "
                f"may have {MAX_MEMBER_BYTES:,}."
            )
    return zipfile.Path(archive)
