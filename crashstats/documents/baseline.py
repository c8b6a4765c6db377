"""The description and odds ratios with which the report of every preset opens."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from crashstats.documents import cases
from crashstats.documents.findings import Findings
from crashstats.present.exhibits import Labels, Picture, Table
from crashstats.present.figures.forest import forest_plot
from crashstats.present.tables.descriptives import descriptives_table, summary_table
from crashstats.present.tables.leakage import REASONS, leakage_table, set_sentences
from crashstats.present.tables.odds_ratios import odds_ratio_table, ratio_cell
from crashstats.present.tables.regression import treatments_table, unscreened_table
from crashstats.present.tables.spearman import spearman_table
from crashstats.study.schema import Study

_NAMED_RATIOS = 3
_FURTHER: dict[str, Callable[[pd.DataFrame, Labels], Table]] = {
    "odds_ratios_treatments": treatments_table,
    "odds_ratios_unscreened": unscreened_table,
}


def tables(findings: Findings[Study]) -> dict[str, Table]:
    labels = findings.labels
    return {
        **cases.tables(findings),
        "descriptives": descriptives_table(findings["descriptives"], labels),
        "summary": summary_table(findings["descriptives"], labels),
        "spearman": spearman_table(findings["spearman"], labels),
        "leakage": leakage_table(findings["leakage"], labels),
        "odds_ratios": odds_ratio_table(findings["odds_ratios"], labels),
        **{
            name: table(findings[name], labels)
            for name, table in _FURTHER.items()
            if name in findings.frames
        },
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
        "sets": set_sentences(findings["leakage"], findings.labels),
        "treatment": adjusted.iloc[0].to_dict(),
        "n_highlights": int(adjusted["highlight"].sum()),
        "top_correlation": _top_correlation(findings["spearman"], adjusted),
        "top_ratios": _top_ratios(adjusted),
        "top_numbers": _top_numbers(adjusted, findings.labels),
        "shaken": _shaken(findings, adjusted),
    }


def _shaken(findings: Findings[Study], adjusted: pd.DataFrame) -> list[str]:
    """Return the variables with a highlight that the flagged variables take away or reverse."""
    if "odds_ratios_unscreened" not in findings.frames:
        return []
    others = findings.rows("odds_ratios_unscreened", model="unscreened")
    both = adjusted[adjusted["highlight"]].merge(
        others, on=["outcome", "variable", "level"], suffixes=("", "_with")
    )
    holds = np.where(both["estimate"] > 1, both["conf_low_with"] > 1, both["conf_high_with"] < 1)
    return [f"“{findings.labels.name(name)}”" for name in both["variable"][~holds].unique()]


def _top_correlation(spearman: pd.DataFrame, adjusted: pd.DataFrame) -> dict[str, Any] | None:
    """Return the largest highlighted rho, of a variable that the adjusted model highlights too."""
    named = spearman["variable"].isin(adjusted["variable"][adjusted["highlight"]])
    known = spearman[spearman["highlight"] & (spearman["metric"] == "rho") & named]
    return dict(known.loc[known["estimate"].abs().idxmax()]) if len(known) else None


def _top_ratios(adjusted: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the highlighted levels with the largest statistics, one for each variable."""
    references = adjusted[adjusted["status"] == "reference"].groupby("variable")["level"].first()
    levels = adjusted[(adjusted["role"] == "level") & adjusted["highlight"]]
    clear = levels.assign(reference=levels["variable"].map(references))
    ranked = clear.sort_values("statistic", key=abs, ascending=False, kind="stable")
    top = ranked.drop_duplicates("variable").head(_NAMED_RATIOS).to_dict("records")
    return [record | {"printed": ratio_cell(record, record)} for record in top]


def _top_numbers(adjusted: pd.DataFrame, labels: Labels) -> list[dict[str, Any]]:
    """Return the highlighted numbers, by their statistic, which has no unit."""
    numbers = adjusted[(adjusted["role"] == "number") & adjusted["highlight"]]
    ranked = numbers.sort_values("statistic", key=abs, ascending=False, kind="stable")
    top = ranked.drop_duplicates("variable").head(_NAMED_RATIOS).to_dict("records")
    return [
        row | {"printed": ratio_cell(row, row), "unit": labels.units.get(row["variable"], "unit")}
        for row in top
    ]
