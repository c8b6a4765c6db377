"""Boosting under other protocols, scored on the same untouched test rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from crashstats.analyses.compare import CompareResult, last_class_size
from crashstats.analyses.holdout import Holdout
from crashstats.analyses.result import PLAIN, Result
from crashstats.analyses.settings import Preparation
from crashstats.core.design import Floats
from crashstats.core.sample import typed_predictors
from crashstats.models.boosting.explanation import Explanation
from crashstats.models.training.comparison import compare, predictions
from crashstats.parallel import run_all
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
    jobs.append(
        partial(run, "prepared", whole, tried, None if screened else explained.model.rounds)
    )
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
    differences = comparison.differences("default").drop(columns="reference")
    scores = comparison.scores().merge(
        differences.rename(columns=_DIFFERENCE), "left", ["model", "metric"]
    )
    sizes = pd.DataFrame([fit for _, fit in runs])
    return Protocols(
        scores.rename(columns={"model": "protocol"}), sizes, view=PLAIN, labels=default.labels
    )


def _run(
    settings: Mapping[str, Any], name: str, split: Holdout, steps: Preparation, trees: int | None
) -> tuple[dict[str, Floats], dict[str, object]]:
    from crashstats.models.boosting.fit import count_trees, fit_gbdt

    prepared, seed = split.prepared(steps), step_seed(split.seed, "gbdt")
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
    return predictions(models, split.test.predictors), fitted
