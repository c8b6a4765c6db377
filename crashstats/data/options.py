"""The keys that settle how a file is read, where the file itself leaves it open."""

from typing import Literal

from pydantic import Field, PositiveInt

from crashstats.section import Section


class ReadOptions(Section):
    """How to read a table. Each is worked out from the file unless it is given."""

    member: str | None = None
    """The file to read from a zip that holds several, by its name in any folder or letter case."""
    sheet: str | None = None
    """The sheet, GIS layer or R data frame to read from a file that holds several tables."""
    encoding: str | None = None
    """The text encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    delimiter: str | None = Field(default=None, pattern=r"^[\t -!#-~]$")
    """The character between the cells of a text file."""
    header: Literal[False] | PositiveInt | None = None
    """The row that holds the column names, from 1; or false, to name them column1, column2..."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, which settles whether 1,234 is near one or above a thousand."""
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    """Whether 01/02/2024 is in February or in January. `year-first` is for 24-02-01."""
    timezone: str | None = None
    """The IANA zone of its clock times, such as Europe/Madrid."""
    text: list[str] = Field(default_factory=list)
    """Columns to keep as the text that they hold."""
    missing: list[str] = Field(default_factory=list)
    """Texts and numbers that mean "no value" in every column, beside the empty cell."""
