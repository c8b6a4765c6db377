"""The multilayer perceptron."""

from typing import Any


def __getattr__(name: str) -> Any:
    """`MarquardtClassifier` is imported on first use, as scoring new cases needs no scikit-learn."""
    if name != "MarquardtClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from crashstats.models.perceptron.estimator import MarquardtClassifier

    return MarquardtClassifier
