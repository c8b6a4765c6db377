"""The responsibility paper's scores, checked against the counts that its Table 6 implies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.errors import DataError
from crashstats.scores.confusion import margin_scores, outcome_scores
from crashstats.scores.triage import BANDS, Bands

from . import published
from .claims import Claim, agrees, unchecked

_COUNTS = ["true_positives", "false_positives", "n"]


def implied_counts(printed: Mapping[str, str], total: int) -> dict[str, int]:
    """Return the one set of counts that gives the most of a class's printed scores.

    Every possible count is tried. `agreeing` is the number of those scores that it gives.
    """
    counts, scores = _possible(total)
    agreeing = np.sum([agrees(text, scores[metric]) for metric, text in printed.items()], axis=0)
    best = np.flatnonzero(agreeing == agreeing.max())
    if len(best) > 1:
        raise DataError(
            f"{len(best):,} sets of counts fit the scores {dict(printed)} equally well."
        )
    found = dict(zip(_COUNTS, map(int, counts[:, best[0]]), strict=True))
    return found | {"agreeing": int(agreeing.max())}


@cache
def _possible(total: int) -> tuple[Floats, dict[str, Floats]]:
    hits, false_calls, cases = np.ogrid[: total + 1, : total + 1, : total + 1]
    counts = np.array(np.nonzero((hits <= cases) & (false_calls <= total - cases)), float)
    return counts, outcome_scores(counts[0], counts[1], counts[2], total)


def class_counts() -> pd.DataFrame:
    """Return each class's validation cases `n`, and its true and false positives, by `model`."""
    return pd.DataFrame(
        {"model": model, "level": level}
        | implied_counts(_printed(model, level), published.VALIDATION_CASES)
        for model, levels in published.CLASS_SCORES.items()
        for level in levels
    )


def _printed(model: str, level: str) -> dict[str, str]:
    cells = published.CLASS_SCORES[model][level].split()
    return dict(zip(published.CLASS_METRICS, cells, strict=True))


def margins(counts: pd.DataFrame) -> pd.DataFrame:
    """Return each model's totals and overall scores.

    `majority` is the accuracy of always naming the largest class, and `printed_recall` the mean
    of the printed recalls. `changed` is the fewest labels that differ from the first model's.
    """
    rows, first = [], counts.groupby("level")["n"].first().to_numpy()
    for model, part in counts.groupby("model", sort=False):
        hits, false_calls, cases = part[_COUNTS].to_numpy().T
        scores = margin_scores(hits, cases, hits + false_calls)
        recalls = [float(_printed(model, level)["recall"]) for level in part["level"]]
        rows.append(
            {"model": model, "n": cases.sum(), "called": (hits + false_calls).sum()}
            | {"correct": hits.sum(), "changed": abs(cases - first).sum() // 2}
            | {"majority": cases.max() / cases.sum(), "printed_recall": np.mean(recalls)}
            | {metric: float(value) for metric, value in scores.items()}
        )
    return pd.DataFrame(rows)


def claims(counts: pd.DataFrame, overall: pd.DataFrame) -> Iterator[Claim]:
    for row in counts.to_dict("records"):
        hits, false_calls, cases = (row[name] for name in _COUNTS)
        scores = outcome_scores(hits, false_calls, cases, published.VALIDATION_CASES)
        for metric, text in _printed(row["model"], row["level"]).items():
            item = f"Class {row['level']}: {published.CLASS_METRICS[metric]}"
            yield Claim("classes", item, row["model"], "Table 6", text, float(scores[metric]))
    yield from _overall(overall.set_index("model"))
    yield from _text()
    sizes = dict(zip(published.SOURCE_SHARES, published.CASES_BY_SOURCE, strict=True))
    for claim in unchecked("sources", "Table 8", published.SOURCE_BANDS, published.SOURCE_SHARES):
        yield replace(claim, out_of=sizes[claim.item])
    for claim in unchecked("shares", "Table 9", published.CLASS_MEASURES, published.CLASS_SHARES):
        yield replace(claim, out_of=published.CASES) if "Share" in claim.measure else claim


def _overall(scores: pd.DataFrame) -> Iterator[Claim]:
    accuracy = scores["accuracy"]
    for model, text in published.TRAINING_ACCURACY.items():
        item, cases = (
            f"Training accuracy {model.lower()}",
            published.CASES - published.VALIDATION_CASES,
        )
        yield Claim("overall", item, "", "Table 5", text, out_of=cases, whole=1)
    for model, text in published.VALIDATION_ACCURACY.items():
        item = f"Validation accuracy {model.lower()}"
        yield Claim("overall", item, "", "Table 5", text, accuracy[model])
    for metric, (name, text) in published.OVERALL_SCORES.items():
        yield Claim("overall", f"{name} after", "", "Table 7", text, scores.loc["After", metric])
    gain = accuracy["After"] - accuracy["Before"]
    yield Claim(
        "overall", "Rise in validation accuracy", "", "Text", published.VALIDATION_GAIN, gain
    )


def _text() -> Iterator[Claim]:
    quoted, in_table = published.TRAINING_ACCURACY_IN_TEXT, published.TRAINING_ACCURACY["After"]
    item = "Training accuracy after, as the text quotes Table 5"
    yield Claim("overall", item, "", "Text", quoted, float(in_table))
    total = sum(published.CASES_BY_SOURCE)
    yield Claim("overall", "Cases from both sources", "", "Text", str(published.CASES), total)
    for pattern, (band, memberships) in published.PATTERNS.items():
        found = published.BAND_NUMBERS[BANDS[Bands().of(np.array([memberships]))[0]]]
        item = f"Band of pattern {pattern}, with highest membership {max(memberships)}"
        yield Claim("overall", item, "", "Text", band, found)
    for model, text in published.OTHER_ACCURACY.items():
        item = f"Accuracy of the {model} model, %"
        yield Claim("overall", item, "", "Text", text, out_of=published.VALIDATION_CASES)
