"""Groups of settings, which are the same as arguments in Python and as keys in a study file."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from crashstats.section import Section

Transfer = Literal["logistic", "tanh", "relu", "identity"]


class Boosting(Section):
    """The boosted model. The defaults are those of Han et al. (2025), Table 4."""

    learning_rate: float = Field(default=0.1, gt=0, le=1)
    """The share of each tree's fit that is added."""
    leaves: int = Field(default=6, ge=2, le=10_000)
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


class CartSettings(Section):
    """How each tree is grown and pruned."""

    priors: Literal["equal", "data"] | dict[str, PositiveFloat] = "equal"
    """The prior of each class: equal, the data's own shares, or a number for each."""
    prune: Literal["auto", "cv", "validation"] = "auto"
    """Cross-validation or a validation split. `auto` is the first up to 100,000 rows."""
    folds: int = Field(default=10, ge=2, le=100)
    """The folds of the cross-validation."""
    min_leaf: PositiveInt = 20
    """The fewest training crashes in a leaf."""
    max_depth: int = Field(default=6, ge=1, le=30)
    """The most splits on the way to a leaf."""


class Relabelling(Section):
    """Relabelling of training rows, and retraining on them."""

    rounds: int = Field(default=1, ge=1, le=10)
    """How many times to relabel and retrain."""
    method: Literal["out-of-fold", "in-sample"] = "out-of-fold"
    """Which memberships to relabel from. `in-sample` is the paper's way. Both are scored."""
    within: tuple[Annotated[float, Field(ge=0)], Annotated[float, Field(le=1)]] = (0.55, 0.675)
    """A row takes the network's class if its highest membership is in this range."""
    use_for_predict: bool = False
    """Whether new cases are scored by the retrained network, and not the original one."""

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.within[0] >= self.within[1]:
            raise ValueError("`within` must give the lower limit first, such as [0.55, 0.675]")
        return self


PAPERS_PREPARATION = Preparation(impute=True, outlier_z=3, undersample=True, smote=True)
