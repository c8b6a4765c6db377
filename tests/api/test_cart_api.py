import numpy as np
import pandas as pd
import pytest

import crashstats as cs
from crashstats.present.figures import theme
from crashstats.present.figures.tree import tree_picture


def grid():
    data = pd.MultiIndex.from_product(
        [[*range(2010, 2024), None], ["a", "b", "c", "d"], range(10)], names=["year", "road", "k"]
    ).to_frame(index=False)
    middle = data.year.between(2015, 2018) | data.year.isna()
    return data.assign(severe=middle & data.road.isin(["a", "b", "c"])).drop(columns="k")


def test_a_rule_reads_in_labels_and_units_with_a_threshold_that_is_exact():
    data = grid().dropna()
    tree = cs.cart(data, "severe", labels={"road": "Road"}, units={"year": "AD"})
    leaf = tree.tidy().query("predicted == 'True'").iloc[0]
    assert leaf.rule.replace("\xa0", " ") == "year > 2,014.5 and ≤ 2,018.5 AD; Road: not d"
    assert [leaf.n, leaf.events, leaf.estimate] == [120, 120, 1]
    assert tree.importance().estimate.sum() == pytest.approx(100)
    assert tree.glance().leaves[0] == len(tree.tidy())


def test_unknown_values_drop_no_row_and_are_named_in_the_rule():
    data = grid()
    tree = cs.cart(data, "severe")
    assert tree.tidy().n.sum() == len(data)
    assert tree.tidy().query("predicted == 'True'").rule.str.contains("or unknown").any()
    assert list(tree.predict(data[::-1]).predicted) == list(data.severe[::-1].astype(str))


def test_weights_change_shares_and_not_counts():
    data = pd.DataFrame({"x": 1, "y": [0, 1] * 30, "w": [3, 1] * 30})
    leaf = cs.cart(data, "y", design=cs.Design(weights="w")).tidy().iloc[0]
    assert [leaf.n, leaf.events, leaf.estimate] == [60, 30, 0.25]


@pytest.mark.parametrize("depth", [1, 2, 4, 8])
def test_the_figure_fits_a_page_and_no_boxes_overlap(depth):
    rng = np.random.default_rng(depth)
    data = pd.DataFrame(rng.random((1500, 2)), columns=["Standard deviation of speed", "Flow"])
    data["y"] = rng.random(1500) < data.sum(axis=1) / 2
    tree = cs.cart(data, "y", prune=0, max_depth=depth, min_leaf=5)
    picture = tree_picture(tree.model.nodes, tree.model.node_classes, tree.labels)
    boxes = [patch.get_window_extent() for patch in theme.drawn(picture).axes[0].patches]
    assert picture.size[1] <= 8
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert (len(boxes) < len(tree.model.nodes)) == ("Only the first" in picture.caption)


def test_a_leafs_rate_is_of_held_out_rows_and_noise_gives_no_rule():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"dark": rng.random(2000) < 0.4, "x": rng.normal(size=2000)})
    data["y"] = rng.random(2000) < np.where(data.dark, 0.5, 0.1)
    leaves = cs.cart(data, "y").tidy()
    assert leaves["highlight"].all() and list(leaves["n_held_out"]) == list(leaves["n"])
    np.testing.assert_allclose(leaves["estimate"], data.groupby("dark")["y"].mean())
    noise = data.assign(y=rng.permutation(data.y))
    assert "no rule" in repr(cs.cart(noise, "y"))
    forced = cs.cart(noise, "y", prune=0.0).tidy().dropna(subset="estimate")
    assert forced["estimate"].std() < forced["observed"].std() and not forced["highlight"].any()
