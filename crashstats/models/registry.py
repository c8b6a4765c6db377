"""Every model by name. A model's library is imported only when it is fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from crashstats.models.classifier import Classifier
from crashstats.stats.sample import Sample

Fitter = Callable[..., Classifier]


@dataclass(frozen=True)
class _Lazy:
    module: str
    function: str

    def __call__(self, sample: Sample, *, seed: int, **settings: Any) -> Classifier:
        fit: Fitter = getattr(import_module(f"crashstats.models.{self.module}"), self.function)
        return fit(sample, seed=seed, **settings)


FITTERS: dict[str, Fitter] = {
    "gbdt": _Lazy("boosting", "fit_gbdt"),
    "cart": _Lazy("cart", "fit_cart"),
    "forest": _Lazy("forest", "fit_forest"),
    "logit": _Lazy("logit", "fit_logit"),
    "mlp": _Lazy("mlp", "fit_mlp"),
    "baseline": _Lazy("constant", "fit_constant"),
}
