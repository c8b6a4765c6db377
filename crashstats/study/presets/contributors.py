"""The keys of a `contributors` study file."""

from pydantic import Field

from crashstats.analyses.settings import PAPERS_PREPARATION, Boosting, Preparation
from crashstats.section import Section
from crashstats.study.schema import PresetStudy, Variable


class Coding(Section):
    """Another way to code the same rows."""

    label: str = "Other coding"
    """Its name in the report."""
    variables: dict[str, Variable] = Field(min_length=1)
    """All of its predictors, written as the study's own `variables` are."""


class Sensitivity(Section):
    """Other protocols, scored beside the study's own on the same test rows."""

    preparation: Preparation = PAPERS_PREPARATION
    """The steps to try. The default is the paper's, less smoothing, which needs an order."""
    coding: Coding | None = None
    """Another coding of the variables to try."""


class ContributorsStudy(PresetStudy):
    """A study of what is associated with a binary outcome."""

    suits = "binary"

    test_share: float = Field(default=0.4, gt=0, lt=1)
    """The share of rows held out for scoring."""
    models: list[str] = ["gbdt", "cart", "forest", "logit", "mlp"]
    """The models to compare. Boosting is always fitted."""
    boosting: Boosting = Boosting()
    """The boosted model's parameters."""
    preparation: Preparation = Preparation()
    """Steps applied to the training rows of the study's own models. By default there are none."""
    sensitivity: Sensitivity = Sensitivity()
    """The protocols of the sensitivity table."""

    @property
    def compared(self) -> list[str]:
        return list(dict.fromkeys(["gbdt", *self.models]))
