"""The recorded labels against the network: bands, relabelling, and the cases in dispute."""

import numpy as np
import pandas as pd

from crashstats.core.design import Floats, Integers
from crashstats.core.stacking import stacked
from crashstats.inference.rates import group_rates
from crashstats.inference.resamples import Resamples
from crashstats.levels import unknown_name
from crashstats.models.perceptron.relabelling import round_scores
from crashstats.models.training.comparison import probabilities_of
from crashstats.results.frame import Frame
from crashstats.scores.confusion import most_likely
from crashstats.scores.triage import BANDS, highest
from crashstats.seeds import step_seed
from crashstats.study.responsibility.fitted import Fitted


def frames(fitted: Fitted, source: pd.Series | None, ids: pd.Series | None) -> dict[str, Frame]:
    unseen = fitted.in_row_order(
        fitted.original.held_out, probabilities_of(fitted.original.network, fitted.test.predictors)
    )
    labels = fitted.in_row_order(fitted.retrained.train.y, fitted.test.y)
    scores = {m: round_scores(rounds, fitted.resamples) for m, rounds in fitted.rounds.items()}
    found = {
        "bands": Frame(_bands(fitted, unseen), "Rows by band, and how often the label agrees."),
        "relabelling": Frame(stacked(scores, "method"), "Scores after each round of relabelling."),
        "label_changes": Frame(_changes(fitted), "Training rows by recorded and by new label."),
        "questionable": Frame(
            _questionable(fitted, labels), "Each class's share, and its rows of low membership."
        ),
        "disputed": Frame(
            _disputed(fitted, unseen, labels, ids),
            "Rows whose label the network disputes, the surest first.",
            private=True,
        ),
    }
    if source is not None:
        found["sources"] = Frame(_sources(fitted, unseen, source), "Each source's rows by band.")
    return found


def _bands(fitted: Fitted, unseen: Floats) -> pd.DataFrame:
    sample, band = fitted.sample, fitted.bands.of(unseen)
    resamples = Resamples.draw(sample, step_seed(fitted.study.seed, "bands"))
    agreement = group_rates(most_likely(unseen) == sample.y, band, len(BANDS), resamples)
    return pd.DataFrame({"band": BANDS}).join(agreement)


def _sources(fitted: Fitted, unseen: Floats, source: pd.Series) -> pd.DataFrame:
    unknown = unknown_name(source.cat.categories)
    band, agrees = fitted.bands.of(unseen), most_likely(unseen) == fitted.sample.y
    marks = {name: band == index for index, name in enumerate(BANDS)} | {"agrees": agrees}
    named = source.cat.add_categories(unknown).fillna(unknown)
    # A source with one case would put that case's result in the published tables.
    least, sizes = fitted.study.least_identical, named.value_counts()
    pooled = f"Sources with under {least} cases"
    named = named.cat.add_categories(pooled).mask(named.isin(sizes.index[sizes < least]), pooled)
    found = _shares(marks, named.rename("source"), fitted.sample.weights)
    return found[found["n"] >= least]


def _shares(marks: dict[str, np.ndarray], group: pd.Series, weights: Floats) -> pd.DataFrame:
    """Return each group's `n` and `share`, and the weighted share of it that has each mark."""
    columns = pd.DataFrame(marks).mul(weights, axis=0).assign(share=weights, n=1)
    totals = columns.groupby(group, observed=True).sum()
    found = totals[list(marks)].div(totals["share"], axis=0)
    sizes = totals[["n"]].assign(share=totals["share"] / weights.sum())
    return sizes.join(found).reset_index().astype({group.name: "str"})


def _changes(fitted: Fitted) -> pd.DataFrame:
    labels = {"level": fitted.train.outcome, "new_level": fitted.retrained.train.outcome}
    counts = pd.DataFrame(labels).groupby(list(labels), observed=True).size().reset_index(name="n")
    return counts[counts["level"] != counts["new_level"]].astype(dict.fromkeys(labels, "str"))


def _questionable(fitted: Fitted, labels: Integers) -> pd.DataFrame:
    sample, parts = fitted.sample, {}
    for model, network, y in (
        ("mlp", fitted.original.network, sample.y),
        ("retrained", fitted.retrained.network, labels),
    ):
        low = ~fitted.bands.confident(probabilities_of(network, sample.predictors))
        level = pd.Series(pd.Categorical.from_codes(y, sample.classes), name="level")
        parts[model] = _shares({"questionable": low}, level, sample.weights)
    return stacked(parts, "model")


def _disputed(
    fitted: Fitted, unseen: Floats, labels: Integers, ids: pd.Series | None
) -> pd.DataFrame:
    """Return the rows relabelled, and all others with another class at least as likely."""
    sample, top, predicted = fitted.sample, highest(unseen), most_likely(unseen)
    sure = (predicted != sample.y) & (top >= fitted.study.relabelling.within[0])
    rows = np.flatnonzero(sure | (labels != sample.y))
    rows, classes = rows[np.argsort(-top[rows], kind="stable")], np.array(sample.classes)
    return pd.DataFrame(
        {
            "case": rows + 1 if ids is None else ids.iloc[rows].array,
            "rows": np.where(np.isin(rows, fitted.split[0]), "training", "test"),
            "level": classes[sample.y[rows]],
            "predicted": classes[predicted[rows]],
            "membership": top[rows],
            "band": np.array(BANDS)[fitted.bands.of(unseen[rows])],
            "relabelled": (labels != sample.y)[rows],
        }
    )
