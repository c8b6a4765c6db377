"""One named result of a study."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Frame:
    """A tidy frame and a sentence that says what it holds.

    A frame that is `private` lists single cases. It goes to an ignored folder, not to `tables/`.
    """

    data: pd.DataFrame
    meaning: str
    private: bool = False
