"""Boosting under other protocols, scored on the study's own untouched test rows."""

from functools import partial

import pandas as pd

from crashstats.core.design import Floats
from crashstats.models.boosting.fit import count_trees, fit_gbdt
from crashstats.models.training.comparison import compare, predictions
from crashstats.parallel import run_all
from crashstats.seeds import step_seed
from crashstats.study.contributors.protocol import Partition
from crashstats.study.contributors.schema import Preparation

_Run = tuple[dict[str, Floats], dict[str, object]]


def sensitivity(
    partition: Partition, used: list[str], trees: int, default: Floats
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each protocol's scores, with differences from the default's, and what each fitted.

    Every other protocol has all the variables, whether they leak or not, as the paper did.
    `trees` and `default` are the study's own tree count and test probabilities.
    """
    study = partition.study
    own, tried = study.preparation, study.sensitivity.preparation
    screened = used != partition.train.variables
    jobs = [partial(_run, "unscreened", partition, own, None)] * screened
    jobs.append(partial(_run, "prepared", partition, tried, None if screened else trees))
    if (recoded := partition.recoded()) is not None:
        jobs.append(partial(_run, "recoded", recoded, own, None))
        jobs.append(partial(_run, "recoded_prepared", recoded, tried, None))
    runs = run_all(jobs, "Fitting other protocols")
    found = {"default": default} | {name: p for named, _ in runs for name, p in named.items()}
    comparison = compare(partition.test, found, seed=study.seed)
    limits = {
        "estimate": "difference",
        "conf_low": "difference_low",
        "conf_high": "difference_high",
    }
    differences = comparison.differences("default").drop(columns="reference").rename(columns=limits)
    scores = comparison.scores().merge(differences, "left", ["model", "metric"])
    return scores.rename(columns={"model": "protocol"}), pd.DataFrame([fit for _, fit in runs])


def _run(name: str, partition: Partition, steps: Preparation, trees: int | None) -> _Run:
    study, prepared = partition.study, partition.prepared(steps)
    seed, settings = step_seed(study.seed, "gbdt"), study.boosting.model_dump()
    settings["trees"] = trees or count_trees(prepared.cleaned, seed=seed, **settings)
    model = fit_gbdt(prepared.balanced, seed=seed, **settings)
    models = {name: prepared.adapted(model)}
    if name == "prepared" and prepared.balanced is not prepared.cleaned:
        models["uncorrected"] = prepared.adapted(model, corrected=False)
    fitted = {
        "protocol": name,
        "variables": len(partition.train.variables),
        "outliers": len(partition.train) - len(prepared.cleaned),
        "n": len(prepared.balanced),
        "events": int(prepared.balanced.y.sum()),
        "trees": model.rounds,
    }
    return predictions(models, partition.test.predictors), fitted
