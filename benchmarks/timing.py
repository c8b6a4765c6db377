"""The cost of a call, and of a command."""

import gc
import json
import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import TypeVar

from benchmarks.records import Cost

T = TypeVar("T")

SCRIPTS = Path(__file__).parent / "scripts"
_MOST_RUNS, _ENOUGH_S = 7, 1.0


def timed[T](call: Callable[[], T]) -> tuple[T, Cost]:
    """Return a call's answer and its best time, of up to seven runs begun within a second."""
    times: list[float] = []
    gc.collect()
    while len(times) < _MOST_RUNS and sum(times) < _ENOUGH_S:
        start = perf_counter()
        answer = call()
        times.append(perf_counter() - start)
    return answer, Cost(min(times))


def traced[T](call: Callable[[], T]) -> tuple[T, Cost]:
    """Return `timed`, with the most that Python and NumPy held for an earlier, untimed run."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    answer, cost = timed(call)
    return answer, Cost(cost.seconds, peak)


def python(*arguments: object, folder: Path, data: Path | None = None) -> tuple[str, Cost]:
    """Return what a new Python printed, its wall time and its largest process's peak memory."""
    environment = {key: value for key, value in os.environ.items() if key != "CRASHSTATS_DATA"}
    environment |= {"CRASHSTATS_DATA": str(data)} if data else {}
    command = [sys.executable, "-S", SCRIPTS / "watch.py", sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"python {' '.join(map(str, arguments))} failed:\n{done.stderr}")
    return done.stdout, Cost(*json.loads(done.stderr.splitlines()[-1]))


def crashstats(*arguments: object, folder: Path, data: Path | None = None) -> tuple[str, Cost]:
    return python("-m", "crashstats", *arguments, folder=folder, data=data)


def best_of(runs: int, command: Callable[[], tuple[str, Cost]]) -> Cost:
    return min((command()[1] for _ in range(runs)), key=lambda cost: cost.seconds)
