"""The JSON Schema and the list of keys are written from the code: `pytest --force-regen`."""

import json

import jsonschema
import pytest
from ruamel.yaml import YAML

import crashstats as cs
from crashstats.bundle import BUNDLE
from crashstats.catalogue import analysis_modules
from crashstats.study.calls import FROM_THE_STUDY, keys_of, methods_of, result_type
from crashstats.study.json_schema import json_schema
from crashstats.study.presets import PRESETS, schema_of
from crashstats.study.schema import PresetStudy, Study
from crashstats.study.study_file import _models_in

MARK = "<!-- The rest of this page is written by tests/studies/test_schema_files.py. -->"


def key_rows(model, prefix="", skip=(), seen=None):
    """Yield a table row for each key, with those of a section once, where it first appears."""
    seen = {} if seen is None else seen
    for name, field in model.model_fields.items():
        if name in skip:
            continue
        assert field.description, f"{model.__name__}.{name} has no docstring"
        key, meaning = prefix + (field.alias or name), " ".join(field.description.split())
        sections = [m for m in _models_in(field.annotation) if m.__name__ != "Range"]
        if sections and sections[0] in seen:
            meaning += f" Its keys are those of `{seen[sections[0]]}`."
        yield f"| `{key}` | {default_of(field, sections)} | {meaning} |"
        for section in [s for s in sections if s not in seen]:
            seen[section] = key + ".*" * ("dict[" in str(field.annotation))
            yield from key_rows(section, f"{seen[section]}.", seen=seen)


def use_row(use):
    function = getattr(cs, use)
    keys = [key for key in keys_of(function) if key not in (*FROM_THE_STUDY, "where")]
    methods = [m for m in methods_of(result_type(function)) if m not in ("tidy", "frames")]
    cells = [", ".join(f"`{name}`" for name in names) for names in ([use], keys, methods)]
    return f"| {' | '.join(cells)} |"


def default_of(field, sections):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if sections or value in (None, [], {}, ()):
        return ""
    return "`" + json.dumps(value, ensure_ascii=False).replace('"', "") + "`"


def test_the_page_of_keys_is_up_to_date(file_regression):
    page, seen = BUNDLE / "docs/study-file.md", {}
    parts = {
        "Every study": key_rows(Study, seen=seen),
        "Every `kind`": key_rows(PresetStudy, skip=Study.model_fields, seen=seen),
    }
    for kind in PRESETS:
        parts[f"`{kind}`"] = key_rows(schema_of(kind), skip=PresetStudy.model_fields, seen=seen)
    head = "| Key | Default | Meaning |\n|---|---|---|"
    tables = [f"## {title}\n\n{head}\n" + "\n".join(rows) for title, rows in parts.items()]
    head = "| `use` | Its own keys | `use` with `of` |\n|---|---|---|"
    tables.insert(
        1, f"## Analyses\n\n{head}\n" + "\n".join(map(use_row, sorted(analysis_modules())))
    )
    text = "\n\n".join([page.read_text().split(MARK)[0] + MARK, *tables]) + "\n"
    file_regression.check(text, "utf-8", fullpath=page)


def test_the_committed_schema_is_up_to_date(file_regression):
    file_regression.check(json_schema(), "utf-8", fullpath=BUNDLE / "reports/study.schema.json")


@pytest.mark.parametrize("path", sorted(BUNDLE.glob("reports/*.yml")), ids=lambda path: path.stem)
def test_the_schema_accepts_each_bundled_study_and_not_a_mistyped_key(path):
    study = json.loads(json.dumps(YAML(typ="safe").load(path)))
    validator = jsonschema.Draft202012Validator(json.loads(json_schema()))
    assert [error.message for error in validator.iter_errors(study)] == []
    assert not validator.is_valid(study | {"sede": 1})
