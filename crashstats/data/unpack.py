"""The bytes of a table, from a plain, compressed or zipped file."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from crashstats.data.limits import check_size
from crashstats.errors import DataError, listed, suggestion

Opener = Callable[[], AbstractContextManager[Any]]

SHAPEFILE_PARTS = (".cpg", ".dbf", ".prj", ".shx")
_INDEXES = (".sbn", ".sbx", ".qix", ".qmd", ".qpj")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".md", ".html", ".xml")
_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_MOST_KEPT = 2**27
_SIGNATURES = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz"}


@dataclass(frozen=True)
class Content:
    """A table's bytes, which can be opened many times. The `name` ends in their format.

    `path` is set if they lie in a plain file, and `size` if it is known without unpacking them.
    `parts` are the files that go with a zipped shapefile, by their endings.
    """

    name: str
    opener: Opener
    size: int | None = None
    path: Path | None = None
    parts: dict[str, Content] = field(default_factory=dict)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _opening(self.name), self.opener() as stream:
            yield stream

    def head(self, size: int = 2**12) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        with self.within_limit().open() as stream:
            return stream.read()

    def within_limit(self) -> Content:
        """Return this content, unless it is too large to hold.

        An unstated size is counted. What is small is kept, so as not to be unpacked again.
        """
        if self.size is not None:
            check_size(self.name, self.size, "is" if self.path else "unpacks to")
            return self
        with self.open() as stream:
            size = len(start := stream.read(_MOST_KEPT))
            check_size(self.name, size, "unpacks to")
            while block := stream.read(2**20):
                check_size(self.name, size := size + len(block), "unpacks to")
        opener = partial(io.BytesIO, start) if size == len(start) else self.opener
        return replace(self, opener=opener, size=size)

    def decompressed(self) -> Content:
        """Return what these bytes unpack to, for a format that compresses itself, as R's do."""
        for signature, suffix in _SIGNATURES.items():
            if self.head().startswith(signature):
                return Content(self.name, partial(_decompressing, self.opener, suffix))
        return self


def unpack(path: Path, member: str | None) -> Content:
    suffix, plain = path.suffix.lower(), partial(path.open, "rb")
    if suffix in _COMPRESSED:
        return Content(path.stem, partial(_decompressing, plain, suffix))
    if suffix != ".zip":
        return Content(path.name, plain, path.stat().st_size, path)
    with _opening(path.name), ZipFile(path) as archive:
        entries = list(filter(_is_file, archive.infolist()))
    chosen = _chosen(entries, path.name, member)
    parts = {_suffix(e): _member(path, e, {}) for e in entries if _goes_with(e, chosen)}
    return _member(path, chosen, parts)


def check_unpacked_size(name: str, content: bytes) -> None:
    """Refuse a format that is a zip inside, such as xlsx, if it unpacks to too much."""
    if content.startswith(b"PK"):
        with ZipFile(io.BytesIO(content)) as archive:
            check_size(name, sum(entry.file_size for entry in archive.infolist()), "unpacks to")


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError) as error:
        raise DataError(
            f"{name} could not be opened: {error}. If it is damaged or was cut short, fetch "
            "it again. If it has a password, unpack it yourself."
        ) from None


@contextmanager
def _decompressing(opener: Opener, suffix: str) -> Iterator[IO[bytes]]:
    with opener() as packed, _COMPRESSED[suffix](packed) as stream:
        yield stream


def _member(path: Path, entry: ZipInfo, parts: dict[str, Content]) -> Content:
    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with ZipFile(path) as archive, archive.open(entry) as stream:
            yield stream

    return Content(f"{path.name}/{_base(entry)}", opener, entry.file_size, parts=parts)


def _base(entry: ZipInfo) -> str:
    return PurePosixPath(entry.filename.replace("\\", "/")).name


def _suffix(entry: ZipInfo) -> str:
    return PurePosixPath(_base(entry)).suffix.lower()


def _is_file(entry: ZipInfo) -> bool:
    return not (entry.is_dir() or "__MACOSX" in entry.filename or _base(entry).startswith("."))


def _goes_with(entry: ZipInfo, main: ZipInfo) -> bool:
    same_stem = entry.filename[:-4].lower() == main.filename[:-4].lower()
    is_part = _suffix(entry) in (*SHAPEFILE_PARTS, *_INDEXES)
    return _suffix(main) == ".shp" and same_stem and is_part


def _chosen(entries: list[ZipInfo], name: str, member: str | None) -> ZipInfo:
    if member is None:
        found = _tables(entries)
    else:
        found = [e for e in entries if member.lower() in (e.filename.lower(), _base(e).lower())]
    if len(found) == 1:
        return found[0]
    if found:
        raise DataError(
            f"{name} holds several files: {listed(entry.filename for entry in found)}. "
            "Say which to read with `member`. For a CRSS or FARS zip, use `layout: nhtsa`."
        )
    if member is None:
        raise DataError(f"{name} holds no table. Check that it is the right file.")
    raise DataError(f'{name} holds no "{member}". {suggestion(member, map(_base, entries))}')


def _tables(entries: list[ZipInfo]) -> list[ZipInfo]:
    """Return the entries that may be the table. Beside another, JSON only describes it."""
    shapefiles = [entry for entry in entries if _suffix(entry) == ".shp"]
    found = [
        entry
        for entry in entries
        if _suffix(entry) not in _DOCUMENTS
        and not _base(entry).lower().startswith(("readme", "licen"))
        and not any(_goes_with(entry, shapefile) for shapefile in shapefiles)
    ]
    return [entry for entry in found if _suffix(entry) != ".json"] or found
