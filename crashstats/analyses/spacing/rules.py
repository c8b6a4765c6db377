"""Which rules hold up, and which recur across spacings."""

import numpy as np
import pandas as pd

from crashstats.analyses.settings import CartSettings
from crashstats.analyses.spacing.scenarios import Fitted
from crashstats.inference.highlights import highlighted
from crashstats.inference.resamples import Resamples
from crashstats.models.cart.growing import Limits
from crashstats.models.cart.stability import held_out_rates, return_rates
from crashstats.seeds import step_seed

LEAST_RETURN = 0.5
_FORM = ["variable", "relation", "level"]


def leaf_evidence(fitted: Fitted, cart: CartSettings, seed: int, resamples: int) -> pd.DataFrame:
    """Return each leaf with its training and held-out severe rates.

    With `resamples` it also has how often its rule `returns`. A rule is `stable` if that is at
    least half of the time, and its held-out rate is a highlight, on its own side of the rest.
    """
    tree, scenario = fitted.tree, fitted.scenario
    leaves = tree.nodes.loc[tree.nodes.leaf, ["node", "predicted", "n"]]
    shares = tree.node_classes[tree.node_classes.level == tree.classes[-1]].set_index("node").share
    leaves = leaves.rename(columns={"n": "n_train"}).assign(train_rate=leaves.node.map(shares))
    leaves = leaves.merge(held_out_rates(tree, scenario.test, scenario.resamples(seed)))
    leaves["returns"] = np.nan
    if resamples and len(leaves) > 1:
        own_seed = step_seed(seed, "stability", scenario.spacing_m)
        drawn = Resamples.draw(scenario.train, own_seed, resamples)
        limits = Limits(cart.min_leaf, cart.max_depth)
        leaves["returns"] = return_rates(tree, scenario.train, limits, drawn)
    return stable_rules(leaves, tree.classes[-1])


def stable_rules(leaves: pd.DataFrame, severe: str) -> pd.DataFrame:
    on_its_side = (leaves.predicted == severe) == (leaves.estimate > leaves.overall)
    leaves = highlighted(leaves)
    stable = leaves.highlight & on_its_side & (leaves.returns >= LEAST_RETURN)
    return leaves.assign(stable=stable, highlight=stable)


def recurring_rules(rules: pd.DataFrame, leaves: pd.DataFrame, severe: str) -> pd.DataFrame:
    """Return the conditions of each severe rule found at two spacings or more, commonest first.

    Rules are the same if they differ only in their thresholds, whose range is given.
    """
    keys = ["spacing_m", "node"]
    found = rules.merge(leaves.loc[leaves.predicted == severe, [*keys, "estimate"]], on=keys)
    forms: dict[frozenset[tuple[str, ...]], list[pd.DataFrame]] = {}
    for _, rule in found.groupby(keys):
        forms.setdefault(frozenset(map(tuple, rule[_FORM].fillna("").to_numpy())), []).append(rule)
    groups = sorted(map(pd.concat, forms.values()), key=lambda group: -group.spacing_m.nunique())
    rows = [
        (number, *form, own.rounded.min(), own.rounded.max(), own.or_unknown.all(), *_where(group))
        for number, group in enumerate((g for g in groups if g.spacing_m.nunique() > 1), 1)
        for form, own in group.groupby(_FORM, sort=False, dropna=False)
    ]
    columns = ["rule", *_FORM, "rounded", "rounded_high", "or_unknown"]
    return pd.DataFrame(
        rows, columns=[*columns, "spacings", "from_m", "to_m", "rate_low", "rate_high"]
    )


def _where(group: pd.DataFrame) -> tuple[float, ...]:
    spacing, rate = group.spacing_m, group.estimate
    return spacing.nunique(), spacing.min(), spacing.max(), rate.min(), rate.max()
