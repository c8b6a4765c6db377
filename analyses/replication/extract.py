"""What unknown values give away, on vehicle 1 of an extract of CRSS 2020."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from crashstats.core.sample import Sample, make_sample, require_columns
from crashstats.models.boosting.fit import fit_gbdt
from crashstats.models.training.comparison import compare
from crashstats.models.training.cross_fitting import out_of_fold
from crashstats.seeds import step_seed
from crashstats.study.coding import recode_predictors

from .schema import Settings

TREES = 100
_LIMITS = ["estimate", "conf_low", "conf_high"]


def first_vehicles(extract: pd.DataFrame, accidents: pd.DataFrame) -> pd.DataFrame:
    """Return vehicle 1 of each crash that has one, with the accident file's columns."""
    require_columns(extract, ["CASENUM", "VEH_NO", "HIT_RUN"])
    require_columns(accidents, ["CASENUM"])
    first = extract[extract["VEH_NO"] == 1].merge(accidents, on="CASENUM", how="left")
    return first.sort_values("CASENUM", ignore_index=True)


def sizes(extract: pd.DataFrame) -> pd.DataFrame:
    """Return the `n` vehicles and the `events` that fled, among "all" and among the "first"."""
    parts = {"all": extract, "first": extract[extract["VEH_NO"] == 1]}
    rows = [(name, len(part), int(part["HIT_RUN"].eq(1).sum())) for name, part in parts.items()]
    return pd.DataFrame(rows, columns=["vehicles", "n", "events"])


def samples(settings: Settings, vehicles: pd.DataFrame) -> dict[str, Sample]:
    """Return the same vehicles under each coding, by its label."""
    outcome = make_sample(vehicles, "HIT_RUN", [], event=1).outcome
    recoded = partial(recode_predictors, frame=vehicles, source='The input "extract"')
    return {
        coding.label: Sample(recoded(settings.shared_variables | coding.variables), outcome)
        for coding in settings.extract_codings
    }


def coding_scores(codings: Mapping[str, Sample], seed: int) -> pd.DataFrame:
    """Return each coding's out-of-fold AUC, and its paired `difference` from the first's.

    All codings share their five folds and their bootstrap resamples.
    """
    fit, seed = partial(fit_gbdt, trees=TREES), step_seed(seed, "extract")
    found = {label: out_of_fold(sample, fit, seed) for label, sample in codings.items()}
    reference = next(iter(codings))
    comparison = compare(codings[reference], found, seed=seed)
    scores, gains = (
        frame[frame["metric"] == "auc"].set_index("model")[_LIMITS]
        for frame in (comparison.scores(), comparison.differences(reference))
    )
    gains.columns = ["difference", "difference_low", "difference_high"]
    return scores.join(gains).rename_axis("coding").reset_index().assign(trees=TREES)
