"""Simulated crashes for the tests of inference. `python tests/inference_cases.py` rewrites them."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from crashstats.analyses.result import shown

FOLDER = Path(__file__).parent / "stats" / "reference"
SEVERITY = ["None", "Minor", "Serious", "Fatal"]


def simulate(n=900, seed=1):
    """Return a stratified cluster sample: 8 strata of 4 clusters, with unequal weights."""
    rng = np.random.default_rng(seed)
    cluster = rng.integers(0, 32, n)
    light = rng.choice(["Dark", "Day", "Dusk"], n, p=[0.3, 0.55, 0.15])
    wet = rng.choice(["No", "Yes"], n, p=[0.7, 0.3])
    speed = 5 * rng.integers(4, 15, n)
    risk = 0.7 * (light == "Dark") + 0.4 * (wet == "Yes") + 0.03 * (speed - 45)
    latent = risk + rng.normal(0, 0.4, 32)[cluster] + rng.logistic(size=n)
    severity = np.digitize(latent, [0, 1.2, 2.5])
    rare = np.where((rng.random(n) < 0.012) & (severity == 0), "c", rng.choice(["a", "b"], n))
    return pd.DataFrame(
        {
            "severe": (severity >= 2).astype(int),
            "severity": np.array(SEVERITY)[severity],
            "light": light,
            "wet": wet,
            "speed": speed,
            "age": np.where(rng.random(n) < 0.08, np.nan, rng.normal(42, 14, n).round(3)),
            "belt": np.where(rng.random(n) < 0.1, None, rng.choice(["Off", "On"], n)),
            "rare": rare,
            "year": rng.choice(["2019", "2020", "2021"], n),
            "stratum": cluster // 4,
            "lonely": np.where(cluster < 2, 100 + cluster, cluster // 4),
            "cluster": cluster,
            "weight": (rng.uniform(20, 200, n) / (1 + severity)).round(2),
        }
    )


def crashes():
    """Return the committed rows that R's results were computed from."""
    data = pd.read_csv(
        FOLDER / "simulated.csv", keep_default_na=False, na_values=[""], dtype={"year": str}
    )
    return data.assign(severity=pd.Categorical(data["severity"], SEVERITY))


def stored_layout(result):
    """Return a result's table, laid out from frames that have been through CSV."""

    def read_back(frame):
        text = StringIO(frame().to_csv(index=False))
        return lambda: pd.read_csv(text, keep_default_na=False, na_values=[""])

    frames = {name: read_back(frame) for name, frame in result.frames().items()}
    return shown(result.view.table, frames, result.labels, result.options)


if __name__ == "__main__":
    simulate().to_csv(FOLDER / "simulated.csv", index=False)
