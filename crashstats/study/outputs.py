"""What a study stores of an analysis's result: its frames, and a record of how to show them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import getdoc
from typing import Any

import pandas as pd

from crashstats.analyses.result import PLAIN, TIDY, Result
from crashstats.errors import StudyError
from crashstats.present.exhibits import SUBGROUP, Labels
from crashstats.results.frame import Frame
from crashstats.results.manifest import FRAME_NAME, AnalysisRecord
from crashstats.study.calls import Call


@dataclass(frozen=True)
class Output:
    record: AnalysisRecord
    frames: dict[str, Frame]


def output_of(
    call: Call, result: Any, aliases: Mapping[str, str], usual: Labels | None, doc: str | None
) -> Output:
    """A frame that another analysis stores, under one of the `aliases`, is not stored twice.

    `doc` is the docstring of the function that was called.
    """
    names, frames = {}, {}
    for part, make in _parts(call, result).items():
        names[part] = call.name if part == TIDY else aliases.get(part, call.prefix + part)
        if not FRAME_NAME.fullmatch(names[part]):
            raise StudyError(f'"{part}" cannot name a frame. Use letters, digits and underscores.')
        if part not in aliases:
            frames[names[part]] = _frame(call, part, make, doc)
    if not isinstance(result, Result):
        subgroup = {SUBGROUP: where} if (where := call.given.get("where")) else {}
        return Output(AnalysisRecord(call.name, call.use, PLAIN.name, names, {}, subgroup), frames)
    usual, own = usual or Labels(), result.labels
    labels = {name: label for name, label in own.variables.items() if label != usual.name(name)}
    outcome = own.outcome if own.outcome != usual.outcome else None
    shown = result.view.name, names, dict(result.options), labels, outcome
    return Output(AnalysisRecord(call.name, call.use, *shown), frames)


def _parts(call: Call, result: Any) -> Mapping[str, Callable[[], Any]]:
    if isinstance(result, Result):
        return result.frames()
    if result is None and call.function is not None:  # a method with nothing to give
        return {}
    parts = result if isinstance(result, Mapping) else {TIDY: result}
    return {
        TIDY if part in ("tidy", call.name) else str(part): (lambda value=value: value)
        for part, value in parts.items()
    }


def _frame(call: Call, part: str, make: Callable[[], Any], doc: str | None) -> Frame:
    made = make()
    if isinstance(made, Frame):
        return made
    data = made.tidy() if isinstance(made, Result) else made
    if not isinstance(data, pd.DataFrame | pd.Series):
        raise StudyError(
            f"{call.use} gave {type(made).__name__}, and should give a DataFrame or a dict of them."
        )
    makers = [make, call.function] if part == TIDY else [make]
    is_private = any(getattr(maker, "case_by_case", False) for maker in makers)
    return Frame(
        _flat(data), _meaning(call, part, doc if part == TIDY else getdoc(make)), is_private
    )


def _flat(data: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """An index that holds more than row numbers, as after `groupby`, becomes columns."""
    frame = data.to_frame(data.name or "value") if isinstance(data, pd.Series) else data
    is_numbering = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    frame = frame.reset_index(drop=is_numbering)
    names = ["_".join(filter(None, map(str, c))) if isinstance(c, tuple) else str(c) for c in frame]
    return frame.set_axis(names, axis=1)


def _meaning(call: Call, part: str, doc: str | None) -> str:
    """Return the first line of the docstring, which reads "Return what the frame holds"."""
    first = (doc or "").partition("\n")[0]
    if first.startswith("Return "):
        return first[7].upper() + first[8:]
    name = call.name if part == TIDY else call.prefix + part
    return f"{name.replace('_', ' ').capitalize()}."
