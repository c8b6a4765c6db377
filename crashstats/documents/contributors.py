"""The tables, figures and facts of a `contributors` report."""

from dataclasses import replace
from typing import Any

from crashstats.documents import baseline, cases
from crashstats.documents.findings import Findings
from crashstats.documents.ranking import ranking
from crashstats.present import formats
from crashstats.present.exhibits import Picture, Table
from crashstats.present.figures.boosting import dependence_figure, importance_figure
from crashstats.present.figures.curves import calibration_figure, curves_figure
from crashstats.present.figures.pairs import pairs_figure, surfaces_figure
from crashstats.present.tables.boosting import (
    importance_table,
    interactions_table,
    level_importance_table,
)
from crashstats.present.tables.comparison import comparison_table, differences_table
from crashstats.present.tables.protocols import (
    parameters_table,
    preparation_words,
    sensitivity_table,
)
from crashstats.study.presets.contributors import ContributorsStudy

_SHOWN_VARIABLES, _NAMED_VARIABLES = 6, 3
_BOOSTED_NOTE = "Boosted ratios use the training rows only."
_NUMBER_NOTE = (
    " A number's boosted ratio is the average for one unit between its quartiles or, if they are "
    "equal, over its whole range."
)


def tables(findings: Findings[ContributorsStudy]) -> dict[str, Table]:
    labels, study = findings.labels, findings.study
    exhibits = baseline.tables(findings) | {
        "boosting": parameters_table(findings["boosting"]),
        "importance": importance_table(findings["importance"], labels),
        "comparison": comparison_table(findings["comparison"], labels),
        "differences": differences_table(findings["differences"], labels),
        "sensitivity": sensitivity_table(
            findings["sensitivity"], findings["protocols"], study, labels
        ),
    }
    if len(levels := findings.frames.get("level_importance", ())):
        exhibits["level_importance"] = level_importance_table(levels, labels)
    if len(findings["interactions"]):
        exhibits["interactions"] = interactions_table(findings["interactions"], labels)
    numbers = len(findings.rows("odds_ratios", model="gbdt", role="number")) > 0
    notes = [*exhibits["odds_ratios"].notes, _BOOSTED_NOTE + _NUMBER_NOTE * numbers]
    return exhibits | {"odds_ratios": replace(exhibits["odds_ratios"], notes=notes)}


def figures(findings: Findings[ContributorsStudy]) -> dict[str, Picture]:
    labels = findings.labels
    leading = list(findings.rows("importance", metric="gain")["variable"][:_SHOWN_VARIABLES])
    exhibits = baseline.figures(findings) | {
        "importance": importance_figure(findings["importance"], labels),
        "dependence": dependence_figure(findings["dependence"], leading, labels),
        "curves": curves_figure(findings["curves"], labels),
        "calibration": calibration_figure(findings["calibration"], labels),
    }
    if len(findings["pair_dependence"]):
        exhibits["pairs"] = pairs_figure(findings["pair_dependence"], labels)
        exhibits["surfaces"] = surfaces_figure(findings["pair_dependence"], labels)
    return exhibits


def facts(findings: Findings[ContributorsStudy]) -> dict[str, Any]:
    """`clear` holds the variables whose permutation importance is a highlight, largest first."""
    shared, study = baseline.facts(findings), findings.study
    permuted = findings.rows("importance", metric="permutation")
    clear = list(
        map(findings.labels.name, permuted.loc[permuted["highlight"].astype(bool), "variable"])
    )
    leading = [f"“{name}”" for name in clear[:_NAMED_VARIABLES]]
    rivals = findings["differences"].query("model != 'baseline'")
    gain = findings.row("differences", model="baseline", metric="nll")
    skilled = bool(gain["highlight"] and gain["estimate"] > 0)
    return shared | {
        "headline": _headline(findings, shared["n"], leading, skilled),
        "skilled": skilled,
        "n_modelled": len(permuted),
        "clear": clear,
        "leading": leading,
        "ranking": ranking(rivals, "nll", "boosting"),
        "own_preparation": preparation_words(study.preparation),
        "other_preparation": preparation_words(study.sensitivity.preparation),
    }


def _headline(
    findings: Findings[ContributorsStudy], n: int, leading: list[str], skilled: bool
) -> str:
    opening = f"In a study of {formats.count(n)} {findings.study.unit}, gradient boosting"
    if not skilled:
        return (
            f"{opening} did not predict “{findings.labels.outcome}” clearly better than no model."
        )
    auc = findings.row("comparison", model="gbdt", metric="auc")
    interval = formats.interval(auc["conf_low"], auc["conf_high"], 3)
    limits = f" ({cases.interval_name(findings)} interval {interval})"
    relied = f", relying most on {formats.series(leading)}" if leading else ""
    return (
        f"{opening} predicted "
        f"“{findings.labels.outcome}” on held-out rows with an AUC of "
        f"{formats.number(auc['estimate'], 3)}{limits * (interval != formats.MISSING)}{relied}."
    )
