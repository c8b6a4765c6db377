"""The hit-and-run paper's tables, checked on rows that have exactly the counts of its Table 3."""

from collections.abc import Iterator, Mapping
from math import nan

import numpy as np
import pandas as pd

import crashstats as cs
from crashstats.core.sample import Sample, as_factor, make_sample, require_columns
from crashstats.data.examples.hit_and_run import CRASHES, HIT_AND_RUN, TABLE_1, TABLE_3
from crashstats.inference.wald import wald
from crashstats.models.constant import fit_constant
from crashstats.models.training.cross_fitting import point_scores

from . import published
from .claims import Claim, unchecked


def rebuilt_sample(rows: pd.DataFrame) -> Sample:
    require_columns(rows, ["HR", *TABLE_3])
    return make_sample(rows[["HR", *TABLE_3]].apply(as_factor), "HR")


def _rows(sample: Sample) -> pd.DataFrame:
    return sample.predictors.assign(HR=sample.outcome)


def variable_name(variable: str) -> str:
    return f"{published.VARIABLES[variable][0]} ({variable})"


def level_name(variable: str, code: int) -> str:
    return published.VARIABLES[variable][1][list(TABLE_3[variable]).index(code)]


def level_item(variable: str, code: int) -> str:
    return f"{variable_name(variable)}: {level_name(variable, code)}"


def claims(sample: Sample, crashes: int, counts: Mapping[tuple[str, int], int]) -> Iterator[Claim]:
    """Yield the paper's claims. `crashes`, and `counts` by variable and code, are NHTSA's."""
    yield Claim("sample", "Crashes", "", "Text", str(CRASHES), crashes, independent=True)
    yield Claim("sample", "Hit-and-run crashes", "", "Text", str(HIT_AND_RUN))
    share = published.HIT_AND_RUN_PERCENT
    yield Claim("sample", "Hit-and-run crashes, %", "", "Text", share, 100 * sample.y.mean())
    yield from _levels(counts)
    yield from _totals()
    yield from _correlations(sample)
    for variable, (_, _, ratio) in published.ODDS_RATIOS.items():
        yield Claim("odds_ratios", variable_name(variable), "Odds ratio", "Table 5", ratio)
    yield from unchecked("models", "Table 6", published.MODEL_METRICS, published.MODEL_SCORES)


def _levels(counts: Mapping[tuple[str, int], int]) -> Iterator[Claim]:
    for variable, levels in TABLE_3.items():
        rates = published.RATES[variable].split()
        for (code, (n, events)), rate in zip(levels.items(), rates, strict=True):
            item, found = level_item(variable, code), counts.get((variable, code), nan)
            yield Claim("levels", item, "Crashes", "Table 3", str(n), found, not np.isnan(found))
            yield Claim("levels", item, "Fled", "Table 3", str(events))
            yield Claim("levels", item, "Fled, %", "Table 3", rate, 100 * events / n)


def _totals() -> Iterator[Claim]:
    for variable, levels in TABLE_3.items():
        item, (n, events) = variable_name(variable), np.sum([*levels.values()], axis=0).tolist()
        yield Claim("totals", item, "Sum of crashes", "Table 3", str(CRASHES), n)
        yield Claim("totals", item, "Sum of hit-and-run", "Table 3", str(HIT_AND_RUN), events)


def _correlations(sample: Sample) -> Iterator[Claim]:
    for row in cs.spearman(_rows(sample), "HR", ordered=True).tidy().itertuples():
        item, (rho, p_value) = variable_name(row.variable), TABLE_1[row.variable]
        yield Claim("spearman", item, "Coefficient", "Table 1", f"{rho:.3f}", row.estimate)
        yield Claim("spearman", item, "p-value", "Table 1", f"{p_value:.3f}", row.p_value)


def crude_ratios(sample: Sample) -> pd.DataFrame:
    """Return each `published` odds ratio of Table 5 beside the crude one and its `square`.

    Both compare the table's second column with its first.
    """
    crude = (
        cs.odds_ratios(_rows(sample), "HR", adjust_for=[]).tidy().set_index(["variable", "level"])
    )
    ratio = crude["estimate"].fillna(1.0)
    frame = pd.DataFrame(
        {
            "variable": variable,
            "label": variable_name(variable),
            "level": level_name(variable, second),
            "versus": level_name(variable, first),
            "published": float(printed),
            "estimate": ratio[variable, str(second)] / ratio[variable, str(first)],
        }
        for variable, (first, second, printed) in published.ODDS_RATIOS.items()
    )
    return frame.assign(square=frame["estimate"] ** 2)


def log_slope(ratios: pd.DataFrame) -> pd.DataFrame:
    """Return the least-squares slope of the printed log ratios on the crude ones.

    The line passes through the origin, so it is the same whichever way round a ratio is taken.
    """
    crude, printed = (np.log(ratios[key].to_numpy()) for key in ("estimate", "published"))
    slope, df = crude @ printed / (crude @ crude), len(crude) - 1
    error = np.sqrt(((printed - slope * crude) ** 2).sum() / df / (crude @ crude))
    return pd.DataFrame(wald(np.array([slope]), np.array([error]), df))


def no_model(sample: Sample) -> pd.DataFrame:
    """Return the `nll` and `misclassification` of giving every crash the overall rate."""
    probabilities = fit_constant(sample, seed=0).predict_proba(sample.predictors)
    scores = point_scores(sample.y, probabilities, sample.weights)
    estimates = [scores["nll"], 1 - scores["accuracy"]]
    return pd.DataFrame({"metric": ["nll", "misclassification"], "estimate": estimates})
