"""The tables, figures and facts of a responsibility report."""

from dataclasses import replace
from typing import Any

import pandas as pd

from crashstats.documents import baseline
from crashstats.documents.findings import Findings
from crashstats.present import formats
from crashstats.present.exhibits import Picture, Table
from crashstats.present.figures import classes as pictures
from crashstats.present.tables import audit, classes, clearance
from crashstats.present.tables.comparison import comparison_table, differences_table, model_name

_MEANINGS = (
    "Balanced accuracy is the mean recall of the classes, and macro F1 their mean F1. Kappa is "
    "Cohen's (0 is chance)."
)


def tables(findings: Findings) -> dict[str, Table]:
    return baseline.tables(findings) | _scores(findings) | _audit(findings) | _clearance(findings)


def _scores(findings: Findings) -> dict[str, Table]:
    labels, comparison = findings.labels, findings["comparison"]
    compared = comparison_table(comparison, labels, classes.METRICS)
    found = {
        "comparison": replace(
            compared, notes=[compared.notes[0], f"{_MEANINGS} {compared.notes[1]}"]
        ),
        "differences": differences_table(findings["differences"], labels, classes.METRICS),
        "class_scores": classes.class_scores_table(findings["class_scores"], labels),
        "confusion": classes.confusion_table(findings["confusion"], labels),
    }
    if (folds := findings.frames.get("cross_validation")) is not None:
        found["cross_validation"] = classes.cross_validation_table(folds, labels)
        found["differences"] = classes.paired_table(folds, labels)
    if "hidden_sizes" in findings.frames:
        found["hidden_sizes"] = classes.sizes_table(findings["hidden_sizes"])
    return found


def _audit(findings: Findings) -> dict[str, Table]:
    study, least = findings.study, findings.row("ceiling")["least_stored"]
    found = {
        "bands": audit.bands_table(findings["bands"], study.bands),
        "relabelling": audit.relabelling_table(findings["relabelling"], study.relabelling.method),
        "questionable": audit.questionable_table(findings["questionable"], study.bands),
    }
    conflicts = audit.conflicts_table(
        findings["precedents"], findings["variables"], least, findings.labels
    )
    if conflicts.rows:
        found["conflicts"] = conflicts
    if "sources" in findings.frames:
        found["sources"] = audit.sources_table(findings["sources"])
    if study.shares:
        found["shares"] = classes.shares_table(study.shares, findings["outcome"])
    return found


def _clearance(findings: Findings) -> dict[str, Table]:
    coverage, target = findings["coverage"], findings.study.coverage
    return {
        "coverage": clearance.coverage_table(coverage, findings["thresholds"], target),
        "decisions": clearance.decisions_table(findings["decisions"]),
    }


def figures(findings: Findings) -> dict[str, Picture]:
    return baseline.figures(findings) | {
        "roc": pictures.roc_figure(findings["roc"], findings.labels),
        "triage": pictures.triage_figure(findings["triage_curve"], findings["decisions"]),
        "influence": pictures.influence_figure(findings["influence"], findings.labels),
    }


def facts(findings: Findings) -> dict[str, Any]:
    """Return what the prose quotes. Sets and decisions are the cross-validated ones, if any."""
    shared, study = baseline.facts(findings), findings.study
    accuracy = findings.rows("comparison", metric="accuracy").set_index("model").to_dict("index")
    trial = findings["decisions"]["rows"].iloc[-1]
    clear = findings.rows("decisions", rows=trial, decision="clear").to_dict("records")
    coverage = findings.rows("coverage", rows=trial)
    short = coverage[coverage["level"].notna() & (coverage["conf_high"] < study.coverage)]
    last = findings.rows("relabelling", method=study.relabelling.method, metric="accuracy")
    influence, thresholds = findings["influence"], findings["thresholds"]
    referred = findings.rows("decisions", rows=trial, decision="refer").dropna(subset="reason")
    return (
        shared
        | _ranking(findings)
        | {
            "headline": _headline(shared, accuracy, clear[0], trial),
            "accuracy": accuracy,
            "inputs": len(findings["network_inputs"]),
            "hidden": int(findings.rows("network_weights", layer="hidden")["target"].max()),
            "ranges": audit.band_ranges(study.bands),
            "cross_validated": trial != "test",
            "clear": clear[0],
            "never_clear": [f"“{row['level']}”" for row in clear[1:] if not row["n"]],
            "referral": referred.loc[referred["share"].idxmax()].to_dict(),
            "never_ruled_out": [
                f"“{c}”" for c in thresholds["level"][thresholds["threshold"] == 0]
            ],
            "coverage": coverage.iloc[-1].to_dict(),
            "undercovered": [f"“{level}”" for level in short["level"]],
            "relabelled": last[last["round"] == last["round"].max()]
            .set_index("against")
            .to_dict("index"),
            "recalls": _recalls(findings.rows("class_scores", model="mlp", metric="recall")),
            "influential": [
                f"“{findings.labels.name(name)}”"
                for name in influence["variable"][influence["conf_low"] > 0][:3]
            ],
        }
    )


def _headline(
    shared: dict[str, Any], accuracy: dict[str, Any], clear: dict[str, Any], trial: str
) -> str:
    network, nothing = (formats.percent(accuracy[m]["estimate"]) for m in ("mlp", "baseline"))
    ending = "None was clear enough to need no review."
    if clear["n"]:
        ending = (
            f"{'It' if trial == 'test' else 'In cross-validation it'} found "
            f"{formats.percent(clear['share'])} of the {shared['unit']} clear, and "
            f"agreed with the record in {formats.percent(clear['estimate'])} of those."
        )
    return (
        f"A neural network gave the recorded class for {network} of {shared['n_test']:,} test "
        f"{shared['unit']}, against {nothing} for always giving the commonest. {ending}"
    )


def _ranking(findings: Findings) -> dict[str, list[str]]:
    """Return the models by where their paired interval for accuracy lies against the network's."""
    name, low, high = "differences", "conf_low", "conf_high"
    if "cross_validation" in findings.frames:
        name, low, high = "cross_validation", "difference_low", "difference_high"
    rows = findings.rows(name, metric="accuracy")
    rows = rows[rows["model"] != "mlp"]
    sides = {"better": rows[low] > 0, "worse": rows[high] < 0}
    sides["alike"] = ~(sides["better"] | sides["worse"])
    return {side: [_in_prose(m) for m in rows["model"][found]] for side, found in sides.items()}


def _in_prose(model: str) -> str:
    special = {"cart": "CART", "baseline": "always giving the commonest class"}
    article = "the " if model in ("lda", "svm", "forest") else ""
    return special.get(model, article + model_name(model).lower())


def _recalls(recalls: pd.DataFrame) -> list[dict[str, Any]]:
    return list(
        recalls.dropna(subset="estimate").sort_values("estimate", kind="stable").to_dict("records")
    )
