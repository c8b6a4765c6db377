"""The frames of a `contributors` study."""

from dataclasses import replace

import pandas as pd

from crashstats.errors import DataError, listed
from crashstats.models.boosting.ensemble import Ensemble
from crashstats.models.boosting.explanation import Explanation
from crashstats.models.boosting.fit import MOST_TREES, count_trees
from crashstats.models.classifier import Classifier
from crashstats.models.training.comparison import Comparison, compare, fit_models, predictions
from crashstats.models.training.preparation import Prepared
from crashstats.results.frame import Frame
from crashstats.seeds import step_seed
from crashstats.study.baseline import baseline
from crashstats.study.context import Context
from crashstats.study.contributors.protocol import Partition
from crashstats.study.contributors.schema import ContributorsStudy
from crashstats.study.contributors.sensitivity import sensitivity
from crashstats.study.loading import load

_MEANINGS = {
    "split": "The rows and events in the training and test sets, and after preparation.",
    "boosting": "The boosted model's parameters and its number of trees.",
    "comparison": "Each model's scores on the test rows, with 95% bootstrap intervals.",
    "differences": "Each model's test scores minus those of boosting, with paired intervals.",
    "curves": "Points of each model's ROC and precision-recall curves on the test rows.",
    "calibration": "Predicted and observed rates in bands of each model's test predictions.",
    "importance": "Each variable's share of split gain, and the rise in test NLL when permuted.",
    "dependence": "The boosted model's partial dependence on each variable, in log-odds.",
    "interactions": "Every pair of variables, by the strength of its interaction.",
    "pair_dependence": "Joint partial dependence for the leading pairs of variables, in log-odds.",
    "sensitivity": "Test scores of boosting under each protocol, and differences from the default.",
    "protocols": "The rows, variables and trees of each other protocol's fit.",
    "gbdt_variables": "The stored boosted model: its variables and their levels.",
    "gbdt_splits": "The stored boosted model: its splits.",
    "gbdt_leaves": "The stored boosted model: its leaves, whose values sum to the log-odds.",
}


def compute(study: ContributorsStudy, context: Context) -> dict[str, Frame]:
    loaded = load(study, context)
    _require_two_classes(study, loaded.sample.classes)
    partition = Partition.of(study, loaded)
    shared = baseline(study, loaded, partition.train_rows)
    found = _modelled(partition, shared.variables)
    frames = shared.frames
    ratios = pd.concat([frames["odds_ratios"].data, found.pop("odds_ratios")], ignore_index=True)
    frames["odds_ratios"] = replace(frames["odds_ratios"], data=ratios)
    return frames | {name: Frame(data, _MEANINGS[name]) for name, data in found.items()}


def _require_two_classes(study: ContributorsStudy, classes: list[str]) -> None:
    if len(classes) != 2:
        raise DataError(
            f'The outcome "{study.outcome.column}" has the classes {listed(classes)}, and a '
            "contributors study needs two. Set `outcome.event`, or use `kind: responsibility`."
        )


def _modelled(partition: Partition, used: list[str]) -> dict[str, pd.DataFrame]:
    study, screened = partition.study, partition.select(used)
    prepared, test = screened.prepared(study.preparation), screened.test
    boosted, models = _fitted(study, prepared)
    comparison = compare(test, predictions(models, test.predictors), seed=study.seed)
    steps = study.preparation.model_dump(include={"undersample", "smote"})
    settings = study.boosting.model_dump()
    explanation = Explanation(boosted, prepared.cleaned, test, study.seed, settings, steps)
    scores, fits = sensitivity(partition, used, boosted.rounds, comparison.probabilities["gbdt"])
    return {
        "split": _split(screened, prepared),
        "boosting": _parameters(study, boosted),
        **_compared(comparison),
        **_explained(explanation),
        "sensitivity": scores,
        "protocols": fits,
        **{f"gbdt_{name}": frame for name, frame in boosted.to_frames().items()},
    }


def _fitted(study: ContributorsStudy, prepared: Prepared) -> tuple[Ensemble, dict[str, Classifier]]:
    settings = study.boosting.model_dump()
    if prepared.balanced is not prepared.cleaned:  # made-up rows must not score their own parents
        seed = step_seed(study.seed, "gbdt")
        settings["trees"] = count_trees(prepared.cleaned, seed=seed, **settings)
    names = ["gbdt", *study.models]
    models = fit_models(prepared.balanced, names, seed=study.seed, settings={"gbdt": settings})
    assert isinstance(models["gbdt"], Ensemble)
    boosted = prepared.folded_into(models["gbdt"])
    adapted = {name: prepared.adapted(model) for name, model in models.items()}
    return boosted, adapted | {"gbdt": boosted}


def _compared(comparison: Comparison) -> dict[str, pd.DataFrame]:
    return {
        "comparison": comparison.scores(),
        "differences": comparison.differences("gbdt"),
        "curves": comparison.curves(),
        "calibration": comparison.calibration(),
    }


def _explained(explanation: Explanation) -> dict[str, pd.DataFrame]:
    return {
        "importance": explanation.importance(),
        "dependence": explanation.dependence(),
        "odds_ratios": explanation.odds_ratios(),
        "interactions": explanation.interactions,
        "pair_dependence": explanation.pairs(),
    }


def _split(partition: Partition, prepared: Prepared) -> pd.DataFrame:
    parts = {
        "test": partition.test,
        "train": partition.train,
        "cleaned": prepared.cleaned,
        "fitted": prepared.balanced,
    }
    rows = [(name, len(part), int(part.y.sum())) for name, part in parts.items()]
    return pd.DataFrame(rows, columns=["part", "n", "events"])


def _parameters(study: ContributorsStudy, model: Ensemble) -> pd.DataFrame:
    chosen = study.boosting.trees is None
    found = {
        "variables_per_split": min(study.boosting.variables_per_split, len(model.levels)),
        "trees": model.rounds,
        "cross_validated": chosen,
        "at_limit": chosen and model.rounds == MOST_TREES,
    }
    return pd.DataFrame([study.boosting.model_dump() | found])
