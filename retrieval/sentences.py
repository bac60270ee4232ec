"""Divides a passage into the smallest pieces that can be quoted alone."""

import re
from dataclasses import replace

from citescout.retrieval.passage import Passage

_STATEMENT = re.compile(
    r"""
      ^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)   # a code block
    | ^[ \t]*(?:\||\#{1,6}[ ])[^\n]*                                          # a row, a heading
    | \S.*?(?:                                                                # a sentence, up to
          (?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!\d)[.!?]["')*]*(?=\s+[^\sa-z]|\s*\Z)  # its stop,
        | (?<=\w\d)\.(?=\s+[A-Z]) | [。！？]
        | (?=[ \t]*\n[ \t]*(?:\n|[-+*|#>][ ]|\d+[.)][ ]|```|~~~)) | \Z        # or a new block
      )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)|\*\*|`+")
_MARKUP = re.compile(r"</?(?:a|br|div|img|span)\b[^<>]{0,500}>|[-=_~─]{4,}|[\[\]]")


def statements(passage: Passage) -> list[Passage]:
    """Its sentences, list items, table rows, headings and whole code blocks, with their lines."""
    found = []
    line, counted = passage.first_line, 0
    for match in _STATEMENT.finditer(passage.text):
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
