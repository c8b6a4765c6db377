"""A draft, as the text of a commented study file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from crashstats.levels import level_name
from crashstats.study.proposal.draft import Draft

_PLAIN = re.compile(r"(?!(true|false|null)$)[^\W\d_]([\w ./–-]*\w)?", re.IGNORECASE)
_CLASS_ORDER = (
    "# Odds ratios are against the first class, and correlations rank them in this order."
)


def study_file_text(draft: Draft, source: dict[str, Any]) -> str:
    """Return the study file. `source` holds the keys of its one input."""
    sizes = "; ".join(f"{name}: {size:,}" for name, size in draft.class_sizes.items())
    lines = [
        "# yaml-language-server: $schema=study.schema.json",
        "# Proposed by `crashstats new`. It runs as it is, but its choices are guesses from names",
        "# and values: check them against the file's codebook, then run `crashstats report`.",
        f"kind: {draft.kind}",
        f"title: {_flow('Factors associated with ' + draft.outcome['label'].lower())}",
        f"unit: {_unit(draft)}  # what one row is",
        "seed: 1",
        "",
        "inputs:",
        *_block({"crashes": source}, 1),
        "    # source: The publisher and title, for the report to credit",
        "",
        _comment(f"Rows in each class. {sizes}."),
        *[_CLASS_ORDER] * ("classes" in draft.outcome),
        *_block({"outcome": draft.outcome}, 0),
        "",
        *_exclusions(draft.exclude),
        *_design(draft.design),
        "# The first level is the reference. To join levels, list their values together.",
        "# `type: numeric` in place of `levels` makes codes a measurement; `type: factor` does the",
        "# reverse. Empty cells, and the values under `unknown`, are shown apart.",
        "variables:",
    ]
    for name, choice in draft.choices.items():
        if choice.keys is not None:
            lines += ["  " + _comment(choice.why), *_block({name: choice.keys}, 1)]
    if omitted := left_out(draft):
        lines += [
            "",
            "# Left out. To use one, add it to `variables`; if it leaks, to `keep_leaking` too.",
        ]
    return "\n".join([*lines, *(_comment(f"  {line}") for line in omitted)]) + "\n"


def left_out(draft: Draft) -> list[str]:
    return [
        f"{name}: {choice.why}" for name, choice in draft.choices.items() if choice.keys is None
    ]


def _unit(draft: Draft) -> str:
    return "records" if draft.design.get("clusters") and "strata" not in draft.design else "crashes"


def _exclusions(exclude: list[dict[str, str]]) -> list[str]:
    why = "# Too rare to model. To keep one, join it to another in the outcome's `classes`."
    return [why, "exclude:", *(f"  - {_flow(entry)}" for entry in exclude), ""] if exclude else []


def _design(design: dict[str, str]) -> list[str]:
    if not design:
        return []
    if "strata" in design:
        why = "These are the design columns of NHTSA's CRSS."
    elif "clusters" in design:
        why = "This id repeats, so the rows of one crash are a cluster, and stay in one fold."
    else:
        why = (
            "With weights but no strata or clusters, intervals are too narrow: add a design_effect."
        )
    return [f"# {why}", f"design: {_flow(design)}", ""]


def _block(keys: dict[str, Any], depth: int) -> Iterator[str]:
    for name, value in keys.items():
        start = f"{'  ' * depth}{_flow(name)}:"
        if isinstance(value, dict) and "from" not in value:
            yield start
            yield from _block(value, depth + 1)
        else:
            yield f"{start} {_flow(value)}"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if value is None:
        return "null"
    if isinstance(value, int | float):
        return level_name(value).lower()
    text = str(value)
    return text if _PLAIN.fullmatch(text) else _printable(json.dumps(text, ensure_ascii=False))


def _comment(text: str) -> str:
    return f"# {_printable(text)}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
