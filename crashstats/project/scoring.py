"""A study's stored model, applied to new cases. It needs no training data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crashstats.descriptive.precedents import look_up
from crashstats.documents.findings import Findings
from crashstats.errors import StudyError, listed
from crashstats.models.classifier import Classifier
from crashstats.models.perceptron.case_effects import case_effects
from crashstats.models.perceptron.perceptron import Perceptron
from crashstats.present.tables.audit import counts_text
from crashstats.present.tables.cases import main_facts
from crashstats.scores import triage
from crashstats.scores.confusion import most_likely
from crashstats.scores.decisions import advice
from crashstats.study.new_cases import NewCases, Seen
from crashstats.study.presets.responsibility import ResponsibilityStudy
from crashstats.study.schema import Study, Variable


@dataclass(frozen=True)
class Forecast:
    """The `answers` for each distinct case, and each fact's `effects` on its likeliest class."""

    seen: Mapping[str, Seen]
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


def forecast(
    findings: Findings[Study], table: pd.DataFrame, source: str, excluded: pd.Series
) -> Forecast:
    """Return the answers for a table of cases.

    One with a missing or unseen value gets none, and nor does one with a reason to be `excluded`.
    """
    seen = needed(findings)
    cases = NewCases.of(table, seen, source, excluded)
    complete = cases.predictors[cases.complete]
    if isinstance(study := findings.study, ResponsibilityStudy):
        answers, effects = _advice(findings, study, complete)
    else:
        answers, effects = _probabilities(findings, _tree_model(findings)[0], complete), None
    answers = answers.reindex(cases.predictors.index)
    answers["reason"] = cases.reasons().fillna(answers["reason"])
    answers["refer"] = np.where(answers["reason"].isna(), "no", "yes")
    effects = pd.DataFrame(effects, cases.predictors.index, cases.predictors.columns, float)
    return Forecast(seen, cases, answers, effects)


def needed(findings: Findings[Study]) -> dict[str, Seen]:
    """Return what the stored model met of each variable that it uses."""
    if findings.study.kind == "responsibility":
        _require_every_fact(findings)
        met = findings["usual_values"]
    else:
        met = findings["descriptives"].query("role != 'unknown' and n > 0")
        met = met[met["variable"].isin(_tree_model(findings)[1])]
    levels = met.groupby("variable", sort=False)["level"]
    return {name: _seen(findings, name, list(own.dropna())) for name, own in levels}


def _require_every_fact(findings: Findings[Study]) -> None:
    """A network that ignores a decisive fact would be sure, and wrong."""
    if len(dropped := findings.rows("leakage", leaks=True, kept=False)["variable"]):
        raise StudyError(
            f"The leakage screen kept {listed(dropped)} from the network, which would then decide "
            "cases without it. If it is known before the ruling, name it in `keep_leaking`. If "
            "not, remove it from `variables`. Then run the study again."
        )


def _seen(findings: Findings[Study], name: str, levels: list[str]) -> Seen:
    spec, label = findings.study.variables.get(name, Variable()), findings.labels.name(name)
    if not len(span := findings.rows("ranges", variable=name)):
        return Seen(spec, label, levels)
    inputs, fusion = findings.study.inputs, getattr(findings.study, "fusion", None)
    of_cases = [fusion.inputs["crashes"]] if fusion else inputs
    codes = [code for source in of_cases for code in inputs[source].missing]
    spec = spec.model_copy(update={"unknown": [*spec.unknown, *codes]})
    lowest, highest = span[["lowest", "highest"]].iloc[0]
    slack = 1e-11 * max(abs(lowest), abs(highest))  # stored numbers have 12 digits
    return Seen(spec, label, None, lowest - slack, highest + slack)


def _stored(findings: Findings[Study], prefix: str) -> dict[str, pd.DataFrame]:
    return {
        name.removeprefix(prefix): f
        for name, f in findings.frames.items()
        if name.startswith(prefix)
    }


def _tree_model(findings: Findings[Study]) -> tuple[Classifier, list[str]]:
    """Return the boosted trees or the tree, and the variables that it needs."""
    if findings.study.kind == "contributors":
        from crashstats.models.boosting.ensemble import Ensemble

        ensemble = Ensemble.from_frames(_stored(findings, "gbdt_"))
        return ensemble, list(ensemble.levels)
    from crashstats.models.cart.tree import Cart

    tree = Cart.from_frames(_stored(findings, "cart_"))
    return tree, list(tree.nodes["variable"].dropna())


def _probabilities(
    findings: Findings[Study], model: Classifier, cases: pd.DataFrame
) -> pd.DataFrame:
    classes = list(findings["outcome"]["level"])
    probabilities = model.predict_proba(cases)
    if len(classes) == 2:
        columns = {"probability_of": classes[1], "probability": probabilities[:, 1]}
    else:
        columns = {f"probability:{level}": probabilities[:, k] for k, level in enumerate(classes)}
    return pd.DataFrame(columns, cases.index).assign(refer="no", reason=None)


def _advice(
    findings: Findings[Study], study: ResponsibilityStudy, cases: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    network = Perceptron.from_frames(_stored(findings, "network_"))
    memberships, bands = network.predict_proba(cases), triage.Bands(**study.bands.model_dump())
    answers = advice(memberships, findings["thresholds"], bands).set_axis(cases.index)
    for place, party in enumerate(study.parties, 1):
        shares = {level: parts.get(party, 0.0) for level, parts in (study.shares or {}).items()}
        answers.insert(place, f"share:{party}", answers["predicted"].map(shares).astype(float))
    effects = case_effects(network, findings["usual_values"], cases, most_likely(memberships))
    effects = effects.set_axis(cases.index)
    return answers.assign(
        identical_cases=_identical(findings, cases),
        main_facts=main_facts(cases, effects, findings.labels),
    ), effects


def _identical(findings: Findings[Study], cases: pd.DataFrame) -> Any:
    stored, least = findings["precedents"], findings.row("ceiling")["least_stored"]
    counts: list[Mapping[str, int]] = stored.filter(regex="^n:").to_dict("records")
    texts = [counts_text({name[2:]: n for name, n in row.items()}) for row in counts]
    none = "none" if least == 1 else f"fewer than {least}"
    return np.array([*texts, none], object)[look_up(stored, cases)]
