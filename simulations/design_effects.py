"""The design effects that stand in for CRSS's strata and clusters, from 2020 and 2021."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special

import crashstats as cs

DESIGNS = cs.Design("WEIGHT", "PSUSTRAT", "PSU_VAR"), cs.Design("WEIGHT")


def variance_ratios(data: Path) -> pd.Series:
    """Return the full design's variances over those from the weights alone, by kind of estimate.

    They are for injury, serious injury and alcohol, by seven variables, in 2020 and 2021.
    """
    ratios = []
    for year in (2020, 2021):
        crashes = cs.read_table(data / f"nhtsa/crss{year}/accident.csv.zip")
        rows, worst = _variables(crashes), crashes["MAXSEV_IM"]
        for outcome in (worst.between(1, 5), worst.between(3, 4), crashes["ALCHL_IM"] == 1):
            coded = crashes[["WEIGHT", "PSUSTRAT", "PSU_VAR"]].assign(y=outcome, **rows)
            whole, weighted = (_errors(coded, list(rows), design) for design in DESIGNS)
            ratios.append((whole / weighted) ** 2)
    return pd.concat(ratios).dropna().droplevel(1)


def coverages(ratios: pd.Series, effect: float) -> pd.Series:
    """Return how often each interval would cover, were its estimate normal."""
    return 2 * special.ndtr(special.ndtri(0.975) * np.sqrt(effect / ratios)) - 1


def covering_effect(ratios: pd.Series) -> float:
    """Return the factor, rounded up, at which they cover 95% on average and nine in ten 92%."""

    def shortfall(effect: float) -> float:
        own = coverages(ratios, effect)
        return min(own.mean() - 0.95, own.quantile(0.1, "lower") - 0.92)

    return float(np.ceil(10 * optimize.brentq(shortfall, 0.1, 1000)) / 10)


def _variables(crashes: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "night": ~crashes["HOUR_IM"].between(6, 17),
        "weekend": crashes["DAY_WEEK"].isin([1, 7]),
        "collision": crashes["MANCOL_IM"].replace({8: 7, 9: 11, 10: 11}).astype(str),
        "pedestrian or cyclist": crashes["PERNOTMVIT"] > 0,
        "place": crashes["REL_ROAD"].clip(upper=4).astype(str),
        "junction": crashes["RELJCT2_IM"].isin([2, 3]),
        "interstate": crashes["INT_HWY"] == 1,
    }


def _errors(rows: pd.DataFrame, variables: list[str], design: cs.Design) -> pd.Series:
    parts = {
        "overall": cs.survey_proportion(rows, ["y"], design=design).tidy().tail(1),
        "levels": cs.describe(rows, "y", variables, design=design).tidy(),
        "contrasts": cs.odds_ratios(rows, "y", variables, design=design).tidy(),
    }
    return pd.concat(parts)["std_error"]
