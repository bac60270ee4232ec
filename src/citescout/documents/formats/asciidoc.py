"""The outline of AsciiDoc: section titles, and delimited listings, comments and tables."""

import re

from citescout.documents.formats.kinds import Kind
from citescout.documents.formats.markup.text_rows import with_tables
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document, Section, Trail

_LANDMARK = re.compile(
    r"""\n(?:
        (?:\[[^\n]*\]\n){0,3}(?P<marks>={1,6}|\#{1,6})[ \t]+(?P<title>\S[^\n]*)
      | (?:\[[^\n]*\]\n)?(?P<delimiter>-{4,}+|\.{4,}+|\+{4,}+|/{4,}+|[|,:]={3,}+|```)\w*[ \t]*(?=\n)
    )""",
    re.VERBOSE,
)
_TITLE_MARKUP = re.compile(r"\[\[[^\[\]]*\]\]| =+\s*$")


def read_asciidoc(path: str, text: str) -> Document:
    # With a newline in front, a match's offset is that of its line in `text`.
    padded = "\n" + text.replace("\r", "\n") + "\n"
    sections, blocks, trail = [Section(0, "")], [], Trail()
    endless: set[str] = set()  # delimiters that nothing closes, so that we look only once
    tables, position = [], 0
    while mark := _LANDMARK.search(padded, position):
        position = mark.end()
        if mark["marks"]:
            title = _TITLE_MARKUP.sub("", mark["title"])
            sections.append(Section(mark.start(), trail.enter(len(mark["marks"]), title)))
        elif mark["delimiter"] not in endless:
            closing = re.compile(rf"\n{re.escape(mark['delimiter'])}[ \t]*(?=\n)")
            if end := closing.search(padded, position):
                position = end.end()
                blocks.append(Span(mark.start(), position - 1))
                if mark["delimiter"].startswith("|"):
                    tables.append(blocks[-1])
            else:
                endless.add(mark["delimiter"])
    return with_tables(Document(path, text, sections, blocks), Kind.ASCIIDOC, tables)
