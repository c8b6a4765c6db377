"""One thing that a column may hold, such as numbers or dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from crashstats.data.cells import Cells
from crashstats.data.options import ReadOptions


@dataclass
class Kind:
    """It is shown every batch of the column, then settled, and only then converts any.

    So a cell's meaning never depends on where the batches were cut.
    """

    expected: ClassVar[str] = ""

    source: str
    name: str
    options: ReadOptions

    def admits(self, cells: Cells) -> bool:
        """Return whether these cells can be of this kind, and note what they show."""
        raise NotImplementedError

    def settle(self, others: Sequence[Kind]) -> None:
        """Decide what the cells left open, in view of the table's other columns, or raise."""

    @property
    def type(self) -> pa.DataType:
        """The type of the converted column."""
        return pa.large_string()

    def converted(self, cells: Cells) -> pa.Array:
        """Return the meaning of each of the cells' `values`."""
        raise NotImplementedError

    @property
    def changes_cells(self) -> bool:
        """Whether the converted column is any different from the one that the files hold."""
        return True
