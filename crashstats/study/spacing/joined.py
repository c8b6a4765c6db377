"""The study's crashes, joined to their sources and recoded."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from crashstats.core.design import Floats, Integers
from crashstats.data.headers import folded
from crashstats.errors import DataError
from crashstats.fusion.clocks import TIME_FAULTS
from crashstats.fusion.fuse import Fused, fuse
from crashstats.fusion.land_use import share_columns
from crashstats.fusion.settings import Fusion, Traffic
from crashstats.fusion.source import Source, time_needs
from crashstats.fusion.windows import window_minutes
from crashstats.study.context import Context
from crashstats.study.loading import Loaded, read_inputs, recode
from crashstats.study.schema import Variable
from crashstats.study.spacing.schema import SpacingStudy

_ROW = "row of the fusion"
TRAFFIC = {
    "mean_speed": Variable(label="Mean speed"),
    "speed_sd": Variable(label="SD of speed"),
    "flow": Variable(label="Flow", unit="vehicles/h"),
    "log_flow": Variable(label="Log of hourly flow"),
    "heavy_pct": Variable(label="Heavy vehicles", unit="%"),
}


@dataclass(frozen=True)
class Joined:
    """`windows` has the study's own traffic settings, then those of `fused.variants`."""

    fused: Fused
    loaded: Loaded
    windows: list[Traffic]

    @property
    def rows(self) -> Integers:
        """Each analysed crash's row in the fusion."""
        return np.asarray(self.loaded.rows[_ROW])

    @property
    def distance_m(self) -> Floats:
        return np.asarray(self.loaded.rows["distance_m"])


def join(study: SpacingStudy, context: Context) -> Joined:
    """Return the crashes that have traffic from a detector within the widest spacing."""
    names, widest = study.fusion.inputs, study.spacings_m[-1]
    others, needs = (
        set(study.inputs) - {names["crashes"]},
        time_needs(study.fusion.crashes, events=True),
    )
    frame, steps = read_inputs(study, context, ignore=others, needs=needs)
    sources = {r: Source(n, study.inputs[n], context.files[n]) for r, n in names.items()}
    windows = _windows(study)
    settings = study.fusion.model_copy(update={"traffic": windows[0]})
    fused = fuse(frame, sources, settings, windows[1:])
    data = fused.data.assign(**{_ROW: np.arange(len(frame))})
    near = data["distance_m"] <= widest
    if not near.any():
        reasons = "; ".join(f"{k}: {n:,}" for k, n in data["traffic_status"].value_counts().items())
        raise DataError(f"No crash has traffic from a detector within {widest:,} m. {reasons}.")
    usable = (fused.places["crashes"].fault == "") & ~data["traffic_status"].isin(TIME_FAULTS)
    if not usable.all():
        steps = steps.then("No usable coordinates or time", int(usable.sum()))
    steps = steps.then(f"No traffic from a detector within {widest:,} m", int(near.sum()))
    steps = replace(steps, excluded=(*steps.excluded, data[~near]))
    labelled = study.model_copy(update={"variables": _labelled(study)})
    return Joined(fused, recode(labelled, data[near].reset_index(drop=True), steps), windows)


def traffic_variables(study: SpacingStudy) -> list[str]:
    return [name for name in study.variables if folded(name) in TRAFFIC]


def _windows(study: SpacingStudy) -> list[Traffic]:
    """Return the distinct windows: with hourly data, one of 15 minutes is one of 60."""
    assert study.fusion.traffic is not None
    reach = max(study.fusion.traffic.max_distance_m, study.spacings_m[-1])
    changes = chain(
        [{}],
        ({"buffer_min": minutes} for minutes in study.sensitivity.buffers_min),
        ({"window_min": minutes} for minutes in study.sensitivity.windows_min),
    )
    distinct: dict[tuple[float, float], Traffic] = {}
    for change in changes:
        keys = study.fusion.traffic.model_copy(update={"max_distance_m": reach, **change})
        distinct.setdefault((keys.buffer_min, window_minutes(keys)), keys)
    return list(distinct.values())


def _labelled(study: SpacingStudy) -> dict[str, Variable]:
    """Return the variables, with a label and unit for the joined ones where the file has none."""
    known = TRAFFIC | _land_variables(study.fusion)
    return {
        name: known.get(name, spec).model_copy(update={k: v for k, v in spec if v})
        for name, spec in study.variables.items()
    }


def _land_variables(fusion: Fusion) -> dict[str, Variable]:
    if fusion.land_use is None:
        return {}
    shares = share_columns(fusion.land_use).items()
    return {"land_use": Variable(label="Land use")} | {
        column: Variable(label=f"{name} share", unit="%") for column, name in shares
    }
