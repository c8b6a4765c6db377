"""The frames of a `spacing` study."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from crashstats.core.sample import Sample
from crashstats.core.stacking import stacked
from crashstats.errors import DataError
from crashstats.fusion.windows import window_minutes
from crashstats.models.training.comparison import compare, fit_models, predictions
from crashstats.models.training.splits import Split, holdout
from crashstats.parallel import run_all
from crashstats.results.frame import Frame
from crashstats.seeds import step_seed
from crashstats.study.baseline import baseline
from crashstats.study.context import Context
from crashstats.study.loading import recode_predictors
from crashstats.study.spacing.area import map_frames
from crashstats.study.spacing.joined import Joined, join, traffic_variables
from crashstats.study.spacing.rules import leaf_evidence, recurring_rules
from crashstats.study.spacing.scenarios import Fitted, Scenario, fit_scenario, scenario_row
from crashstats.study.spacing.schema import SpacingStudy

_MEANINGS = {
    "linkage": "How many crashes matched each source, why the others did not, and rows left out.",
    "minutes": "The crashes recorded at each minute of the hour.",
    "map_cells": "The analysed crashes in each cell of a grid that has five or more.",
    "map_sites": "The detectors and weather stations, on the same grid.",
    "scenarios": "Each spacing's crashes, and its tree's size and held-out confusion matrix.",
    "scenario_scores": "Held-out scores of each tree, and of always and never answering severe.",
    "importance": "Each variable's share, out of 100, of each tree's fall in Gini impurity.",
    "traffic_importance": "The total importance of the traffic variables in each tree.",
    "nodes": "The nodes of each spacing's tree, with the condition that leads to each.",
    "node_classes": "Each node's training rows by class, as observed and under the priors.",
    "pruning": "Each spacing's sequence of subtrees, and the one that was chosen.",
    "rules": "The conditions on the way to each leaf.",
    "leaves": "Each leaf's severe rate in training and held-out crashes, and its stability.",
    "recurring": "The conditions of the severe rules that are found at two spacings or more.",
    "comparison": "Each model's held-out scores at the widest spacing.",
    "spacing_comparison": "Each model's held-out scores at each shown spacing.",
    "differences": "Each model's scores minus the tree's at the widest spacing, paired.",
    "windows": "The tree of one spacing, grown again under other buffers and windows.",
    "cart_nodes": "The nodes of the widest spacing's tree, which `predict` uses.",
    "cart_node_classes": "The classes in each node of that tree.",
    "cart_rules": "The conditions on the way to each leaf of that tree.",
    "cart_pruning": "The sequence of subtrees from which that tree was chosen.",
}
Frames = dict[str, pd.DataFrame]


def compute(study: SpacingStudy, context: Context) -> dict[str, Frame]:
    joined = join(study, context)
    split = holdout(joined.loaded.sample, study.test_share, step_seed(study.seed, "split"))
    opening = baseline(study, joined.loaded, split[0])
    sample = joined.loaded.sample.select(opening.variables)
    scenarios = [_within(sample, joined, split, metres) for metres in study.spacings_m]
    fits = _fit_all(scenarios, study)
    shown = [fits[metres] for metres in study.shown_m if metres in fits]
    rows = pd.DataFrame([scenario_row(one, fits.get(one.spacing_m)) for one in scenarios])
    frames = {
        "linkage": joined.fused.linkage,
        "minutes": joined.fused.minutes,
        **map_frames(joined.fused.places, joined.rows),
        "scenarios": rows.astype(dict.fromkeys(rows.columns.drop("status"), "Int64")),
        **_tree_frames(fits, study),
        **_comparisons(shown, study),
        "windows": _other_windows(shown[0], joined, split, study),
        **{f"cart_{name}": frame for name, frame in shown[-1].tree.to_frames().items()},
    }
    public = {name: Frame(frames[name], text) for name, text in _MEANINGS.items()}
    cases = Frame(joined.fused.data, "Every crash, with what was joined to it.", private=True)
    return opening.frames | public | {"joined": cases}


def _within(sample: Sample, joined: Joined, split: Split, spacing_m: int) -> Scenario:
    near = joined.distance_m <= spacing_m
    return Scenario(spacing_m, *(sample.take(rows[near[rows]]) for rows in split))


def _fit_all(scenarios: list[Scenario], study: SpacingStudy) -> dict[int, Fitted]:
    widest = scenarios[-1]
    if not widest.is_enough(study.fewest_events):
        counts = widest.train.outcome.value_counts()
        raise DataError(
            f"Even within {widest.spacing_m:,} m of a detector there are only {counts.min():,} "
            f'training crashes of the class "{counts.idxmin()}". A tree needs '
            f"{study.fewest_events} (fewest_events), and 5 more to test it. Widen spacings_m, "
            "merge classes, or add crashes."
        )
    jobs = [partial(fit_scenario, s, study) for s in scenarios if s.is_enough(study.fewest_events)]
    return {fit.scenario.spacing_m: fit for fit in run_all(jobs, "Growing a tree for each spacing")}


def _tree_frames(fits: Mapping[int, Fitted], study: SpacingStudy) -> Frames:
    widest = study.spacings_m[-1]
    traffic = [v for v in traffic_variables(study) if v in fits[widest].scenario.train.variables]
    each = {
        metres: fit.tree.to_frames()
        | {
            "scenario_scores": fit.scores,
            "importance": fit.importance,
            "traffic_importance": pd.DataFrame(
                {"variables": len(traffic), "estimate": [fit.importance_of(traffic)]}
            ),
            "leaves": leaf_evidence(fit, study),
        }
        for metres, fit in fits.items()
    }
    frames = {
        name: stacked({m: own[name] for m, own in each.items()}, "spacing_m")
        for name in each[widest]
    }
    severe = fits[widest].tree.classes[-1]
    return frames | {"recurring": recurring_rules(frames["rules"], frames["leaves"], severe)}


def _comparisons(shown: list[Fitted], study: SpacingStudy) -> Frames:
    scores = {}
    for fit in shown:
        scenario = fit.scenario
        seed = step_seed(study.seed, "comparison", scenario.spacing_m)
        models = {"cart": fit.tree, **fit_models(scenario.train, study.models, seed=seed)}
        found = compare(scenario.test, predictions(models, scenario.test.predictors), seed=seed)
        scores[scenario.spacing_m] = found.scores()
    return {
        "comparison": scores[study.spacings_m[-1]],
        "spacing_comparison": stacked(scores, "spacing_m"),
        "differences": found.differences("cart"),
    }


def _other_windows(own: Fitted, joined: Joined, split: Split, study: SpacingStudy) -> pd.DataFrame:
    """The crashes stay the same. Traffic is unknown where a window has none within the spacing."""
    metres, traffic = own.scenario.spacing_m, traffic_variables(study)
    sample, specs = joined.loaded.sample, {name: study.variables[name] for name in traffic}
    inside, jobs = joined.distance_m <= metres, []
    matched = [int(inside.sum())]
    for variant in joined.fused.variants:
        columns = variant.iloc[joined.rows].reset_index(drop=True)
        near = columns["distance_m"] <= metres
        changed = recode_predictors(specs, columns.where(near, axis=0), "The joined traffic")
        predictors = sample.predictors.assign(**changed)[own.scenario.train.variables]
        scenario = _within(replace(sample, predictors=predictors), joined, split, metres)
        jobs.append(partial(fit_scenario, scenario, study))
        matched.append(int(np.sum(near & inside)))
    fits = [own, *run_all(jobs, "Trying other windows")]
    parts = []
    for keys, fit, n in zip(joined.windows, fits, matched, strict=True):
        about = {
            "spacing_m": metres,
            "buffer_min": float(keys.buffer_min),
            "window_min": window_minutes(keys),
        }
        about |= {
            "n": n,
            "leaves": fit.tree.nodes.leaf.sum(),
            "traffic_importance": fit.importance_of(traffic),
        }
        scores = fit.scores[fit.scores.model == "cart"].drop(columns="model")
        parts.append(pd.DataFrame([about]).merge(scores, how="cross"))
    return pd.concat(parts, ignore_index=True)
