"""What boosted trees have learned, as tidy frames with intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from crashstats.core.design import Floats
from crashstats.core.sample import Sample, is_factor
from crashstats.core.stacking import stacked
from crashstats.errors import DataError, listed
from crashstats.inference.resamples import Resamples, cluster_numbers, design_effect
from crashstats.inference.wald import critical_value
from crashstats.models.boosting.dependence import Dependence
from crashstats.models.boosting.ensemble import Ensemble, centred
from crashstats.models.boosting.grids import Grid, contrasts
from crashstats.models.counted import Counted
from crashstats.models.registry import FITTERS
from crashstats.models.training.importance import permutation_importance, strongest_first
from crashstats.models.training.preparation import prepare
from crashstats.parallel import run_all
from crashstats.seeds import step_seed

REFITS = 20
_MOST_REFIT_ROWS = 50_000
_MOST_SHAP_ROWS = 20_000
_FEWEST_FOR_INTERVAL = 30
_CURVE_POINTS, _PAIR_POINTS, _PAIR_LEVELS = 25, 7, 10
_LIMITS = ["estimate", "conf_low", "conf_high"]
_Contrast = tuple[pd.Series, pd.Series, Floats]
_Measure = Callable[[Dependence], dict[str, Floats]]


@dataclass(frozen=True)
class Explanation:
    """A model, its rows, and the keywords of `fit_gbdt` and `prepare` that refit it.

    Intervals come from 20 refits, each on a random half of the training clusters, whose spread
    matches that of a fit to all of them (Shao and Wu 1989). They show how stable the model is.
    They do not allow for its shrinkage towards no effect.
    """

    model: Ensemble
    train: Sample
    test: Sample
    seed: int
    settings: Mapping[str, Any]
    preparation: Mapping[str, Any]

    def importance(self) -> pd.DataFrame:
        """Return each variable's share of split gain and permutation importance, by `metric`."""
        gain = self._limits("gain").clip(0, 1).assign(variable=self.train.variables)
        resamples = Resamples.draw(self.test, step_seed(self.seed, "resamples"))
        permuted = permutation_importance(self.model, self.test, resamples, seed=self.seed)
        both = [strongest_first(gain).assign(metric="gain"), permuted.assign(metric="permutation")]
        return pd.concat(both, ignore_index=True)[["variable", "metric", *_LIMITS]]

    def shap(self) -> pd.DataFrame:
        """Return each `variable`'s weighted mean absolute SHAP value on each `outcome`'s score.

        The mean is over the training rows, which are also the background. Past 20,000 distinct
        rows it is over a sample of them. The scale is that of `dependence`.
        """
        model = replace(self.model, leaves=self.model.leaves.assign(cover=self._dependence.cover))
        rows = Counted.of(self.train).at_most(_MOST_SHAP_ROWS, step_seed(self.seed, "shap"))
        values = centred(model.shap_values(rows.predictors))[:, :, :-1]
        means = np.average(np.abs(values), axis=0, weights=rows.counts.sum(axis=1))
        frames = {
            outcome: strongest_first(
                pd.DataFrame({"variable": list(model.levels), "estimate": own})
            )
            for outcome, own in zip(self._outcomes, means, strict=True)
        }
        return stacked(frames, "outcome")[["variable", "outcome", "estimate"]]

    def dependence(self) -> pd.DataFrame:
        """Return each `outcome`'s score at each `level` or `value`.

        With two classes it is the event's log-odds, beside half of it, the paper's O. With more,
        it is the class's log-probability less the mean of all classes' (Friedman 2001).
        """
        points = stacked({name: grid.points for name, grid in self._grids.items()}, "variable")
        points = points.merge(pd.DataFrame({"outcome": self._outcomes}), how="cross")
        frame = points.join(_trusted(self._limits("dependence"), points["n"]))
        if self.model.outputs == 1:
            frame["half_log_odds"] = frame["estimate"] / 2
        return frame[frame["n"] > 0].drop(columns="std_error").reset_index(drop=True)

    def odds_ratios(self) -> pd.DataFrame:
        """Return exp of the differences in dependence. `std_error` is on the log scale."""
        self._require_two_classes("Odds ratios")
        rows = stacked(self._contrasts, "variable")
        limits = _trusted(self._limits("contrasts"), rows["fewest"])
        limits.loc[limits["estimate"] == 0, ["std_error", "conf_low", "conf_high"]] = np.nan
        limits[_LIMITS] = np.exp(limits[_LIMITS].clip(-700, 700))
        frame = rows[["variable", "level", "role", "n", "status"]].join(limits)
        versus, outcome = self.train.classes
        frame = frame.assign(model="gbdt", outcome=outcome, versus=versus)
        frame = frame.assign(method="Partial dependence, half-sample refits")
        first = ["model", "variable", "level", "role", "outcome", "versus", "n"]
        return frame[[*first, "estimate", "std_error", "conf_low", "conf_high", "method", "status"]]

    @cached_property
    def interactions(self) -> pd.DataFrame:
        self._require_two_classes("Interactions")
        return self._dependence.interactions()

    def pairs(self) -> pd.DataFrame:
        """Return joint dependence for pairs of the top three by gain, and the strongest pair."""
        order = np.argsort(-self.model.gain_shares().round(9), kind="stable")
        chosen = list(combinations([self.train.variables[i] for i in order[:3]], 2))
        for first, second in self.interactions[["variable", "other"]].head(1).to_numpy():
            if not {(first, second), (second, first)} & set(chosen):
                chosen.append((first, second))
        columns = ["variable", "level", "value", "other", "other_level", "other_value", "n"]
        surfaces = [self.pair(*names) for names in chosen]
        empty = pd.DataFrame(columns=[*columns, "estimate", "half_log_odds"])
        return pd.concat(surfaces or [empty], ignore_index=True)[empty.columns]

    def pair(self, first: str, second: str) -> pd.DataFrame:
        """Return the joint log-odds of two variables, at up to ten of the commonest levels each."""
        self._require_two_classes("Pairs of variables")
        a, b = (Grid.of(self.train.predictors[name], _PAIR_POINTS) for name in (first, second))
        surface = self._dependence.pair(a.values, b.values)
        counts = np.bincount(a.of_row * surface.shape[1] + b.of_row, minlength=surface.size)
        rows, columns = (
            g.points.query("n > 0").nlargest(_PAIR_LEVELS, "n").sort_index() for g in (a, b)
        )
        shown = np.ix_(rows.index, columns.index)
        others = columns[["level", "value"]].add_prefix("other_").assign(other=second)
        frame = rows[["level", "value"]].assign(variable=first).merge(others, how="cross")
        log_odds = surface[shown].ravel()
        n = counts.reshape(surface.shape)[shown].ravel()
        return frame.assign(n=n, estimate=log_odds, half_log_odds=log_odds / 2)

    def _require_two_classes(self, what: str) -> None:
        if self.model.outputs > 1:
            raise DataError(
                f'{what} need an outcome of two classes, and "{self.train.outcome.name}" has '
                f"{listed(self.train.classes)}. Name one, with event=..."
            )

    @property
    def _outcomes(self) -> list[str]:
        return self.train.classes[-self.model.outputs :]

    @cached_property
    def _dependence(self) -> Dependence:
        return Dependence(self.model, self.train)

    @cached_property
    def _grids(self) -> dict[str, Grid]:
        return {name: Grid.of(c, _CURVE_POINTS) for name, c in self.train.predictors.items()}

    @cached_property
    def _contrasts(self) -> dict[str, pd.DataFrame]:
        return {
            name: contrasts(
                column, self._grids[name], _reference(column, self.test.predictors[name])
            )
            for name, column in self.train.predictors.items()
        }

    @property
    def _measure(self) -> _Measure:
        compared = [
            (rows["at"].rename(name), rows["against"].rename(name), rows["step"].to_numpy())
            for name, rows in self._contrasts.items()
        ]
        return partial(_measures, [grid.values for grid in self._grids.values()], compared)

    @cached_property
    def _measured(self) -> tuple[dict[str, Floats], list[dict[str, Floats]], float]:
        """Return the model's measures, each refit's, and the ratio of their variances."""
        measure = self._measure
        cluster = cluster_numbers(self.train)
        clusters = int(cluster.max()) + 1
        affordable = max(30, clusters * _MOST_REFIT_ROWS // len(self.train))
        taken = min(clusters // 2, affordable)
        settings = {**self.settings, "trees": self.model.rounds}
        jobs = []
        for index in range(REFITS):
            seed = step_seed(self.seed, "refit", index)
            chosen = np.zeros(clusters, bool)
            chosen[np.random.default_rng(seed).choice(clusters, taken, replace=False)] = True
            part = self.train.take(chosen[cluster])
            if np.bincount(part.y, part.weights, len(part.classes)).all():
                jobs.append(partial(_refit, part, seed, settings, self.preparation, measure))
        ratio = design_effect(self.train) * taken / (clusters - taken)
        return measure(self._dependence), run_all(jobs, "Refitting on half-samples"), ratio

    def _limits(self, name: str) -> pd.DataFrame:
        whole, refits, ratio = self._measured
        estimate, error = whole[name], np.full(len(whole[name]), np.nan)
        if len(refits) > 1:
            error = np.sqrt(ratio * np.var([refit[name] for refit in refits], axis=0, ddof=1))
            error[error < 1e-9] = np.nan  # no refit used it, which is no evidence of precision
        half = critical_value(len(refits) - 1) * error
        limits = {"conf_low": estimate - half, "conf_high": estimate + half}
        return pd.DataFrame({"estimate": estimate, "std_error": error} | limits)


def _refit(
    part: Sample,
    seed: int,
    settings: Mapping[str, Any],
    steps: Mapping[str, Any],
    measure: _Measure,
) -> dict[str, Floats]:
    prepared = prepare(part, seed=seed, **steps)
    model = FITTERS["gbdt"](prepared.balanced, seed=seed, **settings)
    assert isinstance(model, Ensemble)
    return measure(Dependence(prepared.folded_into(model), part))


def _measures(
    values: list[pd.Series], compared: list[_Contrast], dependence: Dependence
) -> dict[str, Floats]:
    differences = [
        (dependence.single(at) - dependence.single(against))[:, 0] / step
        for at, against, step in compared
    ]
    return {
        "gain": dependence.model.gain_shares(),
        "dependence": np.concatenate([dependence.single(one) for one in values], axis=None),
        "contrasts": np.concatenate(differences).round(12),
    }


def _reference(train: pd.Series, test: pd.Series) -> str | None:
    """Return the first level that has rows, as the logistic models do."""
    if not is_factor(train):
        return None
    present = train.value_counts(sort=False) + test.value_counts(sort=False)
    return next(iter(present.index[present > 0]), None)


def _trusted(limits: pd.DataFrame, rows: pd.Series) -> pd.DataFrame:
    """Drop intervals where refits have too few rows to split on, and estimates with no rows."""
    limits.loc[rows < _FEWEST_FOR_INTERVAL, ["std_error", "conf_low", "conf_high"]] = np.nan
    return limits.where(rows > 0, axis=0)
