"""The multilayer perceptron."""

from typing import Any

from crashstats.parallel import importing


def __getattr__(name: str) -> Any:
    """Import scikit-learn only for those who ask for the classifier."""
    if name != "MarquardtClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with importing:
        from crashstats.models.perceptron.estimator import MarquardtClassifier

    return MarquardtClassifier
