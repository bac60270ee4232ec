"""What somebody has put on a page: entries in a form, comments, and lines through its text."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from citescout.documents.formats.pdf.characters import Characters
from citescout.documents.formats.pdf.page import Area, Font, Line, Page, Word
from citescout.documents.formats.signs import box

_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_NO_VALUE = (pdfium.FPDF_FORMFIELD_PUSHBUTTON, pdfium.FPDF_FORMFIELD_SIGNATURE)
_NO_NOTE = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
_PASSWORD = 1 << 13
_LABEL_DISTANCE = 25
"""Points. How far above a field its label may stand."""
_FONT = Font(10)


class Annotations:
    def __init__(self, characters: Characters) -> None:
        self._characters = characters
        self._entries: list[tuple[Area, str, str]] = []
        self._comments: list[Word] = []
        self.struck_out: list[Area] = []
        for index in range(pdfium.FPDFPage_GetAnnotCount(characters.source)):
            annotation = pdfium.FPDFPage_GetAnnot(characters.source, index)
            if not pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
                self._read(annotation)
            pdfium.FPDFPage_CloseAnnot(annotation)

    def add_to(self, page: Page) -> None:
        """An entry stands beside its label, or else at the end under the name of its field."""
        page.comments = [Line(page, [comment]) for comment in self._comments]
        printed = [(line, word) for line in page.lines for word in line.words]
        for at, name, value in sorted(self._entries, reverse=True):
            if found := _label(at, printed):
                (line, label), is_before = found
                where = at._replace(top=label.at.top, bottom=label.at.bottom)
                entry = Word(value, where, label.font._replace(is_bold=False))
                line.words.insert(line.words.index(label) + (not is_before), entry)
            else:
                text = f"{name}: {value}" if name else value
                page.lines.append(Line(page, [Word(text, at, _FONT)]))
        if self._entries:
            page.lines = [Line(page, line.words) for line in page.lines]

    def _read(self, annotation: Any) -> None:
        if (kind := pdfium.FPDFAnnot_GetSubtype(annotation)) in _NO_NOTE:
            return
        pdfium.FPDFAnnot_GetRect(annotation, rect := pdfium.FS_RECTF())
        at = self._characters.area(rect.left, rect.bottom, rect.right, rect.top)
        note = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            self.struck_out += list(self._marked(annotation)) or [at]
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            name, value = _field(self._characters.source.formenv, annotation)
            self._entries += [(at, name, value)] * bool(value)
        elif note and kind == pdfium.FPDF_ANNOT_FREETEXT:  # typed onto a form that has no fields
            self._entries.append((at, "", note))
        elif note:
            self._comments.append(Word(f"Comment: {note}", at, _FONT))

    def _marked(self, annotation: Any) -> Iterator[Area]:
        for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
            pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, q := pdfium.FS_QUADPOINTSF())
            xs, ys = (q.x1, q.x2, q.x3, q.x4), (q.y1, q.y2, q.y3, q.y4)
            yield self._characters.area(min(xs), min(ys), max(xs), max(ys))


def _field(form: Any, widget: Any) -> tuple[str, str]:
    """Its name and its value."""
    if not form:  # the file has lost its list of fields, as merged ones do
        name, value = (_string(pdfium.FPDFAnnot_GetStringValue, widget, k) for k in (b"T", b"V"))
        state = _string(pdfium.FPDFAnnot_GetStringValue, widget, b"AS")
        return name, box(state != "Off") if state else value
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    if kind in _BOXES:
        return name, box(pdfium.FPDFAnnot_IsChecked(form, widget))
    if kind in _NO_VALUE or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return name, ""
    chosen = [
        _string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, n)
        for n in range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, n)
    ]
    return name, ", ".join(chosen) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def _label(field: Area, words: list[tuple[Line, Word]]) -> tuple[tuple[Line, Word], bool] | None:
    """The nearest word in its line or just above it, and whether the field goes before that."""
    level = [each for each in words if field.top <= each[1].at.y <= field.bottom]
    left = [each for each in level if each[1].at.left < field.left]
    right = [each for each in level if 0 <= each[1].at.left - field.left < 2 * _LABEL_DISTANCE]
    above = [
        (line, word)
        for line, word in words
        if -2 < field.top - word.at.bottom < _LABEL_DISTANCE
        and field.left - 5 < word.at.left < field.right
    ]
    gap = field.left - max((word.at.right for _, word in left), default=0)
    if field.width < _LABEL_DISTANCE and right and (not left or gap > _LABEL_DISTANCE):
        return min(right, key=lambda each: each[1].at.left), True
    if left:
        return max(left, key=lambda each: (-round(each[1].at.top / 4), each[1].at.left)), False
    if above:
        return max(above, key=lambda each: (round(each[1].at.bottom / 4), each[1].at.left)), False
    return None


def _string(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "ignore").rstrip("\0").split())
