"""Writes a grid of text for a spreadsheet program, in which none of it can become a formula."""

import csv
import io
import re
from collections.abc import Sequence

Grid = Sequence[Sequence[str]]
"""The first row names the columns."""

_FORMULA = re.compile(r"(?!-\d[\d.,]*%?\Z)\s*[-=+@＝＋－＠]|[\t\r]")
"""How one may begin. A negative number is none."""
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
"""A terminal that is shown the file would obey them."""
_WIDEST = 60
"""Characters."""


def as_csv(grid: Grid) -> bytes:
    """Excel needs the byte order mark to read it as UTF-8, and an apostrophe to leave it text."""
    file = io.StringIO()
    rows = ([f"'{text}" if _FORMULA.match(text) else text for text in row] for row in grid)
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return _CONTROLS.sub("\ufffd", file.getvalue()).encode("utf-8-sig", errors="replace")


def as_xlsx(grid: Grid) -> bytes:
    from xlsxwriter import Workbook  # too slow to import for every command

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, style = book.add_worksheet(), {"text_wrap": True, "valign": "top", "num_format": "@"}
        header, plain = book.add_format(style | {"bold": True}), book.add_format(style)
        for column, texts in enumerate(zip(*grid, strict=True)):
            sheet.set_column(column, column, min(_WIDEST, max([14, *map(len, texts[1:])]) + 2))
            for row, text in enumerate(texts):
                encodable = text.encode(errors="replace").decode()
                sheet.write_string(row, column, encodable, plain if row else header)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(grid) - 1, len(grid[0]) - 1)
    return file.getvalue()
