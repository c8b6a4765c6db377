"""Time zones, by their IANA names."""

from zoneinfo import ZoneInfo, available_timezones

from crashstats.errors import DataError, suggestion

_HINT = (
    'Name a city, such as "America/Denver", for a clock that keeps daylight saving. One that '
    'stays five hours behind UTC all year is "Etc/GMT+5".'
)


def time_zone(name: str | None, source: str, why: str = "its times state no offset") -> ZoneInfo:
    """Return the zone of a source's clock. `why` says why it needs one."""
    if name is None:
        raise DataError(
            f"{source} has no timezone, and {why}. Give the zone of its clock, with timezone. "
            + _HINT
        )
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        # The nearest spelling of an abbreviation, such as MST for MDT, is another offset.
        cities = sorted(z for z in available_timezones() if "/" in z and not z.startswith("Etc"))
        hint = suggestion(name, cities) if "/" in name else _HINT
        raise DataError(f'{source}: "{name}" is not an IANA time zone. {hint}') from None
