"""`cs.fuse`: crashes joined to traffic, weather and land use."""

import os
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import ValidationError

from crashstats.analyses.declare import case_by_case
from crashstats.analyses.result import Result, View
from crashstats.data.inputs import Input
from crashstats.data.reader import files_at
from crashstats.errors import DataError, suggestion
from crashstats.fusion import fuse as fusion
from crashstats.fusion import settings, source
from crashstats.present.exhibits import Labels, Table
from crashstats.present.figures.minutes import minutes_picture
from crashstats.present.tables.linkage import linkage_table
from crashstats.section import Section

_ROLES: dict[str, type[Section]] = {
    "crashes": settings.Crashes,
    "detectors": settings.Detectors,
    "traffic": settings.Traffic,
    "stations": settings.Stations,
    "weather": settings.Weather,
    "land_use": settings.LandUse,
}
_INPUT_KEYS = Input.model_fields.keys() - {"path", "example", "sha256", "url", "source", "layout"}


class Source:
    """A frame, a file or a glob, with the keys that say what it holds.

    The keys are `timezone`, `crs`, `sql`, the options of `read_table`, and those of its part in the
    fusion, as a study file has them. `sql` calls the source by its part, such as `traffic`.
    """

    def __init__(self, data: pd.DataFrame | str | os.PathLike[str], **keys: Any) -> None:
        self.data, self.keys = data, keys


@dataclass(frozen=True, repr=False, eq=False)
class FuseResult(Result):
    """The joined crashes. It prints as the linkage table."""

    also_stored = ("linkage", "minutes")

    fused: fusion.Fused

    @case_by_case
    def tidy(self) -> pd.DataFrame:
        """Return every crash, in its order, with the joined columns."""
        return self.fused.data.copy()

    def linkage(self) -> pd.DataFrame:
        """Return how many crashes matched each source, why others did not, and rows left out."""
        return self.fused.linkage.copy()

    def minutes(self) -> pd.DataFrame:
        """Return the crashes recorded at each minute of the hour."""
        return self.fused.minutes.copy()


def _table(_: pd.DataFrame, linkage: pd.DataFrame, labels: Labels) -> Table:
    return linkage_table(linkage, labels)


_VIEW = View("fusion", _table, lambda _, minutes: minutes_picture(minutes))


def fuse(
    crashes: Source,
    *,
    detectors: Source | None = None,
    traffic: Source | None = None,
    stations: Source | None = None,
    weather: Source | None = None,
    land_use: Source | None = None,
) -> FuseResult:
    """Return the crashes with the traffic before them, their weather and the land around them.

    `traffic` needs `detectors`, and `weather` needs `stations`. No crash is dropped: where a
    source has nothing for it, its columns are missing and the linkage table says why.
    """
    offered = (crashes, detectors, traffic, stations, weather, land_use)
    given = {role: one for role, one in zip(_ROLES, offered, strict=True) if one is not None}
    for sites, readings in (("detectors", "traffic"), ("stations", "weather")):
        if (sites in given) != (readings in given):
            raise DataError(f"{readings} has the readings and {sites} their positions. Give both.")
    parts = {role: _resolved(role, one) for role, one in given.items()}
    sources = {role: part[0] for role, part in parts.items()}
    keys = settings.Fusion.model_validate({role: part[1] for role, part in parts.items()})
    frame = sources["crashes"].frame(source.time_needs(keys.crashes, events=True))
    if isinstance(crashes.data, pd.DataFrame) and "sql" not in crashes.keys:
        frame = frame.set_axis(crashes.data.index)
    return fusion_result(fusion.fuse(frame, sources, keys))


def fusion_result(fused: fusion.Fused) -> FuseResult:
    return FuseResult(fused, view=_VIEW, labels=Labels())


def _resolved(role: str, given: Source) -> tuple[source.Source, Section]:
    if not isinstance(given, Source) or not isinstance(
        given.data, pd.DataFrame | str | os.PathLike
    ):
        raise DataError(
            f"{role} must be cs.Source(frame or path, ...), with its columns and crs or timezone."
        )
    own = _ROLES[role].model_fields.keys() - {"input"}
    for key in given.keys.keys() - own - _INPUT_KEYS:
        raise DataError(
            f'{role} has no key "{key}". {suggestion(key, [*sorted(own), *sorted(_INPUT_KEYS)])}'
        )
    data = given.data if isinstance(given.data, pd.DataFrame) else files_at(given.data)
    path = role if isinstance(data, pd.DataFrame) else str(given.data)
    try:
        spec = Input(path=path, **{k: v for k, v in given.keys.items() if k in _INPUT_KEYS})
        keys = _ROLES[role](**{k: v for k, v in given.keys.items() if k in own})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (role, *first["loc"])))
        raise DataError(f"{where}: {first['msg'].removeprefix('Value error, ')}.") from None
    return source.Source(role, spec, data), keys
