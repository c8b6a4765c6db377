"""A table as an Excel sheet. Text is written as text, so none can act as a formula."""

import re
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from crashstats.present.exhibits import Table
from crashstats.present.writers.widths import fit
from crashstats.whole_files import drafting

_NUMBER = re.compile(r"−?(0|[1-9][\d,]*)(\.\d+)?")
_SHEET_WIDTH = 120


def write(table: Table, path: Path) -> None:
    with Workbook(content := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet("Table")
        sheet.hide_gridlines(2)

        def put(row: int, column: int, text: str, **style: Any) -> None:
            if style.get("align") in ("right", "center") and (number := _NUMBER.fullmatch(text)):
                shown = ("#,##0" if "," in text else "0") + re.sub(r"\d", "0", number[2] or "")
                value = float(text.replace(",", "").replace("−", "-"))
                sheet.write_number(
                    row, column, value, book.add_format(style | {"num_format": shown})
                )
            else:
                sheet.write_string(row, column, text, book.add_format(style))

        put(0, 0, table.caption, bold=True)
        labels = [label for label, n in table.spanners for label in [label, *[""] * (n - 1)]]
        for at, label in enumerate(labels):
            put(1, at, label, top=1, align="center_across" if table.columns[at].spanner else "left")
        top = 2 if labels else 1
        for at, (column, share) in enumerate(zip(table.columns, fit(table).shares, strict=True)):
            sheet.set_column(at, at, share * _SHEET_WIDTH)
            put(top, at, column.label, align=column.align, top=int(not labels), bottom=1)
        for line, row in enumerate(table.rows, top + 1):
            style = {"bold": row.style in ("group", "total"), "bottom": int(row is table.rows[-1])}
            for at, (column, cell) in enumerate(zip(table.columns, table.cells(row), strict=True)):
                put(line, at, cell, align=column.align, indent=row.indent * (at == 0), **style)
        for line, note in enumerate(table.notes, top + len(table.rows) + 1):
            put(line, 0, note, font_size=9)
    with drafting(path) as draft:
        draft.write_bytes(content.getvalue())
