"""510 simulated pedestrian cases, ruled by a stated rule, with planted errors.

The variables, their 0/1 codes, the class sizes and the two sources follow Tables 2 and 9 of
Moreno-Sanfélix et al. (2026). The frequency of each fact, and the rule, are made up.
"""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

# The code of each variable's fault, its frequency, and its points: plus against the driver, and
# minus against the pedestrian.
FAULTS = {
    "H-1": (0, 0.45, 1.5),
    "H-2": (0, 0.30, 0.5),
    "H-3": (0, 0.08, 2.0),
    "H-4": (0, 0.04, 2.0),
    "H-5": (0, 0.10, -2.0),
    "H-6": (0, 0.04, -2.0),
    "T-1": (1, 0.06, 0.0),
    "T-2": (0, 0.50, -0.5),
    "S-1": (0, 0.35, -4.0),
    "S-2": (0, 0.25, -0.5),
    "N-1": (1, 0.04, 0.5),
    "N-2": (0, 0.25, 1.5),
    "N-3": (0, 0.08, 1.5),
    "N-4": (1, 0.12, -1.5),
}
# From all the pedestrian's fault to all the driver's.
SIZES = {"B": 54, "D": 53, "E": 39, "C": 49, "A": 315}
SOURCES = {"Police": 428, "Court": 82}
UNRECORDED_SD = 0.7


def cases(seed: int = 2026) -> pd.DataFrame:
    """Return each case's facts, the class that is due `by_rule`, and its `category` as ruled.

    Cases are ranked by their points plus normal noise, and cut into the classes. Then, for each two
    classes, a random pair of cases swap rulings: 20 planted errors.
    """
    rng, n = np.random.default_rng(seed), sum(SIZES.values())
    codes, frequencies, points = map(np.array, zip(*FAULTS.values(), strict=True))
    present = rng.random((n, len(FAULTS))) < frequencies
    rank = (present @ points + rng.normal(0, UNRECORDED_SD, n)).argsort().argsort()
    due = np.repeat(list(SIZES), list(SIZES.values()))[rank]
    ruled = due.copy()
    for own, other in permutations(SIZES, 2):
        ruled[rng.choice(np.flatnonzero((due == own) & (ruled == own)))] = other
    frame = pd.DataFrame(np.where(present, codes, 1 - codes), columns=list(FAULTS))
    frame.insert(0, "case", [f"S{number:03}" for number in range(1, n + 1)])
    source = rng.permutation(np.repeat(list(SOURCES), list(SOURCES.values())))
    return frame.assign(source=source, category=ruled, by_rule=due)


def write(folder: Path) -> None:
    cases().to_csv(folder / "cases.csv", index=False, lineterminator="\n")
