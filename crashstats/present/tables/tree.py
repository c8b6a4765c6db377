"""The rules of a classification tree."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.rules import rule_words

PRUNING_METHODS = {
    "cv": "by cross-validation with the one-standard-error rule",
    "validation": "on a validation split, whose rows are not counted here",
    "fixed": "at a stated complexity",
}


def rules_table(
    nodes: pd.DataFrame,
    node_classes: pd.DataFrame,
    rules: pd.DataFrame,
    pruning: pd.DataFrame,
    labels: Labels,
) -> Table:
    """Return a row for each leaf, from the frames of `Cart.to_frames`."""
    classes = list(node_classes.level.unique())
    shown = classes[1:] if len(classes) == 2 else classes
    cells = node_classes.set_index(["node", "level"])
    rows = [
        Row(
            [
                str(leaf.node),
                rule_words(rules[rules.node == leaf.node].itertuples(), labels),
                formats.count(leaf.n),
                *(formats.percent(cells.share[leaf.node, level], sign="") for level in shown),
                leaf.predicted,
                formats.number(cells.adjusted[leaf.node, leaf.predicted]),
            ]
        )
        for leaf in nodes[nodes.leaf].itertuples()
    ]
    columns = [
        Column("Leaf"),
        Column("Rule", "left"),
        Column("n"),
        *(Column(level, spanner="Observed, %") for level in shown),
        Column("Class", "left", "Under the priors"),
        Column("Probability", spanner="Under the priors"),
    ]
    priors = formats.series(f"{formats.number(cells.adjusted[1, c])} for {c}" for c in classes)
    note = (
        f"Grown on Gini impurity with priors of {priors}, and pruned on misclassification "
        f"{PRUNING_METHODS[pruning.method.iloc[0]]}. n counts the rows that the tree was grown on; "
        "observed percentages use survey weights where there are any."
    )
    return Table(f"Rules of the classification tree for {labels.outcome}", columns, rows, [note])
