"""What a study is computed from, beside its study file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Context:
    """`name` is the study file's stem, and `files` each input's files, located and checked.

    The project's own code lies under `root`.
    """

    name: str
    files: Mapping[str, list[Path]]
    root: Path = Path()
