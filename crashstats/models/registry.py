"""Every model by name. A model's library is imported only when it is fitted."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from typing import Any

from crashstats.core.sample import Sample
from crashstats.errors import DataError, suggestion
from crashstats.models.classifier import Classifier

Fitter = Callable[..., Classifier]


def require_settings(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise DataError(f'"{name}" is not a setting of this model. {suggestion(name, known)}')


@dataclass(frozen=True)
class _Lazy:
    module: str
    function: str

    def __call__(self, sample: Sample, *, seed: int, **settings: Any) -> Classifier:
        fit: Fitter = getattr(import_module(f"crashstats.models.{self.module}"), self.function)
        named = signature(fit).parameters.values()
        if not any(one.kind is one.VAR_KEYWORD for one in named):
            known = [one.name for one in named if one.name not in ("sample", "seed")]
            require_settings(settings, known)
        return fit(sample, seed=seed, **settings)


FITTERS: dict[str, Fitter] = {
    "gbdt": _Lazy("boosting.fit", "fit_gbdt"),
    "cart": _Lazy("cart.tree", "fit_cart"),
    "forest": _Lazy("forest", "fit_forest"),
    "logit": _Lazy("regression.classifier", "fit_logit"),
    "mlp": _Lazy("perceptron.perceptron", "fit_mlp"),
    "lda": _Lazy("classical", "fit_lda"),
    "knn": _Lazy("classical", "fit_knn"),
    "svm": _Lazy("classical", "fit_svm"),
    "baseline": _Lazy("constant", "fit_constant"),
}
