"""The tables, figures and facts of a `spacing` report."""

from dataclasses import replace
from typing import Any

from crashstats.documents import baseline
from crashstats.documents.findings import Findings
from crashstats.documents.ranking import model_in_prose, ranking
from crashstats.present import formats
from crashstats.present.exhibits import Picture, Table
from crashstats.present.figures import spacing as charts
from crashstats.present.figures.area import map_picture
from crashstats.present.figures.minutes import heaped_share, minutes_picture
from crashstats.present.figures.tree import tree_picture
from crashstats.present.rules import rule_words
from crashstats.present.tables import spacing as layouts
from crashstats.present.tables.comparison import comparison_table, differences_table
from crashstats.present.tables.linkage import linkage_table
from crashstats.study.presets.spacing import SpacingStudy

_METRICS = ("auc", "nll", "brier")
_PARTS = ("nodes", "node_classes")


def tables(findings: Findings[SpacingStudy]) -> dict[str, Table]:
    labels, severe, shown = findings.labels, _severe(findings), _shown(findings)
    rules = {
        f"rules_{metres}": layouts.leaves_table(
            findings.rows("leaves", spacing_m=metres),
            findings.rows("rules", spacing_m=metres),
            severe,
            labels,
        )
        for metres in shown
    }
    at = f" at {formats.count(shown[-1])} m"
    compared = {
        "comparison": comparison_table(findings["comparison"], labels, _METRICS),
        "differences": differences_table(findings["differences"], labels, _METRICS),
    }
    if len(between := findings.frames.get("spacing_differences", ())):
        rules["spacing_differences"] = layouts.spacing_differences_table(between)
    return baseline.tables(findings) | {
        "linkage": linkage_table(findings["linkage"], labels),
        "scenarios": layouts.scenarios_table(findings["scenarios"], severe),
        "scores": layouts.scores_table(findings["scenario_scores"], severe),
        **rules,
        "recurring": layouts.recurring_table(findings["recurring"], severe, labels),
        **{name: replace(table, caption=table.caption + at) for name, table in compared.items()},
        "auc": layouts.auc_table(findings["spacing_comparison"]),
        "windows": layouts.windows_table(findings["windows"]),
    }


def figures(findings: Findings[SpacingStudy]) -> dict[str, Picture]:
    scenarios, scores = findings["scenarios"], findings["scenario_scores"]
    return baseline.figures(findings) | {
        "map": map_picture(
            findings["map_cells"],
            findings["map_sites"],
            _shown(findings),
            findings["outcome"].n.sum(),
        ),
        "minutes": minutes_picture(findings["minutes"]),
        "performance": charts.performance_picture(scenarios, scores, _severe(findings)),
        **{f"tree_{metres}": _tree(findings, metres) for metres in _shown(findings)},
        "importance": charts.importance_picture(findings["importance"], findings.labels),
        "traffic": charts.traffic_picture(findings["traffic_importance"]),
    }


def facts(findings: Findings[SpacingStudy]) -> dict[str, Any]:
    """Return what the prose quotes.

    `trees` has the facts of each shown spacing. `skilled` has the spacings whose held-out balanced
    accuracy is clearly above a half: importance in any other tree may be that of noise.
    """
    trees = [_tree_facts(findings, metres) for metres in _shown(findings)]
    traffic, importance = findings["traffic_importance"], findings["importance"]
    balanced = findings.rows("scenario_scores", model="cart", metric="balanced_accuracy")
    skilled = list(balanced.spacing_m[balanced.highlight])
    weights = (
        importance[importance.spacing_m.isin(skilled)]
        .groupby("variable", sort=False)
        .estimate.mean()
    )
    linked = findings.rows("linkage", source="traffic", unit="crashes")
    return baseline.facts(findings) | {
        "severe": _severe(findings),
        "trees": trees,
        "n_offered": int(linked.n.sum()),
        "heaped": heaped_share(findings["minutes"]),
        "skilled": skilled,
        "best_spacing": _best_spacing(findings, skilled),
        "traffic": traffic[traffic.spacing_m.isin(skilled)].to_dict("records"),
        "traffic_offered": bool(traffic.variables.iloc[0]),
        "pruned_by": list(findings["pruning"].method.unique()),
        "traffic_used": bool((traffic.estimate > 0).any()),
        "leading": weights[weights > 0].nlargest(3).to_dict(),
        "n_recurring": int(findings["recurring"].rule.nunique()),
        "other_models": list(map(model_in_prose, findings.study.models)),
        "ranking": ranking(findings["differences"].query("model != 'baseline'"), "auc", "the tree"),
        "headline": _headline(findings, trees[-1], trees[-1]["metres"] in skilled),
    }


def _best_spacing(findings: Findings[SpacingStudy], skilled: list[int]) -> str:
    """Return the sentence on which spacing did best, which is empty if there is only one."""
    if not len(findings.frames.get("spacing_differences", ())):
        return ""
    others = findings.rows("spacing_differences", metric="balanced_accuracy")
    if (best := others.reference.iloc[0]) not in skilled:
        return "No spacing can be called the best, since even the highest score may be chance."
    score = findings.row(
        "scenario_scores", spacing_m=best, model="cart", metric="balanced_accuracy"
    )
    highest = formats.number(score["estimate"])
    opening = f"Balanced accuracy was highest at {formats.count(best)} m ({highest})"
    if not (worse := formats.series(map(formats.count, others.spacing_m[others.highlight]))):
        return f"{opening}, but not clearly higher there than at any other spacing."
    if others.highlight.all():
        return f"{opening}, and clearly higher there than at every other spacing."
    rest = "The rest could not be told from it."
    return f"{opening}, and clearly higher there than at {worse} m. {rest}"


def _severe(findings: Findings[SpacingStudy]) -> str:
    return str(findings["outcome"].level.iloc[-1])


def _shown(findings: Findings[SpacingStudy]) -> list[int]:
    return [int(metres) for metres in findings["spacing_comparison"].spacing_m.unique()]


def _tree(findings: Findings[SpacingStudy], metres: int) -> Picture:
    nodes, classes = (findings.rows(name, spacing_m=metres) for name in _PARTS)
    picture = tree_picture(nodes, classes, findings.labels)
    about = picture.caption.partition(". Each box")
    caption = (
        f"The tree for {formats.count(metres)} m, with its training crashes{about[1]}{about[2]}"
    )
    return replace(picture, caption=caption, sources=_PARTS)


def _tree_facts(findings: Findings[SpacingStudy], metres: int) -> dict[str, Any]:
    leaves, rules, nodes = (
        findings.rows(n, spacing_m=metres) for n in ("leaves", "rules", "nodes")
    )
    severe = leaves[leaves.predicted == _severe(findings)]
    stable = severe[severe.stable].sort_values("conf_low", ascending=False, kind="stable")
    return {
        "metres": metres,
        "name": str(metres),
        "leaves": len(leaves),
        "first": nodes.variable.iloc[1] if len(nodes) > 1 else None,
        "n_severe": len(severe),
        "stable": [
            leaf
            | {"words": rule_words(rules[rules.node == leaf["node"]].itertuples(), findings.labels)}
            for leaf in stable.to_dict("records")
        ],
    }


def _headline(findings: Findings[SpacingStudy], widest: dict[str, Any], skilled: bool) -> str:
    recall, precision = (
        formats.percent(
            findings.row(
                "scenario_scores", spacing_m=widest["metres"], model="cart", metric=metric
            )["estimate"],
            0,
        )
        for metric in ("recall", "precision")
    )
    opening = f"Within {formats.count(widest['metres'])} m of a detector,"
    if widest["leaves"] == 1 or precision == formats.MISSING:
        return f"{opening} the tree found no rule that singles out “{_severe(findings)}” crashes."
    if not skilled:
        return (
            f"{opening} the tree did not tell held-out “{_severe(findings)}” crashes from the "
            "others clearly better than chance."
        )
    return (
        f"{opening} a tree of {widest['leaves']} leaves found {recall} of the held-out "
        f"“{_severe(findings)}” crashes, with a precision of {precision}."
    )
