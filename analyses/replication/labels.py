"""Evidence, short of proof, on what the hit-and-run paper's other labels cover."""

import numpy as np
import pandas as pd

from crashstats.core.sample import Sample, make_sample, require_columns
from crashstats.core.stacking import stacked
from crashstats.data.examples.hit_and_run import CRASHES, TABLE_3
from crashstats.data.recode import to_levels
from crashstats.descriptive.describe import describe

from .hit_and_run import level_name
from .published import SPEED_LIMIT_TOPS, VEHICLES_2021

_KM_A_MILE = 1.609344
_UNKNOWN = {"HIT_RUN": 9, "ROLLOVER": None, "SPEC_USE": 99}  # ROLLOVER 9 rolled, cause unknown


def truck_rates(rebuilt: Sample, crss2018: pd.DataFrame, vehicles: pd.DataFrame) -> pd.DataFrame:
    """Return the unweighted hit-and-run rate of trucks and of the rest, in three sets of `data`."""
    require_columns(crss2018, ["A_HR", "A_LT"])
    require_columns(vehicles, ["body"])
    large = to_levels(crss2018["A_LT"], {"Without a large truck": [2], "With a large truck": [1]})
    body = to_levels(vehicles["body"], {n: [n] for n in ("Not a truck or bus", "Truck or bus")})
    cargo = rebuilt.predictors["C"].cat.rename_categories(
        lambda code: level_name("C", int(code)).capitalize()
    )
    samples = {
        "paper": Sample(cargo.to_frame(), rebuilt.outcome),
        "crss2018": make_sample(crss2018.assign(A_LT=large), "A_HR", ["A_LT"], event=1),
        "extract": make_sample(vehicles.assign(body=body), "HIT_RUN", ["body"], event=1),
    }
    columns = ["level", "n", "events", "estimate", "conf_low", "conf_high"]
    return stacked({name: describe(sample)[columns] for name, sample in samples.items()}, "data")


def speed_limits(vehicles: pd.DataFrame) -> pd.DataFrame:
    """Return each speed-limit level's share: `published`, and with its bounds as `mph` or `kmh`.

    An unknown limit counts as no restriction, since the paper has no level for it.
    """
    require_columns(vehicles, ["limit_mph"])
    mph, levels = vehicles["limit_mph"].to_numpy(float, na_value=0), TABLE_3["VL"]

    def shares(limit: np.ndarray) -> np.ndarray:
        level = np.searchsorted([0, *SPEED_LIMIT_TOPS], limit)
        return np.bincount(level, minlength=len(levels)) / len(limit)

    return pd.DataFrame(
        {
            "level": [level_name("VL", code) for code in levels],
            "published": [n / CRASHES for n, _ in levels.values()],
            "mph": shares(mph),
            "kmh": shares(mph * _KM_A_MILE),
        }
    )


def quoted_vehicles() -> pd.DataFrame:
    """Return the vehicles of 2021 that are `known` to have a trait, and those `unknown`."""
    rows = []
    for column, counts in VEHICLES_2021.items():
        unknown = sum(n for code, n in counts.items() if code == _UNKNOWN[column])
        rows.append((column, sum(counts.values()) - counts[0] - unknown, unknown))
    return pd.DataFrame(rows, columns=["variable", "known", "unknown"])
