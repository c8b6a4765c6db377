"""A study's outcome column, to its classes."""

import numpy as np
import pandas as pd

from crashstats.core.sample import as_factor
from crashstats.data.codes import Code
from crashstats.data.recode import key, matches, to_levels, without_unknown
from crashstats.errors import DataError, suggestion
from crashstats.study.schema import Outcome

# Above this share, blanks may well stand for "no", and dropping them would distort every rate.
MANY_BLANKS = 0.1


def blank_rows(column: pd.Series) -> np.ndarray:
    return matches(column, [None])


def outcome_classes(column: pd.Series, spec: Outcome) -> pd.Series:
    """Return the outcome, missing where it is unknown or is a blank to be dropped.

    With an event there are two classes, and the event is the second. With neither an event nor
    `classes` it keeps its type, so that counts stay numbers and text gains no order.
    """
    blank = blank_rows(column)
    if spec.classes is not None:
        factor = to_levels(column, spec.classes, spec.unknown)
    else:
        factor = without_unknown(column, spec.unknown)
        factor = factor if spec.event is None else as_factor(factor)
    blank &= factor.isna().to_numpy() & (None not in spec.unknown)
    if spec.blank is None and blank.mean() > MANY_BLANKS:
        raise DataError(
            f'The outcome "{column.name}" is empty in {blank.sum():,} of {len(blank):,} rows. Say '
            "what that means: under `outcome`, set `blank: non-event` if the event did not "
            "happen, or `blank: drop` to leave those rows out."
        )
    if spec.event is None and spec.blank == "non-event":
        raise DataError(f'The outcome "{column.name}" has `blank: non-event`, but no `event`.')
    if spec.event is None:
        return factor
    return _against_the_rest(factor, spec, blank & (spec.blank == "non-event"))


def _against_the_rest(factor: pd.Series, spec: Outcome, non_events: np.ndarray) -> pd.Series:
    names = list(factor.cat.categories)
    given = spec.event if isinstance(spec.event, list) else [spec.event]
    chosen = {name for value in given for name in _classes_of(value, factor, spec)}
    events = [name for name in names if name in chosen]
    others = [name for name in names if name not in chosen]
    event = " or ".join(events)
    one_name = len(others) == 1 and (spec.classes is not None or not non_events.any())
    rest = others[0] if one_name else f"Not {event}"
    codes = np.array([*(name in chosen for name in names), -1], np.int8)[factor.array.codes]
    codes[non_events] = 0
    return pd.Series(
        pd.Categorical.from_codes(codes, [rest, event]), factor.index, name=factor.name
    )


def _classes_of(value: Code, factor: pd.Series, spec: Outcome) -> list[str]:
    """Return the classes that an event names: by their own name, or else by a value they cover."""
    names = list(factor.cat.categories)
    found = [name for name in names if key(name) == key(value)] or [
        name
        for name, codes in (spec.classes or {}).items()
        if matches(pd.Series([value]), codes)[0]
    ]
    if not found:
        hint = suggestion(value, names) if names else "It has no values."
        raise DataError(f'The event "{value}" is not a value of "{factor.name}". {hint}')
    return found
