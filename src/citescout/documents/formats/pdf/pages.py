"""One page's text, with what PDFium's own leaves out: raised and struck text, fields, notes."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from citescout.documents.formats.pdf.tables import Box, tables_in
from citescout.documents.formats.writer import box

_MAY_BE_RAISED = re.compile(r"(?<=[^\s(\[])(?=[-−–]?\d)")
_AFTER_RAISED = re.compile(r"[-−–]?[\d,]+\r\n(?=.)")
_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_NO_VALUE = (pdfium.FPDF_FORMFIELD_PUSHBUTTON, pdfium.FPDF_FORMFIELD_SIGNATURE)
_NO_NOTE = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
_MOST_PATHS = 500
"""With more, the page is a drawing."""
_PASSWORD = 1 << 13
_STAMP_CHARACTERS = 200
"""A scanner or a court adds about this much real text to a page that is otherwise a picture."""
_LABEL_DISTANCE = 25
"""Points. How far above a field its label may stand."""


class _Entry(NamedTuple):
    """What somebody has put on the page."""

    at: Box | None
    text: str
    name: str = ""


def text_of(page: Any) -> tuple[str, bool]:
    """Its text, and whether a table in it has lost its columns."""
    found = page.get_textpage()
    text: str = found.get_text_range()
    if len(text) != (count := found.count_chars()) or not text.isascii():
        # From here on, an offset must be PDFium's index of that character.
        text = "".join(
            chr(min(pdfium.FPDFText_GetUnicode(found, n), 0x10FFFF)) for n in range(count)
        )
    added: defaultdict[int, str] = defaultdict(str)
    for digit in _MAY_BE_RAISED.finditer(text):
        if _is_raised(found, digit.start()):
            added[digit.start()] = "^"
            if line_end := _AFTER_RAISED.match(text, digit.start()):
                text = _rejoined(found, text, digit.start() - 1, line_end.end())
    for first, last in set(_struck(page, found)):  # a double line gives the same twice
        added[first] += "~~"
        added[last + 1] = "~~" + added[last + 1]
    entries = list(_entries(page))
    tables = list(tables_in(text, lambda n: Box(*found.get_charbox(n, loose=True))))
    if any(entry.at for entry in entries):  # which would stand in the wrong cell
        tables = [{} for _ in tables]
    for at, mark in (item for marks in tables for item in marks.items()):
        added[at] = mark + added[at] if mark[:1] == "|" else added[at] + mark
    if entries:
        boxes = {n: Box(*found.get_charbox(n, loose=True)) for n, c in enumerate(text) if c.strip()}
        for entry in entries:
            if entry.at and (offset := _beside(entry.at, boxes)) is not None:
                added[offset] += f" {entry.text} "
            else:
                added[len(text) + 1] += f"\n{entry.name}{': ' * bool(entry.name)}{entry.text}"
    cuts = [0, *sorted(added)]
    pieces = (text[start:end] + added[end] for start, end in pairwise(cuts))
    text = "".join(pieces) + text[cuts[-1] :]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = re.sub(r"(?m)^ +| +(?=[ \r\n])", "", text) if entries else text
    return text, not all(tables)


def pictures_on(page: Any) -> list[Any]:
    return list(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))


def is_scan(page: Any, text: str, pictures: list[Any]) -> bool:
    if not text.strip():  # letters may also have been turned into outlines
        return bool(pictures) or pdfium.FPDFPage_CountObjects(page) > 20
    if len(text) > _STAMP_CHARACTERS:
        return False
    if any(_is_invisible(found) for found in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT])):
        return False  # it has been through OCR already
    areas = (Box(*picture.get_bounds()) for picture in pictures)
    covered = sum((at.right - at.left) * (at.top - at.bottom) for at in areas)
    return bool(covered > 0.6 * page.get_width() * page.get_height())


def has_xfa(pdf: Any) -> bool:
    return bool(pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL)


def _is_invisible(text: Any) -> bool:
    return bool(pdfium.FPDFTextObj_GetTextRenderMode(text) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_raised(found: Any, index: int) -> bool:
    """A footnote's mark or an exponent. Either way, 50¹ is not 501."""
    x, y, heights = ctypes.c_double(), ctypes.c_double(), []
    for n in (index - 1, index):
        pdfium.FPDFText_GetCharOrigin(found, n, x, y)
        heights.append(y.value)
    if (rise := heights[1] - heights[0]) < 1:
        return False
    before, this = (Box(*found.get_charbox(n, loose=True)) for n in (index - 1, index))
    size = before.top - before.bottom
    return 0.15 * size < rise < 0.8 * size and this.left >= (before.left + before.right) / 2


def _rejoined(found: Any, text: str, before: int, after: int) -> str:
    """PDFium takes the step down from raised text for a new line. No offset may move."""
    left, right = (Box(*found.get_charbox(n, loose=True)) for n in (before, after))
    if abs(left.bottom - right.bottom) > 1 or right.left < left.right:
        return text
    return text[: after - 2] + ("\0 " if text[after].isalnum() else "\0\0") + text[after:]


def _struck(page: Any, found: Any) -> Iterator[tuple[int, int]]:
    """The first and last character under each thin line that runs through the middle of text."""
    for path in islice(page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1), _MOST_PATHS):
        line = Box(*path.get_bounds())
        if line.top - line.bottom > 2.5 or line.right - line.left < 3:
            continue
        height = (line.top + line.bottom) / 2
        ends = [found.get_index(x, height, 2, 0) for x in (line.left + 2, line.right - 2)]
        if None not in ends and all(_is_crossed(found, n, height) for n in ends):
            yield min(ends), max(ends)


def _is_crossed(found: Any, index: int, height: float) -> bool:
    at = Box(*found.get_charbox(index, loose=True))
    return 0.33 < (height - at.bottom) / ((at.top - at.bottom) or 1) < 0.6


def _entries(page: Any) -> Iterator[_Entry]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if (
            kind not in _NO_NOTE
            and not pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        ):
            area = pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(annotation, area)
            at = Box(area.left, min(area.bottom, area.top), area.right, max(area.bottom, area.top))
            note = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
            if kind == pdfium.FPDF_ANNOT_WIDGET:
                entry = _field(page.formenv, annotation, at)
            elif kind == pdfium.FPDF_ANNOT_FREETEXT:  # typed onto a form that has no fields
                entry = _Entry(at, note)
            else:
                entry = _Entry(None, note, "Comment")
            if entry.text:
                yield entry
        pdfium.FPDFPage_CloseAnnot(annotation)


def _field(form: Any, widget: Any, at: Box) -> _Entry:
    if not form:  # the file has lost its list of fields, as merged ones do
        name, value = (_string(pdfium.FPDFAnnot_GetStringValue, widget, k) for k in (b"T", b"V"))
        state = _string(pdfium.FPDFAnnot_GetStringValue, widget, b"AS")
        return _Entry(at, box(state != "Off") if state else value, name)
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    if kind in _BOXES:
        return _Entry(at, box(pdfium.FPDFAnnot_IsChecked(form, widget)), name)
    if kind in _NO_VALUE or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return _Entry(at, "")
    chosen = [
        _string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, n)
        for n in range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, n)
    ]
    value = ", ".join(chosen) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
    return _Entry(at, value, name)


def _beside(field: Box, boxes: dict[int, Box]) -> int | None:
    """Where in the text a field belongs: in its line, or else after a label just above it."""
    line = {
        n: at for n, at in boxes.items() if field.bottom <= (at.bottom + at.top) / 2 <= field.top
    }
    left = [n for n, at in line.items() if at.left < field.left]
    above = [
        n
        for n, at in boxes.items()
        if -2 < at.bottom - field.top < _LABEL_DISTANCE and field.left - 5 < at.left < field.right
    ]
    is_box = field.right - field.left < _LABEL_DISTANCE
    gap = field.left - max((line[n].right for n in left), default=0)
    right = [n for n, at in line.items() if 0 <= at.left - field.left < 2 * _LABEL_DISTANCE]
    if is_box and right and (not left or gap > _LABEL_DISTANCE):
        return min(right, key=lambda n: line[n].left)
    if left:
        return 1 + max(left, key=lambda n: (round(line[n].top / 4), line[n].left))
    return 1 + max(above, key=lambda n: (-round(boxes[n].bottom / 4), n)) if above else None


def _string(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "ignore").rstrip("\0").split())
