"""The keys of a `spacing` study."""

from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from crashstats.analyses.settings import CartSettings
from crashstats.fusion.settings import Fusion
from crashstats.section import Section
from crashstats.study.schema import PresetStudy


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


class SpacingStudy(PresetStudy):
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
    models: list[str] = Field(["logit", "gbdt", "mlp"])
    """The models that the shown trees are compared with."""
    sensitivity: WindowSensitivity = Field(default_factory=WindowSensitivity)
    """Other pre-crash windows to try."""

    @property
    def within_m(self) -> int:
        return self.spacings_m[-1]

    @property
    def shown_m(self) -> list[int]:
        """The spacings of `trees_m`, and always the widest."""
        thirds = [self.spacings_m[max(len(self.spacings_m) * k // 3 - 1, 0)] for k in (1, 2)]
        return sorted({*(thirds if self.trees_m is None else self.trees_m), self.spacings_m[-1]})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.fusion.traffic is None:
            raise ValueError("a spacing study needs detector readings, under fusion.traffic")
        if self.spacings_m != sorted(set(self.spacings_m)):
            raise ValueError("spacings_m must be in rising order, each given once")
        if not set(self.trees_m or ()) <= set(self.spacings_m):
            raise ValueError("each of trees_m must be one of spacings_m")
        return self
