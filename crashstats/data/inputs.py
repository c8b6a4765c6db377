"""A study's input files: how they are named, and where they are found."""

from collections.abc import Sequence
from pathlib import Path

from crashstats.errors import MissingInputError
from crashstats.section import Section


class Input(Section):
    """One table, in one file or in several with the same columns."""

    path: str
    """A file or a glob, relative to the study file or to the data folder."""
    example: str | None = None
    """The built-in set of made-up data that holds `path`."""
    sha256: str | None = None
    """The checksum that the file must have."""
    url: str | None = None
    """Where to download the file if it is not at hand."""
    source: str | None = None
    """The publisher and title, as the report should credit them."""
    sql: str | None = None
    """A DuckDB query that reshapes this input."""
    timezone: str | None = None
    """The IANA zone of its clock times, such as Europe/Madrid."""
    crs: str | None = None
    """The reference system of its coordinates, such as EPSG:4326."""


def locate(name: str, spec: Input, folders: Sequence[Path], *, download: bool) -> list[Path]:
    """Return the input's files in name order, from the first of `folders` that has them."""
    for folder in folders:
        if found := sorted(folder.glob(spec.path)):
            return found
    raise MissingInputError(f'The input "{name}" ({spec.path}) was not found.')
