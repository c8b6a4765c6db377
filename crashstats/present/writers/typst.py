"""A table as Typst code: three rules, and a header that repeats on every page."""

import re

from crashstats.present.exhibits import Row, Table
from crashstats.present.writers.widths import INDENT_EM, PADDING_EM, Fit, fit, unbroken


def write(table: Table) -> str:
    fitted = fit(table)
    widths = "".join(f"{share:.4f}fr, " for share in fitted.shares)
    alignments = "".join(f"{column.align}, " for column in table.columns)
    notes = [f"align(left, par(text(size: 0.92em, {_string(note)})))" for note in table.notes]
    lines = [
        "#{",
        f'set text(size: {fitted.size_pt}pt, number-width: "tabular", hyphenate: false)',
        "set par(justify: false, leading: 0.45em, spacing: 0.6em, first-line-indent: 0em)",
        f"table(columns: ({widths}), align: ({alignments}), stroke: none,",
        f"inset: (x: {PADDING_EM}em, y: 0.3em),",
        f"table.header({_header(table)}),",
        *(_row(table, fitted, row) for row in table.rows),
        "table.hline(stroke: 0.8pt))",
        *notes,
        "}",
    ]
    return "\n".join(lines)


def _header(table: Table) -> str:
    parts = ["table.hline(stroke: 0.8pt)"]
    for label, size in table.spanners:
        text = _string(label)
        if label:  # the inset leaves a gap between neighbouring spanners' rules
            text = f"block(width: 100%, stroke: (bottom: 0.3pt), inset: (bottom: 0.35em), {text})"
        parts.append(f"table.cell(colspan: {size}, align: center + bottom, {text})")
    labels = [f"table.cell(align: {c.align} + bottom, {_string(c.label)})" for c in table.columns]
    return ", ".join([*parts, *labels, "table.hline(stroke: 0.5pt)"])


def _row(table: Table, fitted: Fit, row: Row) -> str:
    if row.style == "group":
        heading = f"pad(top: 0.3em, strong({_string(row.cells[0])}))"
        return f"table.cell(colspan: {len(table.columns)}, align: left, {heading}),"
    cells = [_string(cell) for cell in unbroken(table, fitted, table.cells(row))]
    if row.style == "total":
        cells = [f"strong({cell})" for cell in cells]
    if row.indent:
        cells[0] = f"pad(left: {INDENT_EM * row.indent}em, {cells[0]})"
    return ", ".join(cells) + ","


def _string(text: str) -> str:
    """Return a string literal, in which nothing is markup for Typst or for Quarto."""
    return '"' + re.sub(r'[\\"`{}\x00-\x1f]', lambda m: f"\\u{{{ord(m[0]):x}}}", text) + '"'
