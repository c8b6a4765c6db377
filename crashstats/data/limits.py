"""The most that the reader accepts. Each is well above real crash files."""

from crashstats.errors import DataError

MAX_BYTES = 8 * 2**30  # of one file, and of what it unpacks to
MAX_COLUMNS = 5_000


def check_size(name: str, size: int, verb: str = "is") -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"{name} {verb} more than {MAX_BYTES / 2**30:g} GiB, which is the limit for one file. "
            "Keep only the columns and rows that you need, or save it as Parquet."
        )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need."
        )
