"""The crash tables on which work is timed: simulated at any size, and real."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import crashstats as cs
from benchmarks.records import SIZES, Bench, Cost, Peer, Timing
from crashstats.bundle import BUNDLE
from crashstats.core.sample import make_sample
from crashstats.data.examples.hit_and_run import CRASHES, HIT_AND_RUN, TABLE_3
from crashstats.project.folder import Project
from crashstats.project.study_file import locate_inputs, open_study
from crashstats.study.dataset import load

REAL_STUDY = "hit-and-run-crss-2018"
# Each number's mean, standard deviation and decimals, and the factor whose place it takes.
_NUMBERS = {
    "age": (42, 16, 0, "A"),
    "speed": (45, 12, 0, "S"),
    "vehicle_age": (9, 3, 0, "VA"),
    "temperature": (14, 9, 1, "WT"),
    "log_flow": (7, 1, 3, "L"),
}


@dataclass(frozen=True)
class Crashes:
    """Predictors, as categoricals and floats with no gaps, and the 0/1 outcome `y`."""

    name: str
    size: str
    frame: pd.DataFrame

    @property
    def variables(self) -> list[str]:
        return list(self.frame.columns.drop("y"))

    @property
    def factors(self) -> list[str]:
        return list(self.frame.select_dtypes("category"))

    def timing(
        self, work: str, cost: Cost, peer: Peer | None = None, **targets: float | None
    ) -> Timing:
        """`targets` are by size. On a small input, the target is to be no slower."""
        target = ({"small": 1} | targets).get(self.size) if peer else None
        return Timing(work, self.name, len(self.frame), cost, peer, target)


def tables(bench: Bench, largest: str = "5m") -> Iterator[Crashes]:
    """Yield both simulated tables at each size asked for, up to `largest`, then the real one."""
    for kind in ("categorical", "mixed"):
        for size in bench.sizes:
            if SIZES[size] <= SIZES[largest]:
                yield simulated(kind, size)
    if bench.data and "crss" in bench.sizes:
        yield real(bench.data)


@cache
def simulated(kind: str, size: str) -> Crashes:
    """Return 15 factors, drawn within each outcome class at the hit-and-run paper's frequencies.

    In the "mixed" kind, five of them give way to normal numbers that shift with the outcome.
    """
    rng, rows = np.random.default_rng(1), SIZES[size]
    y = rng.random(rows) < HIT_AND_RUN / CRASHES
    columns = {f"x_{name}": _factor(counts, y, rng) for name, counts in TABLE_3.items()}
    for name, (mean, sd, decimals, replaced) in _NUMBERS.items() if kind == "mixed" else ():
        del columns[f"x_{replaced}"]
        columns[name] = rng.normal(mean + 0.2 * sd * y, sd).round(decimals)
    return Crashes(kind, size, pd.DataFrame(columns).assign(y=y.astype(np.int8)))


def _factor(
    counts: dict[int, tuple[int, int]], y: np.ndarray, rng: np.random.Generator
) -> pd.Categorical:
    crashes, events = np.array(list(counts.values())).T
    codes = np.empty(len(y), np.int8)
    for rows, sizes in ((y, events), (~y, crashes - events)):
        codes[rows] = rng.choice(len(sizes), rows.sum(), p=sizes / sizes.sum())
    return pd.Categorical.from_codes(codes, [f"v{value}" for value in counts])


@cache
def real(data: Path) -> Crashes:
    """Return the complete rows of the bundled CRSS 2018 study, without their weights."""
    project = Project(BUNDLE, data)
    file = open_study(project, REAL_STUDY)
    dataset = load(file.study, locate_inputs(project, file, download=False))
    sample = make_sample(dataset.data, dataset.outcome, [*dataset.variables], event=dataset.event)
    frame = sample.predictors.assign(y=sample.y).dropna(ignore_index=True)
    for name in sample.variables:
        frame[name] = frame[name].cat.remove_unused_categories()
    return Crashes("CRSS 2018", "crss", frame)


def with_design(crashes: Crashes) -> pd.DataFrame:
    """Return the rows with a made-up design: skewed weights, and 25 strata of three clusters."""
    rng, rows = np.random.default_rng(2), len(crashes.frame)
    cluster = rng.permutation(rows) % 75
    weight = rng.lognormal(4.5, 0.7, rows).round(3)
    return crashes.frame.assign(weight=weight, stratum=cluster // 3, cluster=cluster)


def real_survey(data: Path) -> pd.DataFrame:
    """Return injury and eight factors in CRSS 2021, with its real design."""
    raw = cs.read_table(data / "nhtsa/crss2021/accident.csv.zip")
    codes = raw[["REGION", "URBANICITY", "MONTH", "WKDY_IM", "HOUR_IM", "MANCOL_IM", "ALCHL_IM"]]
    factors = codes.assign(VEHICLES=raw["VE_TOTAL"].clip(upper=3)).astype("str").radd("v")
    design = {"weight": raw["WEIGHT"], "stratum": raw["PSUSTRAT"], "cluster": raw["PSU_VAR"]}
    return factors.astype("category").assign(y=raw["MAXSEV_IM"].between(1, 5).astype(int), **design)
