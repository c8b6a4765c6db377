"""A check that readings come at the step that was stated, on which every flow rests."""

import duckdb
import numpy as np
import pyarrow as pa

from crashstats.errors import DataError
from crashstats.fusion.clocks import MINUTE
from crashstats.fusion.settings import Traffic
from crashstats.fusion.source import Source

_FEWEST_GAPS = 5
_MOST_RHYTHMS = 8
_MOST_SECONDS = 3  # of the minute, at which aggregates of 20 s or more can be stamped
_TIMES = """
select detector, t, count(*) as rows
from "fusion readings" semi join "fusion checked" using (detector)
where t is not null group by all order by all
"""


def check_steps(
    connection: duckdb.DuckDBPyConnection, survey: pa.Table, source: Source, keys: Traffic
) -> None:
    """Raise if a detector's readings come at a regular step other than the stated one.

    Only the busiest detector of each rhythm is read: see `Archive.survey`.
    """
    detectors = survey.select(["timed", "marks"]).to_pandas(integer_object_nulls=True).dropna()
    detectors["rhythm"] = np.bitwise_count(detectors["marks"].to_numpy(np.int64))
    checked = detectors.sort_values("timed", ascending=False).drop_duplicates("rhythm")
    if keys.interval_min is None:
        checked = checked[checked["rhythm"] <= _MOST_SECONDS]
    if checked.empty:
        return
    connection.register("fusion checked", survey.take(checked.index[:_MOST_RHYTHMS].to_numpy()))
    for name, own in connection.sql(_TIMES).df().groupby("detector"):
        gaps, rows = np.diff(own["t"]) / MINUTE, own["rows"]
        if len(gaps) < _FEWEST_GAPS or np.isclose(gaps, np.median(gaps), rtol=0.05).mean() <= 0.75:
            continue
        step, stated = np.median(gaps), keys.step_min or keys.interval_min
        # Single vehicles timed to the minute are regular too, but their number a minute varies.
        if abs(step / stated - 1) > 0.1 if stated else (rows == rows.median()).mean() > 0.9:
            found = f"not {stated:g}" if stated else "as no single vehicles are"
            raise DataError(
                f'{source}: at "{name}", readings are {step:g} minutes apart, {found}. '
                "Set interval_min to the length of one reading, with stamp and count. If each "
                "reading is a sample of a longer step, set step_min too."
            )
