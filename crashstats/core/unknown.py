"""What may be done with the rows in which a variable is unknown."""

from typing import Literal

from crashstats.errors import DataError

Unknown = Literal["level", "drop"]


def check_unknown(unknown: str) -> None:
    if unknown not in ("level", "drop"):
        raise DataError(f'unknown is "{unknown}". It must be "level" or "drop".')
