"""Excel workbooks, new and old, with each value as it is displayed."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from io import BytesIO, StringIO
from typing import Any

from citescout.documents.formats.html import read_html
from citescout.documents.formats.office.number_formats import EPOCH, displayed
from citescout.documents.formats.office.package import COMPOUND_FILE, Package, encrypted
from citescout.documents.formats.office.sheets import Sheet, write_sheet
from citescout.documents.formats.rows import records_of
from citescout.documents.formats.writer import Run, Writer
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell
from citescout.text.decoding import decode_text

_EPOCH_1904 = datetime(1904, 1, 1)
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_NEVER_CALCULATED = re.compile(rb'(?<!t="str")><f[ >][^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_OLD_OBJECT = re.compile(rb"\x5d\0..\x15\0\x12\0([\x05\x06\x08])\0", re.DOTALL)
"""The head of an OBJ record, which xlrd passes over."""
_OLD_OBJECTS = {b"\x05": "chart", b"\x06": "text shape", b"\x08": "picture"}
_UNREAD_PARTS = {"/media/": "picture", "/charts/chart": "chart", "/embeddings/": "embedded object"}
_UNREAD_PARTS |= {"/ctrlProps/": "form control", "/diagrams/data": "diagram"}
_PAGE_MARGIN = re.compile(rb"<(?:odd|even|first)(?:Header|Footer)>([^<]*)")
_MARGIN_CODES = re.compile(rb'&amp;(?:(?:"|&quot;).*?(?:"|&quot;)|K\w{6}|\d+|.)|Page|of|\W')


def read_workbook(path: str, content: bytes) -> Document:
    """By its content, since many programs export HTML or delimited text under the name `.xls`."""
    writer = Writer(path)
    if content.startswith(COMPOUND_FILE):
        sheets = _old_sheets(content, writer)
    elif content.startswith(b"PK") or not path.lower().endswith(".xls"):
        sheets = _sheets(content, writer)
    elif (text := decode_text(content)).lstrip().startswith("<"):
        writer.include(read_html(path, text, keep_lines=False), "extracted text")
        return writer.document()
    else:
        rows = enumerate(records_of(text))
        cells = {(r, c): Cell(field) for r, row in rows for c, field in enumerate(row) if field}
        sheets = iter([Sheet("1", cells)])
    for sheet in sheets:
        write_sheet(writer, sheet)
    return writer.document()


def _sheets(content: bytes, writer: Writer) -> Iterator[Sheet]:
    import openpyxl
    from openpyxl.worksheet.cell_range import CellRange

    package = Package(content, "workbook")
    for name in package.names:
        writer.left_out.update(noun for part, noun in _UNREAD_PARTS.items() if part in name)
        if re.search(r"/worksheets/[^/]+\.xml$", name):
            xml = package.read(name)
            writer.left_out["uncalculated formula"] += len(_NEVER_CALCULATED.findall(xml))
            margins = (_MARGIN_CODES.sub(b"", text) for text in _PAGE_MARGIN.findall(xml))
            writer.left_out["printed header or footer"] += sum(map(bool, margins))
        elif re.search(r"/drawings/[^/]+\.xml$", name):
            writer.left_out["text shape"] += len(
                package.xml(name).findall(".//sp/txBody/p/r/../..")
            )
    book = openpyxl.load_workbook(
        BytesIO(content), data_only=True, keep_links=False, rich_text=True
    )
    for source in book.worksheets:
        sheet = Sheet(source.title, is_hidden=source.sheet_state != "visible")
        # `iter_rows` would make up every empty cell as far as the last that has a style.
        for (row, column), cell in source._cells.items():
            if cell.value is not None and (text := _text(cell, book.epoch, writer)).strip():
                sheet.cells[row - 1, column - 1] = Cell(text, is_bold=bool(cell.font.b))
            if cell.comment:
                sheet.comments.append((row - 1, cell.comment.text))
        for table in source.tables.values():
            if table.headerRowCount != 0:
                area = CellRange(table.ref)
                for row, column in area.top:
                    sheet.cells.get((row - 1, column - 1), Cell()).is_header = True
        for area in source.merged_cells.ranges:
            sheet.merge(area.min_row - 1, area.min_col - 1, area.size["rows"], area.size["columns"])
        yield sheet


def _text(cell: Any, epoch: datetime, writer: Writer) -> str:
    from openpyxl.utils.datetime import to_excel

    value = cell.value
    if isinstance(value, date | time | timedelta):
        value = to_excel(value, epoch)  # type: ignore[no-untyped-call]
    if isinstance(value, bool):
        value = str(value).upper()
    elif isinstance(value, int | float):
        value = displayed(value, cell.number_format, epoch)
        writer.left_out["hidden figure"] += bool(cell.value and not value)
    return writer.inline(
        Run(
            str(part).replace("_x000D_", ""),
            raised=(font := getattr(part, "font", cell.font)).vertAlign == "superscript",
            lowered=font.vertAlign == "subscript",
            struck=bool(font.strike),
        )
        for part in (value if isinstance(value, list) else [value])
    )


def _old_sheets(content: bytes, writer: Writer) -> Iterator[Sheet]:
    import xlrd

    if _ENCRYPTED in content:
        raise encrypted("workbook")
    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise encrypted("workbook") from error
        raise
    writer.left_out.update(_OLD_OBJECTS[kind] for kind in _OLD_OBJECT.findall(content))
    for source in book.sheets():
        sheet = Sheet(source.name, is_hidden=bool(source.visibility))
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row)):
                changes = source.rich_text_runlist_map.get((row, column), [])
                runs = list(_old_runs(book, cell, changes)) if cell.value != "" else []
                if (text := writer.inline(runs)).strip():
                    sheet.cells[row, column] = Cell(text, is_bold=runs[-1].bold)
        for top, bottom, left, right in source.merged_cells:
            sheet.merge(top, left, bottom - top, right - left)
        sheet.comments = [(row, note.text) for (row, _), note in source.cell_note_map.items()]
        yield sheet


def _old_runs(book: Any, cell: Any, changes: list[tuple[int, int]]) -> Iterator[Run]:
    import xlrd

    style, text = book.xf_list[cell.xf_index], cell.value
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        text = str(bool(text)).upper()
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        text = xlrd.error_text_from_code.get(text, "#ERROR")
    elif not isinstance(text, str):
        code = book.format_map[style.format_key].format_str
        text = displayed(text, code, _EPOCH_1904 if book.datemode else EPOCH)
    ends = [offset for offset, _ in changes] + [len(text)]
    for (start, index), end in zip([(0, style.font_index), *changes], ends, strict=True):
        font = book.font_list[index]
        yield Run(
            text[start:end],
            raised=font.escapement == 1,
            lowered=font.escapement == 2,
            struck=bool(font.struck_out),
            bold=font.weight >= 700,
        )
