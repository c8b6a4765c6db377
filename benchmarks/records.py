"""What a case is given, and what it reports."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

SIZES = {"small": 500, "crss": 54_000, "10x": 540_000, "5m": 5_000_000}
GB = 1e9


@dataclass(frozen=True)
class Bench:
    """The `sizes` asked for, a `scratch` folder, and the real `data` and `rscript` if at hand."""

    sizes: list[str]
    scratch: Path
    data: Path | None
    rscript: str | None


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float | None = None


@dataclass(frozen=True)
class Check:
    """How the two answers compare."""

    holds: bool
    found: str

    @classmethod
    def close(cls, what: str, ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> Check:
        """Compare two arrays by their largest absolute difference. A missing value fails."""
        ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
        gap = np.abs(ours - theirs).max() if ours.shape == theirs.shape else np.inf
        return cls(bool(gap <= tolerance), f"{what} within {gap:.0e}" if gap else f"same {what}")


@dataclass(frozen=True)
class Peer:
    name: str
    cost: Cost
    check: Check


@dataclass(frozen=True)
class Timing:
    """One piece of work on one input.

    `target` is the least ratio of the peer's time to ours, and `memory_target` that of memory.
    `budget` is the most that the work may cost.
    """

    work: str
    input: str
    rows: int | None
    cost: Cost
    peer: Peer | None = None
    target: float | None = None
    memory_target: float | None = None
    budget: Cost | None = None


@dataclass(frozen=True)
class NotRun:
    work: str
    reason: str
