"""Divides a passage into the smallest pieces that can be quoted alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citescout.core.passage import Passage
from citescout.documents.formats.kinds import Kind, is_markdown, kind_of
from citescout.documents.formats.markup import html_rows
from citescout.documents.formats.markup.tabs import tabs_in
from citescout.documents.formats.rows import RECORD
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import TABLE, tab_label
from citescout.text.escapes import unescaped

_PROSE = r"""
      ^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)   # a code block
    | ^[ \t]*(?:\||\#{1,6}[ ])[^\n]*                                          # a row, a heading
    | <!--.*?(?:-->|\Z)                                                       # a comment
    | \S.*?(?:                                                                # a sentence, up to
          (?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!^\d)(?<!^\d\d)(?<![ ][ ]\d)
          [.!?]["')*]*(?=\s+[^\sa-z]|\s*\Z)                                   # its stop,
        | [。！？]
        | (?=\n[ \t]*(?:\n|[-+*>][ ]|\||\#{1,6}[ ]|\d+[.)][ ]|```|~~~)) | \Z  # or a new block
      )
"""
_WRAPPED_ROW = r"^\|[^\n]*(?:\n+[ ][^\n]*)*"
"""The reader of HTML indents the lines that a row goes on to."""
_STATEMENT = re.compile(_PROSE, re.VERBOSE | re.MULTILINE | re.DOTALL)
_RUN_OF_LINES = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s")
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)|\*\*|`+")
_MARKUP = re.compile(
    r"</?(?:a|br|div|img|span|t[dhr]|table|tbody|thead)\b[^<>]{0,500}>|[-=_~─]{4,}|[\[\]]"
)
_TAB_TAG = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:\n[ \t]*(?P=fence)|\Z)|`[^`\n]+`"
    r"|(?P<tag></?Tab(?:s|Item|s\.Tab)?\b[^<>]*>|^[ \t]*===[!+]* \"[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
_SOURCE = {Kind.CODE: _RUN_OF_LINES, Kind.TABLES: _RUN_OF_LINES, Kind.KEYS: _RUN_OF_LINES}
_PATTERNS = _SOURCE | {
    Kind.ROWS: RECORD,
    Kind.HTML: re.compile(f"{_WRAPPED_ROW} | {_PROSE}", _STATEMENT.flags),
}


def statements(passage: Passage) -> list[Passage]:
    """Its sentences, list items, table rows, headings and whole code blocks, with their lines.

    In source code they are the runs of lines between blank ones.
    """
    found = []
    line, counted = passage.first_line, 0
    for start, end in _spans(passage):
        line += passage.text.count("\n", counted, start)
        counted = start
        text = passage.text[start:end].rstrip()
        found.append(
            replace(passage, first_line=line, last_line=line + text.count("\n"), text=text)
        )
    return found


def plain(text: str) -> str:
    """`text` without the markup that would use up an encoder's few hundred tokens."""
    text = unescaped(text)
    return " ".join(_MARKUP.sub(" ", _LINK_TARGET.sub("", text)).replace("\\", "").split())


def readable(passage: Passage) -> str:
    """What an encoder reads: the heading trail, then the text without its own heading line."""
    first, _, rest = passage.text.replace("\r", "\n").partition("\n")
    title = passage.heading.rpartition(" > ")[2]
    repeats_title = bool(title) and plain(first).strip("# ") == plain(title)
    text = plain(rest if repeats_title else passage.text)
    return f"{plain(passage.heading)}: {text}" if passage.heading else text


def is_source(passage: Passage) -> bool:
    """Whether it comes from a source or configuration file."""
    return kind_of(passage.path) in _SOURCE


def is_code(statement: Passage) -> bool:
    """Whether it is code, or a table in a markup whose rows make no sense alone."""
    if statement.place == TABLE:
        return False
    return statement.text.lstrip().startswith(("```", "~~~")) or bool(_blocks(statement))


def is_item(statement: Passage) -> bool:
    return bool(_ITEM.match(statement.text))


def leads_in(statement: Passage) -> bool:
    """Whether it introduces what follows, as "Run this command:" does."""
    return statement.text.rstrip("* ").endswith((":", "："))


def tab_of(statement: Passage, passage: Passage) -> str:
    """The label of the tab in which a statement of the passage begins, if it is in one."""
    above = passage.text.split("\n")[: statement.first_line - passage.first_line]
    start = passage.text.find(statement.text, sum(len(line) + 1 for line in above))
    labels = [tab.label for tab in tabs_in(passage.text) if tab.body <= start < tab.end]
    return tab_label(passage.place) or ", ".join(labels)


def _spans(passage: Passage) -> Iterator[tuple[int, int]]:
    pattern = _PATTERNS.get(kind_of(passage.path), _STATEMENT)
    layout = passage.text.replace("\r", "\n")  # a bare CR breaks the text, though it ends no line
    if passage.place == TABLE:
        from citescout.documents.formats.markup import text_rows  # few searches meet one

        yield from text_rows.spans_in(text_rows.dialect_of(kind_of(passage.path), layout), layout)
        return
    position = 0
    for block in sorted(_blocks(passage) or _markup(passage, layout)):
        if block.start < position:
            continue
        yield from (match.span() for match in pattern.finditer(layout, position, block.start))
        yield block
        position = block.end
    yield from (match.span() for match in pattern.finditer(layout, position))


def _markup(passage: Passage, layout: str) -> list[Span]:
    """The rows of HTML tables, and the tags around tabs, which no sentence runs into."""
    if not is_markdown(passage.path):
        return []
    tags = [Span(*found.span("tag")) for found in _TAB_TAG.finditer(layout) if found["tag"]]
    return [*html_rows.row_spans(layout), *tags]


def _blocks(passage: Passage) -> Sequence[Span]:
    """The code and tables of the markups that have no fences."""
    if (kind := kind_of(passage.path)) not in (Kind.RESTRUCTURED, Kind.ASCIIDOC):
        return ()
    from citescout.documents.formats import asciidoc, restructured  # most docs have neither

    outline = asciidoc.read_asciidoc if kind is Kind.ASCIIDOC else restructured.outline
    return outline(passage.path, passage.text).unbroken
