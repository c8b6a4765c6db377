"""The rules of a classification tree."""

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.cautions import marks, support_notes

PRUNING_METHODS = {
    "cv": "by cross-validation with the one-standard-error rule",
    "validation": "on a validation split, whose rows are not counted here",
    "fixed": "at a stated complexity",
}


def rules_table(
    leaves: pd.DataFrame, node_classes: pd.DataFrame, pruning: pd.DataFrame, labels: Labels
) -> Table:
    """Return a row for each leaf, from the tree's tidy frame and those of `Cart.to_frames`."""
    classes, cells = list(node_classes.level.unique()), node_classes.set_index(["node", "level"])
    rows = []
    for node, own in leaves.groupby("node", sort=False):
        first, rates = own.iloc[0], own.to_dict("records")
        rows.append(
            Row(
                [
                    str(node),
                    first.rule,
                    formats.count(first.n),
                    *(marks(rate) + formats.points_within(rate) for rate in rates),
                    first.predicted,
                    formats.number(cells.adjusted[node, first.predicted]),
                ]
            )
        )
    columns = [
        Column("Leaf"),
        Column("Rule", "left"),
        Column("n"),
        *(Column(level, spanner="Held out, %") for level in leaves.level.unique()),
        Column("Class", "left", "Under the priors"),
        Column("Probability", spanner="Under the priors"),
    ]
    priors = formats.series(f"{formats.number(cells.adjusted[1, c])} for {c}" for c in classes)
    note = (
        f"Grown on Gini impurity with priors of {priors}, and pruned on misclassification "
        f"{PRUNING_METHODS[pruning.method.iloc[0]]}. n counts the rows that the tree was grown on."
    )
    held_out = (
        "Rates, with 95% Wilson intervals, are among rows held out from the search for the rule, "
        "and use any survey weights. Intervals are widened for that search. "
        "A dash marks a rule that most folds did not find again."
    )
    notes = [*["No split held up, so there is no rule."] * (len(rows) == 1), note, held_out]
    caption = f"Rules of the classification tree for {labels.outcome}"
    return Table(caption, columns, rows, [*notes, *support_notes(leaves)])
