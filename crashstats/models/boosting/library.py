"""LightGBM, imported when first needed."""

from typing import Any

from crashstats.errors import CrashstatsError
from crashstats.parallel import importing


def load_lightgbm() -> Any:
    try:
        with importing:
            import lightgbm
    except OSError as error:
        raise CrashstatsError(
            "LightGBM could not be loaded. It needs the OpenMP library: on macOS, run "
            f"`brew install libomp`, and on Debian or Ubuntu, `apt install libgomp1`. ({error})"
        ) from None
    return lightgbm
