"""From a study's input files to its sample, with an account of every row."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from crashstats.core.design import Design, Survey
from crashstats.core.sample import Sample, as_factor, make_sample, typed_predictors
from crashstats.data import recode as recoding
from crashstats.data.columns import Needs
from crashstats.data.headers import find_column, folded
from crashstats.data.nhtsa import merge_nhtsa
from crashstats.data.reader import read_files
from crashstats.data.search import main_files
from crashstats.data.steps import add_step, first_step, join_step
from crashstats.errors import DataError, StudyError, listed
from crashstats.study.classification import classification
from crashstats.study.context import Context
from crashstats.study.outcome import blank_rows, check_event_is_clear, outcome_classes
from crashstats.study.schema import BaseStudy, Study, Variable


@dataclass(frozen=True)
class Steps:
    """The exclusion frame so far, the files' name for messages, and the rows that were excluded.

    Those rows are kept so that a survey design stays whole.
    """

    frame: pd.DataFrame
    source: str
    excluded: tuple[pd.DataFrame, ...] = ()

    def then(self, step: str, n: int) -> "Steps":
        """Return these steps and one more, which leaves `n` rows."""
        return replace(self, frame=add_step(self.frame, step, n))


@dataclass(frozen=True)
class Loaded:
    """The sample, its raw `rows`, the `exclusions` before it, and the coding of its `variables`."""

    sample: Sample
    rows: pd.DataFrame
    exclusions: pd.DataFrame
    variables: pd.DataFrame


def load(study: Study, context: Context) -> Loaded:
    return recode(study, *read_inputs(study, context))


def read_inputs(
    study: Study, context: Context, *, ignore: Collection[str] = (), needs: Needs | None = None
) -> tuple[pd.DataFrame, Steps]:
    """Return the study's table of cases, after its SQL and its exclusions.

    Only the inputs that `sql` names are read. Without `sql`, there must be one beside `ignore`.
    """
    names = [name for name in study.inputs if name not in ignore]
    queries = [study.sql or "", *(exclusion.where for exclusion in study.exclude)]
    needs = replace(needs or Needs(), sql=folded(" ".join(queries)))
    if study.sql is not None:
        from crashstats.data.sql import inputs_named

        source = f"The sql of {context.name}.yml"
        used = inputs_named(study.sql, list(study.inputs), source)
        frame, steps = _queried(
            study.sql, {n: _read(n, study, context, needs) for n in used}, source
        )
    elif len(names) == 1:
        frame, steps = _read(names[0], study, context, needs)
    else:
        raise StudyError(
            f"{context.name}.yml has the inputs {listed(study.inputs)}, but no `sql`. Add a "
            "query that says which holds the cases, or that joins them to one row a case."
        )
    return _excluded(study, frame, steps)


def read_input(name: str, study: BaseStudy, context: Context) -> pd.DataFrame:
    """Return one input: its files stacked, and its own SQL applied."""
    return _read(name, study, context, Needs())[0]


def recode(study: Study, frame: pd.DataFrame, steps: Steps) -> Loaded:
    """Return the rows that have an outcome, as a sample under the study file's column names."""
    column = _column(frame, study.outcome.column, steps.source, "outcome")
    if any(_column(frame, name, steps.source).name == column.name for name in study.variables):
        raise StudyError(f'"{column.name}" is the outcome, so it cannot also be a variable.')
    with _naming(steps.source):
        classes = outcome_classes(column, study.outcome).rename(study.outcome.column)
    known = classes.notna().to_numpy()
    steps = _outcome_steps(study, steps, blank_rows(column), known)
    rows = (frame if known.all() else frame[known]).reset_index(drop=True)
    predictors = recode_predictors(study.variables, rows, steps.source)
    with _naming(steps.source):
        outcome = make_sample(classes[known].to_frame(), study.outcome.column, []).outcome
        if study.kind != "responsibility":
            check_event_is_clear(list(outcome.cat.categories), study.outcome)
    survey = _survey(study, rows, [frame[~known], *steps.excluded], steps.source)
    sample = Sample(predictors, outcome, survey)
    return Loaded(sample, rows, steps.frame, classification(study.variables, predictors))


def recode_predictors(
    variables: Mapping[str, Variable], frame: pd.DataFrame, source: str
) -> pd.DataFrame:
    """Return the variables as factors and floats, as `Sample.predictors` holds them."""
    columns = {name: _column(frame, name, source) for name in variables}
    with _naming(source):
        recoded = {name: _recoded(columns[name], spec) for name, spec in variables.items()}
        return typed_predictors(pd.DataFrame(recoded, copy=False), list(variables))


def _recoded(column: pd.Series, spec: Variable) -> pd.Series:
    if spec.levels is not None:
        if spec.type == "numeric":
            raise DataError(f'"{column.name}" has both `levels` and `type: numeric`. Remove one.')
        if spec.other is not None:
            recoding.check_spelling(column, [*chain(*spec.levels.values()), *spec.unknown])
        return recoding.to_levels(column, spec.levels, spec.unknown, spec.other)
    if spec.other is not None:
        raise DataError(f'"{column.name}" has `other` but no `levels`. List the levels to keep.')
    column = recoding.without_unknown(column, spec.unknown)
    if spec.type == "factor":
        return as_factor(column)
    if spec.type == "numeric" or spec.unit is not None or recoding.holds_measurements(column):
        return recoding.to_numbers(column)
    return column


def _read(
    name: str, study: BaseStudy, context: Context, needs: Needs
) -> tuple[pd.DataFrame, Steps]:
    spec, files = study.inputs[name], context.files[name]
    files = main_files(files)
    source = files[0].name if len(files) == 1 else spec.path
    if spec.layout == "nhtsa":
        frame, counted = merge_nhtsa(files, spec)
    else:
        frame = read_files(files, spec, replace(needs, sql=f"{needs.sql} {folded(spec.sql or '')}"))
        where = source if len(files) == 1 else f"{len(files):,} files"
        counted = first_step(f"Rows in {where}", len(frame))
    read = frame, Steps(counted, source)
    return read if spec.sql is None else _queried(spec.sql, {name: read}, f'The sql of "{name}"')


def _queried(
    sql: str, inputs: Mapping[str, tuple[pd.DataFrame, Steps]], source: str
) -> tuple[pd.DataFrame, Steps]:
    from crashstats.data.sql import run_sql

    answer = run_sql(sql, {name: frame for name, (frame, _) in inputs.items()}, source)
    before, steps = inputs[answer.first_input]
    n = len(answer.frame)
    if n == 0:
        raise DataError(f"{source} gives no rows. Check its conditions and the keys that it joins.")
    if n != len(before):
        verb = "Filtered out, unmatched or combined" if n < len(before) else "Added"
        steps = steps.then(f"{verb} by the study's query", n)
    for join in answer.joins:
        steps = steps.then(join_step(join.right, join.matched, join.unmatched), n)
    return answer.frame, replace(steps, source=f"{steps.source}, after sql")


def _excluded(study: Study, frame: pd.DataFrame, steps: Steps) -> tuple[pd.DataFrame, Steps]:
    for exclusion in study.exclude:
        from crashstats.data.sql import rows_where

        source = f'The exclusion "{exclusion.reason}"'
        out = rows_where(exclusion.where, frame, source)
        if out.all():
            raise DataError(f"{source} leaves no rows. Its `where` names the rows to leave out.")
        if study.design is not None:
            steps = replace(steps, excluded=(*steps.excluded, frame[out]))
        frame = frame[~out].reset_index(drop=True)
        steps = steps.then(exclusion.reason, len(frame))
    return frame, steps


def _outcome_steps(study: Study, steps: Steps, blank: np.ndarray, known: np.ndarray) -> Steps:
    n = len(known)
    if kept := int((blank & known).sum()):
        taken = "as non-events" if study.outcome.blank == "non-event" else "in their class"
        steps = steps.then(f"Blank outcome: {kept:,} rows kept {taken}", n)
    for step, out in (("Blank outcome", blank & ~known), ("Unknown outcome", ~blank & ~known)):
        if out.any():
            n -= int(out.sum())
            steps = steps.then(step, n)
    return steps


def _survey(
    study: Study, rows: pd.DataFrame, left_out: list[pd.DataFrame], source: str
) -> Survey | None:
    """Return the design of `rows`, as a subgroup of the sample that the left-out rows were in."""
    if study.design is None:
        return None
    design = Design(**study.design.model_dump())
    actual = {name: _column(rows, name, source, "design column").name for name in design.columns}
    parts = [
        pd.DataFrame({name: part[actual[name]] for name in actual}, index=part.index)
        for part in (rows, *left_out)
        if len(part) and set(actual.values()) <= set(part.columns)
    ]
    no_weight = {} if design.weights is None else {design.weights: 0}
    whole = pd.concat([parts[0], *(part.assign(**no_weight).dropna() for part in parts[1:])])
    with _naming(source):
        return Survey.resolve(design, whole).take(np.arange(len(rows)))


def _column(frame: pd.DataFrame, name: str, source: str, role: str = "variable") -> pd.Series:
    return frame[find_column(name, frame.columns, source, role)]


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{source}: {error}") from None
