"""What each source holds, and how it is joined. Study files and `cs.fuse` share these keys."""

from typing import Literal, Self

from pydantic import Field, model_validator

from crashstats.section import Section

Tags = dict[str, list[str]]

OPENSTREETMAP_CLASSES: dict[str, Tags] = {
    "Industrial": {"landuse": ["industrial", "quarry", "landfill", "railway"]},
    "Commercial": {"landuse": ["commercial", "retail"]},
    "Residential": {"landuse": ["residential"]},
    "Woodland": {"landuse": ["forest"], "natural": ["wood"]},
    "Wasteland": {"landuse": ["brownfield"], "natural": ["bare_rock", "heath", "sand", "scrub"]},
    "Farmland": {"landuse": ["farmland", "farmyard", "meadow", "orchard", "vineyard"]},
}


class Role(Section):
    input: str | None = None
    """The input that holds it, if that does not have this section's name."""


class Located(Section):
    x: str = "x"
    """The column of longitude or easting."""
    y: str = "y"
    """The column of latitude or northing."""


class OnRoad(Located):
    road: str | None = None
    """The column of road names. A crash is matched only to a detector on its road."""
    direction: str | None = None
    """The column of directions. A crash is matched only to a detector in its direction."""


class Timed(Section):
    time: str = "time"
    """The column of dates and times, or with `date` of times of day."""
    date: str | None = None
    """The column of dates, where `time` has only the time of day."""


class Crashes(Role, Timed, OnRoad):
    """The crash table: one row a crash."""


class Detectors(Role, OnRoad):
    """Where the traffic detectors are."""

    id: str = "id"
    """The column that names each detector."""


class Traffic(Role, Timed):
    """Detector readings: one row a vehicle, or with `interval_min` one row an interval."""

    detector: str = "detector"
    """The column that names the detector."""
    speed: str | None = None
    """The column of a vehicle's speed, or of an interval's mean speed."""
    heavy: str | None = None
    """The column that is 1 or true for a heavy vehicle, or an interval's count of them."""
    count: str | None = None
    """The column of an interval's number of vehicles."""
    speed_sd: str | None = None
    """The column of the standard deviation of speed within an interval."""
    interval_min: float | None = Field(None, gt=0, le=1440)
    """The length of an interval, in minutes."""
    step_min: float | None = Field(None, gt=0, le=1440)
    """The minutes from one interval to the next, if each is only a sample of that time."""
    stamp: Literal["start", "end"] | None = None
    """Whether `time` is the start or the end of an interval."""
    buffer_min: float = Field(15, ge=0, le=1440)
    """The minutes just before the recorded time that are never used."""
    window_min: float = Field(30, gt=0, le=1440)
    """The minutes of traffic before the buffer that are used."""
    max_distance_m: float = Field(3000, gt=0)
    """The farthest that a detector may be from a crash."""

    @model_validator(mode="after")
    def _is_vehicles_or_intervals(self) -> Self:
        if self.interval_min is None:
            if self.count or self.speed_sd or self.stamp or self.step_min:
                raise ValueError("count, speed_sd, stamp and step_min need interval_min")
        elif self.stamp is None:
            raise ValueError('say whether time is the "start" or "end" of an interval, with stamp')
        elif self.count is None and (self.heavy or self.speed_sd or not self.speed):
            raise ValueError("intervals need count, unless they give speed alone")
        if self.speed_sd and not self.speed:
            raise ValueError("speed_sd needs speed")
        return self


class Stations(Role, Located):
    """Where the weather stations are."""

    id: str = "id"
    """The column that names each station."""


class Weather(Role, Timed):
    """Weather readings: one row a station and time."""

    station: str = "station"
    """The column that names the station."""
    time: str = "time"
    """The column of dates and times. A total or a mean over a period carries the period's end."""
    numbers: list[str] = Field(default_factory=list)
    """The columns to interpolate from the two nearest stations."""
    categories: list[str] = Field(default_factory=list)
    """The columns to take from the nearest station."""
    real_values: list[float] = Field(default_factory=list)
    """Values that look like codes for "not measured" but are real, such as a visibility of 9999."""
    max_distance_m: float = Field(50_000, gt=0)
    """The farthest that a station may be from a crash."""
    max_age_min: float = Field(180, ge=0, le=44_640)
    """The longest that a reading may precede the recorded time."""

    @model_validator(mode="after")
    def _has_variables(self) -> Self:
        if not self.numbers and not self.categories:
            raise ValueError("list the weather columns under numbers or categories")
        return self


class LandUse(Role):
    """Polygons, from GeoJSON, GeoPackage, a shapefile or an OpenStreetMap .pbf."""

    classes: dict[str, Tags] = Field(OPENSTREETMAP_CLASSES, min_length=1)
    """Each class with its tags, as `{Wasteland: {natural: [scrub]}}`. The first wins an overlap."""
    radius_m: float = Field(200, gt=0, le=20_000)
    """The radius of the circle around a crash."""
    layer: str | None = None
    """The layer to read from a GeoPackage that has several."""


class Fusion(Section):
    """The sources to join to the crashes."""

    crashes: Crashes = Field(default_factory=Crashes)
    """The crash table's columns."""
    detectors: Detectors = Field(default_factory=Detectors)
    """Where the detectors are."""
    traffic: Traffic | None = None
    """Their readings."""
    stations: Stations = Field(default_factory=Stations)
    """Where the weather stations are."""
    weather: Weather | None = None
    """Their readings."""
    land_use: LandUse | None = None
    """Land-use polygons."""

    @property
    def inputs(self) -> dict[str, str]:
        """The name of the input for each role that is in use."""
        roles = ["crashes"]
        roles += ["detectors", "traffic"] if self.traffic else []
        roles += ["stations", "weather"] if self.weather else []
        roles += ["land_use"] if self.land_use else []
        return {role: getattr(self, role).input or role for role in roles}
