"""Traffic before a crash, from the nearest detector that has readings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from crashstats.errors import DataError
from crashstats.fusion import linkage
from crashstats.fusion.archive import Archive
from crashstats.fusion.candidates import Candidates
from crashstats.fusion.clocks import MINUTE, NO_TIME, require_shared_period
from crashstats.fusion.crashes import Events
from crashstats.fusion.linkage import Link, counted, first_reason
from crashstats.fusion.places import require_nearby
from crashstats.fusion.settings import Traffic
from crashstats.fusion.sites import Sites
from crashstats.fusion.windows import clock_pieces, pre_crash_window

_READINGS_A_PASS = 4_000_000  # bounds memory: more than this in the windows takes another pass
_FEW_CONFLICTS = 10
MEASURES = ("mean_speed", "speed_sd", "flow", "log_flow", "heavy_pct")
_HEADWAYS = 5  # a record is taken to run this many mean gaps beyond its first and last vehicles


@dataclass(frozen=True)
class TrafficLinker:
    """An open archive, ready to be joined under any buffer and window.

    `survey` is the archive's, for the detectors that have a position and times, with their `post`
    and the times at which their record `opens` and `closes`.
    """

    crashes: Events
    detectors: Sites
    archive: Archive
    candidates: Candidates
    survey: pd.DataFrame
    unused: pd.DataFrame

    @classmethod
    def of(cls, crashes: Events, detectors: Sites, archive: Archive) -> Self:
        reach_m, source = archive.keys.max_distance_m, archive.source
        require_nearby(crashes.places, detectors.places, detectors.source, reach_m)
        survey = archive.survey.to_pandas(integer_object_nulls=True)
        site = detectors.positions(survey.detector, source)
        rows = {
            linkage.UNPLACED: survey.n[site < 0].sum(),
            NO_TIME: (survey.n - survey.timed)[site >= 0].sum(),
        }
        usable = (site >= 0) & (survey.timed > 0)
        if not usable.any():
            raise DataError(f"{source} has no time for any reading from a known detector.")
        site, survey = site[usable], survey[usable].astype({"first": int, "last": int})
        require_shared_period(
            crashes.times.period, (survey["first"].min(), survey["last"].max()), source
        )
        candidates = Candidates.of(crashes, detectors, site)
        silent = ~np.isin(np.arange(len(detectors.ids)), site)
        idle = first_reason(detectors.places.fault, (silent, "No readings at all"))
        unused = linkage.stacked(
            [counted("traffic", "readings", rows), counted("traffic", "detectors", idle)]
        )
        survey = survey.assign(post=candidates.post_of[site], row=survey.index)
        slack = _HEADWAYS * (survey["last"] - survey["first"]) / (survey.timed - 1)
        slack = np.inf if archive.keys.interval_min else slack.where(slack > 0, np.inf)
        survey = survey.assign(opens=survey["first"] - slack, closes=survey["last"] + slack)
        return cls(crashes, detectors, archive, candidates, survey, unused)

    def link(self, keys: Traffic) -> Link:
        """Return each crash's detector, its distance, and the measures that the source can give."""
        crashes, everyone = self.crashes, pd.RangeIndex(len(self.crashes))
        pieces = clock_pieces(*pre_crash_window(crashes.times.instant, keys), self.archive.zone)
        covered = (pieces.high > self.survey["first"].min()) & (
            pieces.low <= self.survey["last"].max()
        )
        cut_short = _beyond(pieces, self.survey.opens.min(), self.survey.closes.max())
        placed = crashes.places.fault == ""
        nearest = self.candidates.ranked(placed, range(1, 3), keys.max_distance_m)
        tied = everyone.isin(nearest.crash[nearest.duplicated(["crash", "distance_m"])])
        on_route = " on its road and direction" if crashes.route.shape[1] else ""
        reasons = first_reason(
            crashes.places.fault,
            crashes.times.fault,
            (
                ~everyone.isin(nearest.crash),
                f"No detector{on_route} within {keys.max_distance_m:,g} m",
            ),
            (
                tied & (crashes.route.to_numpy(str) == "").any(axis=1),
                "Blank road or direction, and two detectors equally near",
            ),
            (
                ~everyone.isin(pieces.crash[covered]) | everyone.isin(pieces.crash[cut_short]),
                "Outside the period of the readings",
            ),
            (
                everyone.isin(pieces.crash[pieces.repeated]),
                "Window in the hour that repeats when clocks go back",
            ),
        )
        sums, repeats = self._nearest_with_readings(reasons == linkage.MATCHED, pieces, keys)
        reasons[(reasons == linkage.MATCHED) & ~everyone.isin(sums.index)] = (
            "No detector in reach has readings in the window"
        )
        columns = _measures(sums, keys)
        columns.insert(0, "detector", self.detectors.ids[sums.post])
        columns.insert(1, "distance_m", sums.distance_m)
        columns = columns.reindex(everyone).assign(traffic_status=pd.array(reasons, "str"))
        parts = [counted("traffic", "crashes", reasons), counted("traffic", "readings", repeats)]
        return Link(columns, linkage.stacked([*parts, self.unused]))

    def _nearest_with_readings(
        self, waiting: NDArray[np.bool_], pieces: pd.DataFrame, keys: Traffic
    ) -> tuple[pd.DataFrame, dict[str, int]]:
        """Try each crash's nearest post, and go farther only for those that are left."""
        found: list[pd.DataFrame] = []
        ranks = range(1, 2)
        while not found or len(self.candidates.ranked(waiting, ranks[:1], keys.max_distance_m)):
            tried = self._sums(
                self.candidates.ranked(waiting, ranks, keys.max_distance_m), pieces, keys
            )
            working = (tried.vehicles if keys.count or not keys.interval_min else tried.timed) > 0
            best = tried[working].sort_values(["distance_m", "post"]).drop_duplicates("crash")
            limit = tried.crash.map(best.set_index("crash").distance_m).fillna(np.inf)
            found.append(
                tried[tried.distance_m <= limit].assign(
                    best=lambda t, best=best: t.index.isin(best.index)
                )
            )
            waiting = waiting & ~np.isin(np.arange(len(waiting)), best.crash)
            ranks = range(ranks.stop, 8 * ranks.stop)
        seen = pd.concat(found, ignore_index=True)
        repeats = {
            f"{linkage.COPIES} (in crashes' windows)": (
                seen.rows - seen.kept - seen.conflicts
            ).sum(),
            f"{linkage.CONFLICTS} (in crashes' windows)": seen.conflicts.sum(),
        }
        if seen.conflicts.sum() > seen.kept.sum() + _FEW_CONFLICTS:
            raise DataError(
                f"{self.archive.source} mostly has several different readings for one detector and "
                "time. If they are lanes or directions, give each its own id, or sum them with sql."
            )
        return seen[seen.best].set_index("crash"), repeats

    def _sums(self, pairs: pd.DataFrame, pieces: pd.DataFrame, keys: Traffic) -> pd.DataFrame:
        """Return each pair of a crash and a post, with sums over the post's detectors."""
        windows = pairs.reset_index(names="pair").merge(self.survey, on="post")
        minutes = np.maximum((windows["last"] - windows["first"]) / MINUTE, keys.window_min)
        batch = (windows.timed / minutes * keys.window_min).cumsum() // _READINGS_A_PASS
        asked = windows[["pair", "crash", "row", "first", "last", "opens", "closes"]]
        asked = asked.assign(batch=batch).reset_index(names="window").merge(pieces)
        # One lane whose record starts or ends in the window would lower the whole post's flow.
        begun = asked.window[(asked.high > asked["first"]) & (asked.low <= asked["last"])]
        cut_short = _beyond(asked, asked.opens, asked.closes) & asked.window.isin(begun)
        asked = asked[~asked.pair.isin(asked.pair[cut_short])]
        parts = []
        for _, part in list(asked.groupby("batch")) or [(0, asked)]:
            table = pa.Table.from_pandas(part[["window", "quarter", "low", "high"]])
            ids = self.archive.survey["detector"].take(part.row.to_numpy())
            parts.append(self.archive.sums(table.append_column("detector", ids)))
        sums = pd.concat(parts)
        minutes = sums.readings * keys.interval_min if keys.interval_min else keys.window_min
        sums["flow"] = 60 * sums.vehicles / minutes
        return pairs.join(sums.groupby(windows.pair[sums.index].to_numpy()).sum())


def _beyond(pieces: pd.DataFrame, opens: pd.Series | float, closes: pd.Series | float) -> pd.Series:
    """Return the pieces that a record does not cover, in which its flow would come out too low."""
    return (pieces.low < opens) | (pieces.high > closes)


def _measures(sums: pd.DataFrame, keys: Traffic) -> pd.DataFrame:
    """Speeds are over vehicles, with n - 1 in the deviation. Flow is vehicles an hour."""
    single, measures = keys.interval_min is None, {}
    if keys.speed:
        measures["mean_speed"] = sums.speeds / sums.timed
    if keys.speed and (single or keys.speed_sd):
        spread = sums.spread.where(sums.spread > 1)
        variance = (sums.squares - sums.spread_speeds**2 / spread) / (spread - 1)
        measures["speed_sd"] = np.sqrt(variance.round(8).clip(lower=0))
    if single or keys.count:
        measures |= {"flow": sums.flow, "log_flow": np.log(sums.flow)}
    if keys.heavy:
        measures["heavy_pct"] = 100 * sums.heavies / sums.classed
    # Rounded, so that the order in which threads summed cannot reach a tree's splits.
    return pd.DataFrame(measures).round(6)
