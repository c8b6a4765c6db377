"""The same join in pandas, with no loop: running sums, read off at both ends of each window.

It trusts its input. It looks for no repeated or impossible reading and no silent detector, and it
relies on the records being in time order.
"""

from time import perf_counter

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

start = perf_counter()
crashes, detectors = pd.read_parquet("crashes.parquet"), pd.read_parquet("detectors.parquet")
nearest = KDTree(detectors[["x", "y"]]).query(crashes[["x", "y"]])[1]
crashes["detector"] = detectors["id"].to_numpy(np.int32)[nearest]
crashes = crashes.sort_values("time")

traffic = pd.read_parquet("traffic").assign(n=1, square=lambda rows: rows["speed"] ** 2)
summed = ["n", "speed", "square", "heavy"]
traffic[summed] = traffic.groupby("detector")[summed].cumsum()


def sums_before(minutes: int) -> pd.DataFrame:
    edges = crashes.assign(time=crashes["time"] - np.timedelta64(minutes, "m"))
    found = pd.merge_asof(edges, traffic, on="time", by="detector", allow_exact_matches=False)
    return found[summed].fillna(0).set_axis(crashes.index)


window = sums_before(15) - sums_before(45)
joined = crashes.assign(
    mean_speed=window.speed / window.n,
    speed_sd=np.sqrt((window.square - window.speed**2 / window.n) / (window.n - 1)),
    log_flow=np.log(2 * window.n),
    heavy_pct=100 * window.heavy / window.n,
).sort_index()
print(perf_counter() - start)
joined.to_parquet("joined.parquet")
