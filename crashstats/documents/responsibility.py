"""The tables, figures and facts of a responsibility report."""

from typing import Any

import pandas as pd

from crashstats.documents import baseline
from crashstats.documents.findings import Findings
from crashstats.documents.ranking import ranking
from crashstats.present import formats
from crashstats.present.exhibits import Picture, Table
from crashstats.present.figures import classes as pictures
from crashstats.present.tables import audit, classes, clearance
from crashstats.present.tables.comparison import (
    CLASS_METRICS,
    comparison_table,
    differences_table,
    paired_differences,
)
from crashstats.study.presets.responsibility import ResponsibilityStudy


def tables(findings: Findings[ResponsibilityStudy]) -> dict[str, Table]:
    return baseline.tables(findings) | _scores(findings) | _audit(findings) | _clearance(findings)


def _scores(findings: Findings[ResponsibilityStudy]) -> dict[str, Table]:
    labels = findings.labels
    exhibits = {
        "comparison": comparison_table(findings["comparison"], labels, CLASS_METRICS),
        "differences": differences_table(findings["differences"], labels, CLASS_METRICS),
        "class_scores": classes.class_scores_table(findings["class_scores"], labels),
        "confusion": classes.confusion_table(findings["confusion"], labels),
    }
    if (folds := findings.frames.get("cross_validation")) is not None:
        exhibits["cross_validation"] = classes.cross_validation_table(folds, labels)
        exhibits["differences"] = classes.paired_table(folds, labels)
    if "hidden_sizes" in findings.frames:
        exhibits["hidden_sizes"] = classes.sizes_table(findings["hidden_sizes"])
    return exhibits


def _audit(findings: Findings[ResponsibilityStudy]) -> dict[str, Table]:
    study, least = findings.study, findings.row("ceiling")["least_stored"]
    exhibits = {
        "bands": audit.bands_table(findings["bands"], study.bands),
        "relabelling": audit.relabelling_table(findings["relabelling"], study.relabelling.method),
        "questionable": audit.questionable_table(findings["questionable"], study.bands),
    }
    conflicts = audit.conflicts_table(
        findings["precedents"], findings["variables"], least, findings.labels
    )
    if conflicts.rows:
        exhibits["conflicts"] = conflicts
    if "sources" in findings.frames:
        exhibits["sources"] = audit.sources_table(findings["sources"])
    if study.shares:
        exhibits["shares"] = classes.shares_table(study.shares, findings["outcome"])
    return exhibits


def _clearance(findings: Findings[ResponsibilityStudy]) -> dict[str, Table]:
    coverage, target = findings["coverage"], findings.study.coverage
    exhibits = {
        "coverage": clearance.coverage_table(coverage, findings["thresholds"], target),
        "decisions": clearance.decisions_table(findings["decisions"]),
    }
    if "trade" in findings.frames:
        exhibits["trade"] = clearance.trade_table(findings["trade"], findings.study.accuracy)
    return exhibits


def figures(findings: Findings[ResponsibilityStudy]) -> dict[str, Picture]:
    return baseline.figures(findings) | {
        "roc": pictures.roc_figure(findings["roc"], findings.labels),
        "triage": pictures.triage_figure(findings["triage_curve"], findings["decisions"]),
        "influence": pictures.influence_figure(findings["influence"], findings.labels),
    }


def facts(findings: Findings[ResponsibilityStudy]) -> dict[str, Any]:
    """Return what the prose quotes. Sets and decisions are the cross-validated ones, if any."""
    shared, study = baseline.facts(findings), findings.study
    accuracy = findings.rows("comparison", metric="accuracy").set_index("model").to_dict("index")
    trial = findings["decisions"]["rows"].iloc[-1]
    decided = findings.rows("decisions", rows=trial, decision="decided").to_dict("records")
    coverage = findings.rows("coverage", rows=trial)
    short = coverage[coverage["highlight"]]
    last = findings.rows("relabelling", method=study.relabelling.method, metric="accuracy")
    influence, thresholds = findings["influence"], findings["thresholds"]
    weights = findings["network_weights"]
    referred = findings.rows("decisions", rows=trial, decision="referred").dropna(subset="reason")
    return shared | {
        "ranking": ranking(_differences(findings), "accuracy", "the network"),
        "headline": _headline(shared, accuracy, decided, trial),
        "accuracy": accuracy,
        "inputs": len(findings["network_inputs"]),
        "hidden": int(weights.loc[weights["layer"] == "hidden", "target"].max()),
        "layers": weights["layer"].nunique() - 1,
        "transfer": classes.TRANSFERS[weights.get("transfer", ["logistic"])[0]],
        "ranges": audit.band_ranges(study.bands),
        "cross_validated": trial != "test",
        "decided": decided[0],
        "decided_as": [row for row in decided[1:] if row["n"]],
        "decide_from": thresholds.dropna(subset="decide_from").to_dict("records"),
        "never_decided": [f"“{c}”" for c in thresholds["level"][thresholds["decide_from"].isna()]],
        "referral": referred.loc[referred["share"].idxmax()].to_dict(),
        "never_ruled_out": [f"“{c}”" for c in thresholds["level"][thresholds["threshold"] == 0]],
        "coverage": coverage.iloc[-1].to_dict(),
        "undercovered": [f"“{level}”" for level in short["level"]],
        "relabelled": last[last["round"] == last["round"].max()]
        .set_index("against")
        .to_dict("index"),
        "recalls": _recalls(findings.rows("class_scores", model="mlp", metric="recall")),
        "influential": [
            f"“{findings.labels.name(name)}”"
            for name in influence["variable"][influence["highlight"]][:3]
        ],
    }


def _headline(
    shared: dict[str, Any], accuracy: dict[str, Any], decided: list[dict[str, Any]], trial: str
) -> str:
    network, nothing = (formats.percent(accuracy[m]["estimate"]) for m in ("mlp", "baseline"))
    opening, (whole, *by_class) = "It" if trial == "test" else "In cross-validation it", decided
    ending = f"{opening} decided no case, and referred them all to a person."
    if whole["n"]:
        errors = formats.series(
            f"{formats.percent(1 - row['estimate'])} of the {formats.count(row['n'])} "
            f"decided as “{row['level']}”"
            for row in by_class
            if row["n"]
        )
        ending = (
            f"{opening} decided {formats.percent(whole['share'])} of the {shared['unit']} without "
            f"review, and disagreed with the record in {errors}."
        )
    return (
        f"A neural network gave the recorded class for {network} of {shared['n_test']:,} test "
        f"{shared['unit']}, against {nothing} for always giving the commonest. {ending}"
    )


def _differences(findings: Findings[ResponsibilityStudy]) -> pd.DataFrame:
    """Return the rivals' scores minus the network's, from cross-validation if there was any."""
    folds = findings.frames.get("cross_validation")
    differences = findings["differences"] if folds is None else paired_differences(folds)
    return differences[differences["model"] != "mlp"]


def _recalls(recalls: pd.DataFrame) -> list[dict[str, Any]]:
    return list(
        recalls.dropna(subset="estimate").sort_values("estimate", kind="stable").to_dict("records")
    )
