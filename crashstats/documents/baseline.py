"""The description and odds ratios with which the report of every preset opens."""

from typing import Any

import numpy as np
import pandas as pd

from crashstats.documents import cases
from crashstats.documents.findings import Findings
from crashstats.present.exhibits import Labels, Picture, Table
from crashstats.present.figures.forest import forest_plot
from crashstats.present.tables.descriptives import descriptives_table, summary_table
from crashstats.present.tables.leakage import REASONS, leakage_table
from crashstats.present.tables.odds_ratios import odds_ratio_table, ratio_cell
from crashstats.present.tables.spearman import spearman_table
from crashstats.study.schema import Study

_NAMED_RATIOS = 3


def tables(findings: Findings[Study]) -> dict[str, Table]:
    labels = findings.labels
    return {
        **cases.tables(findings),
        "descriptives": descriptives_table(findings["descriptives"], labels),
        "summary": summary_table(findings["descriptives"], labels),
        "spearman": spearman_table(findings["spearman"], labels),
        "leakage": leakage_table(findings["leakage"], labels),
        "odds_ratios": odds_ratio_table(findings["odds_ratios"], labels),
    }


def figures(findings: Findings[Study]) -> dict[str, Picture]:
    return {"odds_ratios": forest_plot(findings["odds_ratios"], findings.labels)}


def facts(findings: Findings[Study]) -> dict[str, Any]:
    shared, n_train = cases.facts(findings), int(cases.steps(findings)["n"].iloc[-1])
    flagged = findings.rows("leakage", leaks=True).to_dict("records")
    adjusted = findings.rows("odds_ratios", model="adjusted")
    return {
        **shared,
        "n_train": n_train,
        "n_test": shared["n"] - n_train,
        "left_out": [row | {"why": REASONS[row["reason"]]} for row in flagged if not row["kept"]],
        "put_back": [row | {"why": REASONS[row["reason"]]} for row in flagged if row["kept"]],
        "top_correlation": _top_correlation(findings["spearman"]),
        "top_ratios": _top_ratios(adjusted),
        "top_numbers": _top_numbers(adjusted, findings.labels),
    }


def _top_correlation(spearman: pd.DataFrame) -> dict[str, Any] | None:
    """Return the largest of the correlations whose size does not rest on an order of levels."""
    ordered = ~(spearman["levels"] > 2) & (spearman["classes"] == 2)
    known = spearman[spearman["estimate"].notna() & ordered]
    return dict(known.loc[known["estimate"].abs().idxmax()]) if len(known) else None


def _top_ratios(adjusted: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the known levels whose intervals lie furthest from 1, one for each variable."""
    references = adjusted[adjusted["status"] == "reference"].groupby("variable")["level"].first()
    levels = adjusted[(adjusted["role"] == "level") & (adjusted["status"] == "estimated")]
    clear = levels.assign(
        margin=np.maximum(levels["conf_low"], 1 / levels["conf_high"]),
        reference=levels["variable"].map(references),
    )
    ranked = clear[clear["margin"] > 1].sort_values("margin", ascending=False, kind="stable")
    top = ranked.drop_duplicates("variable").head(_NAMED_RATIOS).to_dict("records")
    return [record | {"printed": ratio_cell(record, record)} for record in top]


def _top_numbers(adjusted: pd.DataFrame, labels: Labels) -> list[dict[str, Any]]:
    """Return the numbers whose intervals exclude 1, by their statistic, which has no unit."""
    numbers = adjusted[(adjusted["role"] == "number") & (adjusted["p_value"] < 0.05)]
    ranked = numbers.sort_values("statistic", key=abs, ascending=False, kind="stable")
    top = ranked.drop_duplicates("variable").head(_NAMED_RATIOS).to_dict("records")
    return [
        row | {"printed": ratio_cell(row, row), "unit": labels.units.get(row["variable"], "unit")}
        for row in top
    ]
