"""The keys that every study file shares. Each kind of study adds its own."""

from typing import Literal

from pydantic import Field

from crashstats.data.inputs import Input
from crashstats.section import Section

Value = bool | int | float | str


class Outcome(Section):
    """What is to be explained."""

    column: str
    """The column that holds it."""
    event: Value | list[Value] | None = None
    """The value or values that count as the event."""
    label: str | None = None
    """Its name in the report."""


class Variable(Section):
    """One predictor."""

    label: str | None = None
    """Its name in the report."""
    group: str | None = None
    """The heading under which tables list it."""
    unit: str | None = None
    """The unit of a number."""
    type: Literal["factor", "numeric"] | None = None
    """Whether its values are categories or measurements."""
    levels: dict[str, list[Value]] | None = None
    """Each level with the values it covers, in table order. The first is the reference."""
    unknown: list[Value] = []
    """The values that mean "not known"."""


class SurveyDesign(Section):
    """How the rows were sampled."""

    weights: str | None = None
    """The column of sampling weights."""
    strata: str | None = None
    """The column of strata."""
    clusters: str | None = None
    """The column of clusters: sampling units, or the crash id where a crash has several rows."""
    design_effect: float = Field(1.0, gt=0)
    """A factor on every variance, for a file that lacks its strata and clusters."""
    lonely: Literal["fail", "adjust", "certainty", "average"] = "fail"
    """The rule for a stratum with one cluster, as in R's `survey.lonely.psu`."""


class Study(Section):
    """A study file."""

    kind: str
    """`contributors`, `spacing` or `responsibility`."""
    title: str | None = None
    """The report's title."""
    authors: list[str] = []
    """Names for the title block and for citations."""
    doi: str | None = Field(None, pattern=r"^10\.\d{4,9}/\S+$")
    """The DOI under which these results are deposited, such as 10.1234/abcd."""
    about: str | None = None
    """Plain text on the data, printed at the start of the data section."""
    limits: list[str] = []
    """Plain text on this study's own limits, a paragraph each."""
    simulated: str | None = None
    """For made-up rows: a sentence that says so, printed in the title block and under tables."""
    unit: str = "crashes"
    """What one row is, in the plural."""
    seed: int = 1
    """The seed from which every random step draws its own."""
    inputs: dict[str, Input] = Field(min_length=1)
    """The input tables, by the names that `sql` uses."""
    sql: str | None = None
    """A DuckDB query over the inputs that gives one row a case."""
    outcome: Outcome
    """What is to be explained."""
    design: SurveyDesign | None = None
    """How the rows were sampled."""
    variables: dict[str, Variable] = Field(min_length=1)
    """The predictors by column, in table order."""
