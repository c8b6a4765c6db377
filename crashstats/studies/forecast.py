"""A study's stored model, applied to new cases. It needs no training data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crashstats.models.classifier import Classifier
from crashstats.models.influence import case_effects
from crashstats.models.mlp import Perceptron
from crashstats.present.reports.findings import Findings
from crashstats.present.tables.audit import counts_text
from crashstats.present.tables.cases import main_facts
from crashstats.stats import triage
from crashstats.stats.confusion import most_likely
from crashstats.stats.precedents import look_up
from crashstats.studies.new_cases import NewCases, Seen
from crashstats.studies.schema import Variable


@dataclass(frozen=True)
class Forecast:
    """The `answers` for each distinct case, and each fact's `effects` on its likeliest class."""

    cases: NewCases
    answers: pd.DataFrame
    effects: pd.DataFrame

    def by_row(self) -> pd.DataFrame:
        """Return each row's answer as text. A number is formatted once for each distinct case."""
        numbers = {
            name: column.map(
                ("{:g}" if name.startswith("share:") else "{:.6f}").format, na_action="ignore"
            )
            for name, column in self.answers.select_dtypes("number").items()
        }
        texts = self.answers.assign(**numbers).astype("str")
        return texts.iloc[self.cases.of_row].reset_index(drop=True)


def forecast(findings: Findings, table: pd.DataFrame, source: str) -> Forecast:
    """Return the answers for a table of cases. One with a missing or unseen value gets none."""
    if findings.study.kind == "responsibility":
        cases = NewCases.of(table, _seen(findings, findings["usual_values"]), source)
        answers, effects = _advice(findings, cases.predictors[cases.complete])
    else:
        model, used = _tree_model(findings)
        rows = findings["descriptives"].query("role != 'unknown' and n > 0")
        rows = rows[rows["variable"].isin(used)]
        cases = NewCases.of(table, _seen(findings, rows), source)
        answers, effects = _probabilities(findings, model, cases.predictors[cases.complete]), None
    answers = answers.reindex(cases.predictors.index)
    answers["reason"] = cases.reasons().fillna(answers["reason"])
    answers["refer"] = np.where(answers["reason"].isna(), "no", "yes")
    effects = pd.DataFrame(effects, cases.predictors.index, cases.predictors.columns, float)
    return Forecast(cases, answers, effects)


def _seen(findings: Findings, values: pd.DataFrame) -> dict[str, Seen]:
    """`values` has each variable's levels, and may have a number's least and greatest `value`."""
    factors, seen = set(findings.rows("variables", type="factor")["variable"]), {}
    for name, own in values.groupby("variable", sort=False):
        about = findings.study.variables.get(name, Variable()), findings.labels.name(name)
        if name in factors:
            seen[name] = Seen(*about, list(own["level"].dropna()))
        elif "value" in own:
            slack = 1e-11 * own["value"].abs().max()  # stored numbers have 12 digits
            seen[name] = Seen(*about, None, own["value"].min() - slack, own["value"].max() + slack)
        else:
            seen[name] = Seen(*about)
    return seen


def _stored(findings: Findings, prefix: str) -> dict[str, pd.DataFrame]:
    return {
        name.removeprefix(prefix): f
        for name, f in findings.frames.items()
        if name.startswith(prefix)
    }


def _tree_model(findings: Findings) -> tuple[Classifier, list[str]]:
    """Return the boosted trees or the tree, and the variables that it needs."""
    if findings.study.kind == "contributors":
        from crashstats.models.ensemble import Ensemble

        ensemble = Ensemble.from_frames(_stored(findings, "gbdt_"))
        return ensemble, list(ensemble.axes)
    from crashstats.models.cart import Cart

    tree = Cart.from_frames(_stored(findings, "cart_"))
    return tree, list(tree.nodes["variable"].dropna())


def _probabilities(findings: Findings, model: Classifier, cases: pd.DataFrame) -> pd.DataFrame:
    classes = list(findings["outcome"]["level"])
    found = model.predict_proba(cases)
    if len(classes) == 2:
        columns = {"event": classes[1], "probability": found[:, 1]}
    else:
        columns = {f"probability:{level}": found[:, k] for k, level in enumerate(classes)}
    return pd.DataFrame(columns, cases.index).assign(refer="no", reason=None)


def _advice(findings: Findings, cases: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    study, thresholds = findings.study, findings["thresholds"]
    network = Perceptron.from_frames(_stored(findings, "network_"))
    memberships, bands = network.predict_proba(cases), triage.Bands(**study.bands.model_dump())
    limits = thresholds.set_index("level")["threshold"]
    answers = triage.advice(memberships, limits, bands).set_axis(cases.index)
    for place, party in enumerate(study.parties, 1):
        shares = {level: parts.get(party, 0.0) for level, parts in study.shares.items()}
        answers.insert(place, f"share:{party}", answers["predicted"].map(shares).astype(float))
    effects = case_effects(network, findings["usual_values"], cases, most_likely(memberships))
    effects = effects.set_axis(cases.index)
    return answers.assign(
        identical_cases=_identical(findings, cases),
        main_facts=main_facts(cases, effects, findings.labels),
    ), effects


def _identical(findings: Findings, cases: pd.DataFrame) -> Any:
    stored, least = findings["precedents"], findings.row("ceiling")["least_stored"]
    counts: list[Mapping[str, int]] = stored.filter(regex="^n:").to_dict("records")
    texts = [counts_text({name[2:]: n for name, n in row.items()}) for row in counts]
    none = "none" if least == 1 else f"fewer than {least}"
    return np.array([*texts, none], object)[look_up(stored, cases)]
