"""A table as a great-tables object, and as HTML."""

from hashlib import sha256
from itertools import accumulate
from typing import Any

import pandas as pd
from great_tables import GT, html, loc, style

from crashstats.present.escaping import xml_text
from crashstats.present.exhibits import Row, Table

_INK = "#1b1b1b"
_OPTIONS: dict[str, Any] = {
    "quarto_disable_processing": True,
    "table_font_names": ["Libertinus Serif", "Charter", "Georgia", "serif"],
    "table_font_size": "14px",
    "table_font_color": _INK,
    "table_border_top_style": "none",
    "table_border_bottom_style": "none",
    "heading_align": "left",
    "heading_border_bottom_style": "none",
    "heading_title_font_size": "15px",
    "column_labels_border_top_color": _INK,
    "column_labels_border_top_width": "1.5px",
    "column_labels_border_bottom_color": _INK,
    "column_labels_border_bottom_width": "1px",
    "table_body_hlines_style": "none",
    "table_body_border_top_style": "none",
    "table_body_border_bottom_color": _INK,
    "table_body_border_bottom_width": "1.5px",
    "data_row_padding": "2px",
    "source_notes_font_size": "12.5px",
    "source_notes_padding": "3px",
}


def write(table: Table, titled: bool = False) -> str:
    return great_table(table, titled).as_raw_html()


def great_table(table: Table, titled: bool = False) -> GT:
    """Return the table for great-tables. Its id comes from its content, so pages are repeatable."""
    keys = [f"c{index}" for index in range(len(table.columns))]
    body = pd.DataFrame([_cells(table, row) for row in table.rows], columns=keys, dtype="str")
    columns = dict(zip(keys, table.columns, strict=True))
    made = (
        GT(body, id=f"t{sha256(repr(table).encode()).hexdigest()[:10]}", auto_align=False)
        .fmt(lambda cell: cell)  # great-tables escapes only cells that have no formatter
        .cols_label({key: html(xml_text(column.label)) for key, column in columns.items()})
        .tab_options(**_OPTIONS)
    )
    for align in ("left", "right", "center"):
        made = made.cols_align(align, [key for key, c in columns.items() if c.align == align])
    ends = accumulate(size for _, size in table.spanners)
    for (label, size), end in zip(table.spanners, ends, strict=True):
        if label:
            made = made.tab_spanner(html(xml_text(label)), keys[end - size : end], id=f"s{end}")
    for note in table.notes:
        made = made.tab_source_note(html(xml_text(note)))
    if bold := [i for i, row in enumerate(table.rows) if row.style in ("group", "total")]:
        made = made.tab_style(
            style.css("font-weight: bold; overflow: visible;"), loc.body(rows=bold)
        )
    return made.tab_header(html(xml_text(table.caption))) if titled else made


def _cells(table: Table, row: Row) -> list[str]:
    cells = [
        xml_text(cell) if column.align == "left" else xml_text(cell).replace(" ", "&nbsp;")
        for column, cell in zip(table.columns, table.cells(row), strict=True)
    ]
    if row.style == "group":  # it runs across the empty cells beside it, and widens no column
        cells[0] = f'<div style="width:0;white-space:nowrap">{cells[0]}</div>'
    if row.indent:
        cells[0] = f'<div style="padding-left:{row.indent}em">{cells[0]}</div>'
    return cells
