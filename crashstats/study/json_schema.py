"""The JSON Schema of study files, generated from the classes and functions that check them."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

import crashstats
from crashstats.catalogue import analysis_modules
from crashstats.study.calls import keys_of
from crashstats.study.presets import PRESETS, schema_of
from crashstats.study.schema import Analysis


def json_schema() -> str:
    """Return the schema as text. A file's `kind` chooses which keys it may have."""
    models = {kind: schema_of(kind) for kind in (None, *PRESETS)}
    links, shared = models_json_schema([(model, "validation") for model in models.values()])
    shared["$defs"]["Analysis"]["allOf"] = list(map(_keys_for, analysis_modules()))
    schema = {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A crashstats study file",
        "type": "object",
        "properties": {"kind": {"enum": PRESETS}},
        "allOf": [
            {
                "if": _with("kind", kind) if kind else {"not": {"required": ["kind"]}},
                "then": links[model, "validation"],
            }
            for kind, model in models.items()
        ],
        **shared,
    }
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def _keys_for(use: str) -> dict[str, Any]:
    function = getattr(crashstats, use)
    keys = dict.fromkeys([*Analysis.model_fields, *keys_of(function)], True)
    is_function = _with("use", use) | {
        "not": {"anyOf": [{"required": ["of"]}, {"required": ["like"]}]}
    }
    about = function.__doc__.partition("\n")[0]
    return {
        "if": is_function,
        "then": {"description": about, "properties": keys, "additionalProperties": False},
    }


def _with(key: str, value: str) -> dict[str, Any]:
    return {"required": [key], "properties": {key: {"const": value}}}
