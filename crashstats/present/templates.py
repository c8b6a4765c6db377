"""Jinja templates filled as Markdown, so that no mistake in one leaves a silent hole."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import dropwhile
from numbers import Integral, Real
from pathlib import Path
from traceback import walk_tb
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from crashstats.errors import RenderError, suggestion
from crashstats.present import formats
from crashstats.present.escaping import markdown_text

_FORMATTERS = (
    "number", "count", "percent", "significant", "ratio", "p_value", "interval", "estimate",
    "series",
)  # fmt: skip
# The checksums of the templates that archives of version 0.1.0 carry.
_RELEASED = (
    "05aa82f507cd3898", "0cbb9b19deb79de9", "7d6c9de94609b230", "7df5222c5e873a7f",
    "86ef6614844cd787", "978c9b0c399c09c1", "aed920991476fbb7", "d413123756f185a7",
    "d5c28a1df66703d4",
)  # fmt: skip
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_MISTAKES = (
    jinja2.TemplateError, RenderError, TypeError, ValueError, LookupError, ArithmeticError,
    RecursionError,
)  # fmt: skip


class _Loader(jinja2.FileSystemLoader):
    """An unedited copy of an earlier release's template gives way to the present one."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Any]:
        source = super().get_source(environment, template)
        if sha256(source[0].encode()).hexdigest()[:16] not in _RELEASED:
            return source
        return jinja2.FileSystemLoader(self.searchpath[-1]).get_source(environment, template)


class _KeepShortcodes(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"\{\{\{?<.*?>\}?\}\}", r"{% raw %}\g<0>{% endraw %}", source)


class _Undefined(jinja2.StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        if not isinstance(row := self._undefined_obj, dict):
            return super()._undefined_message
        return f'There is no "{self._undefined_name}" here. {suggestion(self._undefined_name, row)}'


def filled(template: str, search: Sequence[Path], names: Mapping[str, Any]) -> str:
    """Return a template as Markdown. Numbers are formatted, and text is escaped."""
    environment = ImmutableSandboxedEnvironment(
        loader=_Loader(search, encoding="utf-8-sig"),
        undefined=_Undefined,
        autoescape=True,  # marks the output of macros and blocks as finished
        finalize=_as_markdown,
        extensions=[_KeepShortcodes],
        comment_start_string="{##",  # "{#" opens a Quarto label
        comment_end_string="##}",
        keep_trailing_newline=True,
    )
    formatters = {name: getattr(formats, name) for name in _FORMATTERS}
    environment.filters |= formatters
    environment.globals |= formatters
    try:
        _check_nothing_is_dropped(environment, template)
        return environment.get_template(template).render(names)
    except _MISTAKES as error:
        places = [(f.f_code.co_filename, line) for f, line in walk_tb(error.__traceback__)]
        own = (getattr(error, "name", None) or template, getattr(error, "lineno", 1))
        file, line = next((p for p in reversed(places) if p[0].endswith(".qmd")), own)
        raise RenderError(
            f"{Path(file).name}, line {line}: {getattr(error, 'message', error)}"
        ) from error


def _as_markdown(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Real):
        value = (formats.count if isinstance(value, Integral) else formats.significant)(
            float(value)
        )
    return Markup(markdown_text(str(value)))


def _check_nothing_is_dropped(environment: jinja2.Environment, template: str) -> None:
    """Jinja ignores all that a template which extends another has outside that one's blocks."""
    own, *parents = _lineage(environment, template)
    blocks = [block.name for parent in parents for block in parent.find_all(nodes.Block)]
    body = dropwhile(lambda node: not isinstance(node, nodes.Extends), own.body)
    for node in _outside_blocks(body) if parents else ():
        if isinstance(node, nodes.Block) and node.name not in blocks:
            problem = f'There is no block "{node.name}". {suggestion(node.name, blocks)}'
        elif isinstance(node, nodes.Output) and any(map(_is_text, node.nodes)):
            problem = "Text outside a block would not be shown. Put it in {% block discussion %}."
        else:
            continue
        raise jinja2.TemplateSyntaxError(problem, node.lineno, template)


def _outside_blocks(body: Iterable[nodes.Node]) -> Iterator[nodes.Node]:
    for node in body:
        yield node
        if isinstance(node, nodes.If | nodes.For | nodes.With):
            yield from _outside_blocks(node.iter_child_nodes())


def _lineage(environment: jinja2.Environment, template: str) -> list[nodes.Template]:
    """Return a template parsed, then the one that it extends, and so on."""
    assert environment.loader is not None
    found: dict[str, nodes.Template] = {}
    while template not in found:
        source = environment.loader.get_source(environment, template)[0]
        parsed = found[template] = environment.parse(source, template)
        if (parent := parsed.find(nodes.Extends)) and isinstance(parent.template, nodes.Const):
            template = parent.template.value
    return list(found.values())


def _is_text(node: nodes.Node) -> bool:
    return not isinstance(node, nodes.TemplateData) or bool(_COMMENT.sub("", node.data).strip())
