"""How much of the outcome's entropy some variables explain: alone, by degrees, or as a set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from crashstats.core.design import Floats, Integers, Mask
from crashstats.core.matrices import independent_columns
from crashstats.core.sample import Sample, is_factor
from crashstats.errors import DataError
from crashstats.models.regression.multinomial import greatest_likelihood, log_probabilities

Measure = Callable[[Sequence[str]], float]

RESTATED, _RESTATED_BY_COUNTS = 0.85, 0.65
_MOST_VALUES, _FEWEST_GRADES = 30, 4
_MOST_ROWS, _MOST_PAIRED, _LARGEST_SET, _SEEDS = 20_000, 60, 5, 3


def cells(column: pd.Series, y: Integers) -> Integers:
    """Return each row's level, or a number's value or band in rising order. Unknown is 0.

    Bands are cut at quantiles within each class, so that a rare class's own range is seen.
    """
    if is_factor(column):
        return np.asarray(column.array.codes.astype(np.intp) + 1)
    codes, values = pd.factorize(column, sort=True)
    if len(values) <= _MOST_VALUES:
        return np.asarray(codes + 1)
    edges = np.unique(column.groupby(y).quantile([0.02, 0.25, 0.5, 0.75, 0.98]).dropna())
    band = np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    return np.asarray(np.where(codes < 0, 0, band[codes] + 1))


def class_counts(cell: Integers, y: Integers, classes: int) -> Floats:
    counts = np.bincount(cell * classes + y, minlength=(cell.max(initial=0) + 1) * classes)
    return counts.reshape(-1, classes).astype(float)


def explained(counts: Floats) -> float:
    """Return Theil's U, with each row left out of its own cell.

    Each cell's class shares are drawn towards the overall ones by two rows.
    """
    shares = counts.sum(axis=0) / max(counts.sum(), 1)
    others = (np.maximum(counts - 1, 0) + 2 * shares) / (counts.sum(axis=1, keepdims=True) + 1)
    return _share_of_entropy(special.xlogy(counts, others).sum(), counts)


def is_graded(column: pd.Series, y: Integers, classes: int) -> bool:
    """Return whether the risk moves by degrees with a variable, as with a dose.

    It does if a logit in its value, its log or its level's place explains all but as much as its
    separate values do, and not so much as to restate the outcome. It does not if most rows have
    one value, and it is a count, as of the injured, or nearly all lies in the step from that value.
    """
    known = np.flatnonzero(column.notna())
    known = known[:: len(known) // _MOST_ROWS + 1]
    column, y = column.iloc[known], y[known]
    values = np.asarray(_places(column) if is_factor(column) else column, float)
    if len(np.unique(values)) < _FEWEST_GRADES:
        return False
    scales = [values, *([np.log(values)] if values.min() > 0 else [])]
    smooth = max(_explained_by_logit(scale[:, None], y, classes) for scale in scales)
    cell = cells(column, y)
    whole, unusual = explained(class_counts(cell, y, classes)), _unusual(cell)
    is_step = _is_count(column) or explained(class_counts(unusual * 1, y, classes)) >= 0.9 * whole
    return 0.95 * whole <= smooth < RESTATED and not (is_step and unusual.mean() < 0.5)


def _places(factor: pd.Series) -> Integers:
    """Return each row's level's place: by the numbers in them, if all are such as "20-29 mph"."""
    numbers = factor.cat.categories.astype(str).str.extract(r"(\d+)", expand=False).astype(float)
    order = np.arange(len(numbers)) if numbers.hasnans else numbers.argsort(kind="stable")
    return np.asarray(np.argsort(order)[factor.array.codes])


def _unusual(cell: Integers) -> Mask:
    return np.asarray(cell != np.bincount(cell, minlength=1).argmax())


def restating_sets(sample: Sample, names: Sequence[str]) -> Iterator[tuple[list[str], float]]:
    """Yield each set of those variables that restates the outcome, with the share it explains.

    First come the parts of a class, however many. In any other set, at least twice as much is left
    unexplained without any one member. Every pair is tried, and the best are grown; numbers are
    also tried in a logit, which finds sums and differences.
    """
    sample = _thinned(sample)
    y, classes = sample.y, len(sample.classes)
    coded = {name: cells(sample.predictors[name], y) for name in names}
    blanks = {name: cell == 0 for name, cell in coded.items() if not cell.all()}
    counts = {name for name in names if _is_count(sample.predictors[name])}

    def known(chosen: Sequence[str]) -> Mask | slice:
        """Return the rows that have every member, if most do: blanks would hide a set."""
        own = [blanks[name] for name in chosen if name in blanks]
        return rows if own and (rows := ~np.any(own, axis=0)).mean() >= 0.5 else slice(None)

    def by_cells(chosen: Sequence[str]) -> float:
        cell, rows = _crossed(coded, chosen, len(y)), known(chosen)
        each: list[Any] = [slice(None)] if isinstance(rows, slice) else [slice(None), rows]
        return max(explained(class_counts(cell[own], y[own], classes)) for own in each)

    def by_logit(chosen: Sequence[str]) -> float:
        numbers, rows = sample.predictors[list(chosen)], known(chosen)
        filled = numbers.fillna(numbers.median()).fillna(0).to_numpy()
        return _explained_by_logit(filled[rows], y[rows], classes)

    parts = list(_parts_of_classes(coded, y, classes))
    yield from parts
    left = [name for name in names if not any(name in members for members, _ in parts)]
    while len(left) > 1:
        numbers = [name for name in left if not is_factor(sample.predictors[name])]
        trials = [(one, by_cells) for one in _grown(left, by_cells)]
        trials += [(numbers, by_logit)] * (1 < len(numbers) < len(y) / 20)
        sets = (_needed(chosen, measure) for chosen, measure in trials)
        restating = (s for s in sets if s[0] and (s[1] >= RESTATED or counts.issuperset(s[0])))
        if (found := next(restating, None)) is None:
            return
        yield found
        left = [name for name in left if name not in found[0]]


def _is_count(column: pd.Series) -> bool:
    return not is_factor(column) and bool(column.dropna().isin(range(_MOST_VALUES)).all())


def _parts_of_classes(
    coded: Mapping[str, Integers], y: Integers, classes: int
) -> Iterator[tuple[list[str], float]]:
    """Yield variables whose unusual values each mean one class, and between them hold 70% of it."""
    unusual = {}
    for name, cell in coded.items():
        rows = _unusual(cell) & (cell > 0)
        unusual[name] = rows, np.bincount(y[rows], minlength=classes)
    for k, share in enumerate(np.bincount(y, minlength=classes) / len(y)):
        members = [
            name
            for name, (_, n) in unusual.items()
            if n.sum() - n[k] <= 0.03 * n.sum() * (1 - share) and n[k] >= 3 and share ** n[k] < 0.02
        ]
        if len(members) > 1:
            either = np.any([unusual[name][0] for name in members], axis=0)
            largest = max(unusual[name][1][k] for name in members)
            if either[y == k].mean() >= 0.7 and largest < 0.95 * either[y == k].sum():
                yield members, explained(class_counts(either * 1, (y == k) * 1, 2))


def _grown(names: list[str], measure: Measure) -> Iterator[list[str]]:
    """Yield the best pairs, each grown by whichever variable adds most, while any adds."""
    paired = sorted(names, key=lambda name: -round(measure([name]), 9))[:_MOST_PAIRED]
    pairs = sorted(combinations(paired, 2), key=lambda pair: -round(measure(pair), 9))
    for pair in pairs[:_SEEDS]:
        chosen, best = list(pair), measure(pair)
        while len(chosen) < min(_LARGEST_SET, len(names)):
            gains = {n: round(measure([*chosen, n]), 9) for n in names if n not in chosen}
            if (most := max(gains.values())) < best + 0.01:
                break
            chosen, best = [*chosen, max(gains, key=gains.__getitem__)], most
        yield [name for name in names if name in chosen]


def _needed(chosen: list[str], measure: Measure) -> tuple[list[str], float]:
    """Return the members that a restating set cannot do without, or none if it is no such set."""
    while (whole := measure(chosen)) >= _RESTATED_BY_COUNTS and len(chosen) > 1:
        without = {name: measure([n for n in chosen if n != name]) for name in chosen}
        spare = max(without, key=lambda name: round(without[name], 6))
        if 1 - without[spare] >= max(2 * (1 - whole), 0.03):
            return chosen, whole
        chosen = [name for name in chosen if name != spare]
    return [], 0.0


def _crossed(coded: Mapping[str, Integers], names: Sequence[str], rows: int) -> Integers:
    cell = np.zeros(rows, np.intp)
    for name in names:
        cell = cell * (coded[name].max() + 1) + coded[name]
        cell = pd.factorize(cell)[0] if cell.max() > rows else cell
    return cell


def _thinned(sample: Sample) -> Sample:
    """Return at most 20,000 rows of each class, evenly spaced."""
    own = (np.flatnonzero(sample.y == k) for k in range(len(sample.classes)))
    return sample.take(np.concatenate([rows[:: len(rows) // _MOST_ROWS + 1] for rows in own]))


def _explained_by_logit(numbers: Floats, y: Integers, classes: int) -> float:
    """Return the share explained, less Akaike's allowance for the coefficients."""
    matrix = np.column_stack([np.ones(len(y)), numbers - numbers.mean(axis=0)])
    matrix = matrix[:, independent_columns(matrix.T @ matrix)]
    counts = np.eye(classes)[y][:, np.unique(y)]
    if counts.shape[1] < 2:
        return 0.0
    try:
        coefficients = greatest_likelihood(matrix, counts)
    except DataError, np.linalg.LinAlgError:
        return 0.0
    fitted = (counts * log_probabilities(matrix, coefficients)).sum()
    return _share_of_entropy(fitted - coefficients[:, 1:].size, counts)


def _share_of_entropy(log_likelihood: float, counts: Floats) -> float:
    entropy = counts.sum() * special.entr(counts.sum(axis=0) / max(counts.sum(), 1)).sum()
    return max(0.0, float(1 + log_likelihood / entropy)) if entropy else 0.0
