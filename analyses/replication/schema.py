"""The keys of the replication."""

from pydantic import Field

from crashstats.data.codes import Codes
from crashstats.section import Section
from crashstats.study.schema import Variable

INPUTS = ("rebuilt", "crss2021", "crss2020", "extract", "crss2018")


class Recovered(Section):
    """How one variable of the hit-and-run paper follows from NHTSA's accident file."""

    column: str
    """NHTSA's column."""
    levels: dict[int, Codes]
    """Each of the paper's codes, with NHTSA's codes for it."""


class ExtractCoding(Section):
    """One way to present the extract's vehicles to a model."""

    label: str
    """Its name in the report."""
    variables: dict[str, Variable] = Field(min_length=1)
    """The predictors by column, beside the shared ones."""


class Settings(Section):
    """Three papers' printed numbers, checked against each other and against NHTSA's files."""

    recovered: dict[str, Recovered] = Field(min_length=1)
    """The codings to try on the input `crss2021`, by the paper's abbreviation."""
    shared_variables: dict[str, Variable] = {}
    """The predictors that are the same under every coding of the input `extract`."""
    extract_codings: list[ExtractCoding] = Field(min_length=2)
    """The codings to compare. The first is the reference, and the last is screened for leakage."""
    simulations: int = Field(20, ge=2, le=1_000)
    """The number of simulated sets of cases on which relabelling is tried."""
    seed: int
    """The study's seed."""
