"""Tables and figures as Quarto Markdown, numbered and ready to be cross-referenced."""

from collections.abc import Collection, Sequence
from pathlib import Path

from crashstats.present.escaping import markdown_text, xml_text
from crashstats.present.exhibits import Picture, Table
from crashstats.present.writers import typst, word
from crashstats.present.writers.widths import ROWS_KEPT_TOGETHER


def raw_table(table: Table, to: str) -> str:
    """Return a table as the raw block that one format reads and the others skip."""
    if to == "html":
        from crashstats.present.writers import html

        return _raw("html", html.write(table))
    return _raw("typst", typst.write(table)) if to == "pdf" else _raw("openxml", word.write(table))


def table_float(name: str, table: Table, formats: Collection[str], data: str) -> str:
    """Return `@tbl-<name>`. In HTML it links to its frames in the folder `data`."""
    inside = [raw_table(table, to) for to in ("html", "pdf") if to in formats]
    whole = len(table.rows) <= ROWS_KEPT_TOGETHER
    return _blocks(
        _raw("typst", "#block(breakable: false, width: 100%)[") if whole else "",
        f"::: {{#tbl-{_anchor(name)}}}",
        *inside,
        _data_links(table.sources, data),
        markdown_text(table.caption),
        ":::",
        _raw("typst", "]") if whole else "",
        raw_table(table, "docx") if "docx" in formats else "",
    )


def figure_float(name: str, picture: Picture, image: Path, data: str) -> str:
    """Return `@fig-<name>`. `image` has no suffix: each format adds its own."""
    size = f'width="{picture.size[0]}in"'
    return _blocks(
        f"::: {{#fig-{_anchor(name)}}}",
        f'![]({image.as_posix()}){{{size} fig-alt="{_alt(picture.alt)}"}}',
        _data_links(picture.sources, data),
        markdown_text(picture.caption.rstrip(".") + "."),
        ":::",
    )


def _anchor(name: str) -> str:
    return name.replace("_", "-")


def _alt(text: str) -> str:
    # Quarto copies this attribute into Typst code unescaped.
    return xml_text(text.translate(str.maketrans('"\\{}', "'/()")))


def _data_links(sources: Sequence[str], data: str) -> str:
    files = [name if "." in name else f"{name}.csv" for name in sources]
    links = ", ".join(f'<a href="{data}/{file}" download>{file}</a>' for file in files)
    return _raw("html", f'<p class="data-links">Data: {links}</p>' if links else "<span></span>")


def _raw(language: str, content: str) -> str:
    return f"```{{={language}}}\n{content}\n```"


def _blocks(*blocks: str) -> str:
    return "\n\n" + "\n\n".join(filter(None, blocks)) + "\n\n"
