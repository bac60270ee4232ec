"""What a page holds: words in lines, measured in points from its top left corner."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from citescout.core.citation import Box

BULLET = re.compile(r"[-–—*·•‣⁃∙■□▪▫▶►◆◇○●◦➢➤\uf020-\uf0ff]")
NUMBER = re.compile(r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]+)\)|(?:\d{1,3}|[a-z])\.|\d{1,2}(?:\.\d+)+\.?")
"""Of a list's item."""
_GAP = 0.9
"""Between two phrases of a line, as a share of the font's size."""


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, other: "Area") -> bool:
        """Whether the middle of the other is within it."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def across(self, other: "Area") -> float:
        """How much of their widths they share. Less than 0 is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, other: "Area") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.4 * min(self.height, other.height)


def around(areas: Iterable[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return Area(min(lefts), min(tops), max(rights), max(bottoms))


class Font(NamedTuple):
    size: float
    is_bold: bool = False
    is_mono: bool = False
    angle: int = 0
    """In degrees, from the direction in which most of the page is written."""


class Word(NamedTuple):
    text: str
    at: Area
    font: Font
    is_struck: bool = False
    is_attached: bool = False
    """Whether it follows the word before it with no space."""


class Line:
    """Words that follow one another, both in the file and on the page."""

    def __init__(self, page: "Page", words: Sequence[Word]) -> None:
        self.page, self.words = page, list(words)
        self.at = around(word.at for word in words)
        fonts = [word.font for word in words if not BULLET.fullmatch(word.text)] or [words[0].font]
        sizes, bold, mono, angles = zip(*fonts, strict=True)
        self.font = Font(sorted(sizes)[len(sizes) // 2], all(bold), all(mono), angles[0])

    @cached_property
    def text(self) -> str:
        return text_of(self.words)

    @cached_property
    def phrases(self) -> list["Line"]:
        """Its parts between wide gaps."""
        parts = [self.words[:1]]
        for word in self.words[1:]:
            last = parts[-1][-1]
            is_bullet = len(parts[-1]) == 1 and last.text not in "-–—*" and BULLET.match(last.text)
            if -last.at.across(word.at) > _GAP * self.font.size * (4 if is_bullet else 1):
                parts.append([])
            parts[-1].append(word)
        return [Line(self.page, part) for part in parts] if parts[1:] else [self]


@dataclass(eq=False)
class Page:
    number: int
    width: float
    height: float
    turn: int = 0
    """Degrees by which it was turned anticlockwise, so that its text is upright."""
    label: str = ""
    is_recognised: bool = False
    lines: list[Line] = field(default_factory=list)
    """In the order that the file stores them."""
    comments: list[Line] = field(default_factory=list)

    @property
    def place(self) -> str:
        printed = f" (printed {self.label})" * (self.label not in ("", str(self.number)))
        return f"page {self.number}{printed}" + ", OCR" * self.is_recognised

    def box(self, at: Area) -> Box:
        """On the page as a viewer shows it."""
        width, height = self.width, self.height
        for _ in range(self.turn // 90):
            at = Area(height - at.bottom, at.left, height - at.top, at.right)
            width, height = height, width
        return Box(self.number, *(round(edge, 1) for edge in at))


def text_of(words: Iterable[Word]) -> str:
    """With `~~` around what is struck out."""
    text = ""
    for is_struck, group in groupby(words, lambda word: word.is_struck):
        run = "".join(w.text if w.is_attached else f" {w.text}" for w in group)
        text += run.replace(run.strip(), f"~~{run.strip()}~~") if is_struck else run
    return text.strip()


def unstruck(words: Sequence[Word]) -> list[Word]:
    return [
        word._replace(is_attached=False) if n and words[n - 1].is_struck else word
        for n, word in enumerate(words)
        if not word.is_struck
    ]


def in_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Those that stand level with one another, from top to bottom and from left to right."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.at.y):
        if rows and line.at.y - rows[-1][0].at.y < 0.5 * min(line.font.size, rows[-1][0].font.size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.at.left) for row in rows]
