"""Simulated crashes with known log-odds, for tests of the models."""

import numpy as np
import pandas as pd
from scipy.special import expit


def planted_log_odds(data):
    night, rural = data["light"] == "Night", data["road"] == "Rural"
    return -2 + 0.7 * night + 0.02 * (data["speed"] - 50) + 2 * night * rural - 0.8 * rural


def planted(rows, seed=0, unknown=False):
    """`age`, `month` and `weight` have no effect. Only `light` and `road` interact."""
    rng = np.random.default_rng(seed)
    night = rng.random(rows) < 0.4
    data = pd.DataFrame(
        {
            "light": np.where(night, "Night", "Day"),
            "road": rng.choice(["Motorway", "Rural", "Urban"], rows),
            "speed": rng.choice([30.0, 50, 70], rows) + 20 * night,
            "age": rng.uniform(18, 80, rows).round(1),
            "month": rng.choice(list("ABCDEF"), rows),
            "weight": rng.uniform(1, 5, rows).round(2),
        }
    )
    data["fled"] = (rng.random(rows) < expit(planted_log_odds(data))).astype(int)
    if unknown:
        for name in ("age", "month"):
            data[name] = data[name].mask(rng.random(rows) < 0.1)
    return data
