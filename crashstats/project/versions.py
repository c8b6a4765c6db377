"""One version of a study's results, and how it differs from another."""

from dataclasses import dataclass
from importlib.resources.abc import Traversable
from typing import Self

import pandas as pd

from crashstats.documents.contents import contents
from crashstats.documents.findings import Findings
from crashstats.errors import CrashstatsError
from crashstats.present import differences
from crashstats.present.exhibits import Table
from crashstats.results.changes import changes
from crashstats.results.manifest import Manifest, read_manifest
from crashstats.results.store import read_frames
from crashstats.study.schema import Study
from crashstats.study.study_file import parse_study


@dataclass(frozen=True)
class Version:
    """`study_file` may not exist: a folder of tables can be compared without it."""

    manifest: Manifest
    frames: dict[str, pd.DataFrame]
    study_file: Traversable | None

    @classmethod
    def read(cls, folder: Traversable, study_file: Traversable | None) -> Self:
        return cls(read_manifest(folder), read_frames(folder), study_file)

    def printed(self) -> dict[str, Table] | None:
        """Return the report's tables, or None if this version cannot be laid out."""
        if self.study_file is None or not self.study_file.is_file():
            return None
        try:
            text = self.study_file.read_text(encoding="utf-8-sig")
            findings: Findings[Study] = Findings.of(
                parse_study(text, self.study_file.name), self.manifest, self.frames
            )
            return {n: table for n, table in contents(findings).tables.items() if n != "inputs"}
        except CrashstatsError, LookupError, ValueError, TypeError, AttributeError:
            return None  # frames that were edited, or that another release wrote


def compare(
    old: Version, new: Version, sides: tuple[str, str], every: bool
) -> tuple[bool, list[str]]:
    """Return whether every cell agrees within tolerance, and the lines that say what differs."""
    found = changes(old.frames, new.frames)
    lines = differences.cell_lines(found, sides, every)
    if found and (before := old.printed()) and (after := new.printed()):
        lines += differences.printed_lines(before, after, every)
    lines += differences.origin_lines(old.manifest, new.manifest)
    return all(change.noise for change in found), lines
