"""Citations of one version of a study's results, with its data sources and software."""

import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML

from crashstats.results.latex_text import latex_text
from crashstats.results.manifest import Manifest

_CREDITED_LIBRARIES = ("lightgbm", "scikit-learn", "statsmodels")


@dataclass(frozen=True)
class Work:
    """Something to cite. What is not known is None, and is never made up."""

    title: str
    type: str = "dataset"
    authors: Sequence[str] = ()
    year: int | None = None
    version: str | None = None
    doi: str | None = None
    url: str | None = None
    note: str | None = None

    @property
    def key(self) -> str:
        words = re.findall(r"[a-z0-9]+", f"{self.title} {self.version or ''}".lower())
        return "-".join(words if len(words) <= 6 else [*words[:5], words[-1]]) or "work"


def works(
    manifest: Manifest, authors: Sequence[str], year: int | None, doi: str | None
) -> list[Work]:
    """Return the results, then each data source, then the software."""
    software = manifest.software
    note = (
        f"Results of the study {manifest.study}, computed with crashstats {software['crashstats']}"
    )
    sources = {file.source: file.url for file in manifest.origin.inputs if file.source}
    return [
        Work(manifest.title, "dataset", authors, year, manifest.result_id, doi, note=note),
        *(Work(source, url=url) for source, url in sources.items()),
        *(Work(n, "software", version=software[n]) for n in ("crashstats", *_CREDITED_LIBRARIES)),
    ]


def plain_text(cited: Sequence[Work]) -> str:
    own, *others = cited
    lines = [_sentence(own)]
    for kind, heading in (("dataset", "Data"), ("software", "Software")):
        if entries := [f"  {_sentence(work)}" for work in others if work.type == kind]:
            lines += ["", f"{heading} to cite beside it:", *entries]
    return "\n".join(lines)


def bibtex(cited: Sequence[Work]) -> str:
    return "\n\n".join(map(_bibtex_entry, _keys(cited), cited, strict=False))


def csl_json(cited: Sequence[Work]) -> str:
    return json.dumps(
        list(map(_csl_item, _keys(cited), cited, strict=False)), indent=2, ensure_ascii=False
    )


def citation_cff(cited: Sequence[Work]) -> str:
    """Return a file in Citation File Format 1.2, which calls unnamed authors "anonymous"."""

    def entry(work: Work) -> dict[str, Any]:
        unnamed = f"The {work.title} contributors" if work.type == "software" else "anonymous"
        authors = [
            _name(n, "family-names", "given-names", "name") for n in work.authors or [unnamed]
        ]
        fields = {"title": work.title, "authors": authors, "version": work.version}
        return _known(fields | {"doi": work.doi, "url": work.url})

    own, *others = cited
    kinds = {"dataset": "data", "software": "software"}
    content = {
        "cff-version": "1.2.0",
        "message": "Please cite these results by their version, and the works under references.",
        "type": "dataset",
        **entry(own),
        "references": [{"type": kinds[work.type], **entry(work)} for work in others],
    }
    YAML().dump(content, text := io.StringIO())
    return text.getvalue()


def zenodo_json(cited: Sequence[Work]) -> str:
    own, *others = cited
    content = {
        "upload_type": "dataset",
        "title": own.title,
        "description": f"{own.note}.",
        "version": own.version,
        "doi": own.doi,
        "creators": [{"name": name} for name in own.authors or ["Anonymous"]],
        "references": [_sentence(work) for work in others],
    }
    return json.dumps(_known(content), indent=2, ensure_ascii=False) + "\n"


def _name(name: str, family: str, given: str, whole: str) -> dict[str, str]:
    """Return "Family, Given" in its parts, under a format's own keys, and any other name whole."""
    parts = [part.strip() for part in name.split(",")]
    return {family: parts[0], given: parts[1]} if len(parts) == 2 else {whole: name}


def _bibtex_name(name: str) -> str:
    return latex_text(name) if name.count(",") == 1 else f"{{{latex_text(name)}}}"


def _keys(cited: Sequence[Work]) -> list[str]:
    keys = [work.key for work in cited]
    return [key if key not in keys[:at] else f"{key}-{at}" for at, key in enumerate(keys)]


def _sentence(work: Work) -> str:
    who = " ".join(filter(None, ["; ".join(work.authors), f"({work.year})" if work.year else ""]))
    what = work.title + (f", version {work.version}" if work.version else "")
    link = f"https://doi.org/{work.doi}" if work.doi else work.url
    parts = [f"{part.rstrip('.')}." for part in (who, what, work.note) if part]
    return " ".join(filter(None, [*parts, link]))


def _bibtex_entry(key: str, work: Work) -> str:
    fields = {
        "author": " and ".join(map(_bibtex_name, work.authors)),
        "title": f"{{{latex_text(work.title)}}}",
        "year": work.year,
        "version": work.version,
        "doi": work.doi,
        "url": work.url,
        # Classic BibTeX styles do not print `version`.
        "note": latex_text(
            ". ".join(filter(None, [work.version and f"Version {work.version}", work.note]))
        ),
    }
    lines = [f"  {name} = {{{value}}}," for name, value in _known(fields).items()]
    return "\n".join([f"@misc{{{key},", *lines, "}"])


def _csl_item(key: str, work: Work) -> dict[str, Any]:
    return _known(
        {
            "id": key,
            "type": work.type,
            "title": work.title,
            "author": [_name(name, "family", "given", "literal") for name in work.authors],
            "issued": work.year and {"date-parts": [[work.year]]},
            "version": work.version,
            "DOI": work.doi,
            "URL": work.url,
            "note": work.note,
        }
    )


def _known(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
