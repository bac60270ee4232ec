"""Parses HTML into a tree that knows where each element and each word stands in the source."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

Attributes = dict[str, str]


def names(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = {f"h{level}": level for level in range(1, 7)}
VOID = names("area base br col embed hr img input link meta source track wbr")
PARAGRAPHS = names("""
    address article aside blockquote body center details div dl fieldset figure footer form h1 h2
    h3 h4 h5 h6 header hr main nav ol p pre section table ul
""")
_TABLE_PARTS = names("caption colgroup thead tbody tfoot tr td th")
_CELLS = names("caption td th")
_ENDS = {
    "li": (names("li"), names("ul ol menu table")),
    "option": (names("option"), names("select")),
    "tr": (_CELLS | {"tr"}, names("table")),
    **dict.fromkeys(("dt", "dd"), (names("dt dd"), names("dl table"))),
    **dict.fromkeys(("td", "th"), (_CELLS, names("table"))),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (_TABLE_PARTS, names("table"))),
}
"""The open elements that a tag ends, and those that it doesn't look beyond."""
_DEEP, _DEEPEST = 100, 150
"""Tags that are never closed pile up. Past the first depth only lists and tables still nest."""
_NESTING = _TABLE_PARTS | names("table ul ol li dl dt dd p pre script style") | set(HEADINGS)
_ESCAPED_NEWLINE = re.compile(r"&(?:#0{0,9}10(?!\d);?|#x0{0,9}a(?![\da-f]);?|NewLine;)", re.I)


class Text(NamedTuple):
    """Each `\\n` is one of the source's. A `\\r` breaks the line only on the screen."""

    text: str
    line: int = 0
    """0 for what is written wherever it falls."""
    is_struck: bool = False
    is_code: bool = False
    is_bold: bool = False
    is_jump: bool = False
    """Whether it links to a place on the same page."""


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: Attributes = field(default_factory=dict)
    line: int = 1
    start: int = 0
    end: int = 0
    children: list["Node"] = field(default_factory=list)
    role: str = ""
    """What `role_of` gives."""

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").lower().split()

    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def find(self, is_wanted: Callable[["Element"], object]) -> Iterator["Element"]:
        """The outermost such elements within it."""
        for child in self.elements():
            if is_wanted(child):
                yield child
            else:
                yield from child.find(is_wanted)

    def holds(self, *tags: str) -> bool:
        return any(self.find(lambda element: element.tag in tags))

    def texts(self) -> Iterator[Text]:
        for child in self.children:
            if isinstance(child, Text):
                yield child
            else:
                yield from child.texts()

    def words(self) -> str:
        return " ".join("".join(text.text for text in self.texts()).split())


Node = Element | Text


def parse(source: str) -> tuple[Element, int | None]:
    """Also gives the line of a tag or comment that is never closed, where reading stopped."""
    # Browsers read `<![` as a comment, where this parser raises. The last tag flushes the text:
    # `close()` would too, but takes quadratic time over an unfinished tag. No offset moves.
    markup = _ESCAPED_NEWLINE.sub(_as_return, source).replace("<![", "<!?")
    parser = _Parser(source)
    parser.feed(markup + "</x>")
    parser.close_from(1, len(source))
    return parser.root, parser.getpos()[0] if parser.rawdata else None


def _as_return(escape: re.Match[str]) -> str:
    return f"&#{13:0{len(escape[0]) - 3}};"[: len(escape[0])]


class _Parser(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.root = Element("", end=len(source))
        self._source = source
        self._line_starts = [0, 0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._open = [self.root]
        self._inside = Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self._line_starts[line] + column
        if tag in _ENDS:
            self._end(*_ENDS[tag], start)
        if self._inside["p"] and (tag in PARAGRAPHS or tag in ("li", "dt", "dd")):
            self._end(names("p"), _CELLS, start)
        if self._open[-1].tag in HEADINGS and tag in PARAGRAPHS and tag != "div":
            self.close_from(len(self._open) - 1, start)
        if len(self._open) > (_DEEPEST if self._open[-1].tag in _NESTING else _DEEP):
            self.close_from(len(self._open) - 1, start)
        element = Element(tag, {name: value or "" for name, value in attrs}, line, start)
        self._open[-1].children.append(element)
        if tag in VOID:
            element.end = start + len(self.get_starttag_text() or "")
        else:
            self._open.append(element)
            self._inside[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in HEADINGS and self._open[-1].tag in HEADINGS:
            tag = self._open[-1].tag
        if not self._inside[tag]:
            return
        line, column = self.getpos()
        start = self._line_starts[line] + column
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag == tag:
                self.close_from(depth + 1, start)
                self.close_from(depth, self._source.find(">", start) + 1)
                return
            if self._open[depth].tag == "table":  # a stray tag in a cell ends nothing outside
                return

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(Text(data, self.getpos()[0]))

    def close_from(self, depth: int, end: int) -> None:
        while len(self._open) > depth:
            element = self._open.pop()
            element.end = end
            self._inside[element.tag] -= 1

    def _end(self, ended: frozenset[str], bounds: frozenset[str], at: int) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag in bounds:
                return
            if self._open[depth].tag in ended:
                self.close_from(depth, at)
