"""Reads the blocks of LaTeX from its tokens."""

import re
from dataclasses import dataclass, replace
from textwrap import dedent

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.formats.latex import commands
from citescout.documents.formats.latex.inline import Inline
from citescout.documents.formats.latex.tables import rows_of
from citescout.documents.formats.latex.tokens import Cursor, Token, Tokens, source_of
from citescout.documents.formats.numerals import numeral
from citescout.documents.structure.blocks import Block, Span
from citescout.documents.structure.document import NOTES
from citescout.documents.structure.grid import lay_out
from citescout.documents.structure.lists import ListBuilder

_LISTING = re.compile(
    r"\\begin\{(?:(?P<minted>minted)|[^{}]*)\}(?P<options>\[[^\]]*\])?(?(minted)\{(?P<language>\w*)\}|)"
    r"(?P<code>.*?)(?:\\end\{[^{}]*\})?",
    re.DOTALL,
)
_BREAKS = re.compile(r" ?\n[ \n]*")
_IN_PREAMBLE = ("\\title", "\\author", "\\date")
_DEEPEST = 20


@dataclass
class _Environment:
    name: str
    is_labelled: bool = False
    """Whether it, or its current item, has opened a label."""
    in_item: bool = False
    count: int = 0


class Body:
    def __init__(self) -> None:
        self._builder, self._inline = ListBuilder(), Inline()
        self._open: list[_Environment] = []
        self._words: list[str] = []
        self._span: Span | None = None
        self._doubts: dict[int, str] = {}  # by where the paragraph ends
        self._floats = 0

    def blocks(self, tokens: Tokens) -> list[Block]:
        """A file with no `document` is a part of one, and all of it is read."""
        cursor = Cursor(tokens)
        if _has_preamble(tokens):
            preamble = Cursor(cursor.until("begin", "document"))
            while preamble:
                if (token := preamble.take()).text in _IN_PREAMBLE:
                    self._command(token, preamble)
            cursor = Cursor(cursor.body("document"))
        self._read(cursor)
        return [
            replace(block, doubt=doubt) if (doubt := self._doubts.get(block.span.end)) else block
            for block in self._builder.blocks()
        ]

    def _read(self, cursor: Cursor) -> None:
        outer = len(self._open)
        while cursor:
            token = cursor.take()
            is_equation = token.text.rstrip("*") in (*commands.EQUATIONS, *commands.DRAWINGS)
            if token.kind == "par" or token.text == "\\par":
                self._end_paragraph()
            elif token.kind == "begin" and not is_equation:
                self._end_paragraph()
                self._begin(token, cursor)
            elif token.kind == "end":
                self._end_paragraph()
                if len(self._open) > outer:
                    self._end_item(self._open.pop())
            elif token.kind == "listing":
                self._end_paragraph()
                self._listing(token)
            elif not (token.kind == "command" and self._command(token, cursor)):
                self._add(token, cursor)
        self._end_paragraph()
        while len(self._open) > outer:
            self._end_item(self._open.pop())

    def _add(self, token: Token, cursor: Cursor) -> None:
        words = self._inline.next_words(token, cursor, self._words[-1] if self._words else "")
        if words.strip() or (words and self._words):
            self._words.append(words)
        if not self._words and token.text in commands.SETTINGS:
            self._span = None
        elif token.kind != "space":
            self._span = Span((self._span or token.span).start, cursor.end)

    def _end_paragraph(self) -> None:
        if self._words and self._span:
            text = _BREAKS.sub("\n", re.sub("  +", " ", "".join(self._words))).strip()
            self._builder.paragraph(self._span, text)
            self._doubt(self._span, text)
        self._words, self._span = [], None
        self._inline.unknown.clear()

    def _doubt(self, span: Span, text: str) -> None:
        if name := next((name for name in self._inline.unknown if name in text), None):
            self._doubts[span.end] = f"it uses {name}, which its file doesn't define"

    def _command(self, token: Token, cursor: Cursor) -> bool:
        """Whether it was one that begins a block."""
        name = token.text
        if name not in commands.STRUCTURE:
            return False
        self._end_paragraph()
        cursor.skip("*")
        option = cursor.option()
        argument = [] if name == "\\item" else cursor.argument()
        span = Span(token.span.start, cursor.end)
        if name.endswith("item"):
            self._item(None if argument else option, span)
        elif name in commands.HEADINGS:
            title = self._inline.plain(argument).removesuffix(".")
            self._builder.heading(commands.HEADINGS[name], title, span)
        elif name in commands.INCLUDES:
            self._builder.inside("include", span, f"{name}{{{source_of(argument)}}}")
        else:
            self._builder.paragraph(span, self._inline.words(argument))
        return True

    def _item(self, label: Tokens | None, span: Span) -> None:
        if not self._open:
            return
        self._end_item(current := self._open[-1])
        name = self._inline.plain(label)
        current.count += label is None
        if name and (current.name == "description" or re.search(r"[^\W\d]{4}", name)):
            self._builder.open("term", name.removesuffix(":"), span)
            current.is_labelled = True
            return
        if not name and "enum" in current.name:
            level = sum("enum" in each.name for each in self._open[-_DEEPEST:]) - 1
            number = numeral(current.count, "1aiA"[level % 4])
            name = f"({number})" if level == 1 else f"{number}."
        self._builder.begin_item(name or "-", span.start)
        current.in_item = True

    def _end_item(self, environment: _Environment) -> None:
        if environment.in_item:
            self._builder.end_item()
        if environment.is_labelled:
            self._builder.close()
        environment.in_item = environment.is_labelled = False

    def _begin(self, token: Token, cursor: Cursor) -> None:
        name, option = token.text.rstrip("*"), cursor.option()
        if self._floats < _DEEPEST and (token.text in commands.TABLES or name in commands.FLOATS):
            cursor.drop(commands.TABLES.get(token.text) or commands.FLOATS[name])
            self._float(name, cursor.body(token.text))
            return
        cursor.drop(commands.LAYOUTS.get(name, 0))
        is_titled = name in ("frame", "block", "alertblock") and cursor.sees("{")
        title = self._inline.plain(cursor.argument() if is_titled else None)
        span = Span(token.span.start, cursor.end)
        is_labelled = len(self._open) < _DEEPEST
        if is_labelled and name in ("abstract", "frame", "block", "alertblock"):
            self._builder.open("heading", "Abstract" if name == "abstract" else title, span)
        elif is_labelled and (name in NOTES or name in commands.STATEMENTS):
            title = ": ".join(filter(None, [name.capitalize(), self._inline.plain(option)]))
            self._builder.open("note", title, span)
        else:
            is_labelled = False
        self._open.append(_Environment(name, is_labelled))

    def _float(self, name: str, tokens: Tokens) -> None:
        """Its caption, above or below, is that of its rows. Of several, none is taken to be."""
        cursor, rest, captions = Cursor(tokens), list[Token](), []
        while cursor:
            token = cursor.take()
            rest.append(token)
            if token.kind == "begin" and token.text in commands.FLOATS:
                rest += cursor.body(token.text)
                rest.append(Token("end", token.text, Span(cursor.end, cursor.end)))
            elif token.text == "\\caption":
                cursor.drop(0)
                cursor.option()
                words = cursor.argument()
                span = Span(token.span.start, cursor.end)
                captions.append((self._inline.plain(words), span, len(rest) - 1))
                rest[-1] = token._replace(span=span)
                rest += [Token("sign", "{", span), *words, Token("sign", "}", span)]
        is_table = name in commands.TABLES
        has_rows = is_table or any(t.kind == "listing" or t.text in commands.TABLES for t in rest)
        title, where = "", None
        if has_rows and captions and (is_table or len(captions) == 1):
            title, where, at = captions[0]
            if is_table or len(title) <= HEADING_CHARACTERS:  # or else it is a paragraph too
                own = range(where.start, where.end)
                rest[at:] = [token for token in rest[at:] if token.span.start not in own]
        self._floats += 1
        with self._builder.under("caption", title, where):
            if is_table:
                self._table(rest)
            else:
                self._read(Cursor(rest))
        self._floats -= 1

    def _table(self, tokens: Tokens) -> None:
        rows = rows_of(tokens, self._inline)
        self._builder.table(lay_out([cells for cells, _ in rows]), [span for _, span in rows])
        for cells, span in rows:
            self._doubt(span, " ".join(cell.text for cell in cells))
        self._inline.unknown.clear()

    def _listing(self, token: Token) -> None:
        if found := _LISTING.fullmatch(token.text):
            named = re.search(r"language=(\w+)", found["options"] or "")
            language = found["language"] or (named[1].lower() if named else "")
            self._builder.inside("code", token.span, dedent(found["code"]).strip("\n"), language)


def _has_preamble(tokens: Tokens) -> bool:
    """A `document` within another environment is only an example of one."""
    depth = 0
    for token in tokens:
        if token[:2] == ("begin", "document") and depth <= 0:
            return True
        depth += (token.kind == "begin") - (token.kind == "end")
    return False
