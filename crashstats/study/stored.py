"""An analysis's result, made again from its stored frames. It has its table, and no model."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

import pandas as pd

from crashstats.analyses.result import PLAIN, TIDY, VIEWS, Tabulated
from crashstats.catalogue import analysis_modules
from crashstats.present.exhibits import Labels
from crashstats.results.manifest import AnalysisRecord


def stored_results(
    record: AnalysisRecord,
    frames: Mapping[str, pd.DataFrame],
    labels: Labels,
    meanings: Mapping[str, str],
) -> dict[str, Tabulated]:
    """Return it by its name; or, if it is only frames with no layout, each of them by theirs."""
    parts = {part: frames[name] for part, name in record.frames.items() if name in frames}
    if record.view not in VIEWS:
        for module in set(analysis_modules().values()):
            import_module(module)
    names = {**labels.variables, **record.labels}
    labels = replace(labels, outcome=record.outcome or labels.outcome, variables=names)
    with suppress(KeyError):
        if (view := VIEWS[record.view]) is not PLAIN or record.options:
            return {
                record.name: Tabulated(
                    parts.pop(TIDY), parts, view=view, labels=labels, options=record.options
                )
            }
    return {
        name: Tabulated(
            frame,
            view=PLAIN,
            labels=labels,
            options={"caption": meanings[name].rstrip(".")},
        )
        for name, frame in ((record.frames[part], frame) for part, frame in parts.items())
    }
