"""A study's input files: how they are named, and where they are found."""

from collections.abc import Sequence
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import Field

from crashstats import progress
from crashstats.cache import cache_folder
from crashstats.data.options import ReadOptions
from crashstats.data.search import OutOfBounds, Search, main_files, paths_in_data_folder
from crashstats.data.unpack import SHAPEFILE_PARTS
from crashstats.errors import DataError, MissingInputError, StudyError, suggestion

_EXAMPLES = Path(__file__).parent / "examples"
_TO_DOWNLOAD = (
    " To download it from {url}, which that server will see, run this study by name, or give "
    "`verify` the option --download."
)


class Input(ReadOptions):
    """One table, in one file or in several with the same columns."""

    path: str = Field(min_length=1)
    """A file or a glob, relative to the study file or to the data folder."""
    example: str | None = None
    """The built-in set of made-up data that holds `path`."""
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{64}$")
    """The checksum that the file must have."""
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """Where to download the file if it is not at hand."""
    source: str | None = None
    """The publisher and title, as the report should credit them."""
    layout: Literal["nhtsa"] | None = None
    """`nhtsa` merges the accident, vehicle and person tables of a CRSS or FARS zip."""
    sql: str | None = None
    """A DuckDB query that reshapes this input, which it calls by the input's name."""
    crs: str | None = None
    """The reference system of its coordinates, such as EPSG:4326."""


class OutsideInputError(MissingInputError):
    """An input lies where a command that checks someone's project does not read."""


def locate(
    name: str, spec: Input, search: Search, *, download: bool, others: Sequence[str] = ()
) -> list[Path]:
    """Return the input's files in name order. `others` are the paths of the study's other inputs.

    They come from the search, else from the download cache, else, with `download`, from the
    input's `url`. An example is written into the cache on first use.
    """
    if spec.example is not None:
        search = Search(folder := example_folder(spec.example), project=folder)
    try:
        found, is_outside = search.files(spec.path, others), False
    except OutOfBounds:
        found, is_outside = [], True
    if spec.sha256 and len(main := main_files(found)) > 1:
        raise StudyError(
            f'The input "{name}" has one sha256, but {spec.path} matches {len(main)} '
            "files. Remove sha256: the results record the checksum of each file."
        )
    if found:
        return found
    if spec.url is not None and (download or _cached(spec).is_file()):
        return [_downloaded(name, spec, spec.url)]
    fetch = _TO_DOWNLOAD.format(url=spec.url) if spec.url else ""
    if is_outside:
        raise OutsideInputError(
            f'The input "{name}" ({spec.path}) lies outside the project, where this command does '
            f"not read. If you mean it to, name that file's folder with --data.{fetch}"
        )
    raise MissingInputError(
        f'The input "{name}" ({spec.path}) was not found in {", ".join(map(str, search.folders))}. '
        "Correct its path, or give --data or CRASHSTATS_DATA a folder that has "
        f"{paths_in_data_folder(spec.path, others)[-1]}.{fetch}"
    )


def check_checksum(name: str, spec: Input, path: Path, sha256: str) -> None:
    """Raise unless `sha256`, the checksum of `path`, is the one that the input states, if any."""
    is_companion = path.suffix.lower() in (".shp", *SHAPEFILE_PARTS) and not spec.path.endswith(
        path.suffix
    )
    if spec.sha256 is not None and not is_companion and spec.sha256.lower() != sha256:
        raise DataError(
            f'{path.name} is not the file that the input "{name}" was written for: its sha256 is '
            f"{sha256}, and the study expects {spec.sha256}. It may be damaged, or a new release, "
            "since agencies re-release files under the same name. To accept it, set "
            f'"sha256: {sha256}" in the study file, or in Python give the path of your own copy. '
            "The results may then change."
        )


def example_folder(example: str) -> Path:
    """Return the cached folder of an example, written anew whenever its source code changes."""
    module = example.replace("-", "_")
    names = sorted(path.stem for path in _EXAMPLES.glob("[a-z]*") if path.suffix in ("", ".py"))
    if module not in names:
        raise StudyError(f'There is no example "{example}". {suggestion(example, names)}')
    code = b"".join(path.read_bytes() for path in sorted(_EXAMPLES.rglob("*.py")))
    folder = cache_folder() / "examples" / f"{module}-{sha256(code).hexdigest()[:16]}"
    if not folder.is_dir():
        try:
            _write_example(module, folder)
        except OSError as error:
            if not folder.is_dir():  # if it is, another run wrote it first
                raise DataError(
                    f"Could not write the example to {folder}: {error.strerror}. "
                    "Set CRASHSTATS_CACHE to a folder that you can write to."
                ) from None
    return folder


def _write_example(module: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch, progress.task("Making the example"):
        draft = Path(scratch) / module
        draft.mkdir()
        import_module(f"crashstats.data.examples.{module}").write(draft)
        draft.rename(folder)


def _cached(spec: Input) -> Path:
    # The checksum is part of the key, so that accepting a new release fetches it.
    key = sha256(f"{spec.url} {spec.sha256}".lower().encode()).hexdigest()[:16]
    name = Path(spec.path).name
    return cache_folder() / "downloads" / key / (name if name.strip(".") else "download")


def _downloaded(name: str, spec: Input, url: str) -> Path:
    target = _cached(spec)
    if not target.is_file():
        from crashstats.data.download import download

        download(url, target, lambda found: check_checksum(name, spec, target, found))
    return target
