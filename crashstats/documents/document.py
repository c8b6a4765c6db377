"""A study's document, with its numbers, tables and figures filled in, ready for Quarto."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from crashstats.documents.contents import Contents
from crashstats.documents.findings import Findings
from crashstats.errors import RenderError, suggestion
from crashstats.present import floats
from crashstats.present.escaping import front_matter, markdown_text
from crashstats.present.figures import theme
from crashstats.present.quarto import QUARTO_FORMATS
from crashstats.present.tables.comparison import model_name
from crashstats.present.templates import filled
from crashstats.study.schema import Study
from crashstats.whole_files import write_text

_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---\n", re.DOTALL)
_ABSTRACT = re.compile(r"^#+ Abstract\n(.*?)(?=^#+ |\Z)", re.DOTALL | re.MULTILINE)


def write_document(
    findings: Findings[Study],
    contents: Contents,
    template: str,
    search: Sequence[Path],
    folder: Path,
    to: Collection[str],
) -> Path:
    """Write `<study>.qmd` and its figures into `folder`, for the formats `to`.

    `template` is looked for in each of `search`. It is a Jinja template, run in a sandbox, in
    which an unknown name is an error and every inserted value is text.
    """
    exhibits = DocumentExhibits(findings.manifest.study, contents, folder, to)
    names = {
        **contents.facts,
        "study": findings.study,
        "manifest": findings.manifest,
        "stored": findings.stored,
        "row": findings.row,
        "rows": lambda name, /, **where: findings.rows(name, **where).to_dict("records"),
        "label": lambda variable: findings.labels.name(variable),
        "model_name": model_name,
        "frames": list(findings.frames),
        "tables": list(contents.tables),
        "figures": list(contents.figures),
        "table": exhibits.table,
        "figure": exhibits.figure,
    }
    path = folder / f"{findings.manifest.study}.qmd"
    write_text(path, _with_front_matter(filled(template, search, names), findings, to))
    return path


class DocumentExhibits:
    def __init__(self, study: str, contents: Contents, folder: Path, to: Collection[str]) -> None:
        self.study, self.contents, self.folder, self.to = study, contents, folder, to
        self.data = f"tables/{study}"

    def table(self, name: str) -> Markup:
        table = named(self.contents.tables, name, "table")
        return Markup(floats.table_float(name, table, self.to, self.data))

    def figure(self, name: str) -> Markup:
        picture = named(self.contents.figures, name, "figure")
        image = Path("figures", self.study.replace(".", "-"), name)
        (self.folder / image).parent.mkdir(parents=True, exist_ok=True)
        for suffix in {".png" if to == "docx" else ".svg" for to in self.to}:
            if not (path := (self.folder / image).with_suffix(suffix)).exists():
                theme.save(picture, path)
        return Markup(floats.figure_float(name, picture, image, self.data))


def named[T](exhibits: Mapping[str, T], name: str, what: str) -> T:
    if name not in exhibits:
        raise RenderError(f'This study has no {what} "{name}". {suggestion(name, exhibits)}')
    return exhibits[name]


def _with_front_matter(text: str, findings: Findings[Study], to: Collection[str]) -> str:
    """Move the "Abstract" section into the front matter, beside the study's title and id."""
    front: dict[str, Any] = {"title": markdown_text(findings.manifest.title)}
    if findings.study.authors:
        front["author"] = [{"name": {"literal": markdown_text(a)}} for a in findings.study.authors]
    if own := _FRONT_MATTER.match(text):
        try:
            front |= YAML(typ="safe").load(own[1]) or {}
        except (YAMLError, TypeError, ValueError) as error:
            raise RenderError(f"The document's front matter is not valid: {error}") from error
        text = text[own.end() :]
    if abstract := _ABSTRACT.search(text):
        front["abstract"] = abstract[1].strip()
        text = text[: abstract.start()] + text[abstract.end() :]
    marks = [
        front.get("subtitle"),
        markdown_text(findings.study.simulated or ""),
        "Stored results, not recomputed here." if findings.stored else "",
        f"Result {findings.manifest.result_id}",
    ]
    front["subtitle"] = " ".join(filter(None, marks))
    options = front["format"] if isinstance(front.get("format"), dict) else {}
    front["format"] = {QUARTO_FORMATS[t]: options.get(QUARTO_FORMATS[t], "default") for t in to}
    return front_matter(front) + text
