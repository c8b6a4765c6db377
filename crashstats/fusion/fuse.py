"""Crashes joined to traffic, weather and land use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats import progress
from crashstats.data.headers import folded
from crashstats.errors import DataError, listed
from crashstats.fusion import linkage
from crashstats.fusion.archive import Archive
from crashstats.fusion.clocks import STAND_IN
from crashstats.fusion.crashes import Events
from crashstats.fusion.land_use import link_land_use
from crashstats.fusion.linkage import Link
from crashstats.fusion.places import Places
from crashstats.fusion.settings import Fusion, Traffic
from crashstats.fusion.sites import Sites
from crashstats.fusion.source import Source
from crashstats.fusion.traffic import TrafficLinker
from crashstats.fusion.weather import link_weather


@dataclass(frozen=True)
class Fused:
    """Every crash, in its order, with the joined columns, which are missing where none matched.

    `minutes` counts the crashes recorded at each minute of the hour. `places` has those of the
    crashes, detectors and stations. `rejoined` gives the traffic columns under other settings.
    """

    data: pd.DataFrame
    linkage: pd.DataFrame
    minutes: pd.DataFrame
    places: Mapping[str, Places]
    traffic: Traffic | None
    rejoined: Callable[[Sequence[Traffic]], list[pd.DataFrame]]


def fuse(
    crashes: pd.DataFrame,
    sources: Mapping[str, Source],
    settings: Fusion,
) -> Fused:
    """Return the crash table joined to the sources, which are given by role."""
    events = Events.read(sources["crashes"], crashes, settings)
    links: list[Link] = []
    places = {"crashes": events.places}

    def traffic(windows: Sequence[Traffic]) -> list[Link]:
        with Archive.open(sources["traffic"], windows[0]) as archive:
            return list(map(TrafficLinker.of(events, detectors, archive).link, windows))

    def rejoined(windows: Sequence[Traffic]) -> list[pd.DataFrame]:
        return (
            [link.columns.set_axis(crashes.index) for link in traffic(windows)] if windows else []
        )

    with progress.task("Joining the sources to the crashes"):
        if settings.traffic:
            detectors = Sites.read(sources["detectors"], settings.detectors)
            places["detectors"] = detectors.places
            links += traffic([settings.traffic])
        if settings.weather:
            stations = Sites.read(sources["stations"], settings.stations)
            places["stations"] = stations.places
            links.append(link_weather(events, stations, sources["weather"], settings.weather))
        if settings.land_use:
            links.append(link_land_use(events.places, sources["land_use"], settings.land_use))
    if not links:
        raise DataError("There is nothing to join. Give traffic, weather or land_use.")
    counts = np.bincount(
        events.times.clock[events.times.fault != STAND_IN].dropna().minute, minlength=60
    )
    minutes = pd.DataFrame({"minute": np.arange(60), "n": counts})
    account = linkage.stacked([link.linkage for link in links])
    return Fused(_joined(crashes, links), account, minutes, places, settings.traffic, rejoined)


def _joined(crashes: pd.DataFrame, links: Sequence[Link]) -> pd.DataFrame:
    data = pd.concat([crashes, *(link.columns.set_axis(crashes.index) for link in links)], axis=1)
    twice = data.columns.map(lambda name: folded(str(name))).duplicated()
    if len(clashes := data.columns[crashes.shape[1] :][twice[crashes.shape[1] :]]):
        raise DataError(
            f"The join adds {listed(clashes)}, which the crash table or another source has "
            "already. Rename that column in one of them."
        )
    return data
