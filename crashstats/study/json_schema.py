"""The JSON Schema of study files, generated from the classes that check them."""

import json

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from crashstats.study.kinds import KINDS, schema_of


def json_schema() -> str:
    """Return the schema as text. A file's `kind` chooses which keys it may have."""
    models = {kind: schema_of(kind) for kind in KINDS}
    links, shared = models_json_schema([(model, "validation") for model in models.values()])
    schema = {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A crashstats study file",
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(KINDS)}},
        "allOf": [
            {"if": {"properties": {"kind": {"const": kind}}}, "then": links[model, "validation"]}
            for kind, model in models.items()
        ],
        **shared,
    }
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"
