"""R-style statistics and paper-style reports for road-crash research."""

from importlib import import_module
from typing import Any

from crashstats.catalogue import analysis_modules

__version__ = "0.2.0.dev0"

# Each name is imported on first use, so that `import crashstats` loads no numeric library.
_HOMES = {
    "CrashstatsError": "crashstats.errors",
    "CrashstatsWarning": "crashstats.errors",
    "Design": "crashstats.core.design",
    "Source": "crashstats.analyses.fuse",
    "fuse": "crashstats.analyses.fuse",
    "load_study": "crashstats.project.loaded",
    "read_nhtsa": "crashstats.data.nhtsa",
    "read_table": "crashstats.data.reader",
    **analysis_modules(),
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crashstats' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
