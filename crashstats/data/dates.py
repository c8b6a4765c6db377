"""Text to dates and times. Days and months are never swapped by a guess."""

from itertools import product

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.numbers import all_match

_CLOCK = r"(,?[ T]\d{1,2}:\d{2}(:\d{2}(\.\d+)?)?( ?[AaPp][Mm])?)?"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})"
_MONTH = r"(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\.?"
_NAMED = rf"(\d{{1,2}}[- ]?{_MONTH}[- ]?(\d{{4}}|\d{{2}})|{_MONTH} \d{{1,2}},? \d{{4}})"
_OFFSET = r"\d{4}-\d{2}-\d{2}[ T][\d:.]+ ?(Z|UTC|[+-]\d{2}(:?\d{2})?)"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M%p", " %I:%M:%S%p", " %I:%M:%S.%f%p")
_ORDERS = {"day-first": "%d-%m-", "month-first": "%m-%d-"}


def date_orders(values: pa.Array) -> set[str]:
    """Return the orders that dates such as 01/02/2024 allow: none, one or both."""
    if not all_match(values, f"({_YEAR_LAST}|{_YEAR_FIRST}){_CLOCK}"):
        return set()
    parts = pc.extract_regex(values, r"^(?P<a>\d{1,2})\D(?P<b>\d{1,2})\D").drop_null()
    first, second = (parts.field(key).cast(pa.int8()).to_numpy() for key in "ab")
    if (first == second).all():
        return set()
    months = {"day-first": second, "month-first": first}
    return {order for order, month in months.items() if (month <= 12).all()}


def to_dates(values: pa.Array, order: str) -> pa.Array | None:
    """Return text as timestamps, or None unless all of it is dates.

    Times that state their offset come out in UTC. Others stay the clock times that they are.
    """
    if all_match(values, _OFFSET):
        text = values.to_pandas().str.replace("UTC", "Z")
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    elif all_match(values, _NAMED + _CLOCK):
        dates = pd.to_datetime(values.to_pandas(), format="mixed", dayfirst=True, errors="coerce")
    elif all_match(values, f"({_YEAR_LAST}|{_YEAR_FIRST}){_CLOCK}"):
        try:
            return values.cast(pa.timestamp("us"))
        except pa.ArrowInvalid:
            dates = _numeric_dates(values.to_pandas(), _ORDERS[order])
    else:
        return None
    return pa.array(dates.dt.as_unit("us")) if dates.count() == len(values.drop_null()) else None


def _numeric_dates(text: pd.Series, day_and_month: str) -> pd.Series:
    text = text.str.replace(r"^(\d+)\D(\d+)\D(\d+),?[ T]?", r"\1-\2-\3 ", regex=True)
    left = text.str.upper().str.replace(r" ([AP]M)$", r"\1", regex=True).str.strip().dropna()
    dates = pd.Series(pd.NaT, index=text.index, dtype="datetime64[us]")
    days = (f"{day_and_month}%Y", f"{day_and_month}%y", "%Y-%m-%d")
    shapes = left.str.replace(r"\.\d+|\d{3,}", "#", regex=True).str.replace(r"\d+", "9", regex=True)
    for _, alike in left.groupby(shapes):
        for day, clock in product(days, _CLOCKS):
            if pd.notna(pd.to_datetime(alike.iloc[0], format=day + clock, errors="coerce")):
                dates[alike.index] = pd.to_datetime(alike, format=day + clock, errors="coerce")
                break
    return dates
