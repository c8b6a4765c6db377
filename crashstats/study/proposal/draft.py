"""A table and its outcome, to the choices that a first study file makes."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import pandas as pd

from crashstats.core.sample import Sample, as_factor, make_sample
from crashstats.data.headers import find_column, sql_name
from crashstats.data.recode import key
from crashstats.errors import DataError, listed
from crashstats.models.training.leakage import screen
from crashstats.present.tables.leakage import REASONS
from crashstats.study.coding import recode_predictors
from crashstats.study.outcome import MANY_BLANKS, blank_rows, outcome_classes
from crashstats.study.proposal.columns import (
    Choice,
    choose,
    in_order,
    named_levels,
    unknown_values,
)
from crashstats.study.proposal.names import column_label, hints, is_id, words
from crashstats.study.schema import Outcome, Variable

MOST_CLASSES = 20
MOST_VARIABLES = 50
FEWEST_IN_CLASS = 10
_CRSS_DESIGN = {"weights": "WEIGHT", "strata": "PSUSTRAT", "clusters": "PSU_VAR"}


@dataclass(frozen=True)
class Draft:
    """The study file's `outcome`, `exclude` and `design`, and a choice for every other column."""

    kind: str
    outcome: dict[str, Any]
    exclude: list[dict[str, str]]
    class_sizes: dict[str, int]
    design: dict[str, str]
    choices: dict[str, Choice]


def draft_study(
    data: pd.DataFrame, source: str, outcome: str, event: list[str], blank: str | None
) -> Draft:
    column = data[find_column(outcome, data.columns, source, "outcome")]
    keys = _outcome(column, event, blank)
    classes = as_factor(outcome_classes(column, Outcome(**keys)))
    rare = [] if "event" in keys else _rare(classes)
    known = (classes.notna() & ~classes.isin(rare)).to_numpy()
    rows = data[known].reset_index(drop=True)
    y = make_sample(classes[known].to_frame(), column.name, []).outcome
    sizes = _class_sizes(y)
    if "event" not in keys and column.dtype == "str":  # the first class is the reference
        ordered = in_order(sorted(sizes, key=lambda name: -sizes[name]))
        keys["classes"] = named_levels(ordered)
    design = _design(rows.drop(columns=column.name))
    choices = {name: _choose(rows[name], design) for name in rows if name != column.name}
    choices = _without_leaks(_without_twins(choices, rows), rows, y)
    for name in _kept(choices)[MOST_VARIABLES:]:
        choices[name] = Choice(None, f"only the first {MOST_VARIABLES} variables are proposed")
    if not _kept(choices):
        reasons = "; ".join(f'"{name}": {choice.why}' for name, choice in list(choices.items())[:8])
        raise DataError(f"{source} has no column that can be a predictor. {reasons}")
    kind = "contributors" if "event" in keys else "responsibility"
    exclude = [_exclusion(column, name) for name in rare]
    return Draft(kind, keys, exclude, sizes, design, choices)


def _rare(classes: pd.Series) -> list[str]:
    sizes = classes.value_counts(sort=False)
    return list(sizes.index[sizes.between(1, FEWEST_IN_CLASS - 1)])


def _exclusion(column: pd.Series, value: str) -> dict[str, str]:
    name, text = sql_name(str(column.name)), value.replace("'", "''")
    reason = f"Outcome {value}, which has under {FEWEST_IN_CLASS} rows"
    return {"where": f"{name} = '{text}'", "reason": reason}


def _outcome(column: pd.Series, event: list[str], blank: str | None) -> dict[str, Any]:
    counts = column.value_counts()
    counts = counts[counts > 0]
    unknown = [v for v in unknown_values(counts) if key(v) not in map(key, event)]
    unknown += [-1] if _is_unknown_code(counts, event) else []
    values = counts.index.drop(unknown)
    if not event and sorted(map(str, map(key, values))) == ["0.0", "1.0"]:
        event = ["1"]
    _check_outcome(column, list(values), event, blank)
    keys = {
        "column": column.name,
        "label": column_label(column.name),
        "unknown": unknown,
        "blank": blank,
    }
    spelt = {key(value): value for value in values.tolist()}
    keys["event"] = [spelt.get(key(value), value) for value in event]
    return {name: value for name, value in keys.items() if value}


def _is_unknown_code(counts: pd.Series, event: list[str]) -> bool:
    values = list(map(key, counts.index))
    return -1 in values and len(values) > 2 and -1 not in map(key, event)


def _check_outcome(
    column: pd.Series, values: list[Any], event: list[str], blank: str | None
) -> None:
    name, empty = column.name, blank_rows(column)
    if blank is None and empty.mean() > MANY_BLANKS:
        raise DataError(
            f'The outcome "{name}" is empty in {empty.sum():,} of {len(empty):,} rows. Say what '
            "that means: `--blank non-event` if the event did not happen, or `--blank drop` to "
            "leave those rows out."
        )
    if not event and (len(values) == 2 or len(values) > MOST_CLASSES or blank == "non-event"):
        raise DataError(
            f'The outcome "{name}" has the values {listed(values)}. Say which is the event with '
            "--event, which may be given more than once."
        )


def _class_sizes(outcome: pd.Series) -> dict[str, int]:
    sizes: dict[str, int] = outcome.value_counts(sort=False).to_dict()
    if rare := _rare(outcome):
        raise DataError(
            f'The outcome "{outcome.name}" has under {FEWEST_IN_CLASS} rows in {listed(rare)}, '
            "too few to fit and score a model. Join values into one event by giving --event for "
            "each, or use more data."
        )
    return sizes


def _design(rows: pd.DataFrame) -> dict[str, str]:
    """Return CRSS's design where its columns are there, or else a repeating crash id as cluster."""
    if set(_CRSS_DESIGN.values()) <= set(rows):
        return _CRSS_DESIGN
    design = {"weights": "WEIGHT"} if {"WEIGHT", "CASENUM"} <= set(rows) else {}
    for place, name in enumerate(rows):
        if is_id(name) and (hints(name, "crash") or place == 0) and not rows[name].hasnans:
            distinct = rows[name].nunique()
            if distinct >= len(rows) / 10:
                return design | ({"clusters": name} if distinct < len(rows) else {})
    return design


def _choose(column: pd.Series, design: dict[str, str]) -> Choice:
    name = str(column.name)
    if name in design.values() or ("weights" in design and hints(name, "design")):
        return Choice(None, "it is part of the design")
    if "strata" in design and hints(name, "imputed"):
        return Choice(None, "it is NHTSA's imputed copy of another column")
    return choose(column)


def _kept(choices: dict[str, Choice]) -> list[str]:
    return [name for name, choice in choices.items() if choice.keys is not None]


def _without_twins(choices: dict[str, Choice], rows: pd.DataFrame) -> dict[str, Choice]:
    """Keep one of the columns that say the same, such as a code and its label."""

    def preference(name: str) -> int:
        keys = choices[name].keys or {}
        is_banded = any(isinstance(codes, dict) for codes in keys.get("levels", {}).values())
        return 0 if "type" in keys or is_banded else 1 if rows[name].dtype.kind == "O" else 2

    first: dict[bytes, str] = {}
    twins: dict[str, Choice] = {}
    for name in sorted(_kept(choices), key=preference):
        codes, values = pd.factorize(rows[name])
        if len(values) < len(rows) / 2:  # any two columns with no repeats would look alike
            twin = first.setdefault(sha256(codes).digest(), name)
            twins |= {} if twin == name else {name: Choice(None, f'it says the same as "{twin}"')}
    return choices | twins


def _without_leaks(
    choices: dict[str, Choice], rows: pd.DataFrame, y: pd.Series
) -> dict[str, Choice]:
    variables = {name: Variable(**choices[name].keys or {}) for name in _kept(choices)}
    found = screen(Sample(recode_predictors(variables, rows, "The table"), y))
    reasons = found[found["leaks"]].set_index("variable")["reason"].map(REASONS).to_dict()
    # INJURIES_FATAL gives MOST_SEVERE_INJURY away alone; the other INJURIES_ do so together.
    stems = {word[:5] for word in words(str(y.name))} - {"crash", "accid", "colli"}
    for leak in found.loc[found["reason"].isin(["restates", "rules out", "together"]), "variable"]:
        family = words(leak)[:1]
        for name in variables:
            if family and family[0][:5] in stems and words(name)[:1] == family:
                reasons.setdefault(name, f'it is named like the outcome and like "{leak}"')
    return choices | {name: Choice(None, f"it leaks: {why}") for name, why in reasons.items()}
