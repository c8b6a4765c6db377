"""Scores of predicted classes, from a confusion matrix.

A matrix has true classes in rows and predicted classes in columns. Every score also takes a stack
of matrices, such as one for each resample, in its leading axes. A ratio of nothing is NaN.
"""

import numpy as np

from crashstats.core.design import Floats, Integers


def most_likely(probabilities: Floats) -> Integers:
    """Return each row's most probable class. A tie to nine decimals goes to the first class."""
    classes: Integers = probabilities.round(9).argmax(axis=-1)
    return classes


def confusion_matrix(
    truth: Integers, predicted: Integers, classes: int, weights: Floats | None = None
) -> Floats:
    """Return the total weight in each cell."""
    cell = truth * classes + predicted
    return np.bincount(cell, weights, classes**2).astype(float).reshape(classes, classes)


def class_scores(matrix: Floats, beta: float = 1.0) -> dict[str, Floats]:
    """Return `outcome_scores` for each class against all others, with classes in the last axis."""
    hits, cases, called = _margins(matrix)
    return outcome_scores(hits, called - hits, cases, cases.sum(axis=-1, keepdims=True), beta)


def outcome_scores(
    true_positives: Floats,
    false_positives: Floats,
    cases: Floats,
    total: Floats | float,
    beta: float = 1.0,
) -> dict[str, Floats]:
    """Return `accuracy`, `recall`, `precision`, `specificity` and `f_score` of one class.

    F-beta is taken from the counts (van Rijsbergen 1979), so it is 0, and not undefined, for a
    class that has cases and is never predicted.
    """
    called = true_positives + false_positives
    true_negatives = total - cases - false_positives
    return {
        "accuracy": _ratio(true_positives + true_negatives, total),
        "recall": _ratio(true_positives, cases),
        "precision": _ratio(true_positives, called),
        "specificity": _ratio(true_negatives, total - cases),
        "f_score": _ratio((1 + beta**2) * true_positives, beta**2 * cases + called),
    }


def overall_scores(matrix: Floats) -> dict[str, Floats]:
    """Return `accuracy`, `balanced_accuracy`, `macro_f1` and `kappa`."""
    return margin_scores(*_margins(matrix))


def margin_scores(hits: Floats, cases: Floats, called: Floats) -> dict[str, Floats]:
    """Return `overall_scores` from a matrix's diagonal, row totals and column totals.

    Balanced accuracy is the mean recall of the classes that have cases, and macro F1 the mean F1
    of those that have cases or predictions, as in scikit-learn. Kappa is Cohen's (1960).
    """
    total = cases.sum(axis=-1)
    accuracy = _ratio(hits.sum(axis=-1), total)
    chance = _ratio((cases * called).sum(axis=-1), total**2)
    return {
        "accuracy": accuracy,
        "balanced_accuracy": _defined_mean(_ratio(hits, cases)),
        "macro_f1": _defined_mean(_ratio(2 * hits, cases + called)),
        "kappa": _ratio(accuracy - chance, 1 - chance),
    }


def _margins(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    return np.diagonal(matrix, axis1=-2, axis2=-1), matrix.sum(axis=-1), matrix.sum(axis=-2)


def _ratio(part: Floats, whole: Floats | float) -> Floats:
    return np.asarray(part / np.where(np.greater(whole, 0), whole, np.nan))


def _defined_mean(values: Floats) -> Floats:
    return _ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1, dtype=float))
