"""The outline of Markdown: headings, code fences and tables.

A full parser would spend most of the indexing time on inline markup that is never used, so this
scans only for the few kinds of line that decide where a passage may end.
"""

import re

from citescout.retrieval.formats.document import Document, Section, Span, Trail

_LANDMARK = re.compile(
    r"""\n(?:
        \ {0,3}(?P<hashes>\#{1,6})(?:[ \t]+(?P<title>[^\n]*))?(?=\n)
      | [ \t]*(?P<fence>`{3,}(?=[^`\n]*\n)|~{3,})
      | (?P<table>[ \t]*\|[^\n]*(?:\n[ \t]*\|[^\n]*)+)
    )""",
    re.VERBOSE,
)
_TITLE_MARKUP = re.compile(r"</?a\b[^>]*>|\s*\{#[^}]*\}|\s+#+\s*$|\\(?=[^\w\s])")


def read_markdown(path: str, text: str) -> Document:
    # With a newline in front, a match's offset is that of its line in `text`.
    padded = "\n" + text.replace("\r", "\n") + "\n"
    sections, blocks, trail = [Section(0, "")], [], Trail()
    position = 0
    while mark := _LANDMARK.search(padded, position):
        position = mark.end()
        if mark["hashes"]:
            title = _TITLE_MARKUP.sub("", mark["title"] or "").strip()
            sections.append(Section(mark.start(), trail.enter(len(mark["hashes"]), title)))
        elif mark["table"]:
            blocks.append(Span(mark.start(), position - 1))
        elif closing := _closing_fence(mark["fence"]).search(padded, position):
            position = closing.end()
            blocks.append(Span(mark.start(), position - 1))
    return Document(path, text, sections, blocks)


def _closing_fence(opening: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]*{opening}{opening[0]}*[ \t]*(?=\n)")
