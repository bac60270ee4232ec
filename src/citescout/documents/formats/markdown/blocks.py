"""The blocks of Markdown and MDX."""

import re
from collections import deque
from functools import partial
from itertools import accumulate
from typing import Any

from markdown_it.token import Token

from citescout.documents.formats.markdown.components import box_label
from citescout.documents.formats.markdown.extensions import (
    Extension,
    blanked,
    extensions_in,
)
from citescout.documents.formats.markdown.inline import as_read
from citescout.documents.formats.markdown.syntax import parser
from citescout.documents.formats.markup.front_matter import front_matter
from citescout.documents.formats.markup.pipes import grid_of
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.document import FRONT_MATTER, is_note_title
from citescout.documents.structure.lists import ListBuilder

_CODE_TITLE = re.compile(r'\btitle="([^"]+)"|^\[?([A-Z][^={\]]*?|(?<=\[)[^\]]+)(?= \w+=|\]|$)')
_ALERT = re.compile(r"\[!(\w+)\][-+]?([^\n]*)\n?")
_ATTRIBUTES = re.compile(r"\s*\{[:#.][^{}]*\}$")
_FOOTNOTE = re.compile(r"^(\[\^[\w-]+\]):", re.MULTILINE)
"""With its colon, the parser would take it for the address of a link."""
_BOLD = re.compile(r"\*\*[^*\n]{1,80}(?<![.!?])\*\*")
_CONTENTS = re.compile(r"\[[^\n]*\]\(#[^()\s]*\)")
"""An entry in a page's list of its own sections."""


def parse(path: str, text: str) -> list[Block]:
    return _Reader(path, text).read()


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._text = text = text.replace("\r", "\n")
        title, settings, end = front_matter(text)
        self._builder = ListBuilder(title)
        self._builder.add("code", Span(0, end), settings, place=FRONT_MATTER)
        body = "\n" * end + text[end:]
        self._pending = deque(extensions_in(path, body))
        self._source = _FOOTNOTE.sub(r"\1 ", blanked(body, self._pending))
        self._starts = list(accumulate((len(s) + 1 for s in self._source.split("\n")), initial=0))
        self._references: dict[str, Any] = {}
        self._labelled: list[bool] = []
        """For each open wrapper. A heading in one that nobody sees goes on past its end."""

    def read(self) -> list[Block]:
        without = []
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
                self._heading(int(token.tag[1]), following[0].content, self._span(token))
            case "inline" if previous.type == "paragraph_open":
                self._paragraph(token.content, self._span(token), following[-1].type)
            case "fence" | "code_block":
                language, _, rest = token.info.strip(" {.").partition(" ")
                named = _CODE_TITLE.search(rest)
                with builder.under("note", named[1] or named[2] if named else ""):
                    code = token.content.strip("\n")
                    builder.inside("code", self._span(token), code, language.rstrip("}"))
            case "rows":
                rows, first = token.content.split("\n"), (token.map or [0])[0]
                spans = [self._lines(n, n + 1) for n in range(first, first + len(rows))]
                read = partial(as_read, references=self._references, is_cell=True)
                builder.table(*grid_of(rows, spans, read))
            case "list_item_open":
                builder.begin_item(f"{token.info}{token.markup}" if token.info else "-")
            case "list_item_close":
                builder.end_item()
            case "dl_open" | "blockquote_open":
                builder.open("note", "")
            case "dt_open":
                builder.close()
                builder.open("term", self._words(following[0].content), self._span(following[0]))
            case "box_open":
                builder.open(*box_label(token.info, token.content, self._span(token)))
            case "dl_close" | "blockquote_close" | "box_close":
                builder.close()

    def _heading(self, level: int, source: str, span: Span) -> None:
        """A note's title heads nothing, and yet it ends the section of its own level."""
        if is_note_title(title := self._words(_ATTRIBUTES.sub("", source))):
            self._builder.heading(level, "")
        self._builder.heading(level, title, span)

    def _paragraph(self, source: str, span: Span, following: str) -> None:
        if alert := _ALERT.match(source):
            self._builder.close()
            self._builder.open(*box_label(alert[1], alert[2], span))
            source = source[alert.end() :]
        words, builder = self._words(_ATTRIBUTES.sub("", source)), self._builder
        if builder.marker and _CONTENTS.fullmatch(source):
            builder.marker = ""
        elif builder.marker and not words and following.endswith("list_open"):
            builder.paragraph(span, "(left out)")  # or its own items would pass to the one above
        elif not builder.marker and following == "paragraph_open" and _BOLD.fullmatch(source):
            builder.note(words, span)
        else:
            builder.paragraph(span, words)

    def _catch_up(self, offset: int) -> None:
        """Takes the extensions that were blanked out before this point."""
        while self._pending and self._pending[0].span.start < offset:
            match each := self._pending.popleft():
                case Extension("open", _, label) if label:
                    self._labelled.append(bool(label.text) or label.kind == "tab")
                    if self._labelled[-1]:
                        self._builder.open(*label)
                case Extension("heading", span, label, level) if label:
                    self._heading(level, label.text, span)
                case Extension("close") if self._labelled and self._labelled.pop():
                    self._builder.close()
                case Extension("comment" | "include" as kind, span):
                    self._builder.inside(kind, span, self._raw(each).strip())
                case Extension("html", span):
                    self._builder.extend(_html_blocks(self._raw(each), span.start))

    def _words(self, source: str) -> str:
        return as_read(source, self._references)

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


def _html_blocks(markup: str, offset: int) -> list[Block]:
    from citescout.documents.formats.html import fragment_blocks  # few pages hold any

    return [block.moved(offset) for block in fragment_blocks(markup)]
