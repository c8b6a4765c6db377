"""The recorded labels against the network: bands, relabelling, and the cases in dispute."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crashstats.analyses.declare import case_by_case
from crashstats.analyses.mlp.networks import Networks
from crashstats.core.design import Floats, Integers
from crashstats.core.sample import as_factor
from crashstats.core.stacking import stacked
from crashstats.descriptive.precedents import Precedents
from crashstats.errors import DataError
from crashstats.inference.rates import group_rates
from crashstats.inference.resamples import Resamples
from crashstats.levels import unknown_name
from crashstats.models.perceptron.relabelling import round_scores
from crashstats.models.training.comparison import probabilities_of
from crashstats.scores.confusion import most_likely
from crashstats.scores.triage import BANDS, highest
from crashstats.seeds import step_seed

MOST_SOURCES = 50


@dataclass(frozen=True, repr=False, eq=False)
class LabelAudit:
    """The methods of a network's result that question the labels."""

    networks: Networks

    def agreement(self) -> pd.DataFrame:
        """Return the rows in each band of membership, and how often their label agrees."""
        split, unseen = self.networks.split, self.networks.unseen
        resamples = Resamples.draw(split.sample, step_seed(split.seed, "bands"))
        agrees, band = most_likely(unseen) == split.sample.y, self.networks.bands.of(unseen)
        return pd.DataFrame({"band": BANDS}).join(group_rates(agrees, band, len(BANDS), resamples))

    def sources(self, column: str | None, least: int = 3) -> pd.DataFrame | None:
        """Return each source's rows by band. `column` says who ruled on each case."""
        if column is None:
            return None
        sample, unseen = self.networks.split.sample, self.networks.unseen
        band, agrees = self.networks.bands.of(unseen), most_likely(unseen) == sample.y
        marks = {name: band == index for index, name in enumerate(BANDS)} | {"agrees": agrees}
        sources = _pooled(self.networks.split.column(column), least)
        return _shares(marks, sources, sample.weights).query("n >= @least")

    def relabelling(self) -> pd.DataFrame:
        """Return the scores after each round of relabelling, by each method."""
        rounds = self.networks.rounds.items()
        return stacked(
            {m: round_scores(own, self.networks.resamples) for m, own in rounds}, "method"
        )

    def label_changes(self) -> pd.DataFrame:
        """Return the training rows by recorded and by new label."""
        recorded, new = self.networks.split.train, self.networks.retrained.train
        labels = {"level": recorded.outcome, "new_level": new.outcome}
        counts = (
            pd.DataFrame(labels).groupby(list(labels), observed=True).size().reset_index(name="n")
        )
        return counts[counts["level"] != counts["new_level"]].astype(dict.fromkeys(labels, "str"))

    def questionable(self) -> pd.DataFrame:
        """Return each class's share and rows of low membership, before and after retraining."""
        networks, sample, parts = self.networks, self.networks.split.screened, {}
        for model, network, y in (
            ("mlp", networks.original.network, sample.y),
            ("retrained", networks.retrained.network, self._new_labels),
        ):
            low = ~networks.bands.confident(probabilities_of(network, sample.predictors))
            level = pd.Series(pd.Categorical.from_codes(y, sample.classes), name="level")
            parts[model] = _shares({"questionable": low}, level, sample.weights)
        return stacked(parts, "model")

    @case_by_case
    def disputed(self, column: str | None = None) -> pd.DataFrame:
        """Return the rows whose label the network disputes, the surest first.

        They are those relabelled, and all others with another class at least as likely. `column`
        names each case.
        """
        split, unseen = self.networks.split, self.networks.unseen
        y, top, predicted = split.sample.y, highest(unseen), most_likely(unseen)
        relabelled = self._new_labels != y
        rows = np.flatnonzero(
            relabelled | ((predicted != y) & (top >= self.networks.relabelling.within[0]))
        )
        rows, classes = rows[np.argsort(-top[rows], kind="stable")], np.array(split.sample.classes)
        return pd.DataFrame(
            {
                "case": rows + 1 if column is None else split.column(column).iloc[rows].array,
                "rows": np.where(np.isin(rows, split.sides[0]), "training", "test"),
                "level": classes[y[rows]],
                "predicted": classes[predicted[rows]],
                "membership": top[rows],
                "band": np.array(BANDS)[self.networks.bands.of(unseen[rows])],
                "relabelled": relabelled[rows],
            }
        )

    def precedents(self, least: int = 3) -> pd.DataFrame:
        """Return each pattern of facts that `least` rows share, with its rows in each class."""
        return Precedents.of(self.networks.split.screened).frame(least)[0]

    def ceiling(self, least: int = 3) -> pd.DataFrame:
        """Return the best accuracy that identical rows leave within reach."""
        precedents = Precedents.of(self.networks.split.screened)
        return pd.DataFrame([precedents.ceiling() | {"least_stored": precedents.frame(least)[1]}])

    @property
    def _new_labels(self) -> Integers:
        split = self.networks.split
        return split.in_row_order(self.networks.retrained.train.y, split.test.y)


def _pooled(column: pd.Series, least: int) -> pd.Series:
    """A source with one case would put that case's result in the published tables."""
    if (values := column.nunique()) > MOST_SOURCES:
        raise DataError(
            f'The column of sources, "{column.name}", has {values:,} values, and may have '
            f"{MOST_SOURCES}. Group them."
        )
    source = as_factor(column)
    unknown, pooled = unknown_name(source.cat.categories), f"Sources with under {least} cases"
    named = source.cat.add_categories([unknown, pooled]).fillna(unknown)
    sizes = named.value_counts()
    return named.mask(named.isin(sizes.index[sizes < least]), pooled).rename("source")


def _shares(marks: dict[str, np.ndarray], group: pd.Series, weights: Floats) -> pd.DataFrame:
    """Return each group's `n` and `share`, and the weighted share of it that has each mark."""
    columns = pd.DataFrame(marks).mul(weights, axis=0).assign(share=weights, n=1)
    totals = columns.groupby(group, observed=True).sum()
    marked = totals[list(marks)].div(totals["share"], axis=0)
    sizes = totals[["n"]].assign(share=totals["share"] / weights.sum())
    return sizes.join(marked).reset_index().astype({group.name: "str"})
