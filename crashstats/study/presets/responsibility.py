"""The keys of a responsibility study."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from crashstats.analyses.settings import Relabelling, Transfer
from crashstats.errors import StudyError, listed
from crashstats.section import Section
from crashstats.study.schema import PresetStudy

Membership = Annotated[float, Field(gt=0, lt=1)]
Size = Annotated[int, Field(ge=1, le=50)]
Depth = Annotated[int, Field(ge=1, le=3)]


class NetworkKeys(Section):
    """The multilayer perceptron."""

    hidden: Size | Annotated[list[Size], Field(min_length=1, max_length=10)] = 5
    """The number of hidden units, or a list from which cross-validation chooses."""
    layers: Depth | Annotated[list[Depth], Field(min_length=1)] = 1
    """The number of hidden layers, or a list from which cross-validation chooses."""
    transfer: Transfer | Annotated[list[Transfer], Field(min_length=1)] = "logistic"
    """The hidden units' function, or a list from which cross-validation chooses."""
    penalty: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The weight decay. By default the number of inputs over 25, and at most 4."""
    restarts: int = Field(default=3, ge=1, le=100)
    """The number of random starts."""
    resampling: Literal["smote", "adasyn"] | None = None
    """Made-up training rows for the smaller classes. Memberships are corrected back."""


class BandKeys(Section):
    """Limits on a case's highest membership."""

    match: Membership = 0.85
    """Above this, a match."""
    reliable: Membership = 0.75
    """Above this, reliable."""
    unclear: Membership = 0.60
    """From this, unclear. Below it, unreliable."""

    @model_validator(mode="after")
    def _falling(self) -> Self:
        if not self.match > self.reliable > self.unclear:
            raise ValueError("the limits must fall from match to reliable to unclear")
        return self

    @property
    def limits(self) -> list[float]:
        return [self.match, self.reliable, self.unclear]


class ResponsibilityStudy(PresetStudy):
    """A study of an outcome with two or more classes, and of which cases can be decided."""

    needs_event = False

    shares: dict[str, dict[str, Annotated[float, Field(ge=0, le=100)]]] | None = None
    """Each class's percentages of responsibility, such as `C: {Driver: 75, Pedestrian: 25}`."""
    source_column: str | None = None
    """The column that says who ruled on each case, to tabulate the bands by."""
    id_column: str | None = None
    """The column that names each case, for the private list of disputed cases."""
    test_share: float = Field(0.25, gt=0, lt=1)
    """The share of rows held out from training."""
    network: NetworkKeys = Field(default_factory=NetworkKeys)
    """The multilayer perceptron."""
    models: list[str] = ["logit", "lda", "knn", "svm", "cart", "gbdt"]
    """The models that the network is compared with."""
    repeats: int | None = Field(None, ge=0, le=50)
    """Repeats of five-fold cross-validation: 3 up to 1,000 rows, 1 up to 5,000, then 0."""
    bands: BandKeys = Field(default_factory=BandKeys)
    """Limits on a case's highest membership."""
    relabelling: Relabelling = Field(default_factory=Relabelling)
    """Relabelling of training rows, and retraining on them."""
    coverage: float = Field(0.9, ge=0.5, lt=1)
    """The share of each class's cases whose prediction set should hold that class."""
    accuracy: float = Field(0.9, ge=0.5, lt=1)
    """The accuracy that a class's answers must be shown to reach before any case is decided so."""
    least_identical: int = Field(3, ge=1)
    """The fewest identical cases whose facts are stored. With 1, `tables/` shows single cases."""

    @model_validator(mode="after")
    def _whole_shares(self) -> Self:
        for name, parts in (self.shares or {}).items():
            if abs(sum(parts.values()) - 100) > 0.1:
                raise ValueError(
                    f'the shares of "{name}" add up to {sum(parts.values()):g}, not 100'
                )
        return self

    def check_classes(self, classes: list[str]) -> None:
        if self.shares and (without := [level for level in classes if level not in self.shares]):
            raise StudyError(
                f"`shares` lacks {listed(without)}. Give every class its shares, or none."
            )

    @property
    def cross_validated(self) -> bool | None:
        return None if self.repeats is None else self.repeats > 0

    @property
    def parties(self) -> list[str]:
        return list({party: None for parts in (self.shares or {}).values() for party in parts})
