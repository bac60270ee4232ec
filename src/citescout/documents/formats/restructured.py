"""The outline of reStructuredText: adorned titles, literal blocks, directives and tables.

Docutils would act on directives such as `include`, and rejects those of Sphinx.
"""

import re

from citescout.documents.formats.kinds import Kind
from citescout.documents.formats.markup.tabs import with_tabs
from citescout.documents.formats.markup.text_rows import with_tables
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document, Section, Trail, lines_of

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++\s*")
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (?:code(?!-tab)|sourcecode|math|[a-z]+-table)\b")
_TABLE_DIRECTIVE = re.compile(r"\s*\.\. (?:list|csv)-table::")
_TABLE_RULE = re.compile(r"\s*(?:\+[-=]+\+[-=+]*|=+(?: +=+)+)\s*")
_ROLE = re.compile(r":[\w:]{1,30}:(?=`)|`")


def read_restructured(path: str, text: str) -> Document:
    return with_tabs(outline(path, text))


def outline(path: str, text: str) -> Document:
    """Its blocks are only code and tables."""
    starts, lines = zip(*lines_of(text), (len(text), ""), strict=True)
    sections, blocks, trail = [Section(0, "")], [], Trail()
    levels: dict[tuple[str, bool], int] = {}  # a style's level is the order of its first use
    tables, number = [], 0
    while number < len(lines) - 1:
        line, last = lines[number], number
        if _is_title(line, lines[number + 1]):
            last = number + 1
            overlined = number > 0 and lines[number - 1].rstrip() == lines[last].rstrip()
            overlined = overlined and (number < 2 or not lines[number - 2].strip())
            if overlined or not line[0].isspace():
                level = levels.setdefault((lines[last][0], overlined), len(levels))
                heading = trail.enter(level, _ROLE.sub("", line))
                sections.append(Section(starts[number - overlined], heading))
        elif _TABLE_RULE.fullmatch(line):
            last = _last_of_table(lines, number)
            blocks.append(Span(starts[number], starts[last] + len(lines[last])))
            tables.append(blocks[-1])
        elif _opens_literal(line):
            last = _last_indented(lines, number)
            blocks.append(Span(starts[number], starts[last] + len(lines[last])))
            if _TABLE_DIRECTIVE.match(line):
                tables.append(blocks[-1])
        number = last + 1
    return with_tables(Document(path, text, sections, blocks), Kind.RESTRUCTURED, tables)


def _last_of_table(lines: tuple[str, ...], first: int) -> int:
    """A simple table may have blank lines between its rows, and ends at a rule with none after."""
    last = first
    while lines[last + 1].strip():
        last += 1
    if lines[first].lstrip().startswith("=") and not _TABLE_RULE.fullmatch(lines[last]):
        for number in range(last + 1, len(lines) - 1):
            if _TABLE_RULE.fullmatch(lines[number]):
                is_end = lines[number] == lines[first] and not lines[number + 1].strip()
                return number if is_end else last
    return last


def _is_title(line: str, below: str) -> bool:
    if not line.strip() or _ADORNMENT.fullmatch(line) or not _ADORNMENT.fullmatch(below):
        return False
    return len(below.rstrip()) >= min(4, len(line.strip()))  # Docutils forgives a short rule


def _opens_literal(line: str) -> bool:
    if line.lstrip().startswith(".. "):
        return _CODE_DIRECTIVE.match(line) is not None
    return line.rstrip().endswith("::")


def _last_indented(lines: tuple[str, ...], first: int) -> int:
    """The last line of the block that is indented under line `first`."""
    margin, last = len(lines[first]) - len(lines[first].lstrip()), first
    for number in range(first + 1, len(lines)):
        if content := lines[number].lstrip():
            if len(lines[number]) - len(content) <= margin:
                break
            last = number
    return last
