"""Gathers lines into paragraphs, list items, headings and code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal
from unicodedata import east_asian_width

from citescout.documents.formats.pdf.page import BULLET, NUMBER, Font, Line, Word

_SENTENCE_END = re.compile(r"[.!?:;。！？][\"'”’)\]]*(?:\^\S+)?$")
_LEAST_WIDTH = 14
"""Of a line that was wrapped, in font sizes."""


@dataclass(eq=False)
class Paragraph:
    lines: list[Line]
    kind: Literal["text", "code", "heading", "running", "comment"] = "text"
    level: int = 0
    """Of a heading."""
    title: str = ""
    """Of a heading that only a bookmark gives."""

    @property
    def font(self) -> Font:
        return self.lines[0].font

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def body_font(lines: Iterable[Line]) -> Font:
    fonts = Counter[Font]()
    for line in lines:
        fonts[line.font] += len(line.words)
    return max(fonts, key=fonts.__getitem__)


def marker_of(words: Sequence[Word]) -> str:
    """The bullet or number with which an item begins."""
    first = words[0]
    if len(words) < 2 or first.is_struck:
        return ""
    if BULLET.fullmatch(first.text) or (first.text == "o" and first.font != words[1].font):
        return "-"
    is_figure = first.text[-1].isdigit() and not words[1].text[0].isupper()  # 4.5 bar
    return first.text if NUMBER.fullmatch(first.text) and not is_figure else ""


def paragraphs_of(lines: Sequence[Line], body: Font, titles: set[Line]) -> Iterator[Paragraph]:
    """`titles` are lines that bookmarks point at."""
    wrapped = (_step(a, b) for a, b in pairwise(lines) if _runs_on(a, b) or _is_cut(a))
    steps = Counter(round(step, 1) for step in wrapped if 0.8 < step < 2.6)
    leading = max(steps, key=steps.__getitem__, default=1.2)
    for run in _runs(lines, leading, body):
        if run[0].font.is_mono and not body.is_mono and run[0] not in titles:
            yield Paragraph(run, "code")
            continue
        paragraph, widest = Paragraph(run[:1]), sorted(run, key=lambda line: -line.at.right)[:2]
        for last, line in pairwise(run):
            is_title = line in titles or (last in titles and last.font == body)
            if is_title or _begins_anew(last, line, widest, len(paragraph.lines) == 1):
                yield paragraph
                paragraph = Paragraph([])
            paragraph.lines.append(line)
        yield paragraph


def carry_over(earlier: Paragraph, later: Paragraph) -> None:
    """Move the end of a broken sentence to its start. What follows keeps its own page."""
    last, first = earlier.lines[-1], later.lines[0]
    edge = max(line.at.right for line in earlier.lines)
    is_full = earlier.lines[1:] and edge - last.at.right < first.words[0].at.width + last.font.size
    is_cut = is_full and last.font == first.font and _is_cut(last)
    has_moved = first.page is not last.page or first.at.y < last.at.y
    goes_on = _runs_on(last, first) or (is_cut and (has_moved or _step(last, first) < 1.5))
    if not goes_on or marker_of(first.words) or last.at.width < 8 * last.font.size:
        return
    while later.lines:
        line = later.lines.pop(0)
        ends = [n for n, word in enumerate(line.words, 1) if _SENTENCE_END.search(word.text)]
        if ends and line.page is not last.page:
            earlier.lines.append(Line(line.page, line.words[: ends[0]]))
            if rest := line.words[ends[0] :]:
                later.lines.insert(0, Line(line.page, rest))
            return
        earlier.lines.append(line)


def looks_like_heading(paragraph: Paragraph, body: Font) -> bool:
    text, font, first = paragraph.text, paragraph.font, paragraph.lines[0]
    is_larger = font.size > 1.14 * body.size
    is_bolder = font.is_bold and not body.is_bold and font.size > 0.94 * body.size
    is_entry = not is_larger and re.search(r"(?<![\dIVX]): \S", text)  # Status: open
    states_something = (
        is_entry or re.search(r"[.,;!。]$|: .*\d", text) or BULLET.match(text) or "~~" in text
    )
    return bool(
        (is_larger or (is_bolder and not text[0].islower()))
        and all(line.font == font for line in paragraph.lines)
        and len(paragraph.lines) <= 3
        and len(text) < 150
        and re.search(r"[^\W\d]{2}", text)
        and not (states_something or font.angle or first.page.is_recognised)
        and first.at.y < 0.9 * first.page.height
    )


def _runs(lines: Sequence[Line], leading: float, body: Font) -> Iterator[list[Line]]:
    """Lines in one font, each close under the last."""
    run = list(lines[:1])
    for last, line in pairwise(lines):
        is_code = last.font.is_mono and line.font.is_mono and not body.is_mono
        is_close = 0.5 < _step(last, line) < (2.8 if is_code else 1.22 * leading)
        is_alike = last.font[1:3] == line.font[1:3] or (_runs_on(last, line) and _is_wide(last))
        is_under = last.at.across(line.at) > 0 or is_code
        if not (is_close and is_under and is_alike and is_same_size(last, line)):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def is_same_size(a: Line, b: Line) -> bool:
    ratios = a.font.size / b.font.size, a.words[-1].font.size / b.font.size
    return a.page.is_recognised or any(0.92 < ratio < 1.08 for ratio in ratios)


def _begins_anew(last: Line, line: Line, widest: Sequence[Line], is_first: bool) -> bool:
    size, has_ended = line.font.size, _SENTENCE_END.search(last.words[-1].text)
    first = line.words[0]
    needed = size if east_asian_width(first.text[0]) in "WF" else min(first.at.width, 12 * size)
    room = widest[0].at.right - last.at.right - needed
    stands_out = last.at.right > widest[1].at.right + 3 * size  # so the margin is unknown
    is_short = room > size or not _is_wide(widest[0]) or bool(has_ended and stands_out)
    if marker := marker_of(line.words):
        is_outdented = line.at.left < last.at.left - size or (is_first and marker_of(last.words))
        is_set_off = len(line.phrases) > 1 or (marker == "-" and line.words[0].text not in "-–—")
        return bool(has_ended or is_short or is_outdented or is_set_off)
    if _runs_on(last, line):
        return False
    is_indented = line.at.left > last.at.left + 0.8 * size and not is_first
    is_display = line.font.is_bold and last.font.is_bold and not has_ended and _is_wide(last)
    return (is_short and not is_display) or bool(has_ended and is_indented)


def _runs_on(last: Line, line: Line) -> bool:
    end = last.words[-1].text
    return not _SENTENCE_END.search(end) and (
        line.words[0].text[0].islower() or (len(end) > 1 and end[-1] in "-,")
    )


def _is_cut(line: Line) -> bool:
    """Whether it is long and ends in a small letter, or in one of a script that has no capitals."""
    end = line.words[-1].text[-1]
    return _is_wide(line) and end.isalpha() and not end.isupper()


def _is_wide(line: Line) -> bool:
    return line.at.width > _LEAST_WIDTH * line.font.size or len(line.words) > 4


def _step(last: Line, line: Line) -> float:
    return (line.at.y - last.at.y) / line.font.size
