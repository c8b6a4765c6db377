"""A network's scores for each class, its confusion matrix, and cross-validated scores."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.comparison import metric_columns, model_name, score_rows

METRICS = ("accuracy", "balanced_accuracy", "macro_f1", "kappa", "nll")
NETWORKS = {"mlp": "Original network", "retrained": "Retrained network"}
_BY_CLASS = {
    "accuracy": "Accuracy",
    "recall": "Recall",
    "precision": "Precision",
    "specificity": "Specificity",
    "f1": "F1",
    "auc": "AUC",
}
_HEADER_ROOM = 70


def class_scores_table(scores: pd.DataFrame, labels: Labels) -> Table:
    """Return two rows for each class: its scores against the rest, then their intervals."""
    rows, several = [], scores["model"].nunique() > 1
    for model, found in scores.groupby("model", sort=False):
        rows += [Row([NETWORKS[model]], "group")] if several else []
        for level, own in found.groupby("level", sort=False):
            cells = list(own.set_index("metric").loc[list(_BY_CLASS)].itertuples())
            limits = [formats.interval(cell.conf_low, cell.conf_high) for cell in cells]
            estimates = [formats.number(cell.estimate) for cell in cells]
            rows.append(Row([level, formats.count(cells[0].n), *estimates]))
            rows.append(Row(["", "", *("" if t == formats.MISSING else f"({t})" for t in limits)]))
    note = (
        "Each class against all others, with the test labels as recorded. In parentheses, 95% "
        "intervals: Wilson's for the four rates, and bootstrap ones for F1 and AUC. A class that "
        "is never predicted has no precision."
    )
    return Table(
        f"{labels.outcome}: the network's scores for each class on the test cases",
        [Column("Class", "left"), Column("n"), *(Column(c, "center") for c in _BY_CLASS.values())],
        rows,
        [note],
        ["class_scores"],
    )


def confusion_table(confusion: pd.DataFrame, labels: Labels) -> Table:
    """Classes whose names would not fit across the page are numbered."""
    classes = list(confusion["level"].unique())
    numbered = sum(map(len, classes)) > _HEADER_ROOM
    heads = [str(k) for k in range(1, len(classes) + 1)] if numbered else classes
    rows = []
    for model, found in confusion.groupby("model", sort=False):
        rows.append(Row([NETWORKS[model]], "group"))
        for head, (level, own) in zip(heads, found.groupby("level", sort=False), strict=True):
            counts = map(formats.count, [*own["n"], own["n"].sum()])
            rows.append(Row([f"{head}. {level}" if numbered else level, *counts]))
    predicted = [Column(head, spanner="Predicted") for head in heads]
    return Table(
        f"{labels.outcome}: confusion matrix of the test cases",
        [Column("Recorded", "left"), *predicted, Column("All")],
        rows,
        ["Unweighted counts. The predicted class is the one with the highest membership."],
        ["confusion"],
    )


def cross_validation_table(scores: pd.DataFrame, labels: Labels) -> Table:
    first = scores.iloc[0]
    times = f", repeated {first['repeats']} times," if first["repeats"] > 1 else ""
    note = (
        f"Means over stratified {first['folds']}-fold cross-validation{times} of all cases. In "
        "parentheses, 95% t intervals with the variance of Nadeau and Bengio (2003), which allows "
        "for the overlap between training sets. They take the class shares as fixed."
    )
    return Table(
        f"{labels.outcome}: cross-validated scores of each model",
        [Column("Model", "left"), *metric_columns(METRICS)],
        score_rows(scores, METRICS, model_name),
        [note],
        ["cross_validation"],
    )


def paired_table(scores: pd.DataFrame, labels: Labels) -> Table:
    """Return each model's cross-validated scores minus the network's."""
    names = {"difference": "estimate", "difference_low": "conf_low", "difference_high": "conf_high"}
    others = scores[scores["model"] != "mlp"].drop(columns=list(names.values()))
    table = cross_validation_table(others.rename(columns=names), labels)
    return replace(
        table,
        caption=f"{labels.outcome}: each model's cross-validated scores minus the network's",
        notes=[f"Differences are paired by fold. {table.notes[0]}"],
    )


def sizes_table(sizes: pd.DataFrame) -> Table:
    rows = [
        Row(
            [str(row["hidden"]), *(formats.number(row[metric], 3) for metric in METRICS)],
            "total" if row["chosen"] else "plain",
        )
        for row in sizes.to_dict("records")
    ]
    return Table(
        "Choice of the number of hidden units",
        [Column("Hidden units", "left"), *metric_columns(METRICS)],
        rows,
        ["Five-fold scores within the training cases. The size of least NLL, in bold, is used."],
        ["hidden_sizes"],
    )


def shares_table(shares: Mapping[str, Mapping[str, float]], outcome: pd.DataFrame) -> Table:
    """Return each class's shares of responsibility, beside its number of cases."""
    parties = list({party: None for parts in shares.values() for party in parts})
    rows = [
        Row([level, *(f"{shares[level].get(party, 0):g}" for party in parties), formats.count(n)])
        for level, n in zip(outcome["level"], outcome["n"], strict=True)
    ]
    columns = [Column(party, spanner="Responsibility, %") for party in parties]
    return Table(
        "Categories and their shares of responsibility",
        [Column("Category", "left"), *columns, Column("Cases")],
        rows,
        sources=["outcome"],
    )
