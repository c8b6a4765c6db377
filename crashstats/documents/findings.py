"""A study's stored results, as a report sees them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import pandas as pd

from crashstats.analyses.result import Tabulated
from crashstats.errors import RenderError, listed, suggestion
from crashstats.present.exhibits import Labels
from crashstats.results.manifest import AnalysisRecord, Manifest
from crashstats.study.schema import Study
from crashstats.study.stored import stored_results

S = TypeVar("S", bound=Study, covariant=True)


@dataclass(frozen=True)
class Findings(Generic[S]):  # noqa: UP046  (a dataclass's own parameter is never covariant)
    """`study` is the study file with its defaults filled in.

    `stored` means that the inputs were not at hand, so the frames were not recomputed.
    """

    study: S
    manifest: Manifest
    frames: Mapping[str, pd.DataFrame]
    stored: bool = False

    @classmethod
    def of(
        cls,
        study: Any,
        manifest: Manifest,
        frames: Mapping[str, pd.DataFrame],
        stored: bool = False,
    ) -> Self:
        """Return the findings of stored frames, in any format."""
        if study.kind is not None and not manifest.analyses:
            from crashstats.study.format_1 import migrated

            frames = migrated(frames, study)
        return cls(study, manifest, frames, stored)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.frames:
            raise RenderError(f'There is no frame "{name}". {suggestion(name, self.frames)}')
        return self.frames[name]

    def rows(self, name: str, /, **where: object) -> pd.DataFrame:
        """Return the rows of a frame whose columns have the given values."""
        frame = self[name]
        for column, value in where.items():
            if column not in frame:
                raise RenderError(
                    f'"{name}" has no column "{column}". {suggestion(column, frame.columns)}'
                )
            frame = frame[frame[column] == (str(value) if frame[column].dtype == "str" else value)]
        return frame

    def row(self, name: str, /, **where: object) -> dict[str, Any]:
        """Return the one row of a frame whose columns have the given values."""
        found = self.rows(name, **where)
        if found.empty:
            raise RenderError(self._why_no_row(name, where))
        if len(found) > 1:
            apart = [c for c in found.select_dtypes(exclude="float") if found[c].nunique() > 1]
            raise RenderError(
                f"{len(found)} rows of {name}.csv match, and one is needed. They differ in "
                f"{listed(apart, 4)}."
            )
        return dict(found.to_dict("records")[0])

    def _why_no_row(self, name: str, where: Mapping[str, object]) -> str:
        """Name the first condition that leaves no row, with the values that would."""
        met: dict[str, object] = {}
        for column, value in where.items():
            if self.rows(name, **met, **{column: value}).empty:
                hint = suggestion(value, self.rows(name, **met)[column].dropna().unique())
                return f'No such row of {name}.csv has {column}="{value}". {hint}'
            met[column] = value
        return f"{name}.csv has no rows."

    def results(self, name: str) -> dict[str, Tabulated]:
        """Return an analysis's result from its frames, or one for each if it has no layout."""
        records = [record for record in self.manifest.analyses if record.name == name]
        if not records:  # format 1 has none
            records = [AnalysisRecord(name, "", "", {"": name})]
        meanings = {resource.name: resource.meaning for resource in self.manifest.resources}
        return stored_results(records[0], self.frames, self.labels, meanings)

    def result(self, name: str) -> Tabulated | dict[str, Tabulated]:
        results = self.results(name)
        return results[name] if list(results) == [name] else results

    @cached_property
    def labels(self) -> Labels:
        outcome = self.study.outcome
        label = "" if outcome is None else outcome.label or outcome.column
        if "variables" not in self.frames:
            return Labels(label)
        variables = self["variables"].drop_duplicates("variable").set_index("variable")
        names, units, groups = (variables[c].dropna().to_dict() for c in ("label", "unit", "group"))
        return Labels(label, names, units, groups)
