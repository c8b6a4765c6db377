"""Dates, with or without a time. Days and months are never swapped by a guess."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.cells import Cells, all_match
from crashstats.data.kind import Kind
from crashstats.data.raw import EXCEL_DAY_ZERO
from crashstats.data.timestamps import SECOND, Day, Floats, Order, Written
from crashstats.data.zones import time_zone
from crashstats.errors import DataError

CLOCK_TIME, INSTANT = pa.timestamp("us"), pa.timestamp("us", "UTC")
_ORDERS: tuple[Order, ...] = ("day-first", "month-first")
_DAYS_OF_A_MONTH = 28
_SERIAL_YEARS = (1990, 2050)


class AmbiguousDatesError(DataError):
    """A column's dates may have the day or the month first, and nothing in its file says which."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True)
class _Times:
    """A batch's times. Those that are `zoned` are in UTC, and the others as the clock showed."""

    times: pa.Array
    zoned: pa.Array | bool = False
    timed: pa.Array | bool = True


@dataclass
class Dates(Kind):
    """Times that all state their offset become instants, and any others stay clock times.

    With `serials`, a spreadsheet's serial numbers are dates too, and if the column is `named` as
    a time, 20240531 is. With `events`, a date alone among times is missing: its time is unknown.
    """

    expected = "a date in every filled row, such as 2024-05-31 17:30"

    serials: bool = False
    named: bool = False
    events: bool = False
    doubtful: set[Day] = field(default_factory=set)
    example: str = ""
    zones: set[str | None] = field(default_factory=set)
    timed: set[bool] = field(default_factory=set)
    all_stored: bool = True
    order: Order = "day-first"

    def admits(self, cells: Cells) -> bool:
        self.all_stored &= pa.types.is_timestamp(cells.values.type)
        found = self._unmistakable(cells)
        if found is None and cells.is_text and (written := Written.parse(cells.filled)):
            found = self._noted(written, cells)
        if found is not None:
            zone = getattr(cells.values.type, "tz", None) or "UTC"
            self.zones |= {zone if zoned else None for zoned in _among(found.zoned, cells)}
            self.timed |= _among(found.timed, cells)
        return found is not None

    def _noted(self, written: Written, cells: Cells) -> _Times | None:
        self.doubtful |= (new := {day for day in written.days if not day.certain})
        if new and not self.example:
            self.example = cells.filled.drop_null()[0].as_py()
        self.__dict__.pop("orders", None)
        if not self.orders or not all(day.under("day-first") for day in set(written.days) - new):
            return None
        return _Times(None, pa.array(~np.isnan(written.offset)), pa.array(~np.isnan(written.clock)))

    @cached_property
    def orders(self) -> set[Order]:
        """The orders under which every date exists.

        In 24-05-02, 24-05-03 and 24-05-13, what varies most is likely the day, and not the year.
        """
        firsts, years = ({day[at] for day in self.doubtful} for at in (0, 2))
        orders = list(_ORDERS)
        if self.options.dates == "year-first" or 0 < len(years) >= min(
            3 * len(firsts), _DAYS_OF_A_MONTH
        ):
            orders.append("year-first")
        return {order for order in orders if all(day.under(order) for day in self.doubtful)}

    @property
    def _choices(self) -> set[Order]:
        """The orders among which it matters which is chosen."""
        alike = self.orders == set(_ORDERS) and all(d.first == d.second for d in self.doubtful)
        return set() if alike else self.orders

    def settle(self, others: Sequence[Kind]) -> None:
        choices, stated = self._choices, self.options.dates
        if self.events and self.named and self.timed == {False}:
            raise DataError(
                f'{self.source}: "{self.name}" holds dates with no time of day. Name it as the '
                "date, and the column of clock times as the time."
            )
        if stated and choices and stated not in choices:
            raise DataError(
                f'{self.source}: `dates` is {stated}, but the column "{self.name}" can only be '
                f"{' or '.join(sorted(choices))}. Correct `dates`, or list the column under `text`."
            )
        if len(choices) > 1 and not stated:
            shown = [other._choices for other in others if isinstance(other, Dates)]
            agreed = {order for orders in shown if len(orders) == 1 for order in orders}
            choices = agreed if len(agreed) == 1 and agreed < choices else choices
        if len(choices) > 1 and not stated:
            parts = [f"the {order.removesuffix('-first')}" for order in sorted(choices)]
            raise AmbiguousDatesError(
                f'{self.source}: the dates in the column "{self.name}", such as "{self.example}", '
                f"could have {' or '.join(parts)} first. Say which, with "
                f"{' or '.join(f'`dates: {order}`' for order in sorted(choices))}.",
                self.name,
            )
        self.order = stated or min(choices, default="day-first")

    @property
    def type(self) -> pa.DataType:
        if None in self.zones or not self.zones:
            return CLOCK_TIME
        return pa.timestamp("us", *self.zones) if len(self.zones) == 1 else INSTANT

    def converted(self, cells: Cells) -> pa.Array:
        found = self._unmistakable(cells) or self._from_text(cells)
        times = found.times.cast(CLOCK_TIME, safe=False)
        if self.events and True in self.timed and found.timed is not True:
            times = pc.if_else(found.timed, times, None)
        return self._placed(times, found.zoned)

    def _placed(self, times: pa.Array, zoned: pa.Array | bool) -> pa.Array:
        if None not in self.zones:
            return times.cast(self.type)
        if self.zones == {None}:
            return times
        why = f'only some times in "{self.name}" state an offset'
        return times if zoned is False else pc.if_else(zoned, self._on_clock(times, why), times)

    def _on_clock(self, instants: pa.Array, why: str) -> pa.Array:
        zone = time_zone(self.options.timezone, self.source, why)
        return pa.array(instants.cast(INSTANT).to_pandas().dt.tz_convert(zone).dt.tz_localize(None))

    def _from_text(self, cells: Cells) -> _Times:
        written = Written.parse(cells.filled)
        assert written is not None
        ahead = pa.array(np.nan_to_num(written.offset).astype("timedelta64[us]"))
        times = pc.subtract(written.clock_times(self.order), ahead)
        return _Times(
            times, pa.array(~np.isnan(written.offset)), pa.array(~np.isnan(written.clock))
        )

    def _unmistakable(self, cells: Cells) -> _Times | None:
        """Return the times of cells that are stored as times, as numbers, or in ISO 8601."""
        values = cells.filled
        if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
            zoned = getattr(values.type, "tz", None) is not None
            if cells.table.day_zero is not None:
                return _from_spreadsheet(values)
            return _Times(values, zoned, pa.types.is_timestamp(values.type))
        if self.serials and (numbers := cells.plain_numbers()) is not None:
            return _from_serials(numbers, cells.table.day_zero or EXCEL_DAY_ZERO) or (
                _from_digits(numbers) if self.named else None
            )
        if cells.is_text and all_match(values[:50], r"\d{4}-\d\d-\d\d(.\d\d:.*)?"):
            for kind in (CLOCK_TIME, INSTANT):
                with suppress(pa.ArrowInvalid):
                    values[:50].cast(kind)  # a cast that fails is slow, so a few are tried first
                    timed = pc.greater(pc.binary_length(values), len("2024-05-31"))
                    return _Times(values.cast(kind), kind == INSTANT, timed)
        return None

    @property
    def changes_cells(self) -> bool:
        return not self.all_stored or (None in self.zones and len(self.zones) > 1)


@dataclass
class Days(Dates):
    """Dates whose times of day are in another column."""

    expected = "a date in every filled row, such as 2024-05-31"

    @property
    def type(self) -> pa.DataType:
        return CLOCK_TIME

    def _placed(self, times: pa.Array, zoned: pa.Array | bool) -> pa.Array:
        """A date with a zone is a midnight: on the source's clock, or else in UTC."""
        days = pc.floor_temporal(times, unit="day")
        off_midnight = pc.and_(zoned, pc.not_equal(times, days))
        if not pc.any(off_midnight).as_py():
            return days
        local = self._on_clock(times, f'the dates in "{self.name}" state an offset')
        if pc.any(
            pc.and_(off_midnight, pc.not_equal(local, pc.floor_temporal(local, unit="day")))
        ).as_py():
            raise DataError(
                f'{self.source}: "{self.name}" has times with an offset, which are not midnights '
                f"in {self.options.timezone}. Name it as the time, or correct timezone."
            )
        return pc.if_else(off_midnight, local, days)

    @property
    def changes_cells(self) -> bool:
        return True


def _among(flags: pa.Array | bool, cells: Cells) -> set[bool]:
    """Return the flags that the filled cells have."""
    if isinstance(flags, bool):
        return {flags}
    return set(flags.filter(cells.filled.is_valid()).unique().to_pylist())


def _from_serials(numbers: Floats, day_zero: date) -> _Times | None:
    first, last = ((date(year, 1, 1) - day_zero).days for year in _SERIAL_YEARS)
    if ((numbers < first) | (numbers >= last)).any():
        return None
    # A serial number in a CSV has five decimals, which is to the nearest second.
    elapsed = ((numbers * 86_400).round() * SECOND).astype("timedelta64[us]")
    return _from_spreadsheet(pa.array(np.datetime64(day_zero, "us") + elapsed))


def _from_spreadsheet(times: pa.Array) -> _Times:
    """A spreadsheet has one value for a date alone and for its midnight."""
    return _Times(times, timed=pc.not_equal(times, pc.floor_temporal(times, unit="day")))


def _from_digits(numbers: Floats) -> _Times | None:
    if ((numbers < 1900_00_00) | (numbers > 2100_00_00) | (numbers % 1 > 0)).any():
        return None
    place, days = pd.factorize(numbers)
    days = pd.to_datetime(days.astype(int).astype(str), format="%Y%m%d", errors="coerce")
    return None if days.hasnans else _Times(pa.array(days.take(place, True, pd.NaT)), timed=False)
