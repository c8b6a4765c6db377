"""Text that stays text inside Markdown, HTML and Word's XML."""

import json
import re
from collections.abc import Mapping

_CONTROL = re.compile(r"[\x00-\x1f]+")
# Every ASCII mark but a comma, a decimal point and an apostrophe inside a word.
_MARKDOWN = re.compile(r"[!-&(-+\-/:-@\[-`{-~]|\.(?!\d)|(?<!\w)'|'(?!\w)")
# Quarto expands shortcodes even in raw blocks, and a backtick could close one.
_XML = re.compile(r"[&<>\"`{}]")


def markdown_text(text: str) -> str:
    return _as_references(_MARKDOWN, text)


def front_matter(fields: Mapping[str, object]) -> str:
    """Return a document's front matter, from fields whose text `markdown_text` escaped."""
    text = json.dumps(fields, ensure_ascii=False, default=str)
    # Quarto finds a shortcode here even when escaped, unless invisible joiners split its ends.
    for first, second in (("&#123;", "&#60;"), ("&#62;", "&#125;")):
        text = text.replace(first + second, f"{first}&#8288;{second}")
    return f"---\n{text}\n---\n\n"


def xml_text(text: str) -> str:
    return _as_references(_XML, text)


def _as_references(marks: re.Pattern[str], text: str) -> str:
    return marks.sub(lambda mark: f"&#{ord(mark[0])};", _CONTROL.sub(" ", text))
