"""Writes out a page's words as the text that citations quote, and says where each block stands."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from citescout.documents.formats.html.tree import Element, Node, Text
from citescout.documents.structure.blocks import Span

_SPACES = re.compile(r"[ \t\f\xa0]+")
_BLANKS = re.compile(r"[ \t\f\xa0\n]+")
_BREAKS = re.compile(r" ?\r[ \r]*")


def flattened(nodes: Sequence[Node], between: str = " ") -> Iterator[Text]:
    """The text of any blocks among them, with `between` on either side."""
    for node in nodes:
        if isinstance(node, Element):
            yield Text(between)
            yield from flattened(node.children, between)
            yield Text(between)
        else:
            yield node


def seen(texts: Sequence[Text], *, backticks: bool = True) -> str:
    """As a block's `text`: unwrapped, and without what is struck."""
    kept = (text for text in texts if not text.is_struck)
    words = "".join(
        _between("`" * (is_code and backticks), "".join(text.text for text in run))
        for is_code, run in groupby(kept, attrgetter("is_code"))
    )
    return _BREAKS.sub("\n", _BLANKS.sub(" ", words)).strip()


def first_line(texts: Sequence[Text]) -> int:
    """Of the first word."""
    for text in texts:
        if text.line and (words := text.text.lstrip()):
            return text.line + text.text.count("\n", 0, len(text.text) - len(words))
    return 0


def moved(texts: Sequence[Text], line: int = 0) -> list[Text]:
    """For what is written elsewhere than it stands, such as a caption from below its table."""
    return [text._replace(text=text.text.replace("\n", " "), line=line) for text in texts]


def _between(mark: str, text: str) -> str:
    return text.replace(words, f"{mark}{words}{mark}", 1) if (words := text.strip()) else text


class Transcript:
    """With `keep_lines`, each word is on the line that it has in the source."""

    def __init__(self, *, keep_lines: bool) -> None:
        self._keep_lines = keep_lines
        self._break = "\r" if keep_lines else "\n"
        self._parts: list[str] = []
        self._length, self._line = 0, 1
        self._owed = ""  # before the next word, so that nothing ends in a space

    def text(self) -> str:
        return "".join(self._parts)

    def write(self, texts: Sequence[Text], source: Span, mark: str = "", breaks: int = 2) -> Span:
        """`source` is where the block stands in the markup, and `mark` goes before it."""
        self._owed = self._break * breaks
        start = None
        for is_struck, run in groupby(texts, attrgetter("is_struck")):
            opening, length = "~~" * is_struck, self._length
            for line, spaced in _lines(list(run)):
                if spaced == "\r":
                    self._owed = self._owed if start is None else self._break
                    continue
                self._owed = self._owed or " " * spaced.startswith(" ")
                if words := spaced.strip(" "):
                    at = self._put(mark + opening + words, line)
                    start, mark, opening = at if start is None else start, "", ""
                    self._owed = " " * spaced.endswith(" ")
            if is_struck and self._length > length:
                self._append("~~")
        return Span(self._length if start is None else start, self._length)

    def write_code(self, texts: Sequence[Text], source: Span) -> Span:
        self._owed = self._break * 2
        start = self._put("```", first_line(texts))
        self._owed, has_begun, indent = self._break, False, ""
        for text in texts:
            for offset, line in enumerate(text.text.split("\n")):
                for part, words in enumerate(line.split("\r")):
                    if offset + part:
                        self._owed, indent = self._owed + self._break * has_begun, ""
                    if not words.strip():
                        indent += words
                        continue
                    words = _between("~~" * text.is_struck, indent + words)
                    self._put(words, text.line + offset if text.line else 0)
                    has_begun, indent = True, ""
        self._append(self._break + "```")
        return Span(start, self._length)

    def _put(self, words: str, line: int) -> int:
        if self._keep_lines and line > self._line:
            self._append("\n" * (line - self._line))
            self._line = line
        elif self._length:
            self._append(self._owed)
        self._owed, start = "", self._length
        self._append(words)
        return start

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)


class Source(Transcript):
    """For markup that is itself the text that citations quote."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def write(self, texts: Sequence[Text], source: Span, mark: str = "", breaks: int = 2) -> Span:
        markup = self._markup[source.start : source.end]
        start = source.end - len(markup.lstrip())
        return Span(start, start + len(markup.strip()))

    def write_code(self, texts: Sequence[Text], source: Span) -> Span:
        return self.write(texts, source)


def _lines(texts: Sequence[Text]) -> Iterator[tuple[int, str]]:
    for text in texts:
        for offset, line in enumerate(text.text.split("\n")):
            spaced = _SPACES.sub(" ", f" {line}" if offset else line)
            yield text.line + offset if text.line else 0, spaced
