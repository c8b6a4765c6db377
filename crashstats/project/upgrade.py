"""`crashstats upgrade`: a project of an earlier version, moved to the present formats.

Stored frames are never touched, so results keep their ids. A file that is rewritten is first kept
under `.crashstats/before-upgrade/`.
"""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from crashstats.bundle import BUNDLE
from crashstats.errors import StudyError
from crashstats.links import require_inside
from crashstats.project.folder import Project
from crashstats.project.scaffold import ignore_files, write_all
from crashstats.project.staging import bibliography
from crashstats.project.study_file import open_study
from crashstats.results.manifest import AnalysisRecord, read_manifest, text_sha256, write_manifest
from crashstats.study.json_schema import json_schema
from crashstats.study.own_code import study_code
from crashstats.study.study_file import parse_study, study_text

Files = dict[str, str | Path]

_REPLICATION_KEYS = ("recovered", "shared_variables", "extract_codings", "simulations")
_CHECKS = "checks"


def upgrade(project: Project) -> list[str]:
    """Rewrite what must be, and return the lines that tell of it."""
    files: Files = {"reports/study.schema.json": json_schema(), **ignore_files(project.root, [])}
    if (references := project.reports / "references.bib").is_file():
        require_inside(project.root, references)
        files["reports/references.bib"] = bibliography(project.reports)
    converted = {}
    for name in project.studies():
        text = study_text(project.study_file(name))
        if (study := _loaded(name, text)).get("kind") == "replication":
            files |= _replication(project, name, study)
            converted[name] = text_sha256(text)
    changed = {place: new for place, new in files.items() if _differs(project, place, new)}
    write_all(dict(_with_originals(project, changed)))
    for name, sha256 in converted.items():
        _carry_results_over(project, name, sha256)
    if not changed:
        return ["The project is in the present formats."]
    kept = [f"The files as they were are in {project.local.name}/before-upgrade/."]
    return [*(f"Wrote {place}" for place in changed), *kept]


def _loaded(name: str, text: str) -> CommentedMap:
    try:
        study = _yaml().load(text)
    except YAMLError as error:
        raise StudyError(f"{name}.yml is not valid YAML: {error}") from None
    return study if isinstance(study, CommentedMap) else CommentedMap()


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 100
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _replication(project: Project, name: str, study: CommentedMap) -> Files:
    """Return the study as an analysis by the project's own code, with its code and document."""
    model = _yaml().load(BUNDLE / "reports/replication.yml")
    own = {key: study.pop(key) for key in _REPLICATION_KEYS if key in study}
    del study["kind"]
    study["exhibits"] = model["exhibits"]
    study["analyses"] = {_CHECKS: {"use": model["analyses"][_CHECKS]["use"], "prefix": "", **own}}
    _yaml().dump(study, text := io.StringIO())
    code = study_code(BUNDLE, parse_study(text.getvalue(), f"{name}.yml"))
    documents = (
        project.reports / f"{name}.qmd",
        project.reports / "replication.qmd",
        BUNDLE / "reports/replication.qmd",
    )
    document = next(filter(Path.is_file, documents))
    if document != documents[-1]:
        require_inside(project.root, document)
    return {
        **{file.relative_to(BUNDLE).as_posix(): file for file in code},
        f"reports/{name}.qmd": document.read_text("utf-8").replace("study.recovered", "recovered"),
        f"reports/{name}.yml": text.getvalue(),
    }


def _differs(project: Project, place: str, new: str | Path) -> bool:
    path = require_inside(project.root, project.root / place)
    content = new.read_bytes() if isinstance(new, Path) else new.encode("utf-8", "surrogateescape")
    return not path.is_file() or path.read_bytes() != content


def _with_originals(project: Project, files: Files) -> Iterator[tuple[Path, str | Path]]:
    for place in files:
        if (project.root / place).is_file():
            yield project.local / "before-upgrade" / place, project.root / place
    yield from ((project.root / place, new) for place, new in files.items())


def _carry_results_over(project: Project, name: str, sha256: str) -> None:
    """Let tables that belonged to the study file before it was converted belong to it still."""
    tables = project.tables(name)
    if not tables.exists() or (manifest := read_manifest(tables)).origin.study_sha256 != sha256:
        return
    file = open_study(project, name)
    origin = replace(manifest.origin, kind=None, study_sha256=file.sha256, code=file.code)
    frames = {resource.name: resource.name for resource in manifest.resources}
    record = AnalysisRecord(_CHECKS, str(file.study.analyses[_CHECKS].use), "plain", frames)
    write_manifest(tables, replace(manifest, origin=origin, analyses=[record]))
