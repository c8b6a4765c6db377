"""The spellings of a date and a time, taken apart.

Text is cut at its first colon. What comes before is a day and an hour, and what follows is the
rest of the clock time. Each has few distinct values, however many the whole has.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crashstats.data.cells import all_match

Order = Literal["day-first", "month-first", "year-first"]
Floats = NDArray[np.float64]

SECOND = 1_000_000
DAY = 86_400 * SECOND
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAYS = [
    re.compile(
        rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?{day}(?:(?:,? |t| at )(?P<hour>\d\d?))?"
    )
    for day in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}",
        rf"(?P<day>\d\d?)[- /]?{_MONTH}[- /]?{_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
    )
]
_AFTER_THE_HOUR = (
    r"(?i)^(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])\.? ?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?$"
)
_SAS_DAY = r"^(\d\d[A-Za-z]{3}\d+):"


class Day(NamedTuple):
    """A date as it was written. Unless it is `certain`, `first` and `second` may be either way."""

    first: int
    second: int
    year: int
    certain: bool

    def under(self, order: Order) -> date | None:
        """A year of two digits is the latest that does not put the date in the future."""
        day, month, year = self.first, self.second, self.year
        if order == "month-first" and not self.certain:
            day, month = month, day
        elif order == "year-first" and not self.certain:
            day, year = year, day
        try:
            found = date(year + 2000 * (year < 100), month, day)
            is_future = year < 100 and found > date.today() + timedelta(days=1)
            return found.replace(year=year + 1900) if is_future else found
        except ValueError:
            return None


@dataclass(frozen=True)
class Written:
    """For each value, its place in `days`, its time of day, and how far that is ahead of UTC.

    Times are in microseconds, and missing where none was written. A missing value has place -1.
    """

    days: list[Day]
    place: NDArray[np.intp]
    clock: Floats
    offset: Floats

    @classmethod
    def parse(cls, values: pa.Array) -> Self | None:
        """Return None unless every value is a date."""
        if not all(
            _day_and_hour(text.partition(":")[0]) for text in values[:20].drop_null().to_pylist()
        ):
            return None
        if pc.any(pc.match_substring_regex(values[:20], _SAS_DAY)).as_py():
            values = pc.replace_substring_regex(values, _SAS_DAY, r"\1 ")
        heads, place, tails = _cut(values)
        found = [one for head in heads if (one := _day_and_hour(head))]
        if len(found) < len(heads):
            return None
        hour = np.array([*(hour for _, hour in found), np.nan])[place]
        if (times := _clock(hour, tails)) is None:
            return None
        return cls([day for day, _ in found], place, *times)

    def clock_times(self, order: Order) -> pa.Array:
        days = np.array([*(day.under(order) for day in self.days), None], "datetime64[D]")
        return pa.array(days[self.place] + np.nan_to_num(self.clock).astype("timedelta64[us]"))


def times_of_day(values: pa.Array) -> Floats | None:
    """Return times such as 17:30 or 5:30 PM in microseconds, or None unless all are."""
    if not all_match(values, r"\d\d?:.*"):
        return None
    heads, place, tails = _cut(values)
    times = _clock(np.array([*map(float, heads), np.nan])[place], tails)
    return times[0] if times and np.isnan(times[1]).all() else None


def _cut(values: pa.Array) -> tuple[list[str], NDArray[np.intp], pa.Array]:
    parts = pc.split_pattern(values, ":", max_splits=1)
    heads = pc.list_element(parts, 0).dictionary_encode()
    starts, has_tail = parts.offsets.to_numpy()[:-1], np.diff(parts.offsets.to_numpy()) == 2
    tails = parts.values.take(pa.array(starts + 1, mask=~has_tail))
    return heads.dictionary.to_pylist(), heads.indices.fill_null(-1).to_numpy(), tails


@lru_cache(2**16)
def _day_and_hour(head: str) -> tuple[Day, float] | None:
    match = next(filter(None, (day.fullmatch(head.lower()) for day in _DAYS)), None)
    if match is None or int(match["year"]) < 1000 < 10 ** len(match["year"]):
        return None
    parts, hour = match.groupdict(), float(match["hour"] or "nan")
    if "first" in parts:
        return Day(int(parts["first"]), int(parts["second"]), int(parts["year"]), False), hour
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"]) + 1
    return Day(int(parts["day"]), month, int(parts["year"]), True), hour


def _clock(hour: Floats, tails: pa.Array) -> tuple[Floats, Floats] | None:
    """Return each time of day and its offset, or None if one is no time."""
    coded = tails.dictionary_encode()
    parts = pc.extract_regex(coded.dictionary, _AFTER_THE_HOUR)
    if parts.null_count or (np.isnan(hour) != coded.is_null().to_numpy(False)).any():
        return None
    place = coded.indices.fill_null(-1).to_numpy()

    def text(key: str) -> pa.Array:
        return pc.ascii_lower(parts.field(key))

    def number(key: str) -> Floats:
        digits = pc.replace_substring(text(key), ",", ".")
        return np.asarray(pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()))

    def by_row(values: Floats) -> Floats:
        return np.asarray(np.append(values, np.nan)[place])

    def is_(key: str, value: str) -> NDArray[np.bool_]:
        return np.asarray(pc.equal(text(key), value))

    morning, afternoon = (by_row(is_("half", half).astype(float)) == 1 for half in "ap")
    if (morning & (hour > 12)).any():
        return None
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour) + 24 * (
        afternoon & (hour > 23)
    )
    clock = (SECOND * (3600 * hour + by_row(60 * number("minute") + number("second")))).round()
    ahead = np.where(is_("sign", "-"), -SECOND, SECOND) * (
        3600 * number("hours") + 60 * number("minutes")
    )
    offset = by_row(np.where(is_("utc", "") & is_("sign", ""), np.nan, ahead))
    return None if (clock > DAY).any() else (clock, offset)
