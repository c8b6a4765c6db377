"""R-style statistics and paper-style reports for road-crash research."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0.dev0"

# Each name is imported on first use, so that `import crashstats` loads no numeric library.
_HOMES = {
    "CrashstatsError": "errors",
    "Design": "stats.design",
    "describe": "api.describe",
    "spearman": "api.spearman",
    "odds_ratios": "api.odds_ratios",
    "logit": "api.logit",
    "multinomial_logit": "api.logit",
    "ordered_logit": "api.logit",
    "side_by_side": "api.regression",
    "stability": "api.stability",
    "survey_total": "api.survey",
    "survey_mean": "api.survey",
    "survey_proportion": "api.survey",
    "read_nhtsa": "data.nhtsa",
    "read_table": "data.reader",
    "cart": "api.cart",
    "gbdt": "api.gbdt",
    "mlp": "api.mlp",
    "compare": "api.compare",
    "fuse": "api.fuse",
    "Source": "api.fuse",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crashstats' has no attribute {name!r}")
    return getattr(import_module(f"crashstats.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
