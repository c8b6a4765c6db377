"""Boosting under other protocols, scored on the same untouched test rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from crashstats.analyses.compare import CompareResult, last_class_size
from crashstats.analyses.holdout import Holdout
from crashstats.analyses.result import PLAIN, Result
from crashstats.analyses.settings import Preparation
from crashstats.core.design import Floats
from crashstats.core.sample import is_factor, typed_predictors
from crashstats.models.boosting.explanation import Explanation
from crashstats.models.training.comparison import compare, predictions
from crashstats.models.training.preparation import Prepared, prepare
from crashstats.parallel import importing, run_all
from crashstats.seeds import step_seed

_DIFFERENCE = {
    "estimate": "difference",
    "conf_low": "difference_low",
    "conf_high": "difference_high",
}


@dataclass(frozen=True, repr=False, eq=False)
class Protocols(Result):
    also_stored = ("fits",)

    scores: pd.DataFrame
    sizes: pd.DataFrame

    def tidy(self) -> pd.DataFrame:
        """Return the test scores under each protocol, and their differences from the default's."""
        return self.scores.copy()

    def fits(self) -> pd.DataFrame:
        """Return the rows, variables and trees of each other protocol's fit."""
        return self.sizes.copy()


def other_protocols(
    default: CompareResult, explained: Explanation, tried: Preparation, coding: pd.DataFrame | None
) -> Protocols:
    """Every other protocol has all the variables, whether they leak or not, as the paper did."""
    split, run = default.holdout, partial(_run, explained.settings)
    whole = split.with_predictors(split.sample.predictors)
    screened = whole.kept != split.kept
    jobs = [partial(run, "unscreened", whole, default.steps, None)] * screened
    trees = None if screened else explained.model.rounds
    jobs.append(partial(run, "prepared", whole, tried, trees))
    if tried.smote and any(is_factor(column) for _, column in whole.sample.predictors.items()):
        jobs.append(partial(_on_codes, explained.settings, whole, tried, trees))
    if coding is not None:
        recoded = split.with_predictors(
            typed_predictors(coding.loc[split.rows.index], list(coding))
        )
        jobs.append(partial(run, "recoded", recoded, default.steps, None))
        jobs.append(partial(run, "recoded_prepared", recoded, tried, None))
    runs = run_all(jobs, "Fitting other protocols")
    predicted = {"default": default.comparison.probabilities["gbdt"]}
    predicted |= {name: p for named, _ in runs for name, p in named.items()}
    comparison = compare(split.test, predicted, seed=split.seed)
    differences = comparison.differences("default").drop(columns=["reference", "caution"])
    scores = comparison.scores().merge(
        differences.rename(columns=_DIFFERENCE), "left", ["model", "metric"]
    )
    sizes = pd.DataFrame([fit for _, fit in runs])
    return Protocols(
        scores.rename(columns={"model": "protocol"}), sizes, view=PLAIN, labels=default.labels
    )


def _on_codes(
    settings: Mapping[str, Any], split: Holdout, steps: Preparation, trees: int | None
) -> tuple[dict[str, Floats], dict[str, object]]:
    """Balance with plain SMOTE, which interpolates a factor's codes as if they were numbers."""
    clean = split.prepared(steps.model_copy(update={"undersample": False, "smote": False}))
    rows = pd.concat([clean.cleaned.predictors, split.test.predictors.fillna(clean.fills)])
    codes = rows.apply(lambda c: c.cat.codes.mask(c.isna()).astype(float) if is_factor(c) else c)
    train, test = codes.iloc[: len(clean.cleaned)], codes.iloc[len(clean.cleaned) :]
    balancing = steps.model_dump(include={"undersample", "smote"})
    coded = replace(clean.cleaned, predictors=train)
    prepared = prepare(coded, seed=step_seed(split.seed, "prepare"), **balancing)
    return _fitted(settings, "codes", split, prepared, test, trees)


def _run(
    settings: Mapping[str, Any], name: str, split: Holdout, steps: Preparation, trees: int | None
) -> tuple[dict[str, Floats], dict[str, object]]:
    return _fitted(settings, name, split, split.prepared(steps), split.test.predictors, trees)


def _fitted(
    settings: Mapping[str, Any],
    name: str,
    split: Holdout,
    prepared: Prepared,
    test: pd.DataFrame,
    trees: int | None,
) -> tuple[dict[str, Floats], dict[str, object]]:
    with importing:
        from crashstats.models.boosting.fit import count_trees, fit_gbdt

    seed = step_seed(split.seed, "gbdt")
    trees = trees or count_trees(prepared.cleaned, seed=seed, **settings)
    model = fit_gbdt(prepared.balanced, seed=seed, **{**settings, "trees": trees})
    models = {name: prepared.adapted(model)}
    if name == "prepared" and prepared.balanced is not prepared.cleaned:
        models["uncorrected"] = prepared.adapted(model, corrected=False)
    fitted = {
        "protocol": name,
        "variables": len(split.kept),
        "outliers": len(split.train) - len(prepared.cleaned),
        "n": len(prepared.balanced),
        "events": last_class_size(prepared.balanced),
        "trees": model.rounds,
    }
    return predictions(models, test), fitted
