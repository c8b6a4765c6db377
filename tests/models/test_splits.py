import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import planted

from crashstats.core.design import Design
from crashstats.core.sample import make_sample
from crashstats.errors import DataError
from crashstats.models.training.splits import folds, holdout

DATA = planted(600).assign(crash=np.random.default_rng(0).integers(200, size=600))


@given(st.integers(0, 10_000), st.floats(0.1, 0.9))
def test_each_class_is_split_to_the_nearest_row(seed, share):
    sample = make_sample(DATA, "fled", [])
    train, test = holdout(sample, share, seed)
    assert sorted([*train, *test]) == list(range(600))
    assert np.abs(np.bincount(sample.y[test]) - share * np.bincount(sample.y)).max() <= 0.5 + 1e-9


@given(st.integers(0, 10_000))
def test_no_cluster_is_on_both_sides(seed):
    sample = make_sample(DATA, "fled", [], design=Design(clusters="crash"))
    parts = folds(sample, 5, seed)
    for train, test in [holdout(sample, 0.4, seed), *parts]:
        assert not set(DATA["crash"][train]) & set(DATA["crash"][test])
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(600))


def test_a_single_event_cannot_be_split():
    with pytest.raises(DataError, match="too few rows"):
        holdout(make_sample(pd.DataFrame({"y": [1] + [0] * 50}), "y", []), 0.4, 1)
