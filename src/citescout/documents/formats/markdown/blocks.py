"""The blocks of Markdown, MDX and plain text."""

import re
from collections import deque
from dataclasses import replace
from itertools import accumulate
from typing import Any

from markdown_it.token import Token

from citescout.documents.formats.kinds import is_markdown
from citescout.documents.formats.markdown.components import box_label
from citescout.documents.formats.markdown.extensions import (
    Extension,
    blanked,
    extensions_in,
)
from citescout.documents.formats.markdown.front_matter import front_matter
from citescout.documents.formats.markdown.inline import as_read, unwrapped
from citescout.documents.formats.markdown.syntax import RULE, parser
from citescout.documents.structure.blocks import Block, BlockKind, Span
from citescout.documents.structure.builder import Builder
from citescout.documents.structure.document import FRONT_MATTER
from citescout.documents.structure.grid import Cell

_BAR = re.compile(r"(?<!\\)\|")
_CODE_SPAN = re.compile(r"`[^`]+`")
_CODE_TITLE = re.compile(r'\btitle="([^"]+)"|^([A-Z][^={]*?)(?= \w+=|$)')
_ALERT = re.compile(r"\[!(\w+)\][-+]?([^\n]*)\n?")
_ATTRIBUTES = re.compile(r"\s*\{[:#.][^{}]*\}$")
_CONTENTS = re.compile(r"\[[^\n]*\]\(#[^()\s]*\)")
"""An entry in a page's list of its own sections."""


def parse(path: str, text: str) -> list[Block]:
    """People give plain text the headings, lists and tables of Markdown, and none of the rest."""
    return _Reader(path, text).read()


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._text = text = text.replace("\r", "\n")
        self._is_markdown = is_markdown(path)
        title, settings, end = front_matter(text)
        self._builder = Builder(title)
        self._builder.add("code", Span(0, end), settings, place=FRONT_MATTER)
        body = "\n" * end + text[end:]
        self._pending = deque(extensions_in(path, body) if self._is_markdown else ())
        self._source = blanked(body, self._pending)
        self._starts = list(accumulate((len(s) + 1 for s in self._source.split("\n")), initial=0))
        self._references: dict[str, Any] = {}
        self._marker, self._depth = "", 0

    def read(self) -> list[Block]:
        without = [] if self._is_markdown else ["code", "blockquote", "reference"]
        if any(each.kind == "open" and "<" in self._raw(each) for each in self._pending):
            without = ["code"]  # what a component wraps is usually indented
        tokens = parser(*without).parse(self._source, self._references)
        for n, token in enumerate(tokens):
            if token.map and token.type != "inline":
                self._catch_up(self._span(token).start)
            self._take(token, tokens[n + 1 : n + 3], tokens[max(n - 1, 0)])
        self._catch_up(len(self._text))
        return self._builder.blocks()

    def _take(self, token: Token, following: list[Token], previous: Token) -> None:
        builder = self._builder
        match token.type:
            case "heading_open":
                title = self._words(_ATTRIBUTES.sub("", following[0].content))
                builder.heading(int(token.tag[1]), title, self._span(token))
            case "inline" if previous.type == "paragraph_open":
                self._paragraph(token.content, self._span(token))
            case "fence" | "code_block":
                language, _, rest = token.info.strip(" {.").partition(" ")
                named = _CODE_TITLE.search(rest)
                with builder.under("note", named[1] or named[2] if named else ""):
                    code = token.content.strip("\n")
                    self._add("code", self._span(token), code, language.rstrip("}"))
            case "rows":
                self._table(token)
            case "list_item_open":
                self._marker = f"{token.info}{token.markup}" if token.info else "-"
                self._depth += 1
            case "list_item_close":
                self._marker, self._depth = "", self._depth - 1
            case "dl_open" | "blockquote_open":
                builder.open("note", "")
            case "dt_open":
                builder.close()
                builder.open("term", self._words(following[0].content), self._span(following[0]))
            case "box_open":
                builder.open(*box_label(token.info, token.content, self._span(token)))
            case "dl_close" | "blockquote_close" | "box_close":
                builder.close()

    def _paragraph(self, source: str, span: Span) -> None:
        if self._is_markdown and (alert := _ALERT.match(source)):
            self._builder.close()
            self._builder.open(*box_label(alert[1], alert[2], span))
            source = source[alert.end() :]
        if self._marker and _CONTENTS.fullmatch(source):
            self._marker = ""
        elif self._marker:
            self._add("item", span, self._words(source), self._marker)
        else:
            self._add("paragraph", span, self._words(_ATTRIBUTES.sub("", source)))

    def _table(self, token: Token) -> None:
        lines, first = token.content.split("\n"), (token.map or [0])[0]
        grid, spans = list[list[Cell]](), list[Span]()
        for number, line in enumerate(lines, first):
            if not RULE.fullmatch(line):
                cells = _cells(line, len(grid[0]) if grid else len(line))
                grid.append([self._cell(source.strip()) for source in cells])
                spans.append(self._lines(number, number + 1))
            elif number == first + 1 and grid:
                grid[0] = [replace(cell, is_header=True) for cell in grid[0]]
        self._builder.table(grid, spans)

    def _cell(self, source: str) -> Cell:
        text = " ".join(self._words(source.replace("\\|", "|")).split())
        return Cell(text, is_bold=source.startswith(("**", "__", "<b>")) and source[-1] in "*_>")

    def _add(self, kind: BlockKind, span: Span, text: str, marker: str = "") -> None:
        depth = self._depth - (kind == "item")
        self._builder.add(kind, span, text, marker=marker, depth=depth)
        self._marker = "" if text else self._marker

    def _catch_up(self, offset: int) -> None:
        """Takes the extensions that were blanked out before this point."""
        while self._pending and self._pending[0].span.start < offset:
            match each := self._pending.popleft():
                case Extension("open", _, label) if label:
                    self._builder.open(*label)
                case Extension("close"):
                    self._builder.close()
                case Extension("comment" | "include" as kind, span):
                    self._builder.add(kind, span, self._raw(each).strip(), depth=self._depth)
                case Extension("html", span):
                    self._builder.extend(_html_blocks(self._raw(each), span.start))

    def _words(self, source: str) -> str:
        return as_read(source, self._references) if self._is_markdown else unwrapped(source)

    def _raw(self, extension: Extension) -> str:
        return self._text[slice(*extension.span)]

    def _span(self, token: Token) -> Span:
        first, end = token.map or (0, 0)
        return self._lines(first, max(end, first + 1))

    def _lines(self, first: int, end: int) -> Span:
        """Less what was blanked out at either end."""
        start = self._starts[first]
        lines = self._source[start : self._starts[min(end, len(self._starts) - 1)]].rstrip()
        indent = len(lines) - len(lines.lstrip())
        is_blanked = bool(self._text[start : start + indent].strip())
        return Span(start + indent * is_blanked, start + len(lines))


def _cells(row: str, columns: int) -> list[str]:
    """A row with too many has a bar in its code that nobody escaped."""
    cells = _BAR.split(row.removeprefix("|"))
    cells = cells if cells[-1] else cells[:-1]
    escaped = _CODE_SPAN.sub(lambda code: _BAR.sub(r"\\|", code[0]), row)
    return _cells(escaped, columns) if len(cells) > columns and escaped != row else cells


def _html_blocks(markup: str, offset: int) -> list[Block]:
    from citescout.documents.formats.html import fragment_blocks  # few pages hold any

    return [block.moved(offset) for block in fragment_blocks(markup)]
