"""A study's frames as a folder of CSV files, and back."""

from collections.abc import Iterable, Mapping
from importlib.resources.abc import Traversable
from pathlib import Path

import pandas as pd

from crashstats.errors import ResultsError
from crashstats.results import spreadsheet
from crashstats.results.frame import Frame
from crashstats.results.manifest import (
    AnalysisRecord,
    Manifest,
    Origin,
    Resource,
    read_manifest,
    software,
    text_sha256,
    write_manifest,
)
from crashstats.whole_files import write_text


def finish_results(
    folder: Path,
    study: str,
    title: str,
    origin: Origin,
    resources: Iterable[Resource],
    analyses: Iterable[AnalysisRecord] = (),
) -> None:
    """Write the manifest of a folder that holds those tables."""
    tables = sorted(resources, key=lambda resource: resource.name)
    stored = result_id({resource.name: _read_frame(folder, resource) for resource in tables})
    write_manifest(
        folder, Manifest(study, title, stored, origin, software(), tables, list(analyses))
    )


def write_frame(folder: Path, name: str, frame: Frame) -> Resource:
    text = spreadsheet.to_csv(frame.data).replace("\r\n", "\n").replace("\r", "\n")
    types = {str(c): spreadsheet.field_type(frame.data[c]) for c in frame.data.columns}
    resource = Resource(name, frame.meaning, text_sha256(text), types)
    write_text(folder / resource.file, text)
    return resource


def read_frames(folder: Traversable) -> dict[str, pd.DataFrame]:
    """Return each table of a `tables/<study>` folder, with the types its manifest records."""
    resources = read_manifest(folder).resources
    return {resource.name: _read_frame(folder, resource) for resource in resources}


def result_id(frames: Mapping[str, pd.DataFrame]) -> str:
    """Return twelve hex digits fixed by the frames' content, less rounding noise.

    Numbers count to nine decimals and six significant digits. Whole numbers count exactly.
    """
    texts = [f"{name}\n{spreadsheet.to_csv(frames[name].round(9), 6)}" for name in sorted(frames)]
    return text_sha256("".join(texts))[:12]


def _read_frame(folder: Traversable, resource: Resource) -> pd.DataFrame:
    path = folder / resource.file
    try:
        return spreadsheet.from_csv(path.read_text(encoding="utf-8-sig"), resource.types)
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise ResultsError(
            f"{path} is missing or is not the table that its manifest describes ({error}). "
            "Restore it, or recompute the study."
        ) from error
