"""A printed number beside ours, and the one rule that gives its verdict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from math import isnan, nan

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Mask

REPRODUCED, DIFFERS, UNCHECKED = "reproduced", "differs", "cannot be checked without the data"


@dataclass(frozen=True)
class Claim:
    """One printed number: the `check` that it is part of, and its row and column there.

    `source` is its place in the paper. `estimate` is our value, if the data allow one. It is
    `independent` if it comes from a data file, and not from the paper's other numbers. A share
    has the number of cases that it should be `out_of`, and the `whole` that it is printed on.
    """

    check: str
    item: str
    measure: str
    source: str
    published: str
    estimate: float = nan
    independent: bool = False
    out_of: float = nan
    whole: int = 100

    @property
    def nearest_share(self) -> float:
        """The share of a whole number of cases that is nearest to the printed one."""
        return float(
            np.round(float(self.published) * self.out_of / self.whole) * self.whole / self.out_of
        )


def decimals(published: str) -> int:
    return len(published.partition(".")[2])


def agrees(published: str, estimate: Floats | float) -> Mask:
    """Return whether a value is within half a unit of the last printed digit.

    An exact half agrees, since programs round it either way.
    """
    return np.asarray(abs(estimate - float(published)) * 10 ** decimals(published) <= 0.5 + 1e-9)


def verdict(published: str, estimate: float) -> str:
    if isnan(estimate):
        return UNCHECKED
    return REPRODUCED if agrees(published, estimate) else DIFFERS


def unchecked(
    check: str, source: str, measures: Sequence[str], rows: Mapping[str, str]
) -> Iterator[Claim]:
    """Yield the cells of a printed table that only the authors' data could give."""
    for item, cells in rows.items():
        for measure, published in zip(measures, cells.split(), strict=True):
            yield Claim(check, item, measure, source, published)


def claim_frame(claims: Iterable[Claim]) -> pd.DataFrame:
    """Return a row for each claim, with its printed `decimals` and its `verdict`."""
    return pd.DataFrame(
        asdict(claim)
        | {"decimals": decimals(claim.published)}
        | {"verdict": verdict(claim.published, claim.estimate)}
        | {"nearest_share": claim.nearest_share}
        | {"no_whole_count": verdict(claim.published, claim.nearest_share) == DIFFERS}
        for claim in claims
    )


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    """Return the count of each verdict by `paper` and `source`.

    What is reproduced is counted apart as `from_data` and `from_print`.
    """
    reproduced = claims["verdict"] == REPRODUCED
    marks = claims[["paper", "source"]].assign(
        n=1,
        from_data=reproduced & claims["independent"],
        from_print=reproduced & ~claims["independent"],
        differs=claims["verdict"] == DIFFERS,
        unchecked=claims["verdict"] == UNCHECKED,
    )
    return marks.groupby(["paper", "source"], as_index=False).sum()
