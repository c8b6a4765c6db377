"""Descriptives, correlations and logits, through the Python API."""

import subprocess
from collections.abc import Iterator
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import logit
from tableone import TableOne

import crashstats as cs
from benchmarks import inputs
from benchmarks.inputs import Crashes
from benchmarks.records import Bench, Check, Cost, NotRun, Peer, Timing
from benchmarks.timing import SCRIPTS, timed, traced

_DESIGN = {"weights": "weight", "strata": "stratum", "clusters": "cluster"}


def describe(bench: Bench) -> Iterator[Timing]:
    for crashes in inputs.tables(bench):
        result, cost = traced(partial(_described, crashes.frame))
        peer = _tableone(crashes, result) if crashes.size in ("small", "crss") else None
        yield crashes.timing("Descriptive table with tests", cost, peer, crss=100)


def _described(frame: pd.DataFrame) -> pd.DataFrame:
    """The table is laid out too, since tableone's is."""
    result = cs.describe(frame, "y")
    result.layout()
    return result.tidy()


def _tableone(crashes: Crashes, ours: pd.DataFrame) -> Peer:
    numbers = [name for name in crashes.variables if name not in crashes.factors]
    keys = {"categorical": crashes.factors, "nonnormal": numbers, "groupby": "y", "pval": True}
    table, cost = timed(partial(TableOne, crashes.frame, crashes.variables, **keys))
    levels = ours[ours["role"] == "level"].set_index(["variable", "level"])
    counts = table.cat_describe["freq"].loc[levels.index]
    return Peer("tableone", cost, Check.close("counts", levels[["n:0", "n:1"]], counts, 0))


def spearman(bench: Bench) -> Iterator[Timing]:
    for crashes in inputs.tables(bench):
        result, cost = traced(partial(cs.spearman, crashes.frame, "y"))
        peer = None
        if crashes.size != "5m":
            rho, theirs = timed(partial(_spearmanr, crashes))
            check = Check.close("rho", result.tidy()["estimate"], rho, 1e-9)
            peer = Peer("scipy.stats.spearmanr", theirs, check)
        yield crashes.timing("Spearman, 15 variables", cost, peer, crss=3)


def _spearmanr(crashes: Crashes) -> np.ndarray:
    """One call ranks the outcome once, which is faster than a call for each variable."""
    frame, factors = crashes.frame, crashes.factors
    columns = [frame[name].cat.codes if name in factors else frame[name] for name in frame]
    return stats.spearmanr(np.array(columns), axis=1).statistic[-1, :-1]


def odds_ratios(bench: Bench) -> Iterator[Timing]:
    for crashes in inputs.tables(bench):
        result, cost = traced(partial(cs.odds_ratios, crashes.frame, "y"))
        peer = None
        if crashes.size in ("small", "crss"):
            fits, theirs = timed(partial(_formulas, crashes))
            peer = Peer("statsmodels formulas", theirs, _same_ratios(result.tidy(), fits))
        yield crashes.timing("Crude and adjusted odds ratios", cost, peer, crss=5)


def _formulas(crashes: Crashes) -> pd.DataFrame:
    def fit(*terms: str) -> pd.DataFrame:
        model = logit(f"y ~ {' + '.join(terms)}", crashes.frame).fit(disp=False)
        return pd.DataFrame({"estimate": model.params, "std_error": model.bse})[1:]

    return pd.concat([*map(fit, crashes.variables), fit(*crashes.variables)])


def _same_ratios(ours: pd.DataFrame, theirs: pd.DataFrame) -> Check:
    ours = ours[ours["status"] != "reference"]
    found = np.column_stack([np.log(ours["estimate"]), ours["std_error"]])
    return Check.close("coefficients and errors", found, theirs, 1e-5)


def survey_logit(bench: Bench) -> Iterator[Timing | NotRun]:
    if bench.rscript is None:
        yield NotRun("R's svyglm", "Rscript is not on the PATH, and --rscript names none")
    for crashes in inputs.tables(bench):
        real = crashes.name == "CRSS 2018"
        frame = inputs.real_survey(bench.data) if real else inputs.with_design(crashes)
        surveyed = Crashes("CRSS 2021" if real else crashes.name, crashes.size, frame)
        ours, cost = traced(partial(_survey_logit, frame))
        compared = bench.rscript and crashes.size in ("small", "crss")
        peer = _svyglm(bench, frame, ours) if compared else None
        yield surveyed.timing("Survey logit", cost, peer, crss=5)


def _survey_logit(frame: pd.DataFrame) -> pd.DataFrame:
    return cs.logit(frame, "y", design=cs.Design(**_DESIGN)).tidy()


def _svyglm(bench: Bench, frame: pd.DataFrame, ours: pd.DataFrame) -> Peer:
    """R times itself, so its start and the reading of the file are not counted."""
    path = bench.scratch / "survey.csv"
    frame.to_csv(path, index=False)
    command = [bench.rscript, SCRIPTS / "svyglm.R", path]
    theirs = pd.read_csv(StringIO(subprocess.check_output(command, text=True)), index_col=0)
    ours = ours[(ours["status"] != "reference") & (ours["role"] != "intercept")]
    columns, terms = ["estimate", "std_error"], ours["variable"] + ours["level"].fillna("")
    check = Check.close("coefficients and errors", ours[columns], theirs.loc[terms, columns], 1e-3)
    return Peer("R's svyglm", Cost(theirs["seconds"].iloc[0]), check)
