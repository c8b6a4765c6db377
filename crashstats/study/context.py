"""What a kind of study is given beside its study file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Context:
    """`name` is the study file's stem, and `files` each input's files, located and checked."""

    name: str
    files: Mapping[str, list[Path]]
