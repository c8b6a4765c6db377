"""The record beside a study's tables: a Frictionless Data Package with the provenance in it."""

import hashlib
import json
import platform
import re
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from crashstats import __version__
from crashstats.errors import ResultsError
from crashstats.whole_files import write_text

FORMAT = 2
MANIFEST = "datapackage.json"
STUDY_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
FRAME_NAME = re.compile(r"\w[\w-]{0,99}")
_NUMERIC_LIBRARIES = (
    "duckdb", "formulaic", "imbalanced-learn", "lightgbm", "numpy", "pandas", "pyproj",
    "scikit-learn", "scipy", "shapely", "statsmodels",
)  # fmt: skip


@dataclass(frozen=True)
class InputFile:
    input: str
    file: str
    sha256: str
    source: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class Origin:
    """What a study's results were computed from. `code` has the checksums of the project's own."""

    kind: str | None
    study_sha256: str
    seed: int
    inputs: list[InputFile]
    code: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class AnalysisRecord:
    """How to show an analysis without computing it.

    `frames` has each of its parts' stored names. `labels` and `outcome` are what it prints, where
    that is not what the study does.
    """

    name: str
    use: str
    view: str
    frames: dict[str, str]
    options: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    outcome: str | None = None


@dataclass(frozen=True)
class Resource:
    """One table. `types` has each column's Frictionless type."""

    name: str
    meaning: str
    sha256: str
    types: dict[str, str]

    @property
    def file(self) -> str:
        return f"{self.name}.csv"


@dataclass(frozen=True)
class Manifest:
    """Format 1 had no `analyses`: all its frames are those of its kind."""

    study: str
    title: str
    result_id: str
    origin: Origin
    software: dict[str, str]
    resources: list[Resource]
    analyses: list[AnalysisRecord] = field(default_factory=list)


@cache
def software() -> dict[str, str]:
    """Return the versions that bear on the numbers."""
    own = {"crashstats": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in _NUMERIC_LIBRARIES}


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def text_sha256(text: str) -> str:
    """Return the checksum of text read with universal newlines, which git may have changed."""
    return hashlib.sha256(text.encode()).hexdigest()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    sources = {(file.source or file.input, file.url): None for file in manifest.origin.inputs}
    package = {
        "profile": "tabular-data-package",
        "name": manifest.study.lower(),
        "title": manifest.title,
        "sources": [{"title": title} | ({"path": url} if url else {}) for title, url in sources],
        "crashstats": {
            "format": FORMAT,
            "study": manifest.study,
            "result_id": manifest.result_id,
            **asdict(manifest.origin),
            "software": manifest.software,
            "analyses": [
                {key: value for key, value in asdict(record).items() if value or key == "frames"}
                for record in manifest.analyses
            ],
        },
        "resources": [_described(resource) for resource in manifest.resources],
    }
    text = json.dumps(package, indent=1, ensure_ascii=False)
    write_text(folder / MANIFEST, text + "\n")


def read_manifest(folder: Traversable) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise ResultsError(f"{folder} holds no stored results. `crashstats run` computes them.")
    try:
        package = json.loads(path.read_text(encoding="utf-8"))
        if (found := package["crashstats"]["format"]) > FORMAT:
            raise NewerFormatError(
                f"{path} is in format {found}, and crashstats {__version__} knows formats up to "
                f"{FORMAT}. Install a newer crashstats."
            )
        return _parsed(package)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ResultsError(
            f"{path} is damaged ({error!r}). Restore it, or recompute the study."
        ) from error


class NewerFormatError(ResultsError):
    """Results that this version must neither read nor replace."""


def altered_tables(folder: Path, manifest: Manifest) -> list[str]:
    """Return the files that are missing, or are not as the manifest records them."""
    return [
        resource.file
        for resource in manifest.resources
        if not (path := folder / resource.file).is_file()
        or text_sha256(path.read_text("utf-8", "replace")) != resource.sha256
    ]


def _described(resource: Resource) -> dict[str, Any]:
    fields = [{"name": name, "type": kind} for name, kind in resource.types.items()]
    return {
        "name": resource.name,
        "path": resource.file,
        "profile": "tabular-data-resource",
        "description": resource.meaning,
        "encoding": "utf-8",
        "hash": f"sha256:{resource.sha256}",
        "dialect": {"delimiter": ","},
        "schema": {"fields": fields},
    }


def _parsed(package: dict[str, Any]) -> Manifest:
    own = package["crashstats"]
    inputs = [InputFile(**file) for file in own["inputs"]]
    origin = Origin(own["kind"], own["study_sha256"], own["seed"], inputs, own.get("code", {}))
    analyses = [AnalysisRecord(**record) for record in own.get("analyses", [])]
    resources = [
        Resource(
            entry["name"],
            entry["description"],
            entry["hash"].removeprefix("sha256:"),
            {column["name"]: column["type"] for column in entry["schema"]["fields"]},
        )
        for entry in package["resources"]
    ]
    if stray := [r.name for r in resources if not FRAME_NAME.fullmatch(r.name)]:
        raise ValueError(f"{stray[0]} is not the name of a table")
    # Files are named after these.
    if not STUDY_NAME.fullmatch(own["study"]) or not own["result_id"].isalnum():
        raise ValueError("the study's name or its result id is not one")
    return Manifest(
        own["study"],
        package["title"],
        own["result_id"],
        origin,
        own["software"],
        resources,
        analyses,
    )
