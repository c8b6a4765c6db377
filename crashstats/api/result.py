"""What every result of the Python API can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import pandas as pd

from crashstats.present.exhibits import Table
from crashstats.present.writers import text

if TYPE_CHECKING:
    from great_tables import GT


class Result(ABC):
    """A tidy frame and its table. It prints in a terminal, in Jupyter and in Quarto."""

    @abstractmethod
    def tidy(self) -> pd.DataFrame:
        """Return the unrounded numbers, as a new frame."""

    @abstractmethod
    def layout(self) -> Table:
        """Return the table as rows of formatted text."""

    def table(self) -> "GT":
        """Return the table as a great-tables object."""
        from crashstats.present.writers.html import great_table

        return great_table(self.layout(), titled=True)

    def __repr__(self) -> str:
        return text.write(self.layout())

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from crashstats.present.notebook import mime_bundle

        return mime_bundle(self.layout())
