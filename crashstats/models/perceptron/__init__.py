"""The multilayer perceptron."""

from typing import Any


def __getattr__(name: str) -> Any:
    """Import scikit-learn only for those who ask for the classifier."""
    if name != "MarquardtClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from crashstats.models.perceptron.estimator import MarquardtClassifier

    return MarquardtClassifier
