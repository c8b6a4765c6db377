"""The keys of a replication study."""

from typing import Self

from pydantic import Field, model_validator

from crashstats.errors import listed
from crashstats.section import Section
from crashstats.studies.schema import BaseStudy, Variable

INPUTS = ("rebuilt", "crss2021", "crss2018", "extract")


class Coding(Section):
    """One way to present the extract's vehicles to a model."""

    label: str
    """Its name in the report."""
    variables: dict[str, Variable] = Field(min_length=1)
    """The predictors by column."""


class ReplicationStudy(BaseStudy):
    """The papers' printed numbers, checked against each other and against NHTSA's files."""

    codings: dict[str, Variable] = Field(min_length=1)
    """By column of `crss2021`: a `label` and `levels` that are the paper's abbreviation and codes."""
    shared_variables: dict[str, Variable] = {}
    """The predictors of `extract` that are the same under each of its codings."""
    extract_codings: list[Coding] = Field(min_length=2)
    """The codings to compare. The first is the reference, and the last is screened for leakage."""
    simulations: int = Field(40, ge=2, le=1_000)
    """The number of simulated sets of cases on which relabelling is tried."""

    @model_validator(mode="after")
    def _has_inputs(self) -> Self:
        if missing := [name for name in INPUTS if name not in self.inputs]:
            raise ValueError(f"a replication also needs these inputs: {listed(missing)}")
        return self
