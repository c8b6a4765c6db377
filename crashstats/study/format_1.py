"""Frames that version 0.1.0 stored, with what later reports and `predict` read from them.

Stored files are never changed, so their results keep their id.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crashstats.analyses.spacing.scenarios import with_skill
from crashstats.descriptive.correlations import with_highlights
from crashstats.inference.highlights import highlighted, highlighted_by
from crashstats.models.training.importance import relied_on
from crashstats.scores.triage import with_shortfalls
from crashstats.study.schema import Study

Frames = dict[str, pd.DataFrame]
_LIMITS = ["std_error", "conf_low", "conf_high"]
_PAIRED = {"difference": "estimate", "difference_low": "conf_low", "difference_high": "conf_high"}


def migrated(stored: Mapping[str, pd.DataFrame], study: Study) -> Frames:
    frames = dict(stored)
    frames["odds_ratios"] = _odds_ratios(frames["odds_ratios"])
    frames["spearman"] = _spearman(frames["spearman"])
    frames["leakage"] = frames["leakage"].assign(graded=False, set=np.nan, set_explained=np.nan)
    frames["differences"] = highlighted_by(frames["differences"], "metric")
    own = {"contributors": _contributors, "responsibility": _responsibility, "spacing": _spacing}
    return frames | own[str(study.kind)](frames, study)


def _odds_ratios(frame: pd.DataFrame) -> pd.DataFrame:
    """Boosted and separated ratios lose their intervals, which did not cover."""
    frame = frame.copy()
    frame.loc[
        (frame["model"] == "gbdt") | (frame["status"] == "separated"), [*_LIMITS, "p_value"]
    ] = np.nan
    fewest = np.minimum(frame["events"], frame["n"] - frame["events"])
    variable = [frame[key] for key in ("model", "outcome", "variable")]
    reference = fewest.where(frame["status"] == "reference").groupby(variable).transform("min")
    looked_at = (frame["model"] == "adjusted") & frame["role"].isin(["level", "number"])
    return highlighted(frame.assign(fewest_events=np.fmin(fewest, reference)), looked_at)


def _spearman(frame: pd.DataFrame) -> pd.DataFrame:
    arbitrary = (frame["levels"] > 2) | (frame["classes"] > 2)
    return with_highlights(frame.assign(metric="rho", arbitrary=arbitrary))


def _beats_no_model(frames: Frames) -> bool:
    gain = frames["differences"].query("model == 'baseline' and metric == 'nll'")
    return bool((gain["conf_low"] > 0).any())


def _contributors(frames: Frames, _: Study) -> Frames:
    gain, permuted = (
        frames["importance"].query(f"metric == '{m}'") for m in ("gain", "permutation")
    )
    described = gain.assign(conf_low=np.nan, conf_high=np.nan, highlight=False)
    return {"importance": pd.concat([described, relied_on(permuted, _beats_no_model(frames))])}


def _responsibility(frames: Frames, study: Study) -> Frames:
    """A class is decided only where the earlier rule did so, and its record reaches `accuracy`."""
    decisions = frames["decisions"].replace({"decision": {"clear": "decided", "refer": "referred"}})
    last = decisions[decisions["rows"] == decisions["rows"].iloc[-1]]
    record = last.dropna(subset="level").set_index("level")["conf_low"]
    sets, keys = frames["thresholds"], study.model_dump()
    others = [1 - sets["threshold"].drop(at).min() for at in sets.index]
    lowest = np.maximum(np.maximum(sets["threshold"], others), keys["bands"]["reliable"]) + 1e-8
    parts = {
        "decisions": decisions,
        "coverage": with_shortfalls(frames["coverage"], keys["coverage"]),
        "thresholds": sets.assign(
            decide_from=lowest.where(sets["level"].map(record) >= keys["accuracy"])
        ),
        "influence": relied_on(frames["influence"], _beats_no_model(frames)),
    }
    if (folds := frames.get("cross_validation")) is not None:
        paired = folds[["metric", *_PAIRED]].rename(columns=_PAIRED)
        parts["cross_validation"] = folds.assign(
            highlight=highlighted_by(paired, "metric")["highlight"]
        )
    return parts


def _spacing(frames: Frames, _: Study) -> Frames:
    leaves = frames["leaves"]
    gaps = (
        leaves[["estimate", *_LIMITS[1:]]]
        .sub(leaves["overall"], axis=0)
        .assign(
            spacing_m=leaves["spacing_m"],
            fewest_events=np.minimum(leaves["events"], leaves["n"] - leaves["events"]),
        )
    )
    stable = leaves["stable"] & highlighted_by(gaps, "spacing_m")["highlight"]
    return {
        "leaves": leaves.assign(stable=stable),
        "scenario_scores": with_skill(frames["scenario_scores"]),
    }
