"""One new case: its memberships, and the facts that moved them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from crashstats.present import formats
from crashstats.present.exhibits import Column, Labels, Row, Table
from crashstats.present.tables.audit import fact_text

_MAIN_FACTS = 3
_LEAST_EFFECT = 0.005
_PAGE_ROWS = 30  # of both tables together


def main_facts(cases: pd.DataFrame, effects: pd.DataFrame, labels: Labels) -> list[str]:
    """Return each case's three largest effects, as "Location: Elsewhere (+0.31); ..."."""
    size = effects.to_numpy()
    order = np.argsort(-np.abs(size).round(9), axis=1, kind="stable")[:, :_MAIN_FACTS]
    told = np.empty(size.shape, object)
    for place, name in enumerate(effects.columns):
        codes, values = pd.factorize(cases[name])
        texts = [f"{labels.name(name)}: {fact_text(value)}" for value in values]
        told[:, place] = np.array(texts, object)[codes]
    facts, sizes = (np.take_along_axis(cells, order, 1).tolist() for cells in (told, size))
    return [
        "; ".join(f"{t} ({e:+.2f})" for t, e in zip(*row, strict=True) if abs(e) >= _LEAST_EFFECT)
        for row in zip(facts, sizes, strict=True)
    ]


def memberships_table(
    answer: Mapping[str, Any], thresholds: pd.DataFrame, shares: Mapping[str, Mapping[str, float]]
) -> Table:
    parties = list({party: None for parts in shares.values() for party in parts})
    rows = [
        Row(
            [
                level,
                *(formats.stated(shares[level].get(party, 0)) for party in parties),
                formats.number(answer[f"membership:{level}"], 3),
                formats.number(threshold, 3),
                "Never" if pd.isna(decided) else formats.number(decided, 3),
            ],
            "total" if level == answer["predicted"] else "plain",
        )
        for level, threshold, decided in thresholds[
            ["level", "threshold", "decide_from"]
        ].to_numpy()
    ]
    columns = [Column("Class", "left"), *(Column(f"{party}, %") for party in parties)]
    limits = map(Column, ["Membership", "Ruled out below", "Decided from"])
    return Table("Memberships", [*columns, *limits], rows)


def facts_table(
    values: pd.Series, problems: pd.Series, effects: pd.Series, classes: int, labels: Labels
) -> Table:
    """Return as many facts as fit a page: those with a problem, then the largest effects."""
    weight = effects.abs().round(9).fillna(0) + problems.notna()
    shown = weight.sort_values(ascending=False, kind="stable").index[: max(5, _PAGE_ROWS - classes)]
    scored, rows = effects.notna().any(), []
    for name in shown:
        value = (
            "Missing or not known to the model"
            if pd.notna(problems[name])
            else fact_text(values[name])
        )
        effect = [formats.number(effects[name])] if scored else []
        rows.append(Row([labels.with_unit(name), value, *effect]))
    columns = [Column("Fact", "left"), Column("Value", "left"), *[Column("Effect")] * int(scored)]
    notes = [
        "An effect is the highest membership, less what it would be on average with other cases' "
        "values of that one fact."
    ] * int(scored)
    if hidden := len(values) - len(shown):
        notes.append(f"The model also uses {hidden} more, for which there is no room here.")
    return Table("Facts", columns, rows, notes)
