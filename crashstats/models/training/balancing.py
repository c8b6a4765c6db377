"""Training rows resampled towards equal classes, and probabilities corrected back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from crashstats.core.design import Floats, Integers
from crashstats.core.sample import Sample, is_factor
from crashstats.models.classifier import Classifier
from crashstats.parallel import importing

NEIGHBOURS = 5
_MOST_PARENTS = 5_000
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Corrected:
    """A model fitted on resampled rows, with its odds moved back to the true class shares.

    Each class's probability is multiplied by its true share over its fitted share (Elkan 2001).
    """

    model: Classifier
    fitted_shares: Floats
    true_shares: Floats

    def predict_proba(self, predictors: pd.DataFrame) -> Floats:
        factors = self.true_shares / np.where(self.fitted_shares > 0, self.fitted_shares, 1)
        scaled = self.model.predict_proba(predictors) * factors
        return np.asarray(scaled / scaled.sum(axis=1, keepdims=True))


def undersample(sample: Sample, seed: int, size: int | None = None) -> Sample:
    """Return at most `size` random rows of each class: by default as many as the rarest has."""
    with importing:
        from imblearn.under_sampling import RandomUnderSampler

    sizes = {k: int(n) for k, n in enumerate(np.bincount(sample.y)) if n}
    kept = {k: min(n, size or min(sizes.values())) for k, n in sizes.items()}
    sampler = RandomUnderSampler(sampling_strategy=kept, random_state=seed)
    rows, _ = sampler.fit_resample(np.arange(len(sample))[:, None], sample.y)
    return sample.take(np.sort(rows[:, 0]))


def smote(sample: Sample, seed: int) -> Sample:
    """Return the rows, followed by made-up ones that bring each class up to the largest.

    A new row has a parent of its class, whose weight and cluster it takes. Its numbers lie
    between the parent's and those of one of its five nearest neighbours in the class. Each of its
    factors has the neighbours' commonest level. That is SMOTE, SMOTE-NC or SMOTE-N (Chawla et al.
    2002), as the variables require. At most 5,000 rows of a class serve as parents.
    """
    return _oversample(sample, seed, adaptive=False)


def adasyn(sample: Sample, seed: int) -> Sample:
    """Return `smote` with parents drawn by their share of neighbours in other classes.

    This is He et al. (2008). If no row of a class has such a neighbour, all are equally likely.
    """
    return _oversample(sample, seed, adaptive=True)


def _members(sample: Sample) -> list[Integers]:
    y = sample.y
    return [np.flatnonzero(y == k) for k in np.flatnonzero(np.bincount(y))]


def _oversample(sample: Sample, seed: int, adaptive: bool) -> Sample:
    rng, members = np.random.default_rng(seed), _members(sample)
    space, largest = _Space(sample), max(map(len, members))
    parents, made = [np.arange(len(sample))], [sample.predictors]
    for rows in (rows for rows in members if len(rows) < largest):
        pool = rng.permutation(rows)[:_MOST_PARENTS]
        odds = _crowding(sample, space, pool, rng) if adaptive else np.ones(len(pool))
        drawn = rng.choice(len(pool), largest - len(rows), p=odds / odds.sum())
        near = space.nearest(pool, pool)
        known = sample.predictors.iloc[pool]
        parents.append(pool[drawn])
        made.append(_offspring(known, near, drawn, rng))
    grown = sample.take(np.concatenate(parents))
    return replace(grown, predictors=pd.concat(made, ignore_index=True))


class _Space:
    """Numbers in standard deviations, and levels placed by their class shares.

    The second is the value difference metric of Stanfill and Waltz (1986), with squares.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample, self.places = sample, {}
        y, classes = sample.y, len(sample.classes)
        for name, column in sample.predictors.items():
            if is_factor(column):
                slots = len(column.cat.categories) + 1
                cell = column.array.codes.astype(np.intp) % slots * classes + y
                counts = np.bincount(cell, minlength=slots * classes).reshape(slots, classes)
                self.places[name] = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def points(self, rows: Integers) -> Floats:
        return np.column_stack(
            [
                self.places[name][column.array.codes[rows]]
                if name in self.places
                else ((column.iloc[rows] - column.mean()) / (column.std() or 1)).fillna(0)
                for name, column in self.sample.predictors.items()
            ]
        )

    def nearest(self, rows: Integers, among: Integers) -> Integers:
        """Return the positions in `among` of each row's neighbours. Ties go to the earlier."""
        k = max(1, min(NEIGHBOURS, len(among) - 1))
        points, others, nearest = self.points(rows), self.points(among), []
        step = max(1, _BLOCK_CELLS // len(among))
        for start in range(0, len(rows), step):
            block = slice(start, start + step)
            key = np.rint(np.minimum(cdist(points[block], others, "sqeuclidean"), 1e5) * 1e9)
            key[rows[block, None] == among] = 2e14
            key = key.astype(np.int64) * len(among) + np.arange(len(among))
            nearest.append(np.sort(np.partition(key, k - 1, axis=1)[:, :k], axis=1) % len(among))
        return np.vstack(nearest)


def _crowding(sample: Sample, space: _Space, pool: Integers, rng: np.random.Generator) -> Floats:
    among = rng.permutation(len(sample))[: 4 * _MOST_PARENTS]
    y = sample.y
    share = (y[among[space.nearest(pool, among)]] != y[pool[0]]).mean(axis=1)
    return np.asarray(share) if share.any() else np.ones(len(pool))


def _offspring(
    pool: pd.DataFrame, near: Integers, drawn: Integers, rng: np.random.Generator
) -> pd.DataFrame:
    partner = near[drawn, rng.integers(near.shape[1], size=len(drawn))]
    along, columns = rng.random(len(drawn)), {}
    for name, column in pool.items():
        if is_factor(column):
            codes = column.array.codes[near]
            votes = (codes[:, :, None] == codes[:, None, :]).sum(axis=2)
            winner = near[np.arange(len(near)), votes.argmax(axis=1)]
            columns[name] = column.array.take(winner[drawn])
        else:
            values = column.to_numpy()
            columns[name] = values[drawn] + along * np.nan_to_num(values[partner] - values[drawn])
    return pd.DataFrame(columns)
