"""Tables that explain boosted trees."""

from typing import Any

import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table

_STRONGEST = 10


def importance_table(importance: pd.DataFrame, labels: Labels) -> Table:
    gain, permuted = (importance[importance["metric"] == m] for m in ("gain", "permutation"))
    rises = permuted.set_index("variable")[["estimate", "conf_low", "conf_high"]]
    rows = [
        Row(
            [
                labels.name(row.variable),
                formats.number(100 * row.estimate / (gain["estimate"].max() or 1), 1),
                _scaled(row, 100),
                _scaled(rises.loc[row.variable], 1000),
            ]
        )
        for row in gain.itertuples()
    ]
    columns = [
        Column("Variable", "left"),
        Column("Relative", spanner="Split gain"),
        Column("Share, % (95% CI)", spanner="Split gain"),
        Column("Rise in NLL × 1,000 (95% CI)", spanner="Permutation"),
    ]
    note = (
        "Split gain is the training loss removed by a variable's splits, relative to the largest "
        "(100) and as a share of all. It favours variables with many values, and its intervals "
        "come from refits on half-samples. Permutation is the rise in the test rows' negative "
        "log-likelihood (NLL) when the variable is shuffled, with bootstrap intervals."
    )
    caption = f"{labels.outcome}: importance of each variable in the boosted model"
    return Table(caption, columns, rows, [note], ["importance"])


def _scaled(row: Any, by: float) -> str:
    return formats.estimate(by * row.estimate, by * row.conf_low, by * row.conf_high, 1)


def interactions_table(interactions: pd.DataFrame, labels: Labels) -> Table:
    rows = [
        Row(
            [
                labels.name(row.variable),
                labels.name(row.other),
                formats.number(row.estimate, 3),
                formats.number(row.h_statistic, 2),
            ]
        )
        for row in interactions.head(_STRONGEST).itertuples()
    ]
    columns = [Column("Variable", "left"), Column("With", "left"), Column("Strength"), Column("H")]
    note = (
        "Strength is the root mean square of a pair's joint partial dependence less its two single "
        "ones, in log-odds. H is that as a share of the pair's whole effect. Neither is a test: "
        "chance alone gives some strength."
    )
    if len(interactions) > _STRONGEST:
        note += f" All {formats.count(len(interactions))} pairs are in interactions.csv."
    caption = f"{labels.outcome}: the pairs of variables that interact most"
    return Table(caption, columns, rows, [note], ["interactions"])
