"""Times of day, in a column of their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crashstats.data.cells import Cells
from crashstats.data.kind import Kind
from crashstats.data.timestamps import DAY, SECOND, Floats, times_of_day
from crashstats.errors import DataError

# Spreadsheets and programs put a day of their own before a time of day.
_DAY_ZERO = r"^(1899-12-3\d|1900-01-01|1904-01-01|1970-01-01)[ T]|^0 days "


@dataclass
class TimesOfDay(Kind):
    """Microseconds since midnight. A number is HHMM, HHMMSS or a spreadsheet's share of a day."""

    expected = "times of day such as 17:30, 5:30 PM or 1730"

    largest: float | None = None
    digits: int = 0
    fractions: bool = False

    def admits(self, cells: Cells) -> bool:
        if (numbers := cells.plain_numbers()) is None:
            return _spelt(cells) is not None
        numbers = numbers[~np.isnan(numbers)]
        self.largest = max(self.largest or 0, numbers.max(initial=0))
        self.fractions |= bool((numbers % 1).any())
        if cells.is_text:
            self.digits = max(self.digits, pc.max(pc.binary_length(cells.filled)).as_py())
        if self.fractions:
            return bool(self.largest <= 1 and (numbers >= 0).all())
        return bool(((numbers >= 0) & (numbers % 100 < 60)).all())

    def settle(self, others: Sequence[Kind]) -> None:
        if (
            self.largest is not None
            and self.largest <= 24
            and self.digits < 3
            and not self.fractions
        ):
            raise DataError(
                f'{self.source}: "{self.name}" holds whole numbers up to {self.largest:g}, which '
                "may be hours alone. If they are, add them to the date in sql, with to_hours."
            )

    @property
    def type(self) -> pa.DataType:
        return pa.int64()

    def converted(self, cells: Cells) -> pa.Array:
        numbers = cells.plain_numbers()
        micros = _spelt(cells) if numbers is None else self._from_numbers(numbers)
        return pa.array(micros, from_pandas=True).cast(self.type)

    def _from_numbers(self, numbers: Floats) -> Floats:
        if self.fractions:
            return (numbers * 86_400).round() * SECOND
        has_seconds = self.digits > 4 or (self.largest or 0) >= 10_000
        hours, rest = np.divmod(numbers if has_seconds else 100 * numbers, 10_000)
        micros = SECOND * (3600 * hours + 60 * (rest // 100) + rest % 100)
        if len(wrong := numbers[(micros > DAY) | (rest >= 6000)]):
            raise DataError(
                f'{self.source}: "{self.name}" should hold {self.expected}, and has '
                f'"{wrong[0]:g}". List such codes under missing, or convert them with sql.'
            )
        return np.asarray(micros)


def _spelt(cells: Cells) -> Floats | None:
    values = cells.filled
    if pa.types.is_time(values.type) or pa.types.is_duration(values.type):
        unit = pa.time64("us") if pa.types.is_time(values.type) else pa.duration("us")
        micros = values.cast(unit, safe=False).cast(pa.int64()).cast(pa.float64()).to_numpy(False)
        return None if ((micros < 0) | (micros > DAY)).any() else np.asarray(micros)
    if not cells.is_text and not pa.types.is_timestamp(values.type):
        return None
    text = pc.replace_substring_regex(values.cast(pa.string()), _DAY_ZERO, "")
    text = pc.replace_substring_regex(text, r"^(\d\d?)h(\d\d)$", r"\1:\2")
    return times_of_day(pc.replace_substring_regex(text, r"(?i)^(\d\d?)( ?[ap]\.? ?m)", r"\1:00\2"))
