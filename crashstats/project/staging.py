"""A folder in which Quarto can render one document with nothing else running in it."""

import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from crashstats.bundle import BUNDLE
from crashstats.errors import StudyError
from crashstats.project.folder import CONFIG, Project
from crashstats.project.study_file import StudyFile
from crashstats.whole_files import copy_file, drafting, write_text

_REFERENCES = "references.bib"
_ASSETS = {
    ".bib", ".csl", ".css", ".scss", ".typ", ".html", ".docx", ".lua", ".md",
    ".png", ".jpg", ".jpeg", ".svg", ".pdf",
}  # fmt: skip
# Not in _quarto.yml, where plain `quarto render` would then make Word files unasked.
_WORD = {
    "reference-doc": "reports/theme/reference.docx",
    "filters": [{"at": "post-render", "path": "reports/theme/word.lua"}],
}


def document_folders(project: Project) -> list[Path]:
    """Return where documents and their parts are looked for: the project's own come first."""
    return [project.reports, BUNDLE / "reports"]


def documents(project: Project, file: StudyFile) -> list[Path]:
    """Return the study's own document, if it has one, and then its kind's."""
    kinds = (
        folder / f"{file.study.kind or 'analyses'}.qmd" for folder in document_folders(project)
    )
    own = project.reports / f"{file.name}.qmd"
    return [own] * own.is_file() + [next(path for path in kinds if path.is_file())]


def assets(project: Project) -> dict[Path, Path]:
    """Return the themes, bibliographies, images and shared parts, by their place in reports/."""
    return {
        place: path
        for folder in reversed(document_folders(project))
        for path in sorted(folder.rglob("*"))
        if _is_asset(place := path.relative_to(folder)) and path.is_file()
    }


def copy_assets(project: Project, folder: Path) -> None:
    for place, path in assets(project).items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        copy_file(path, folder / place)
    write_text(folder / _REFERENCES, bibliography(folder))


def bibliography(reports: Path) -> str:
    """Return a folder's references, and then any that the bundled documents cite and it lacks."""
    own, bundled = (
        (folder / _REFERENCES).read_text("utf-8", "surrogateescape")
        for folder in (reports, BUNDLE / "reports")
    )
    entries = re.findall(r"^(@\w+\{([^,]+),.*?^\}\n)", bundled, re.MULTILINE | re.DOTALL)
    return own + "".join(f"\n{entry}" for entry, key in entries if f"{{{key}," not in own)


def stage(project: Project, scratch: Path) -> Path:
    """Make `scratch` a Quarto project with this one's look. Return the folder for documents."""
    # Under a hidden folder, Quarto applies the settings only to files that are listed.
    own_files = {"type": "default", "render": ["reports/*.qmd"]}
    settings = _merged({"format": {"docx": _WORD}}, _merged(config(BUNDLE), config(project.root)))
    scratch.mkdir(exist_ok=True)
    with drafting(scratch / CONFIG) as draft:
        YAML().dump(settings | {"project": own_files}, draft)
    copy_assets(project, scratch / "reports")
    return scratch / "reports"


def _is_asset(place: Path) -> bool:
    is_part = place.suffix == ".qmd" and (place.name.startswith("_") or len(place.parts) > 1)
    return is_part or place.suffix.lower() in _ASSETS


def config(root: Path) -> dict[str, Any]:
    try:
        return dict(YAML(typ="safe").load(root / CONFIG) or {})
    except (YAMLError, TypeError, ValueError) as error:
        raise StudyError(f"{CONFIG} is not valid: {error}") from error


def _merged(base: Any, own: Any) -> Any:
    if not isinstance(base, dict):
        return own
    if not isinstance(own, dict):  # such as `html: default`
        return base
    return base | {key: _merged(base.get(key), value) for key, value in own.items()}
