"""Downloads that are whole and checked, or else leave nothing behind."""

import gzip
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from crashstats import __version__, progress
from crashstats.data.limits import check_size
from crashstats.data.unpack import Content
from crashstats.errors import MissingInputError

_TIMEOUT_S = 30
_GZIP, _GZIPPED_FORMATS = b"\x1f\x8b", (".gz", ".rds", ".rda", ".rdata")


def download(url: str, target: Path, check: Callable[[str], None]) -> None:
    """Fetch an http(s) address. `target` appears only once `check` accepts the file's sha256."""
    try:
        target.parent.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent.parent) as scratch:
            draft = Path(scratch) / "download"
            check(_fetch(url, draft, target.name))
            target.parent.mkdir(exist_ok=True)
            draft.replace(target)
    except OSError as error:  # requests' errors are among these
        raise MissingInputError(
            f"Could not download {url}: {_cause(error)}. Try again, or fetch {target.name} "
            "yourself and put it where the input's path says."
        ) from None


def _fetch(url: str, draft: Path, name: str) -> str:
    headers = {"User-Agent": f"crashstats/{__version__}", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_S) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() else None
        check_size(url, total or 0)
        # Servers also call a .gz file "encoded", and unpacking it would change its checksum.
        is_gzipped = "gzip" in response.headers.get("Content-Encoding", "").lower()
        if is_gzipped:
            del response.raw.headers["Content-Encoding"]
        with progress.task(f"Downloading {name}", total) as advance:
            digest = _saved(url, response.iter_content(2**18), draft, advance)
    if is_gzipped:
        with Content(url, partial(gzip.open, draft)).open() as inner:
            if inner.read(2) == _GZIP or not name.lower().endswith(_GZIPPED_FORMATS):
                inner.seek(0)
                plain = draft.with_name("plain")
                digest = _saved(url, iter(partial(inner.read, 2**20), b""), plain, lambda _: None)
                plain.replace(draft)
    return digest


def _saved(url: str, chunks: Iterable[bytes], path: Path, advance: Callable[[float], None]) -> str:
    digest = sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            advance(file.write(chunk))
            check_size(url, file.tell())
    return digest.hexdigest()


def _cause(error: OSError) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut off"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate was not accepted"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server did not answer"
    return str(error)
