"""What every report says of its cases."""

from typing import Any

import pandas as pd

from crashstats.documents.findings import Findings
from crashstats.present.exhibits import Table, interval_label
from crashstats.present.tables.data import exclusions_table, variables_table
from crashstats.present.tables.linkage import linkage_table
from crashstats.study.schema import Study


def tables(findings: Findings[Study]) -> dict[str, Table]:
    if "exclusions" not in findings.frames:
        return {}
    laid_out = {"exclusions": exclusions_table(steps(findings))}
    if len(findings["variables"]):
        laid_out["variables"] = variables_table(findings["variables"], findings.labels)
    if "linkage" in findings.frames:
        laid_out["linkage"] = linkage_table(findings["linkage"], findings.labels)
    return laid_out


def steps(findings: Findings[Study]) -> pd.DataFrame:
    """Return the exclusions, down to a preset's training rows. Format 1 stored them so."""
    exclusions = findings["exclusions"]
    if findings.study.kind is None or "holdout" not in findings.frames:
        return exclusions
    train, test = findings["holdout"]["n"]
    held_out = {"step": "Held out from training, to score the models", "change": -test, "n": train}
    return pd.concat([exclusions, pd.DataFrame([held_out])], ignore_index=True)


def interval_name(findings: Findings[Study]) -> str:
    """Return "95%", after the word for what the design's intervals lack, if they lack anything."""
    return " ".join([*interval_label(findings.study.design).values(), "95%"])


def facts(findings: Findings[Study]) -> dict[str, Any]:
    """`classes` has `level`, `n` and a weighted `share`. An outcome that is a number has none."""
    study, frames = findings.study, findings.frames
    sources = (file.source for file in findings.manifest.origin.inputs if file.source)
    about = {
        "unit": study.unit,
        "sources": list(dict.fromkeys(sources)),
        "ci": interval_name(findings),
    }
    if "exclusions" not in frames:
        return about
    classes = frames["outcome"].to_dict("records") if "outcome" in frames else []
    return about | {
        "n": int(sum(one["n"] for one in classes) or frames["exclusions"]["n"].iloc[-1]),
        "outcome": findings.labels.outcome,
        "classes": classes,
        "weighted": study.design is not None and study.design.weights is not None,
        "n_variables": int(frames["variables"]["variable"].nunique()),
    }
