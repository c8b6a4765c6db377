import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashstats.core.design import Design
from crashstats.core.sample import make_sample
from crashstats.errors import DataError
from crashstats.models.cart.tree import Cart, fit_cart

HERE = Path(__file__).parent
CASES = pd.read_csv(HERE / "rpart_cases.csv")
RPART = json.loads((HERE / "rpart_reference.json").read_text())
VARIABLES = ["speed", "spread", "waste", "barrier"]


def like_rpart(case, cp):
    design = Design(weights="w") if case["weighted"] else None
    sample = make_sample(CASES, case["outcome"], VARIABLES, design=design)
    priors = dict(zip(sample.classes, case["prior"], strict=True)) if case["prior"] else "data"
    return sample, fit_cart(sample, seed=1, priors=priors, prune=cp, max_depth=5)


def exact_cps(case):
    """Where rpart's subtrees cost the same. Its printed CP is a shortcut, and lower in one case."""
    return [*(-np.diff(case["error"]) / np.diff(case["splits"])), 0.0]


@pytest.mark.parametrize("case", RPART)
def test_the_pruning_sequence_is_rparts(case):
    pruning = like_rpart(case, 0.0)[1].pruning
    assert list(pruning.leaves - 1) == case["splits"]
    assert list(pruning.error / pruning.error[0]) == pytest.approx(case["error"], rel=1e-9)
    assert list(pruning.cp) == pytest.approx(exact_cps(case), abs=1e-9)


@pytest.mark.parametrize("case", RPART)
def test_every_subtree_has_rparts_splits_predictions_and_importance(case):
    for cp, expected in list(zip(exact_cps(case), case["subtrees"], strict=True))[1:]:
        sample, tree = like_rpart(case, cp + 1e-8)
        assert "".join(map(str, tree.predict(sample.predictors))) == expected["predicted"]
        nodes = tree.nodes.set_index("node")
        right = nodes[nodes.relation == ">"]
        ours = zip(right.variable, right.threshold.round(6), nodes.n[right.index // 2], strict=True)
        assert sorted(ours) == sorted(zip(*expected["splits"].values(), strict=True))
        gains = pd.Series(expected["importance"]).reindex(VARIABLES, fill_value=0)
        assert list(tree.importance(VARIABLES).estimate) == pytest.approx(
            list(100 * gains / gains.sum())
        )


def messy(seed, n=600):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "x": np.where(rng.random(n) < 0.2, np.nan, rng.integers(0, 6, n)),
            "f": rng.choice(["a", "b", "c", None], n),
            "g": rng.choice(["no", "yes", None], n, p=[0.5, 0.4, 0.1]),
        }
    )
    risk = 0.1 + 0.3 * data.x.isna() + 0.2 * (data.x > 3) + 0.3 * (data.f == "b") * data.g.isna()
    return make_sample(data.assign(y=rng.random(n) < risk), "y")


@given(st.integers(0, 10_000))
def test_stored_conditions_send_every_row_to_the_leaf_it_was_counted_in(seed):
    sample = messy(seed)
    tree = fit_cart(sample, seed=seed, prune=0.0, min_leaf=5)
    leaves = tree.nodes[tree.nodes.leaf].set_index("node").n
    assert pd.Series(tree.leaf_of(sample.predictors)).value_counts().to_dict() == leaves.to_dict()
    assert leaves.min() >= 5


def test_collapsing_repeated_rows_gives_the_tree_of_the_rows_themselves():
    from sklearn.tree import DecisionTreeClassifier

    data = CASES.assign(speed=CASES.speed.round(-1), spread=CASES.spread // 6)
    sample = make_sample(data, "two", VARIABLES)
    plain = DecisionTreeClassifier(
        min_samples_leaf=4, min_samples_split=12, max_depth=4, class_weight="balanced"
    ).fit(data[VARIABLES], sample.y)
    tree = fit_cart(sample, seed=1, prune=0.0, min_leaf=4, max_depth=4)
    assert list(tree.predict(sample.predictors)) == list(plain.predict(data[VARIABLES]))


def test_validation_error_is_the_mean_of_the_class_error_rates():
    from crashstats.models.training.splits import holdout
    from crashstats.seeds import step_seed

    sample = make_sample(CASES, "two", VARIABLES)
    tree = fit_cart(sample, seed=3, prune="validation")
    held = sample.take(holdout(sample, 0.3, step_seed(3, "pruning"))[1])
    rates = pd.Series(tree.predict(held.predictors) != held.y).groupby(held.y).agg(["mean", "size"])
    chosen = tree.pruning[tree.pruning.chosen].iloc[0]
    assert chosen.held_out_error == pytest.approx(rates["mean"].mean())
    assert chosen.held_out_error == tree.pruning.held_out_error.min()
    variance = (rates["mean"] * (1 - rates["mean"]) / rates["size"]).sum() / 4
    assert chosen.std_error == pytest.approx(variance**0.5)


def test_cross_validation_finds_the_planted_split_and_keeps_observed_rates():
    sample = make_sample(CASES, "two", VARIABLES)
    tree = fit_cart(sample, seed=1)
    spread = tree.nodes[tree.nodes.variable == "spread"].threshold
    assert (abs(spread - 12) < 0.5).any()
    assert tree.predict_proba(sample.predictors)[:, 1].mean() == pytest.approx(
        sample.y.mean(), abs=0.005
    )
    assert list(tree.node_classes.adjusted[:2]) == pytest.approx([0.5, 0.5])


def test_values_too_close_for_single_precision_are_told_apart():
    data = pd.DataFrame({"t": 1.6e9 + np.arange(200.0), "y": np.arange(200) > 120})
    assert fit_cart(make_sample(data, "y"), seed=1).nodes.threshold[1] == 1.6e9 + 120.5


def test_a_tree_read_back_from_csv_predicts_the_same():
    sample = messy(1)
    tree = fit_cart(sample, seed=1, prune=0.0)
    text = {"level": str, "predicted": str}
    frames = {
        name: pd.read_csv(io.StringIO(frame.to_csv(index=False)), dtype=text)
        for name, frame in tree.to_frames().items()
    }
    stored = Cart.from_frames(frames)
    assert np.allclose(
        stored.predict_proba(sample.predictors), tree.predict_proba(sample.predictors)
    )
    assert list(stored.predict(sample.predictors)) == list(tree.predict(sample.predictors))


def test_a_sample_with_nothing_to_split_on_gives_the_root():
    sample = make_sample(pd.DataFrame({"x": 1.0, "y": [0, 0, 0, 1] * 30}), "y")
    tree = fit_cart(sample, seed=1)
    assert list(tree.importance(["x"]).estimate) == [0]
    assert tree.predict_proba(sample.predictors)[0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    "options", [{"priors": {"minor": 1}}, {"priors": "flat"}, {"prune": "x"}, {"max_depth": 0}]
)
def test_bad_settings_are_named(options):
    with pytest.raises(DataError, match=next(iter(options))):
        fit_cart(make_sample(CASES, "two", VARIABLES), seed=1, **options)


def test_copies_within_clusters_do_not_shrink_the_error_that_prunes():
    def least_error(copies):
        rows = CASES.reset_index().loc[lambda d: d.index.repeat(copies)]
        design = Design(clusters="index")
        sample = make_sample(rows, RPART[0]["outcome"], VARIABLES, design=design)
        pruning = fit_cart(sample, seed=1, min_leaf=20 * copies).pruning
        return pruning.std_error[pruning.held_out_error.idxmin()]

    assert least_error(10) == pytest.approx(least_error(1), rel=0.1)
