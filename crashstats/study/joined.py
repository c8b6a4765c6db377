"""A study's cases, joined to its traffic, weather and land use, and coded."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from crashstats.analyses.fuse import FuseResult, fusion_result
from crashstats.data.headers import folded
from crashstats.errors import DataError
from crashstats.fusion.area import map_frames
from crashstats.fusion.clocks import TIME_FAULTS
from crashstats.fusion.fuse import Fused, fuse
from crashstats.fusion.land_use import share_columns
from crashstats.fusion.settings import Fusion, Traffic
from crashstats.fusion.source import Source, time_needs
from crashstats.results.frame import Frame
from crashstats.study.coding import recode_predictors
from crashstats.study.context import Context
from crashstats.study.dataset import Dataset, coded
from crashstats.study.loading import Steps, read_inputs
from crashstats.study.schema import Study, Variable

TRAFFIC = {
    "mean_speed": Variable(label="Mean speed"),
    "speed_sd": Variable(label="SD of speed"),
    "flow": Variable(label="Flow", unit="vehicles/h"),
    "log_flow": Variable(label="Log of hourly flow"),
    "heavy_pct": Variable(label="Heavy vehicles", unit="%"),
}


def load_joined(study: Study, context: Context, named: Collection[str]) -> Dataset:
    assert study.fusion is not None
    settings, names = _reaching(study.fusion, study.within_m), study.fusion.inputs
    others, needs = (
        set(study.inputs) - {names["crashes"]},
        time_needs(settings.crashes, events=True),
    )
    crashes, steps = read_inputs(study, context, ignore=others, needs=needs)
    sources = {role: Source(n, study.inputs[n], context.files[n]) for role, n in names.items()}
    fused = fuse(crashes, sources, settings)
    cases, steps = _within(fused, steps, study.within_m) if study.within_m else (fused.data, steps)
    dataset = coded(study, cases, steps, _labelled(study.variables, settings), named)
    fusion = fusion_result(_recoding(fused, dataset))
    return replace(dataset, fusion=fusion, joined=_frames(fusion, dataset.data.index.to_numpy()))


def _reaching(fusion: Fusion, within_m: int | None) -> Fusion:
    if fusion.traffic is None or (within_m or 0) <= fusion.traffic.max_distance_m:
        return fusion
    return fusion.model_copy(
        update={"traffic": fusion.traffic.model_copy(update={"max_distance_m": within_m})}
    )


def _within(fused: Fused, steps: Steps, metres: int) -> tuple[pd.DataFrame, Steps]:
    """Return the crashes that have traffic from a detector that near."""
    data, status = fused.data, fused.data["traffic_status"]
    near = data["distance_m"] <= metres
    if not near.any():
        reasons = "; ".join(f"{reason}: {n:,}" for reason, n in status.value_counts().items())
        raise DataError(f"No crash has traffic from a detector within {metres:,} m. {reasons}.")
    usable = (fused.places["crashes"].fault == "") & ~status.isin(TIME_FAULTS)
    if not usable.all():
        steps = steps.then("No usable coordinates or time", int(usable.sum()))
    steps = steps.then(f"No traffic from a detector within {metres:,} m", int(near.sum()))
    return data[near], steps.leaving_out(data[~near])


def _recoding(fused: Fused, dataset: Dataset) -> Fused:
    """Return the fusion, whose traffic under other windows is coded as the study's own is."""
    specs = {name: spec for name, spec in dataset.variables.items() if folded(name) in TRAFFIC}

    def rejoined(windows: Sequence[Traffic]) -> list[pd.DataFrame]:
        return [
            recode_predictors(specs, columns, "The joined traffic").assign(
                distance_m=columns["distance_m"]
            )
            for columns in fused.rejoined(windows)
        ]

    return replace(fused, rejoined=rejoined)


def _frames(fusion: FuseResult, analysed: np.ndarray) -> dict[str, Frame]:
    frames = {
        "linkage": Frame(
            fusion.linkage(),
            "How many crashes matched each source, why the others did not, and rows left out.",
        ),
        "minutes": Frame(fusion.minutes(), "The crashes recorded at each minute of the hour."),
        "joined": Frame(
            fusion.fused.data, "Every crash, with what was joined to it.", private=True
        ),
    }
    places = fusion.fused.places
    if len(places) > 1:
        area = map_frames(places, analysed[places["crashes"].fault[analysed] == ""])
        frames["map_cells"] = Frame(
            area["map_cells"], "The analysed crashes in each cell of a grid that has five or more."
        )
        frames["map_sites"] = Frame(
            area["map_sites"], "The detectors and weather stations, on the same grid."
        )
    return frames


def _labelled(variables: dict[str, Variable], fusion: Fusion) -> dict[str, Variable]:
    """Return the variables, with a label and unit for the joined ones where the file has none."""
    known = TRAFFIC | _land_variables(fusion)
    return {
        name: known.get(name, spec).model_copy(update={k: v for k, v in spec if v})
        for name, spec in variables.items()
    }


def _land_variables(fusion: Fusion) -> dict[str, Variable]:
    if fusion.land_use is None:
        return {}
    shares = share_columns(fusion.land_use).items()
    return {"land_use": Variable(label="Land use")} | {
        column: Variable(label=f"{name} share", unit="%") for column, name in shares
    }
