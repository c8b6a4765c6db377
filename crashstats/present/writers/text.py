"""A table as plain text, for terminals and snapshots."""

from textwrap import fill

from crashstats.present.exhibits import Table

_GAP = "  "
_ALIGN = {"left": str.ljust, "right": str.rjust, "center": str.center}


def write(table: Table) -> str:
    body = [["  " * row.indent + row.cells[0], *table.cells(row)[1:]] for row in table.rows]
    header = [column.label for column in table.columns]
    measured = [cells for cells, row in zip(body, table.rows, strict=True) if row.style != "group"]
    widths = [max(map(len, cells)) for cells in zip(header, *measured, strict=True)]
    spanners, start = [], 0
    for label, size in table.spanners:
        room = sum(widths[start : start + size]) + len(_GAP) * (size - 1)
        widths[start] += max(0, len(label) - room)
        spanners.append(label.center(room, "─" if label else " "))
        start += size

    def line(cells: list[str]) -> str:
        placed = zip(cells, table.columns, widths, strict=True)
        return _GAP.join(_ALIGN[column.align](cell, width) for cell, column, width in placed)

    rule = "─" * (sum(widths) + len(_GAP) * (len(widths) - 1))
    head = [_GAP.join(spanners)] if spanners else []
    notes = [fill(note, max(len(rule), 60)) for note in table.notes]
    lines = [table.caption, rule, *head, line(header), rule, *map(line, body), rule, *notes]
    return "\n".join(text.rstrip() for text in lines)
