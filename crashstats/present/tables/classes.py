"""A network's scores for each class, its confusion matrix, and cross-validated scores."""

from collections.abc import Mapping

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.comparison import (
    CLASS_METRICS,
    metric_columns,
    model_name,
    paired_differences,
    score_rows,
    scores_table,
)

NETWORKS = {"mlp": "Original network", "retrained": "Retrained network"}
TRANSFERS = {"logistic": "log-sigmoid", "tanh": "tan-sigmoid", "relu": "ReLU", "identity": "linear"}
_BY_CLASS = ("accuracy", "recall", "precision", "specificity", "f1", "auc")
_HEADER_ROOM = 70


def class_scores_table(scores: pd.DataFrame, labels: Labels) -> Table:
    """Return two rows for each class: its scores against the rest, then their intervals."""
    rows, several = [], scores["model"].nunique() > 1
    for model, of_model in scores.groupby("model", sort=False):
        rows += [Row([NETWORKS.get(model) or model_name(model)], "group")] if several else []
        for level, own in of_model.groupby("level", sort=False):
            rows += score_rows([level, formats.count(own["n"].iloc[0])], own, _BY_CLASS, 2)
    note = (
        "Each class against all others, with the test labels as recorded. In parentheses, 95% "
        "intervals: Wilson's for the four rates, and bootstrap ones for F1 and AUC. A class that "
        "is never predicted has no precision."
    )
    return Table(
        f"{labels.outcome}: the network's scores for each class on the test cases",
        [Column("Class", "left"), Column("n"), *metric_columns(_BY_CLASS)],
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
    for model, of_model in confusion.groupby("model", sort=False):
        rows.append(Row([NETWORKS.get(model) or model_name(model)], "group"))
        for head, (level, own) in zip(heads, of_model.groupby("level", sort=False), strict=True):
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
    caption = f"{labels.outcome}: cross-validated scores of each model"
    return scores_table(scores, caption, [_folds_note(scores)], ["cross_validation"], CLASS_METRICS)


def paired_table(scores: pd.DataFrame, labels: Labels) -> Table:
    caption = f"{labels.outcome}: each model's cross-validated scores minus the network's"
    note = f"Differences are paired by fold. {_folds_note(scores)}"
    others = paired_differences(scores[scores["model"] != "mlp"])
    return scores_table(others, caption, [note], ["cross_validation"], CLASS_METRICS)


def _folds_note(scores: pd.DataFrame) -> str:
    first = scores.iloc[0]
    times = f", repeated {first['repeats']} times," if first["repeats"] > 1 else ""
    return (
        f"Means over stratified {first['folds']}-fold cross-validation{times} of all cases. In "
        "parentheses, 95% t intervals with the variance of Nadeau and Bengio (2003), which allows "
        "for the overlap between training sets. They take the class shares as fixed."
    )


def sizes_table(sizes: pd.DataFrame) -> Table:
    rows = [
        Row(
            [
                str(row.get("layers", 1)),
                str(row["hidden"]),
                TRANSFERS[row.get("transfer", "logistic")],
                *(formats.number(row[metric], 3) for metric in CLASS_METRICS),
            ],
            "total" if row["chosen"] else "plain",
        )
        for row in sizes.to_dict("records")
    ]
    return Table(
        "Choice of the network's shape",
        [
            Column("Layers", "left"),
            Column("Units", "left"),
            Column("Transfer", "left"),
            *metric_columns(CLASS_METRICS),
        ],
        rows,
        ["Five-fold scores within the training cases. The shape of least NLL, in bold, is used."],
        ["hidden_sizes"],
    )


def shares_table(shares: Mapping[str, Mapping[str, float]], outcome: pd.DataFrame) -> Table:
    """Return each class's shares of responsibility, beside its number of cases."""
    parties = list({party: None for parts in shares.values() for party in parts})
    rows = [
        Row(
            [
                level,
                *(formats.stated(shares[level].get(party, 0)) for party in parties),
                formats.count(n),
            ]
        )
        for level, n in zip(outcome["level"], outcome["n"], strict=True)
    ]
    columns = [Column(party, spanner="Responsibility, %") for party in parties]
    return Table(
        "Categories and their shares of responsibility",
        [Column("Category", "left"), *columns, Column("Cases")],
        rows,
        sources=["outcome"],
    )
