"""Timings as the Markdown tables of docs/performance.md."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

from benchmarks.records import Cost, NotRun, Timing
from crashstats.present.formats import significant

_LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "scikit-learn", "lightgbm", "duckdb")
_FIGURES = re.compile(r"(<!-- benchmark -->\n).*(<!-- /benchmark -->)", re.DOTALL)


def markdown(timings: Sequence[Timing], not_run: Sequence[NotRun]) -> str:
    races = [_race(timing) for timing in timings if timing.peer]
    budgets = [_budget(t) for t in timings if t.budget or not (t.peer or t.rows)]
    parts = [
        _machine(),
        _table("Beside the peers", "Work|Input|Ours|Peer|Its time|Ratio|Target|Answers", races),
        _table("Budgets", "Work|Input|Time|Memory|Budget", budgets),
        _table("Growth", "Work|Input|Rows|Time|Memory|In proportion", _growth(timings)),
        *(f"Not run: {one.work}. {one.reason}." for one in not_run),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def write(page: Path, figures: str) -> None:
    """Put the figures between the page's two benchmark comments."""
    text = _FIGURES.sub(lambda found: found[1] + figures + found[2], page.read_text("utf-8"))
    page.write_text(text, "utf-8")


def line(timing: Timing) -> str:
    """Return a timing as one line of a log."""
    return "  ".join(filter(None, _race(timing) if timing.peer else _budget(timing)))


def _race(timing: Timing) -> list[str]:
    ours, peer = timing.cost, timing.peer
    ratio = peer.cost.seconds / ours.seconds
    times, ratios = [_time(ours.seconds), _time(peer.cost.seconds)], f"{significant(ratio, 2)}×"
    target = _judged(f"{timing.target:g}×", ratio >= timing.target) if timing.target else ""
    if timing.memory_target:
        saved = peer.cost.peak_bytes / ours.peak_bytes
        times = [_both(ours), _both(peer.cost)]
        ratios += f"; memory {significant(saved, 2)}×"
        target += "; " + _judged(f"{timing.memory_target:g}×", saved >= timing.memory_target)
    answers = peer.check.found if peer.check.holds else f"**differ**: {peer.check.found}"
    return [timing.work, _input(timing), times[0], peer.name, times[1], ratios, target, answers]


def _budget(timing: Timing) -> list[str]:
    cost, budget, limits = timing.cost, timing.budget, []
    if budget:
        limits.append(_judged(f"{budget.seconds:g} s", cost.seconds <= budget.seconds))
    if budget and budget.peak_bytes:
        within = cost.peak_bytes <= budget.peak_bytes
        limits.append(_judged(f"{budget.peak_bytes / 1e9:g} GB", within))
    measured = [_time(cost.seconds), _memory(cost.peak_bytes)]
    return [timing.work, _input(timing), *measured, "; ".join(limits)]


def _growth(timings: Sequence[Timing]) -> list[list[str]]:
    """Return a row for each work and input that was timed at several sizes."""
    series: dict[tuple[str, str], list[Timing]] = {}
    for timing in timings:
        if timing.rows and timing.cost.peak_bytes:
            series.setdefault((timing.work, timing.input), []).append(timing)
    return [
        [
            *key,
            " → ".join(f"{step.rows:,}" for step in steps),
            " → ".join(_time(step.cost.seconds) for step in steps),
            " → ".join(_memory(step.cost.peak_bytes) for step in steps),
            _in_proportion(steps),
        ]
        for key, steps in series.items()
        if len(steps) > 1
    ]


def _in_proportion(steps: Sequence[Timing]) -> str:
    """Say whether time and memory each grow by no more than the rows do, at every step."""
    faster = [
        f"{name} {significant(grown, 3)}× for {significant(after.rows / before.rows, 2)}× the rows"
        for before, after in pairwise(steps)
        for name, grown in (
            ("time", after.cost.seconds / before.cost.seconds),
            ("memory", after.cost.peak_bytes / before.cost.peak_bytes),
        )
        if round(grown, 1) > round(after.rows / before.rows, 1)
    ]
    return f"**missed**: {'; '.join(faster)}" if faster else "met"


def _judged(aim: str, met: bool) -> str:
    return f"{aim} met" if met else f"{aim} **missed**"


def _input(timing: Timing) -> str:
    return f"{timing.rows:,} {timing.input}" if timing.rows else timing.input


def _time(seconds: float) -> str:
    return f"{significant(seconds, 3)} s" if seconds >= 1 else f"{significant(seconds * 1e3, 3)} ms"


def _memory(peak_bytes: float | None) -> str:
    if peak_bytes is None:
        return ""
    size, unit = (peak_bytes / 1e9, "GB") if peak_bytes >= 1e9 else (peak_bytes / 1e6, "MB")
    return f"{significant(size, 2)} {unit}"


def _both(cost: Cost) -> str:
    return f"{_time(cost.seconds)}, {_memory(cost.peak_bytes)}"


def _table(title: str, header: str, rows: Iterable[list[str]]) -> str:
    names = header.split("|")
    lines = [f"| {' | '.join(cells)} |" for cells in (names, ["---"] * len(names), *rows)]
    return "\n".join([f"### {title}\n", *lines]) if len(lines) > 2 else ""


def _machine() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in (*_LIBRARIES, "tableone"))
    return (
        f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores and "
        f"{memory:.0f} GB, under Python {platform.python_version()}, {libraries}."
    )
