"""The frames of a responsibility study."""

import numpy as np
import pandas as pd

from crashstats.core.sample import as_factor
from crashstats.data.headers import find_column
from crashstats.descriptive.precedents import Precedents
from crashstats.errors import DataError, StudyError, listed
from crashstats.models.perceptron.case_effects import usual_values
from crashstats.models.perceptron.conformal import check_class_sizes
from crashstats.models.training.importance import permutation_importance
from crashstats.models.training.splits import holdout
from crashstats.results.frame import Frame
from crashstats.seeds import step_seed
from crashstats.study.baseline import baseline
from crashstats.study.context import Context
from crashstats.study.loading import Loaded, load
from crashstats.study.responsibility import audit, clearance, scoring
from crashstats.study.responsibility.fitted import Fitted
from crashstats.study.responsibility.schema import ResponsibilityStudy

MOST_SOURCES = 50


def compute(study: ResponsibilityStudy, context: Context) -> dict[str, Frame]:
    loaded = load(study, context)
    check_class_sizes(loaded.sample)
    _check_shares(study, loaded.sample.classes)
    source, ids = _source(study, loaded), _column(loaded, study.id_column, "id_column")
    split = holdout(loaded.sample, study.test_share, step_seed(study.seed, "split"))
    opening = baseline(study, loaded, split[0])
    fitted = Fitted.of(study, loaded.sample.select(opening.variables), split)
    return (
        opening.frames
        | scoring.frames(fitted)
        | audit.frames(fitted, source, ids)
        | clearance.frames(fitted)
        | _precedents(fitted)
        | _stored(fitted)
    )


def _check_shares(study: ResponsibilityStudy, classes: list[str]) -> None:
    if study.shares and (without := [level for level in classes if level not in study.shares]):
        raise StudyError(f"`shares` lacks {listed(without)}. Give every class its shares, or none.")


def _column(loaded: Loaded, name: str | None, key: str) -> pd.Series | None:
    if name is None:
        return None
    return loaded.rows[find_column(name, loaded.rows.columns, "The data", key)]


def _source(study: ResponsibilityStudy, loaded: Loaded) -> pd.Series | None:
    column = _column(loaded, study.source_column, "source_column")
    if column is not None and (found := column.nunique()) > MOST_SOURCES:
        raise DataError(
            f'The source_column "{column.name}" has {found:,} values, and may have {MOST_SOURCES}. '
            "Group them in `sql`, or remove the key."
        )
    return None if column is None else as_factor(column)


def _precedents(fitted: Fitted) -> dict[str, Frame]:
    precedents = Precedents.of(fitted.sample)
    stored, least = precedents.frame(fitted.study.least_identical)
    ceiling = pd.DataFrame([precedents.ceiling() | {"least_stored": least}])
    return {
        "precedents": Frame(stored, "Each common pattern of facts, with its rows in each class."),
        "ceiling": Frame(ceiling, "The best accuracy that identical rows leave within reach."),
    }


def _stored(fitted: Fitted) -> dict[str, Frame]:
    """Return what `crashstats predict` needs, and the influence of each variable on it."""
    network, usual = fitted.conformal.network, usual_values(fitted.train)
    thresholds = {
        "level": fitted.train.classes,
        "n": np.bincount(fitted.train.y, minlength=len(fitted.train.classes)),
        "threshold": fitted.conformal.thresholds,
    }
    parts = network.to_frames()
    return {
        "network_inputs": Frame(parts["inputs"], "The network's inputs, in order."),
        "network_weights": Frame(parts["weights"], "The network's weights. Source 0 is the bias."),
        "usual_values": Frame(usual, "Each variable's values in the training rows, with shares."),
        "thresholds": Frame(
            pd.DataFrame(thresholds),
            "The membership from which each class enters a prediction set.",
        ),
        "influence": Frame(
            permutation_importance(network, fitted.test, fitted.resamples, seed=1),
            "The rise in test NLL when each variable takes another row's value.",
        ),
    }
