"""Where downloads, examples and tools are kept between runs."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Return `CRASHSTATS_CACHE`, or else the user's cache folder. It may not exist yet."""
    chosen = os.environ.get("CRASHSTATS_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("crashstats")
