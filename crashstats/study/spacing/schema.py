"""The keys of a `spacing` study."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from crashstats.errors import suggestion
from crashstats.fusion.settings import Fusion
from crashstats.section import Section
from crashstats.study.schema import Study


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


class WindowSensitivity(Section):
    """Other pre-crash windows to try, changing one thing at a time."""

    buffers_min: list[Annotated[float, Field(ge=0, le=1440)]] = Field(
        default=[0, 30], max_length=10
    )
    """Other buffers, in minutes."""
    windows_min: list[Annotated[float, Field(gt=0, le=1440)]] = Field(
        default=[15, 60], max_length=10
    )
    """Other lengths of the window, in minutes."""


class SpacingStudy(Study):
    """A study of severity, after joining detectors, weather and land use to the crashes."""

    fusion: Fusion
    """The sources to join. Traffic is required."""
    spacings_m: list[PositiveInt] = Field(list(range(250, 3001, 250)), min_length=1, max_length=24)
    """The distances from a detector within which crashes form each scenario, in rising order."""
    trees_m: list[PositiveInt] | None = None
    """The spacings whose trees are shown and tested. By default, three that are evenly spread."""
    test_share: float = Field(0.3, gt=0, lt=1)
    """The share of crashes held out. A crash is on the same side at every spacing."""
    fewest_events: int = Field(30, ge=5)
    """The fewest training crashes of any class with which a spacing gets a tree."""
    cart: CartSettings = Field(default_factory=CartSettings)
    """How each tree is grown and pruned."""
    resamples: int = Field(100, ge=20, le=2000)
    """The bootstrap trees that test each shown tree's rules."""
    models: list[Literal["logit", "gbdt", "forest", "mlp"]] = Field(["logit", "gbdt", "mlp"])
    """The models that the shown trees are compared with."""
    sensitivity: WindowSensitivity = Field(default_factory=WindowSensitivity)
    """Other pre-crash windows to try."""

    @property
    def shown_m(self) -> list[int]:
        """The spacings of `trees_m`, and always the widest."""
        thirds = [self.spacings_m[max(len(self.spacings_m) * k // 3 - 1, 0)] for k in (1, 2)]
        return sorted({*(thirds if self.trees_m is None else self.trees_m), self.spacings_m[-1]})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.fusion.traffic is None:
            raise ValueError("a spacing study needs detector readings, under fusion.traffic")
        for role, name in self.fusion.inputs.items():
            if name not in self.inputs:
                raise ValueError(
                    f'fusion.{role} needs an input named "{name}". Add it, or give the name of '
                    f"yours as fusion.{role}.input. {suggestion(name, self.inputs)}"
                )
        if self.spacings_m != sorted(set(self.spacings_m)):
            raise ValueError("spacings_m must be in rising order, each given once")
        if not set(self.trees_m or ()) <= set(self.spacings_m):
            raise ValueError("each of trees_m must be one of spacings_m")
        return self
