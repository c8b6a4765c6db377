"""Models' scores on test rows, and their paired differences."""

from collections.abc import Callable, Sequence

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import MODEL_NAMES, Column, Labels, Row, Table

METRIC_NAMES = {
    "nll": "NLL",
    "misclassification": "Misclassification",
    "lift": "Lift",
    "auc": "AUC",
    "brier": "Brier score",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "kappa": "Kappa",
}
BINARY_METRICS = ("nll", "misclassification", "lift", "auc", "brier")
_MEANINGS = {
    "nll": "NLL is the mean negative log-likelihood (lower is better).",
    "misclassification": "Misclassification is the share of rows whose likeliest class is wrong.",
    "lift": "Lift is the event rate in the top tenth of predictions, over the overall rate.",
    "auc": "AUC is the area under the ROC curve (0.5 is chance).",
    "brier": "The Brier score is the mean squared error of the probabilities (lower is better).",
}
BOOTSTRAP_NOTE = (
    "In parentheses, 95% bootstrap intervals from resampling the test rows, with the fitted models "
    "held fixed."
)


def model_name(model: str) -> str:
    return MODEL_NAMES.get(model, model)


def comparison_table(
    scores: pd.DataFrame, labels: Labels, metrics: Sequence[str] = BINARY_METRICS
) -> Table:
    """Return a row for each model, with each score above its interval. Five metrics fit a page."""
    shown = [metric for metric in metrics if metric in set(scores["metric"])]
    meanings = [_MEANINGS[metric] for metric in shown if metric in _MEANINGS]
    return Table(
        f"{labels.outcome}: scores of each model on the test rows",
        [Column("Model", "left"), *metric_columns(shown)],
        score_rows(scores, shown, model_name),
        [BOOTSTRAP_NOTE + " “No model” gives every row the training shares.", " ".join(meanings)],
        ["comparison"],
    )


def differences_table(
    differences: pd.DataFrame, labels: Labels, metrics: Sequence[str] = BINARY_METRICS
) -> Table:
    """Return each model's scores minus the reference model's, above their paired intervals."""
    shown = [metric for metric in metrics if metric in set(differences["metric"])]
    reference = model_name(differences["reference"].iloc[0])
    note = (
        f"Each model's score minus that of “{reference}”, on the same test rows. In parentheses, "
        "95% paired bootstrap intervals, not corrected for the number of comparisons."
    )
    return Table(
        f"{labels.outcome}: paired differences between models",
        [Column("Model", "left"), *metric_columns(shown)],
        score_rows(differences, shown, model_name),
        [note],
        ["differences"],
    )


def metric_columns(metrics: Sequence[str]) -> list[Column]:
    return [Column(METRIC_NAMES.get(metric, metric), "center") for metric in metrics]


def score_rows(
    scores: pd.DataFrame, metrics: Sequence[str], name: Callable[[str], str]
) -> list[Row]:
    """Return two rows for each `model`: its estimates, then their intervals."""
    rows = []
    for model, own in scores.groupby("model", sort=False):
        found = list(own.set_index("metric").reindex(metrics).itertuples())
        rows.append(
            Row([name(model), *(formats.number(s.estimate, _digits(s.Index)) for s in found)])
        )
        limits = (formats.interval(s.conf_low, s.conf_high, _digits(s.Index)) for s in found)
        rows.append(Row(["", *("" if text == formats.MISSING else f"({text})" for text in limits)]))
    return rows


def _digits(metric: str) -> int:
    return 2 if metric == "lift" else 3
