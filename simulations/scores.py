"""Scores of a fitted model on test rows, against its scores on 40,000 fresh ones."""

import numpy as np
import pandas as pd
from sklearn import metrics

import crashstats as cs
from simulations.trials import covers, events

_FRESH = 40_000
_NAMES = {"nll": "NLL", "brier": "Brier score", "auc": "AUC"}


def _crashes(rng, rows):
    x, z = rng.normal(size=(2, rows))
    road = rng.choice(["Rural", "Urban", "Motorway"], rows)
    severe = events(rng, -1.2 + 1.6 * (x > 0.3) + 0.9 * (road == "Rural"))
    return pd.DataFrame({"x": x, "z": z, "road": road, "severe": severe})


def _true_scores(y, p):
    called = p > 0.5
    return {
        "nll": metrics.log_loss(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "auc": metrics.roc_auc_score(y, p),
        "accuracy": np.mean(called == y),
        "lift": y[p >= np.quantile(p, 0.9)].mean() / y.mean(),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, called),
        "macro_f1": metrics.f1_score(y, called, average="macro"),
        "kappa": metrics.cohen_kappa_score(y, called),
    }


def held_out_scores(rng):
    fresh, held = _crashes(rng, _FRESH), {}
    for rows in (50, 400):
        network = cs.mlp(_crashes(rng, 2 * rows), "severe", test_share=0.5, hidden=2, restarts=1)
        both = network.compare(["logit"])
        predicted = both.predict(fresh)
        truths = _true_scores(fresh.severe.to_numpy(), predicted["logit"].to_numpy())
        own_loss = metrics.log_loss(fresh.severe, predicted["mlp"])
        scores, name = both.tidy(), f"Scores on {rows} test rows"
        for metric, truth in truths.items():
            label = _NAMES.get(metric, metric.replace("_", " "))
            held[f"{name}: {label}"] = covers(scores, truth, model="logit", metric=metric)
        gap = truths["nll"] - own_loss
        held[f"{name}: a difference in NLL"] = covers(
            both.differences(), gap, model="logit", metric="nll"
        )
        shuffled = both.predict(fresh.assign(x=rng.permutation(fresh.x)))["mlp"]
        rise = metrics.log_loss(fresh.severe, shuffled) - own_loss
        held[f"{name}: permutation importance"] = covers(network.influence(), rise, variable="x")
    return held


def cross_validated_scores(rng):
    data, fresh = _crashes(rng, 300), _crashes(rng, _FRESH)
    folds = cs.mlp(data, "severe", hidden=2, restarts=1).cross_validation(["logit"], repeats=1)
    truths = _true_scores(
        fresh.severe.to_numpy(), cs.logit(data, "severe").predict(fresh).to_numpy()
    )
    return {
        f"Cross-validated {_NAMES.get(metric, metric)}": covers(
            folds, truths[metric], model="logit", metric=metric
        )
        for metric in ("accuracy", "nll")
    }


def leaf_rates(rng):
    """The risk moves in steps in half of the runs, and in the others smoothly and weakly."""
    data, fresh = _crashes(rng, 1_500), _crashes(rng, _FRESH)
    if rng.random() < 0.5:
        data, fresh = (
            d.assign(severe=events(rng, -1 + 0.5 * d.x + 0.4 * d.z)) for d in (data, fresh)
        )
    tree = cs.cart(data, "severe")
    truths, leaves = fresh.severe.groupby(tree.predict(fresh)["node"]).mean(), tree.tidy()
    node = rng.choice(leaves["node"])
    return {"A tree's held-out rate in a leaf": covers(leaves, truths[node], node=node)}


def decided_cases(rng):
    """Whether the cases that a class is decided for are as often right as was asked."""
    data, fresh = (
        _crashes(rng, rows).assign(severe=lambda d: events(rng, 2.5 * d.x))
        for rows in (1_000, _FRESH)
    )
    answers = cs.mlp(data, "severe", hidden=2, restarts=1).predict(fresh)
    own = (~answers["refer"] & (answers["predicted"] == "True")).to_numpy()
    return {
        "A decided class reaches its stated accuracy": fresh.severe[own].mean() >= 0.9
        if own.any()
        else None
    }
