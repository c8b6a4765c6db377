"""What is named as a finding when there is nothing to find, and what the screen lets through."""

import numpy as np
import pandas as pd

import crashstats as cs
from simulations.trials import events


def pure_noise(rng, rows=1_000):
    sizes = {f"f{at}": levels for at, levels in enumerate([2, 2, 3, 4, 5, 8])}
    data = pd.DataFrame(
        {
            name: rng.choice(list("ABCDEFGH")[:k], rows, p=rng.dirichlet([2] * k))
            for name, k in sizes.items()
        }
    )
    numbers = {"x": rng.normal(size=rows), "z": rng.poisson(1, rows)}
    return data.assign(
        **numbers, severe=rng.random(rows) < 0.25, distance_m=rng.uniform(0, 900, rows)
    )


def noise_in_a_tree(rng):
    tree = cs.cart(pure_noise(rng), "severe")
    return {
        "Noise: a tree has no rule": len(tree.tidy()) == 1,
        "Noise: a tree names no finding": tree.highlights().empty,
    }


def noise_in_a_report(rng):
    """All that the three kinds of report may name, from the frames that their prose reads."""
    data = pure_noise(rng)
    variables = list(data.columns.drop(["severe", "distance_m"]))
    no_ratio = cs.odds_ratios(data, "severe", variables).highlights().empty
    boosted = cs.gbdt(data, "severe", variables)
    gain = boosted.compared.differences().query("metric == 'nll' and highlight and estimate > 0")
    spacing = cs.spacing(
        data, "severe", variables, spacings_m=[300, 600, 900], resamples=20, models=[]
    )
    network = cs.mlp(data, "severe", variables, restarts=1)
    return {
        "Noise: a contributors report names no finding": no_ratio
        and boosted.highlights().empty
        and gain.empty,
        "Noise: a spacing report names no finding": no_ratio
        and not spacing.scores()["highlight"].any()
        and not spacing.leaves()["stable"].any(),
        "Noise: a responsibility report names no finding": no_ratio
        and not network.influence()["highlight"].any(),
    }


def strong_cause(rng):
    """Impact speed all but settles death, and a rural road matters only through speed."""
    rows = 5_000
    rural = rng.random(rows) < 0.3
    speed = rng.gamma(5, np.where(rural, 13, 7))
    data = pd.DataFrame({"rural": rural, "speed": speed, "died": events(rng, (speed - 80) / 8)})
    return {"The screen keeps a strong, graded cause": "speed" in cs.holdout(data, "died").kept}
