"""The numbers in the severity paper's text. Two follow from others, and the rest need its data."""

from collections.abc import Iterator
from functools import partial

from . import published
from .claims import Claim


def claims() -> Iterator[Claim]:
    claim = partial(Claim, "severity", measure="", source="Text")
    first, last, step = published.SPACINGS_M.values()
    item = f"Spacings from {first} to {last:,} m in steps of {step} m"
    yield claim(item, published=published.SCENARIOS, estimate=len(range(first, last + 1, step)))
    for name, text in published.TRAFFIC_IMPORTANCE.items():
        yield claim(f"Importance of {name.lower()} at 1,000 m", published=text)
    total = sum(map(float, published.TRAFFIC_IMPORTANCE.values()))
    item = "Importance of both traffic variables at 1,000 m"
    yield claim(item, published=published.TRAFFIC_IMPORTANCE_SUM, estimate=total)
    for item, text in published.SEVERITY_RESULTS.items():
        yield claim(item, published=text)
