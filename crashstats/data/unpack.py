"""The bytes of a table, from a plain, gzipped or zipped file."""

import gzip
import io
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from crashstats.data.limits import check_size
from crashstats.errors import DataError, listed, suggestion

_DOCUMENTS = (".pdf", ".doc", ".docx", ".md", ".html", ".xml", ".json")


def unpack(path: Path, member: str | None) -> tuple[str, bytes]:
    """Return the name that tells the table's format, and its bytes."""
    check_size(path.name, path.stat().st_size)
    try:
        if path.suffix.lower() == ".zip":
            with ZipFile(path) as archive:
                entry = _entry(archive, path.name, member)
                check_size(path.name, entry.file_size, "unpacks to")
                return f"{path.name}/{_base(entry)}", archive.read(entry)
        if path.suffix.lower() == ".gz":
            return path.stem, _gunzip(path)
        return path.name, path.read_bytes()
    except (BadZipFile, OSError, EOFError, RuntimeError, zlib.error) as error:
        raise DataError(
            f"{path.name} could not be opened: {error}. If it is damaged or was cut short, fetch "
            "it again. If it has a password, unpack it yourself."
        ) from None


def check_unpacked_size(name: str, content: bytes) -> None:
    """Refuse a format that is a zip inside, such as xlsx, if it unpacks to too much."""
    if content.startswith(b"PK"):
        with ZipFile(io.BytesIO(content)) as archive:
            check_size(name, sum(entry.file_size for entry in archive.infolist()), "unpacks to")


def _base(entry: ZipInfo) -> str:
    return PurePosixPath(entry.filename.replace("\\", "/")).name


def _entry(archive: ZipFile, name: str, member: str | None) -> ZipInfo:
    entries = [
        entry
        for entry in archive.infolist()
        if not (entry.is_dir() or "__MACOSX" in entry.filename or _base(entry).startswith("."))
    ]
    if member is None:
        found = [entry for entry in entries if not _is_document(_base(entry).lower())]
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


def _is_document(name: str) -> bool:
    return name.endswith(_DOCUMENTS) or name.startswith(("readme", "licen"))


def _gunzip(path: Path) -> bytes:
    # Gzip states no reliable size, so it is counted as it comes.
    content = io.BytesIO()
    with gzip.open(path) as file:
        while chunk := file.read(2**24):
            check_size(path.name, content.tell() + len(chunk), "unpacks to")
            content.write(chunk)
    return content.getvalue()
