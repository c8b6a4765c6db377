"""The one coded frame that a study's analyses are given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from crashstats.analyses.fuse import FuseResult
from crashstats.core.design import Design, Survey
from crashstats.core.sample import as_factor, make_sample
from crashstats.data.headers import folded
from crashstats.errors import StudyError
from crashstats.present.exhibits import Labels
from crashstats.results.frame import Frame
from crashstats.study.coding import coding_frame, column_of, naming, recode_predictors
from crashstats.study.context import Context
from crashstats.study.loading import Steps, read_inputs
from crashstats.study.outcome import blank_rows, outcome_classes
from crashstats.study.schema import Outcome, Study, Variable


@dataclass(frozen=True)
class Dataset:
    """`data` has the coded outcome and variables, the design's columns, and any other column that
    an analysis names, as it was read. `rows` has every column as it was read, under the same index.
    """

    study: Study
    data: pd.DataFrame
    rows: pd.DataFrame
    variables: Mapping[str, Variable]
    design: Design | None
    steps: Steps
    fusion: FuseResult | None = None
    joined: Mapping[str, Frame] = field(default_factory=dict)

    @property
    def outcome(self) -> str | None:
        return self.study.outcome.column if self.study.outcome else None

    @cached_property
    def classes(self) -> list[str]:
        assert self.outcome is not None
        with naming(self.steps.source):
            return make_sample(self.data, self.outcome, []).classes

    @property
    def event(self) -> str | None:
        """The second of two classes, unless that would be a guess."""
        spec = self.study.outcome
        if spec is None or (spec.event is None and spec.classes is None and self.study.needs_event):
            return None
        return self.classes[1] if len(self.classes) == 2 else None

    @cached_property
    def labels(self) -> Labels:
        names = {name: spec.label or name for name, spec in self.variables.items()}
        units = {name: spec.unit for name, spec in self.variables.items() if spec.unit}
        if (outcome := self.study.outcome) is None:
            return Labels("", names, units)
        label = outcome.label or outcome.column
        return Labels(label, {outcome.column: label} | names, units)

    def recoded(self, variables: Mapping[str, Variable], source: str) -> pd.DataFrame:
        """Return the same rows under another coding."""
        return recode_predictors(variables, self.rows, source).set_axis(self.data.index)

    def frames(self, with_classes: bool) -> dict[str, Frame]:
        """Return what every study stores about its data."""
        frames = {
            "exclusions": Frame(self.steps.frame, "Each step from the input's rows to the cases."),
            "variables": Frame(
                coding_frame(self.variables, self.data), "Each variable's label, levels and codes."
            ),
            **self.joined,
        }
        if with_classes and self.outcome is not None:
            sample = make_sample(self.data, self.outcome, [], design=self.design)
            weights = np.bincount(sample.y, sample.weights)
            sizes = {
                "level": sample.classes,
                "n": np.bincount(sample.y),
                "share": weights / weights.sum(),
            }
            frames["outcome"] = Frame(
                pd.DataFrame(sizes), "The rows in each outcome class, and its weighted share."
            )
        return frames


def load(study: Study, context: Context, named: Collection[str] = ()) -> Dataset:
    """Return the study's cases, coded. Those of `named` that are other columns are kept too."""
    if study.fusion is not None:
        from crashstats.study.joined import load_joined

        return load_joined(study, context, named)
    return coded(study, *read_inputs(study, context), study.variables, named)


def coded(
    study: Study,
    cases: pd.DataFrame,
    steps: Steps,
    variables: Mapping[str, Variable],
    named: Collection[str],
) -> Dataset:
    """Return the cases that have an outcome, under the study file's names for their columns."""
    columns: dict[str, pd.Series] = {}
    if study.outcome is not None:
        columns[study.outcome.column], steps = _outcome(study.outcome, variables, cases, steps)
        known = columns[study.outcome.column].notna()
        if not known.all():
            steps = steps.leaving_out(cases[~known])
            cases, columns = cases[known], {name: c[known] for name, c in columns.items()}
    columns |= recode_predictors(variables, cases, steps.source).set_axis(cases.index).items()
    design = _design(study, cases, steps, columns)
    by_folded = {folded(name): name for name in cases.columns}
    taken = {folded(name): column for name, column in columns.items()}
    for name in named:
        if name not in columns and folded(name) in by_folded:
            columns[name] = taken.get(folded(name), cases[by_folded[folded(name)]])
    return Dataset(
        study, pd.DataFrame(columns, cases.index, copy=False), cases, variables, design, steps
    )


def _outcome(
    spec: Outcome, variables: Collection[str], cases: pd.DataFrame, steps: Steps
) -> tuple[pd.Series, Steps]:
    column = column_of(cases, spec.column, steps.source, "outcome")
    if any(column_of(cases, name, steps.source).name == column.name for name in variables):
        raise StudyError(f'"{column.name}" is the outcome, so it cannot also be a variable.')
    with naming(steps.source):
        classes = outcome_classes(column, spec)
    blank, known, n = blank_rows(column), classes.notna().to_numpy(), len(column)
    if kept := int((blank & known).sum()):
        taken = "as non-events" if spec.blank == "non-event" else "in their class"
        steps = steps.then(f"Blank outcome: {kept:,} rows kept {taken}", n)
    for step, out in (("Blank outcome", blank & ~known), ("Unknown outcome", ~blank & ~known)):
        if out.any():
            n -= int(out.sum())
            steps = steps.then(step, n)
    return as_factor(classes).cat.as_ordered() if spec.ordered else classes, steps


def _design(
    study: Study, cases: pd.DataFrame, steps: Steps, columns: dict[str, pd.Series]
) -> Design | None:
    """Return the design of the whole sample, and add its columns, as read, to `columns`."""
    if study.design is None or not study.design.is_survey:
        return None
    keys = study.design.model_dump()
    keys["counts"] = False  # the rows are cases by now
    names: dict[str, str] = {}
    for role in ("weights", "strata", "clusters"):
        if (name := keys[role]) is not None:
            column = column_of(cases, name, steps.source, "design column")
            keys[role] = names.setdefault(
                column.name, f"{name} (design)" if name in study.variables else name
            )
            columns[keys[role]] = column
    design = Design(**keys)
    for part in steps.excluded:
        design = design.leaving_out(part[part.columns.intersection(names)].rename(columns=names))
    with naming(steps.source):
        Survey.resolve(design, pd.DataFrame(columns))
    return design
