"""Files that appear whole or not at all, and failures that name them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from crashstats.errors import WriteError


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a new name beside `path`, whose file takes its place once the block has succeeded.

    A link at `path` is replaced, and never followed.
    """
    draft = path.with_name(f".{token_hex(6)}{path.suffix}")
    try:
        with naming_failure(path):
            yield draft
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with drafting(path) as draft:
        draft.write_text(text, encoding, newline="\n")


def copy_file(source: Path, path: Path) -> None:
    with drafting(path) as draft:
        shutil.copyfile(source, draft)


@contextmanager
def naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise WriteError(f"{path} could not be written: {cause}.") from None
