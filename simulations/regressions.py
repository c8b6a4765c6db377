"""Ratios, rates, effects and correlations: in plain samples, in few clusters and when separated."""

import numpy as np
import pandas as pd
from scipy.special import expit

import crashstats as cs
from simulations.trials import accepts, covers, events

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(20)


def plain_models(rng):
    rows = 600
    dark, x = rng.random(rows) < 0.3, rng.normal(size=rows)
    latent = 0.7 * dark + rng.logistic(size=rows)
    mean = np.exp(0.5 * dark + 0.2 * x)
    data = pd.DataFrame(
        {"dark": dark, "x": x, "severe": latent > 1, "grade": np.digitize(latent, [0, 1])}
    )
    data = data.assign(
        crashes=rng.poisson(mean), spread=rng.poisson(mean * rng.gamma(2, 0.5, rows))
    )
    fit, level = cs.logit(data, "severe ~ dark + x"), {"level": "True"}
    top = np.log(expit(-0.3) / expit(-0.7)) - np.log(expit(-1) / expit(0))
    return {
        "Logit: a ratio": covers(fit.tidy(), 0.7, **level),
        "Logit: a marginal effect": covers(
            fit.marginal_effects().tidy(), expit(-0.3) - expit(-1), **level
        ),
        "Logit: an adjusted prediction": covers(
            fit.predictions("dark").tidy(), expit(-0.3), **level
        ),
        "Ordered logit": covers(cs.ordered_logit(data, "grade ~ dark + x").tidy(), 0.7, **level),
        "Multinomial logit": covers(
            cs.multinomial_logit(data, "grade ~ dark").tidy(), top, outcome="2", **level
        ),
        "Poisson": covers(cs.poisson(data, "crashes ~ dark + x").tidy(), 0.5, **level),
        "Negative binomial": covers(
            cs.negative_binomial(data, "spread ~ dark + x").tidy(), 0.5, **level
        ),
        "A rate by level": covers(
            cs.describe(data, "severe", ["dark"]).tidy(), expit(-0.3), **level
        ),
    }


def few_clusters(rng):
    """A design like CRSS's, of 67 clusters in 25 strata, whose clusters differ in risk."""
    rows, spread = 6_000, 0.4
    cluster = rng.integers(67, size=rows)
    weight = rng.uniform(0.5, 1.5, rows) * rng.lognormal(0, 0.4, 67)[cluster]
    severe = events(rng, -1 + rng.normal(0, spread, 67)[cluster])
    data = pd.DataFrame(
        {"severe": severe, "cluster": cluster, "stratum": cluster % 25, "weight": weight}
    )
    design, held = cs.Design("weight", "stratum", "cluster"), {}
    truth = _WEIGHTS @ expit(-1 + spread * _NODES) / _WEIGHTS.sum()
    for k in (1, 2, 4, 12):
        place = np.where(
            np.isin(cluster, rng.choice(67, k, replace=False)), "Rare", rng.choice(["A", "B"], rows)
        )
        own, name = data.assign(place=place), f"A level in {k} of 67 clusters"
        fit, rates = (
            cs.logit(own, "severe ~ place", design=design),
            cs.describe(own, "severe", ["place"], design=design).tidy(),
        )
        held[f"{name}: ratio"] = covers(fit.tidy(), 0, level="Rare")
        held[f"{name}: effect"] = covers(fit.marginal_effects().tidy(), 0, level="Rare")
        held[f"{name}: rate"] = covers(rates, truth, level="Rare")
        held[f"{name}: joint test"] = accepts(fit.joint_tests(), "place")
        held[f"{name}: the table's test"] = accepts(rates, "place")
    numbers = data.assign(
        y=severe.astype(float), x=rng.normal(0, 1, 67)[cluster] + rng.normal(size=rows)
    )
    return held | {
        "Survey: a proportion": covers(
            cs.survey_proportion(data, ["severe"], design=design).tidy(), truth, level="True"
        ),
        "Survey: a mean": covers(cs.survey_mean(numbers, ["x"], design=design).tidy(), 0),
        "Survey: a total": covers(cs.survey_total(numbers, ["x"], design=design).tidy(), 0),
        "Survey: Spearman's ρ": covers(
            cs.spearman(numbers, "severe", ["x"], design=design).tidy(), 0
        ),
    }


def separation(rng):
    """A level of 15 rows, which has no event in about a third of the runs."""
    place = np.repeat(["A", "B", "Rare"], [150, 135, 15])
    data = pd.DataFrame({"place": place, "severe": events(rng, -1.5 - (place == "Rare"))})
    fit = cs.logit(data, "severe ~ place")
    truth = expit(-2.5) - expit(-1.5)
    return {
        "A level that is often separated: ratio": covers(fit.tidy(), -1, level="Rare"),
        "A level that is often separated: prediction": covers(
            fit.predictions("place").tidy(), expit(-2.5), level="Rare"
        ),
        "A level that is often separated: no wrong interval for its effect": covers(
            fit.marginal_effects().tidy(), truth, level="Rare"
        )
        is not False,
    }


def correlations(rng):
    rows = 1_000
    x, rare = rng.normal(size=rows), rng.random(rows) < 0.08
    y, severe = 0.6 * x + 0.8 * rng.normal(size=rows), rng.random(rows) < np.where(rare, 0.4, 0.08)
    overall = 0.08 * 0.4 + 0.92 * 0.08
    phi = 0.32 * np.sqrt(0.08 * 0.92 / (overall * (1 - overall)))
    data = pd.DataFrame({"x": x, "y": y, "rare": rare, "severe": severe})
    return {
        "Spearman's ρ: two numbers": covers(
            cs.spearman(data, "y", ["x"]).tidy(), 6 / np.pi * np.arcsin(0.3)
        ),
        "Spearman's ρ: two rare levels": covers(cs.spearman(data, "severe", ["rare"]).tidy(), phi),
    }
