"""Reading a study file, with errors that name the line, the key and the fix."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from crashstats.errors import StudyError, listed, suggestion
from crashstats.study.presets import PRESETS, schema_of
from crashstats.study.schema import Study

Location = tuple[int | str, ...]


def study_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise StudyError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error


def parse_study(text: str, name: str) -> Study:
    """Return the checked study. YAML 1.2 is used, so Yes, No and Off are text."""
    try:
        content = YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        problem = str(error).replace('in "<unicode string>", ', "at ").split("\nTo suppress")[0]
        hint = "\nPut text that holds a colon in quotes." * ("mapping values" in problem)
        raise StudyError(f"{name} is not valid YAML: {problem}{hint}") from error
    if not isinstance(content, dict):
        raise StudyError(f"{name} should hold keys and values, such as `inputs` and `analyses`.")
    if (kind := content.get("kind")) == "replication":
        raise StudyError(
            f"{name} is of a kind that is now a project's own code. Run `crashstats upgrade`."
        )
    if kind is not None and kind not in PRESETS:
        raise StudyError(f'{name}: "{kind}" is not a kind of study. {suggestion(kind, PRESETS)}')
    schema = schema_of(kind)
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        raise StudyError("\n".join(_problems(error, schema, text, name))) from error


def _problems(error: ValidationError, schema: type[Study], text: str, name: str) -> list[str]:
    """Return one sentence for each faulty key. Mistyped keys come first: they cause the rest."""
    content = YAML().load(text)
    by_place: dict[tuple[Location, str], str] = {}
    for details in sorted(error.errors(), key=lambda d: d["type"] != "extra_forbidden"):
        place, line = _in_file(content, details["loc"])
        where = f"{name}, line {line}" if line else name
        missing = str(details["loc"][-1]) if details["type"] == "missing" else ""
        by_place.setdefault((place, missing), f"{where}: {_sentence(details, place, schema)}")
    return list(by_place.values())


def _in_file(content: Any, location: Location) -> tuple[Location, int]:
    """Return the part of a location that the file has, and its line."""
    place: list[int | str] = []
    line = 0
    for step in location:
        keys = range(len(content)) if isinstance(content, list) else content
        if isinstance(content, dict | list) and step in keys:
            positions = content.lc.data or {}  # type: ignore[union-attr]
            line = positions[step][0] + 1 if step in positions else line
            place.append(step)
            content = content[step]  # type: ignore[index]
    return tuple(place), line


def _sentence(details: ErrorDetails, place: Location, schema: type[Study]) -> str:
    path = ".".join(map(str, place))
    key = details["loc"][-1] if details["loc"] else ""
    if details["type"] == "extra_forbidden":
        keys = [k for model in _models_at(schema, details["loc"][:-1]) for k in model.model_fields]
        hint = "The first of `levels` is the reference." if key == "reference" else ""
        kinds = [kind for kind in PRESETS if path in schema_of(kind).model_fields]
        if kinds and schema is Study:
            hint = f'The key "kind" is missing: "{path}" is a key of {listed(kinds)}.'
        return f'"{path}" is not a key of a study file. {hint or suggestion(key, keys)}'
    if details["type"] == "missing":
        return f'the key "{key}" is missing' + (f' from "{path}".' if path else ".")
    message = details["msg"].removeprefix("Value error, ").rstrip(".")
    if details["type"] == "model_type":
        message = "It should hold keys and values, such as {key: value}"
    found = "" if isinstance(details["input"], dict) else f" is {details['input']!r}"
    return f'"{path}"{found}. {message}.' if path else f"{message}."


def _models_at(model: type[BaseModel], location: Location) -> list[type[BaseModel]]:
    models = [model]
    for step in location:
        fields = [m.model_fields[str(step)] for m in models if step in m.model_fields]
        models = [inner for field in fields for inner in _models_in(field.annotation)] or models
    return models


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
