"""The binary workbooks of Excel 97 to 2003, through xlrd."""

import re
import struct
from collections.abc import Iterator
from datetime import datetime
from io import StringIO
from typing import Any

from citescout.documents.formats.office.number_formats import (
    EPOCH,
    EPOCH_1904,
    code_of,
    displayed,
    stored,
)
from citescout.documents.formats.office.package import encrypted
from citescout.documents.formats.office.sheets import Sheet, hidden_by_hand
from citescout.documents.formats.writer import Run, Writer
from citescout.documents.structure.grid import Cell

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_OBJECT = re.compile(rb"\x5d\0..\x15\0\x12\0([\x05\x06\x08])\0", re.DOTALL)
"""The head of an OBJ record, which xlrd passes over."""
_OBJECTS = {b"\x05": "chart", b"\x06": "text shape", b"\x08": "picture"}
_RECORD = struct.Struct("<HH")
_REFERENCE = -1
_FILTER_MODE, _DIMENSIONS = 0x9B, 0x200


def xls_sheets(content: bytes, writer: Writer) -> Iterator[Sheet]:
    import xlrd

    if _ENCRYPTED in content:
        raise encrypted("workbook")
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, logfile=StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise encrypted("workbook") from error
        raise
    writer.left_out.update(_OBJECTS[kind] for kind in _OBJECT.findall(content))
    for source in map(book.sheet_by_index, range(book.nsheets)):
        sheet = Sheet(source.name, is_hidden=bool(source.visibility))
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row)):
                changes = source.rich_text_runlist_map.get((row, column), [])
                runs = list(_runs(book, cell, changes)) if cell.value != "" else []
                if (text := writer.inline(runs)).strip():
                    is_number = cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)
                    behind = stored(cell.value, *_format(book, cell)) if is_number else None
                    is_bold = runs[0].bold and runs[-1].bold
                    sheet.cells[row, column] = Cell(text, is_bold=is_bold, stored=behind)
        for top, bottom, left, right in source.merged_cells:
            sheet.merge(top, left, bottom - top, right - left)
        sheet.comments = [(place, note.text) for place, note in source.cell_note_map.items()]
        sheet.hidden_rows = _hidden(source.rowinfo_map, list(_filtered(book, source)))
        sheet.hidden_columns = _hidden(source.colinfo_map, [])
        yield sheet


def _hidden(lines: dict[int, Any], filtered: list[range]) -> set[int]:
    hidden = {n for n, line in lines.items() if line.hidden}
    return hidden_by_hand(hidden, {n: line.outline_level for n, line in lines.items()}, filtered)


def _filtered(book: Any, source: Any) -> Iterator[range]:
    """The rows of a filter that is in use. xlrd has its range, but not the record that says so."""
    at, kind = book._sh_abs_posn[source.number] if book.mem else 0, 0
    while book.mem and kind not in (_FILTER_MODE, _DIMENSIONS) and at + 4 <= len(book.mem):
        kind, size = _RECORD.unpack_from(book.mem, at)
        at += _RECORD.size + size
    if kind == _FILTER_MODE:
        name = book.name_and_scope_map.get(("_filterdatabase", source.number))
        areas = name.result.value if name and name.result and name.result.kind == _REFERENCE else ()
        yield from [range(a.rowxlo, a.rowxhi) for a in areas] or [range(source.nrows)]


def _format(book: Any, cell: Any) -> tuple[str, datetime]:
    key = book.xf_list[cell.xf_index].format_key
    return book.format_map[key].format_str or code_of(key), EPOCH_1904 if book.datemode else EPOCH


def _runs(book: Any, cell: Any, changes: list[tuple[int, int]]) -> Iterator[Run]:
    import xlrd

    style, text = book.xf_list[cell.xf_index], cell.value
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        text = str(bool(text)).upper()
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        text = xlrd.error_text_from_code.get(text, "#ERROR")
    elif not isinstance(text, str):
        text = displayed(text, *_format(book, cell))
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
