"""Whole studies, through the command line. Each time includes Python's start and the files."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks import inputs
from benchmarks.inputs import REAL_STUDY, Crashes
from benchmarks.records import GB, Bench, Check, Cost, Peer, Timing
from benchmarks.timing import SCRIPTS, crashstats, python
from crashstats.bundle import BUNDLE
from crashstats.data.examples.responsibility import FAULTS, cases

_WORK = "`crashstats run`, a `contributors` study"
_NEW_CASES = 100_000


def new_project(folder: Path) -> Path:
    """Return a project that has the bundled studies and no results."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(BUNDLE / "reports", folder / "reports")
    shutil.copy(BUNDLE / "_quarto.yml", folder)
    return folder


def contributors(bench: Bench) -> Iterator[Timing]:
    """The plain script takes over a minute, so it is run on one table: the real one, if at hand."""
    raced = "CRSS 2018" if bench.data else "categorical"
    for crashes in inputs.tables(bench):
        folder = write_study(new_project(bench.scratch / "project"), crashes)
        cost = crashstats("run", "study", folder=folder)[1]
        peer = _plain_script(folder) if (crashes.name, crashes.size) == (raced, "crss") else None
        budget = Cost(120, 4 * GB) if crashes.size == "5m" else None
        yield Timing(
            _WORK, crashes.name, len(crashes.frame), cost, peer, peer and 10, budget=budget
        )
    if bench.data and "crss" in bench.sizes:
        cost = crashstats("run", REAL_STUDY, folder=folder, data=bench.data)[1]
        yield Timing(f"`crashstats run {REAL_STUDY}`", "", None, cost, budget=Cost(15, GB))


def write_study(folder: Path, crashes: Crashes) -> Path:
    study = {
        "kind": "contributors",
        "inputs": {"crashes": {"path": "crashes.csv"}},
        "outcome": {"column": "y", "event": 1},
        "variables": {name: {} for name in crashes.variables},
    }
    (folder / "reports/study.yml").write_text(json.dumps(study))
    rows = pa.Table.from_pandas(crashes.frame, preserve_index=False)
    csv.write_csv(rows, folder / "reports/crashes.csv")
    return folder


def _plain_script(folder: Path) -> Peer:
    """The two draw their own splits, so their scores differ by chance."""
    printed, cost = python(SCRIPTS / "plain_study.py", "reports/crashes.csv", folder=folder)
    scores = pd.read_csv(folder / "tables/study/comparison.csv", index_col=["model", "metric"])
    ours, theirs = scores.loc[("gbdt", "auc")], float(printed)
    holds = abs(ours["estimate"] - theirs) < ours["conf_high"] - ours["conf_low"]
    found = f"test AUC {ours['estimate']:.3f} against {theirs:.3f}, on other splits"
    return Peer("a plain script", cost, Check(holds, found))


def responsibility(bench: Bench) -> Iterator[Timing]:
    study, folder = "example-responsibility", new_project(bench.scratch / "project")
    cost = crashstats("run", study, folder=folder)[1]
    yield Timing(f"`crashstats run {study}`", "", None, cost, budget=Cost(20))
    drawn = (cases(seed)[list(FAULTS)] for seed in range(_NEW_CASES // len(cases()) + 1))
    new, seconds = pd.concat(drawn), []
    for count in (1, _NEW_CASES):
        new.head(count).to_csv(folder / "cases.csv", index=False)
        cost = crashstats("predict", study, "cases.csv", "-o", "scored.csv", folder=folder)[1]
        seconds.append(cost.seconds)
    work = "`crashstats predict`, less its time for one case"
    yield Timing(work, "14 binary", _NEW_CASES, Cost(seconds[1] - seconds[0]), budget=Cost(2))
