"""The keys of a `contributors` study file."""

from typing import Literal

from pydantic import Field

from crashstats.section import Section
from crashstats.study.schema import Study, Variable

Model = Literal["gbdt", "cart", "forest", "logit", "mlp"]


class Boosting(Section):
    """The boosted model. The defaults are those of Han et al. (2025), Table 4."""

    learning_rate: float = Field(default=0.1, gt=0, le=1)
    """The share of each tree's fit that is added."""
    leaves: int = Field(default=6, ge=2)
    """The most leaves in a tree."""
    variables_per_split: int = Field(default=8, ge=1, le=10_000)
    """How many variables, drawn afresh at each node, a split may use."""
    subsample: float = Field(default=0.6, gt=0, le=1)
    """The share of training rows that each tree sees."""
    trees: int | None = Field(default=None, ge=1, le=10_000)
    """The number of trees. By default, cross-validation within the training rows chooses it."""


class Smoothing(Section):
    """A symmetric exponential moving average of each numeric variable."""

    order_by: str
    """The column of numbers or times that puts the rows in order."""
    span: float = Field(default=5, ge=1)
    """The span in rows. The smoothing factor is 2 / (span + 1)."""


class Preparation(Section):
    """Steps applied to the training rows before models are fitted, in this order."""

    impute: bool = False
    """Replace unknown values by the training mean or mode."""
    outlier_z: float | None = Field(default=None, gt=0)
    """Drop training rows with a number more than this many standard deviations from its mean."""
    smooth: Smoothing | None = None
    """Smooth the numeric variables along a declared order."""
    undersample: bool = False
    """Drop random rows of the larger class."""
    smote: bool = False
    """Add made-up rows to the smaller class."""


class Coding(Section):
    """Another way to code the same rows."""

    label: str = "Other coding"
    """Its name in the report."""
    variables: dict[str, Variable] = Field(min_length=1)
    """All of its predictors, written as the study's own `variables` are."""


class Sensitivity(Section):
    """Other protocols, scored beside the study's own on the same test rows."""

    preparation: Preparation = Preparation(impute=True, outlier_z=3, undersample=True, smote=True)
    """The steps to try. The default is the paper's, less smoothing, which needs an order."""
    coding: Coding | None = None
    """Another coding of the variables to try."""


class ContributorsStudy(Study):
    """A study of what is associated with a binary outcome."""

    test_share: float = Field(default=0.4, gt=0, lt=1)
    """The share of rows held out for scoring."""
    models: list[Model] = ["gbdt", "cart", "forest", "logit", "mlp"]
    """The models to compare. Boosting is always fitted."""
    boosting: Boosting = Boosting()
    """The boosted model's parameters."""
    preparation: Preparation = Preparation()
    """Steps applied to the training rows of the study's own models. By default there are none."""
    sensitivity: Sensitivity = Sensitivity()
    """The protocols of the sensitivity table."""
