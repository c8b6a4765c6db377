"""Single-vehicle records in Parquet joined to crashes, each side in a process of its own."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.records import GB, Bench, Check, Cost, Peer, Timing
from benchmarks.timing import SCRIPTS, python

_RECORDS = {"small": 100_000, "crss": 10_000_000, "10x": 100_000_000}
_DETECTORS, _VEHICLES_AN_HOUR, _RECORDS_A_CRASH, _RECORDS_A_FILE = 200, 100, 2_000, 5_000_000
_START = np.datetime64("2023-01-01", "ms")
_MS_A_RECORD = 3_600_000 // (_DETECTORS * _VEHICLES_AN_HOUR)
_MEASURES = ["mean_speed", "speed_sd", "log_flow", "heavy_pct"]


def fusion(bench: Bench) -> Iterator[Timing]:
    for size in filter(_RECORDS.get, bench.sizes):
        folder = bench.scratch / "fusion"
        write_sources(folder, _RECORDS[size])
        ours, cost = _joined("crashstats", folder)
        peer = None
        if size != "10x":  # pandas would need about 10 GB
            theirs, peer_cost = _joined("pandas", folder)
            peer = Peer("pandas", peer_cost, Check.close("measures", ours, theirs, 1e-5))
        shutil.rmtree(folder)
        aims = {
            "small": {"target": 1},
            "crss": {"target": 5, "memory_target": 4},
            "10x": {"budget": Cost(10, GB)},
        }
        yield Timing("Traffic fusion", "vehicle records", _RECORDS[size], cost, peer, **aims[size])


def _joined(side: str, folder: Path) -> tuple[pd.DataFrame, Cost]:
    """The time is the join's own, after imports. The memory is the whole process's."""
    printed, cost = python(SCRIPTS / f"fuse_with_{side}.py", folder=folder)
    return pd.read_parquet(folder / "joined.parquet")[_MEASURES], Cost(
        float(printed), cost.peak_bytes
    )


def write_sources(folder: Path, records: int) -> None:
    """Write detectors a kilometre apart, their vehicles in time order, and crashes among them."""
    rng = np.random.default_rng(3)
    (folder / "traffic").mkdir(parents=True)
    sites = {"id": range(_DETECTORS), "x": 4e5 + 1000 * np.arange(_DETECTORS), "y": 4.5e6}
    pd.DataFrame(sites).to_parquet(folder / "detectors.parquet")
    for first in range(0, records, _RECORDS_A_FILE):
        vehicles = _vehicles(first, min(_RECORDS_A_FILE, records - first), rng)
        vehicles.to_parquet(folder / "traffic" / f"{first:09}.parquet")
    count = records // _RECORDS_A_CRASH
    minutes = rng.integers(60, records * _MS_A_RECORD // 60_000, count).astype("m8[m]")
    crashes = {"time": _START + minutes, "x": 4e5 + rng.uniform(0, 1000 * _DETECTORS, count)}
    pd.DataFrame(crashes | {"y": 4.5e6}).to_parquet(folder / "crashes.parquet")


def _vehicles(first: int, count: int, rng: np.random.Generator) -> pd.DataFrame:
    elapsed = np.arange(first, first + count) * _MS_A_RECORD + rng.integers(
        _MS_A_RECORD, size=count
    )
    return pd.DataFrame(
        {
            "detector": rng.integers(_DETECTORS, size=count, dtype=np.int32),
            "time": _START + elapsed.astype("m8[ms]"),
            "speed": rng.normal(90, 12, count).round(1),
            "heavy": rng.random(count) < 0.12,
        }
    )
