"""A page's words as PDFium finds them, with what its plain text loses: raised and struck text."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import pypdfium2.raw as pdfium

from citescout.documents.formats.pdf.page import Area, Font, Line, Page, Word

# PDFium joins a line that ends in a hyphen to the next, and leaves U+FFFE or STX in its place.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_LEADER = re.compile(r"(?:[.…·] ?){3,}[.…·](?!\d)|[-_=]{6,}")
_NOISE = re.compile(r"[\0-\x1f\xad\uffff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_MAY_BE_RAISED = re.compile(r"(?<=[^(\[])(?=[-−–]?\d)")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-bd|medi(?:ital)?$|cmbx|sfbx")
_MONO = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|monl|typewriter|cmtt|sftt")
_MOST_PATHS = 500
"""With more, the page is a drawing."""
_STAMP_CHARACTERS = 200
"""A scanner or a court adds about this much real text to a page that is otherwise a picture."""


class Characters:
    """Turns the page upright, and measures it so."""

    def __init__(self, source: Any, number: int) -> None:
        self.source, self._found = source, source.get_textpage()
        self._raw = self._found.raw
        self._text: str = self._found.get_text_range()
        if len(self._text) != (count := self._found.count_chars()) or not self._text.isascii():
            # From here on, an offset must be PDFium's index of that character.
            codes = (pdfium.FPDFText_GetUnicode(self._raw, n) for n in range(count))
            self._text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self._fonts: dict[int | None, Font] = {}
        self._rect, self._x, self._y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        self._bounds, shown = source.get_bbox(), source.get_rotation()
        starts = [found.start() for found in _WORD.finditer(self._text)]
        angles = Counter(round(self._direction(n)[0] / 90) % 4 * 90 for n in starts[::5])
        self._rotation: int = max(angles, key=angles.__getitem__, default=shown)
        size = self.area(*self._bounds)
        self.page = Page(number, size.width, size.height, (shown - self._rotation) % 360)

    def area(self, left: float, bottom: float, right: float, top: float) -> Area:
        """From PDF's own coordinates."""
        (x1, y1), (x2, y2) = self._point(left, bottom), self._point(right, top)
        return Area(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))

    def lines(self, struck_out: list[Area]) -> list[Line]:
        """`struck_out` is what annotations have marked so."""
        lines: list[list[Word]] = []
        for word in self._words([*struck_out, *self._strokes()]):
            if not lines or not _goes_on(last := lines[-1][-1], word):
                lines.append([word._replace(is_attached=False)])
            elif not word.is_attached and _is_raised_over(last, word):
                lines[-1].append(word._replace(text=f"^{word.text}", is_attached=True))
            elif "^" in last.text and word.at.left - last.at.right < 0.1 * word.font.size:
                lines[-1].append(word._replace(is_attached=not word.text[0].isalnum()))
            else:
                lines[-1].append(word)
        return [Line(self.page, words) for words in lines]

    def pictures(self) -> list[Area]:
        found = self.source.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])
        return [self.area(*picture.get_bounds()) for picture in found]

    def is_scan(self, pictures: list[Area]) -> bool:
        if not self._text.strip():  # letters may also have been turned into outlines
            return bool(pictures) or pdfium.FPDFPage_CountObjects(self.source) > 20
        if len(self._text) > _STAMP_CHARACTERS:
            return False
        texts = self.source.get_objects([pdfium.FPDF_PAGEOBJ_TEXT])
        if pdfium.FPDF_TEXTRENDERMODE_INVISIBLE in map(pdfium.FPDFTextObj_GetTextRenderMode, texts):
            return False  # it has been through OCR already
        covered = sum(at.width * at.height for at in pictures)
        return covered > 0.6 * self.page.width * self.page.height

    def _words(self, strokes: list[Area]) -> Iterator[Word]:
        for found in _WORD.finditer(_LEADER.sub(lambda dots: " " * len(dots[0]), self._text)):
            word = self._word(*found.span())
            if near := [stroke for stroke in strokes if _crosses(stroke, word)]:
                yield from self._parted(range(*found.span()), near)
            elif word.text:
                yield word

    def _parted(self, indexes: range, strokes: list[Area]) -> Iterator[Word]:
        """A correction may stand against what it replaces."""

        def is_struck(index: int) -> bool:
            x = self._box(index).x
            return any(stroke.left <= x <= stroke.right for stroke in strokes)

        for struck, group in groupby(indexes, is_struck):
            part = list(group)
            if (word := self._word(part[0], part[-1] + 1)).text:
                yield word._replace(is_struck=struck, is_attached=part[0] > indexes.start)

    def _word(self, start: int, end: int) -> Word:
        text, font = self._text[start:end], self._font(start)
        first, last = self._box(start), self._box(end - 1)
        top, bottom = min(first.top, last.top), max(first.bottom, last.bottom)
        if not font.angle:  # a font's own box may be several lines high
            baseline = self._baseline(start)
            top, bottom = baseline - 0.8 * font.size, baseline + 0.2 * font.size
            if not text.isalpha():
                text = _MAY_BE_RAISED.sub(lambda m: "^" * self._is_raised(start + m.start()), text)
        at = Area(min(first.left, last.left), top, max(first.right, last.right), bottom)
        return Word(text if text.isascii() and text.isprintable() else cleaned(text), at, font)

    def _is_raised(self, index: int) -> bool:
        """A footnote's mark or an exponent. Either way, 50¹ is not 501."""
        rise = self._baseline(index - 1) - self._baseline(index)
        return rise > 1 and 0.15 < rise / self._font(index - 1).size < 0.8

    def _strokes(self) -> Iterator[Area]:
        paths = self.source.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1)
        areas = (self.area(*path.get_bounds()) for path in islice(paths, _MOST_PATHS))
        return (at for at in areas if at.height <= 2.5 and at.width >= 3 and self._ends_on_text(at))

    def _ends_on_text(self, stroke: Area) -> bool:
        """A line that strikes words out is as long as they are. A chart's grid is not."""
        left, bottom, right, top = self._bounds
        for x in (stroke.left + 2, stroke.right - 2):
            y = stroke.y
            points = (left + x, top - y), (left + y, bottom + x), (right - x, bottom + y)
            point = (*points, (right - y, top - x))[self._rotation // 90]
            if self._found.get_index(*point, self._font(0).size / 2, 0) is None:
                return False
        return True

    def _font(self, index: int) -> Font:
        owner = pdfium.FPDFText_GetTextObject(self._raw, index)
        if (key := ctypes.cast(owner, ctypes.c_void_p).value) not in self._fonts:
            name = ctypes.create_string_buffer(200)
            pdfium.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
            angle, scale = self._direction(index)
            size = abs(pdfium.FPDFText_GetFontSize(self._raw, index)) * scale
            height = max(self._box(index).height, 1)
            if size < 3 or (angle == self._rotation and size > 2 * height):
                size = height  # a bitmap font's own size means nothing
            angle = (angle - self._rotation + 180) % 360 - 180
            is_bold, is_mono = (bool(style.search(name.value)) for style in (_BOLD, _MONO))
            self._fonts[key] = Font(round(size, 1), is_bold, is_mono, angle * (abs(angle) > 10))
        return self._fonts[key]

    def _direction(self, index: int) -> tuple[int, float]:
        """Degrees anticlockwise, and by how much its font is scaled."""
        m = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._raw, index, m)
        scale = abs(m.a * m.d - m.b * m.c) / (math.hypot(m.a, m.b) or 1)
        is_flipped = pdfium.FPDFText_GetFontSize(self._raw, index) < 0
        return round(math.degrees(math.atan2(m.b, m.a)) + 180 * is_flipped) % 360, scale

    def _box(self, index: int) -> Area:
        pdfium.FPDFText_GetLooseCharBox(self._raw, index, rect := self._rect)
        return self.area(rect.left, rect.bottom, rect.right, rect.top)

    def _baseline(self, index: int) -> float:
        pdfium.FPDFText_GetCharOrigin(self._raw, index, self._x, self._y)
        return self._point(self._x.value, self._y.value)[1]

    def _point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self._bounds
        if self._rotation % 180:
            return (y - bottom, x - left) if self._rotation == 90 else (top - y, right - x)
        return (right - x, y - bottom) if self._rotation else (x - left, top - y)


def cleaned(text: str) -> str:
    text = re.sub(
        r"[\ufffe\x02\xad]$", "-", text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    )
    return _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), _NOISE.sub("", text))


def _crosses(stroke: Area, word: Word) -> bool:
    return (
        0.3 < (stroke.y - word.at.top) / (word.at.height or 1) < 0.68 and stroke.across(word.at) > 0
    )


def _goes_on(last: Word, word: Word) -> bool:
    if last.font.angle or word.font.angle:
        is_near = (
            max(-last.at.across(word.at), abs(last.at.y - word.at.y))
            < last.at.height + word.at.height
        )
        return last.font.angle == word.font.angle and is_near
    return word.at.is_level_with(last.at)


def _is_raised_over(last: Word, word: Word) -> bool:
    """PDFium may take the step up for a new line."""
    size = last.font.size
    is_close = abs(word.at.left - last.at.right) < 0.15 * size
    return is_close and word.text[0].isdigit() and last.at.bottom - word.at.bottom > 0.25 * size
