"""The detectors that may serve each crash, nearest first."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from crashstats.errors import DataError, listed
from crashstats.fusion.crashes import Events
from crashstats.fusion.places import Floats
from crashstats.fusion.sites import Sites

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Candidates:
    """Detectors at one position, road and direction, such as a road's lanes, are one `post`.

    A post is numbered as its first detector. `routes` has, for each road and direction among the
    crashes, those crashes and the posts that suit them. A blank on either side suits all.
    """

    post_of: Rows
    crashes: Floats
    routes: list[tuple[Rows, Rows, KDTree]]

    @classmethod
    def of(cls, crashes: Events, detectors: Sites, working: Rows) -> Self:
        keys = list(crashes.route.columns)
        if keys != list(detectors.route.columns):
            raise DataError(
                "Name road, and likewise direction, for both the crashes and the detectors, or "
                "for neither."
            )
        places = detectors.route.assign(lon=detectors.places.lon, lat=detectors.places.lat)
        group = places.groupby(list(places.columns), dropna=False).ngroup().to_numpy()
        post_of = np.unique(group, return_index=True)[1][group]
        posts = np.unique(post_of[working])
        offered, wanted = detectors.route.to_numpy(str)[posts], crashes.route.to_numpy(str)
        routes = []
        for rows in crashes.route.groupby(keys or np.zeros(len(crashes))).indices.values():
            route = wanted[rows[0]]
            if len(
                suited := posts[((offered == route) | (offered == "") | (route == "")).all(axis=1)]
            ):
                routes.append((rows, suited, KDTree(detectors.places.xyz[suited])))
        if not routes:
            ours, theirs = (sorted({" ".join(r) for r in side}) for side in (wanted, offered))
            raise DataError(
                f"{detectors.source} is on {listed(theirs, 4)}, and the crashes on "
                f"{listed(ours, 4)}. None is in both. Spell roads and directions alike."
            )
        return cls(post_of, crashes.places.xyz, routes)

    def ranked(self, among: NDArray[np.bool_], ranks: range, reach_m: float) -> pd.DataFrame:
        """Return `crash`, `post` and `distance_m` for the posts of those ranks (1 is nearest)."""
        parts = []
        for rows, posts, tree in self.routes:
            rows = rows[among[rows]]
            orders = list(ranks[: max(1, len(posts) - ranks.start + 1)])
            metres, index = tree.query(self.crashes[rows], orders, distance_upper_bound=reach_m + 1)
            metres = metres.round(3)
            row, rank = np.nonzero(metres <= reach_m)
            parts.append((rows[row], posts[index[row, rank]], metres[row, rank]))
        columns = (np.concatenate(part) for part in zip(*parts, strict=True))
        return pd.DataFrame(dict(zip(("crash", "post", "distance_m"), columns, strict=True)))
