"""Rows rebuilt from the counts that Han et al. (2025) print (doi:10.1371/journal.pone.0314939).

Each variable has exactly the printed counts among the hit-and-run crashes and among the rest.
Within those two groups the variables are shuffled independently, so only results on one variable
at a time are the paper's.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from crashstats.seeds import step_seed

CRASHES = 54_187
HIT_AND_RUN = 5_944

# Its Table 3: for each variable and value, the crashes and those of them that were hit-and-run.
# VC's crashes sum to 53,377. The 810 that they lack are left blank, and none is a hit-and-run.
TABLE_3 = {
    "WD": {0: (40458, 4159), 1: (13729, 1785)},
    "H": {0: (35976, 3133), 1: (18211, 2811)},
    "M": {1: (11485, 1333), 2: (13422, 1512), 3: (17739, 1836), 4: (11541, 1263)},
    "AT": {0: (8146, 728), 1: (12294, 2077), 2: (24144, 1895), 3: (9603, 1244)},
    "A": {0: (856, 256), 1: (53331, 5688)},
    "S": {0: (20810, 2024), 1: (33377, 3920)},
    "I": {0: (34667, 4305), 1: (7578, 741), 2: (6919, 614), 3: (4018, 226), 4: (1005, 58)},
    "VA": {0: (51033, 5536), 1: (3154, 408)},
    "C": {0: (49968, 4306), 1: (4219, 1638)},
    "SU": {0: (52678, 5050), 1: (1509, 894)},
    "VL": {0: (10164, 1277), 1: (9144, 1389), 2: (23763, 2350), 3: (11116, 928)},
    "VC": {0: (8531, 818), 1: (44846, 5126)},
    "RR": {0: (2156, 744), 1: (52031, 5200)},
    "WT": {0: (48580, 5417), 1: (5607, 527)},
    "L": {0: (8328, 955), 1: (45859, 4989)},
}

# Its Table 1: each variable's Spearman coefficient with hit-and-run, and its p-value.
TABLE_1 = {
    "WD": (0.038, 0.000),
    "H": (0.102, 0.000),
    "M": (-0.011, 0.013),
    "AT": (-0.021, 0.000),
    "A": (-0.077, 0.000),
    "S": (0.031, 0.000),
    "I": (-0.067, 0.000),
    "VA": (0.016, 0.000),
    "C": (0.259, 0.000),
    "SU": (0.261, 0.000),
    "VL": (-0.062, 0.000),
    "VC": (-0.011, 0.010),
    "RR": (-0.153, 0.000),
    "WT": (-0.017, 0.000),
    "L": (-0.007, 0.114),
}


def write(folder: Path) -> None:
    """Write crashes.csv, under the paper's abbreviations and codes. HR is the outcome."""
    crashes = pd.DataFrame({"HR": np.repeat([1, 0], [HIT_AND_RUN, CRASHES - HIT_AND_RUN])})
    for variable, counts in TABLE_3.items():
        fled = {value: events for value, (_, events) in counts.items()}
        stayed = {value: n - events for value, (n, events) in counts.items()}
        groups = [
            _shuffled(fled, HIT_AND_RUN, variable, "fled"),
            _shuffled(stayed, CRASHES - HIT_AND_RUN, variable, "stayed"),
        ]
        crashes[variable] = pd.array(np.concatenate(groups), dtype="Int8")
    crashes = crashes.iloc[_order(CRASHES, "rows")]
    crashes.to_csv(folder / "crashes.csv", index=False, lineterminator="\n")


def _shuffled(counts: dict[int, int], size: int, *step: str) -> np.ndarray:
    values = np.repeat([*counts, np.nan], [*counts.values(), size - sum(counts.values())])
    return np.asarray(values.take(_order(size, *step)))


def _order(size: int, *step: str) -> np.ndarray:
    # NumPy promises that RandomState's stream never changes; it does not for default_rng's.
    return np.random.RandomState(step_seed(2021, *step)).permutation(size)
