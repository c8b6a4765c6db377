"""The marks and notes that say what an estimate rests on, and how unknown values were treated."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from crashstats.present import formats

_MARKS = {
    "few events": ("‡", "Fewer than ten events or ten non-events at this level or its reference."),
    "no overlap": (
        "§",
        "This contrast hardly occurs in the data: the level and its reference are seldom seen at "
        "the same values of some other variable, so the estimate rests on the model's form.",
    ),
    "order not declared": ("#", "If these levels have no order, another order gives another ρ."),
    "treatments differ": ("¶", "Complete cases and imputation do not both show this finding."),
}
_FEW_CLUSTERS = (
    "Where an estimate rests on a level in fewer than ten effective clusters, k, the variance is "
    "multiplied by k / (k − 1), and t has k − 1 degrees of freedom. Below 1.5 there is no interval."
)


def marks(record: Mapping[str, Any]) -> str:
    """Return the sign that goes before an estimate, with its space."""
    if record.get("status") == "separated":
        return "† "
    return f"{_MARKS[record['caution']][0]} " if record.get("caution") in _MARKS else ""


def support_notes(frame: pd.DataFrame) -> list[str]:
    if "status" in frame:
        frame = frame[(frame["status"] == "estimated") & (frame.get("role") != "intercept")]
    cautions = set(frame.get("caution", ()))
    notes = [f"{mark} {note}" for caution, (mark, note) in _MARKS.items() if caution in cautions]
    return notes + [_FEW_CLUSTERS] * bool("clusters" in frame and (frame["clusters"] < 10).any())


def treatment_notes(frame: pd.DataFrame) -> list[str]:
    """Return how each model that had unknown values treated them."""
    if "unknown" not in frame:
        return []
    models = frame[frame["complete"] < 1].drop_duplicates(["unknown", "complete"])
    return [_treatment(model) for model in models.to_dict("records")]


def per_coefficient(record: Mapping[str, Any], before: str = "") -> str:
    if pd.isna(events := record.get("events_per_coefficient", float("nan"))):
        return ""
    return f"{before}{formats.number(events, int(events < 10))} events per coefficient"


def _treatment(model: Mapping[str, Any]) -> str:
    share = formats.percent(model["complete"])
    return {
        "drop": f"Complete cases are the {share} of rows with no unknown value.",
        "impute": f"Unknown values are imputed {formats.count(model['imputations'])} times by "
        f"chained equations, and pooled by Rubin's rules; {share} of rows are complete.",
        "level": "With unknown as a level, the adjustment for that variable is incomplete.",
    }[model["unknown"]]
