"""Divides a passage into the smallest pieces that can be quoted alone."""

import re
from dataclasses import replace

from citescout.retrieval.formats.kinds import Kind, kind_of
from citescout.retrieval.passage import Passage

_STATEMENT = re.compile(
    r"""
      ^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)   # a code block
    | ^[ \t]*(?:\||\#{1,6}[ ])[^\n]*                                          # a row, a heading
    | <!--.*?(?:-->|\Z)                                                       # a comment
    | \S.*?(?:                                                                # a sentence, up to
          (?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!^\d)(?<!^\d\d)(?<![ ][ ]\d)
          [.!?]["')*]*(?=\s+[^\sa-z]|\s*\Z)                                   # its stop,
        | [。！？]
        | (?=\n[ \t]*(?:\n|[-+*>][ ]|\||\#{1,6}[ ]|\d+[.)][ ]|```|~~~)) | \Z  # or a new block
      )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_LINE = re.compile(r"^.*\S.*$", re.MULTILINE)
_RUN_OF_LINES = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s")
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)|\*\*|`+")
_MARKUP = re.compile(r"</?(?:a|br|div|img|span)\b[^<>]{0,500}>|[-=_~─]{4,}|[\[\]]")
_SOURCE = {Kind.CODE: _RUN_OF_LINES, Kind.TABLES: _RUN_OF_LINES, Kind.KEYS: _RUN_OF_LINES}


def statements(passage: Passage) -> list[Passage]:
    """Its sentences, list items, table rows, headings and whole code blocks, with their lines.

    In source code they are the runs of lines between blank ones.
    """
    kind = kind_of(passage.path)
    pattern = _LINE if kind is Kind.ROWS else _SOURCE.get(kind, _STATEMENT)
    found = []
    line, counted = passage.first_line, 0
    for match in pattern.finditer(passage.text):
        line += passage.text.count("\n", counted, match.start())
        counted = match.start()
        text = match[0].rstrip()
        found.append(
            replace(passage, first_line=line, last_line=line + text.count("\n"), text=text)
        )
    return found


def plain(text: str) -> str:
    """`text` without the markup that would use up an encoder's few hundred tokens."""
    return " ".join(_MARKUP.sub(" ", _LINK_TARGET.sub("", text)).replace("\\", "").split())


def readable(passage: Passage) -> str:
    """What an encoder reads: the heading trail, then the text without its own heading line."""
    first, _, rest = passage.text.partition("\n")
    title = passage.heading.rpartition(" > ")[2]
    repeats_title = bool(title) and plain(first).strip("# ") == plain(title)
    text = plain(rest if repeats_title else passage.text)
    return f"{plain(passage.heading)}: {text}" if passage.heading else text


def is_source(passage: Passage) -> bool:
    """Whether it comes from a source or configuration file."""
    return kind_of(passage.path) in _SOURCE


def is_code(statement: Passage) -> bool:
    return statement.text.lstrip().startswith(("```", "~~~"))


def is_item(statement: Passage) -> bool:
    return bool(_ITEM.match(statement.text))


def is_row(statement: Passage) -> bool:
    return statement.text.lstrip().startswith("|")


def is_rule(statement: Passage) -> bool:
    """Whether it is the line under a table's header."""
    return is_row(statement) and not statement.text.strip("|-: \t")


def leads_in(statement: Passage) -> bool:
    """Whether it introduces what follows, as "Run this command:" does."""
    return statement.text.rstrip("* ").endswith((":", "："))
