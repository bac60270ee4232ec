"""The outline of Markdown and MDX, for the index.

A full parser takes fifty times as long, so this scans only for the few kinds of line that decide
where a passage may end. A page whose passages are named by more than its headings is parsed.
"""

import re
from functools import lru_cache

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.formats.markup.front_matter import front_matter
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import (
    FRONT_MATTER,
    Document,
    Section,
    Trail,
    is_note_title,
)
from citescout.documents.structure.outline import document_of

_LANDMARK = re.compile(
    r"""\n(?P<indent>[ \t\f]*+)(?=[-#`~|=<{*+:/%\d])(?:
        (?P<hashes>\#{1,6})(?:[ \t\xa0\u3000]+(?P<title>[^\n]*))?(?=\n)
      | (?:(?:[-*+]|\d+[.)])[ ]+)?(?P<fence>`{3,}+(?=[^`\n]*\n)|~{3,})
      | (?P<table>\|[^\n]*(?:\n[ \t]*+\|[^\n]*)++)
      | (?P<underline>={2,}+|-{2,}+)[ \t]*(?=\n)
      | (?P<labelled>:[ \t]++\S | (?i:<(?:dl|table|details|h\d)\b) | %% | \{%-?[ ]comment
          | \**+\d++(?:\.\d++)++[.)*]*+[ ]++[^\sa-z\d]
          | ===[!+]*[ ]"|<Tab|[:/]{3,}+[ ]?\{?tab|\{[{<%]++[ ]tab)   # what only the parser can name
      | (?P<comment><!--|\{/\*)
    )""",
    re.VERBOSE,
)
_COMMENT_ENDS = {"<!--": "-->", "{/*": "*/}"}
_OPENS_AMID_A_LINE = re.compile(r"<!--(?<=\S <!--)(?!.{0,2000}-->)")
_TITLE_MARKUP = re.compile(
    r"</?a\b[^>]*>|<!--.*?-->|~~.*?~~|\{(?:#|/\*)[^}]*\}| #+\s*$|\\(?=[^\w\s])"
)
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
_NOT_A_TITLE = re.compile(r"[ ]{4}|\s*(?:$|[-*+][ ]|[#>|<]|```|~~~|[-=]{2})")
_WRAPPER = re.compile(r"\n[ \t]*<[A-Z][a-z]")


def read_markdown(path: str, text: str) -> Document:
    if "<!--" in text and _OPENS_AMID_A_LINE.search(text):
        return _parsed(path, text)
    # With a newline in front, a match's offset is that of its line in `text`.
    padded = "\n" + text.replace("\r", "\n") + "\n"
    title, _, position = front_matter(padded[1:])
    trail = Trail(title)
    sections = [Section(0, str(trail), FRONT_MATTER)] if position else []
    sections.append(Section(min(position, len(text)), str(trail)))
    blocks: list[Span] = []
    mdx: bool | None = None
    endless: set[str] = set()  # openings that nothing closes, so that we look only once
    while mark := _LANDMARK.search(padded, position):
        previous, position = position, mark.end()
        kind = mark.lastgroup
        if kind in ("title", "hashes", "underline") and len(mark["indent"]) >= 4:
            # That is code; except in MDX, where what a component wraps is usually indented.
            if mdx is None:
                mdx = path.lower().endswith(".mdx") or _WRAPPER.search(padded) is not None
            if not mdx:
                continue
        if kind in ("title", "hashes"):
            title = _plain(mark["title"] or "")
            heading = trail.enter(len(mark["hashes"]), "" if is_note_title(title) else title)
            if heading != sections[-1].heading or not is_note_title(title):
                sections.append(Section(mark.start(), heading))
        elif kind == "table":
            blocks.append(Span(mark.start(), position - 1))
        elif kind == "labelled":
            return _parsed(path, text)
        elif kind == "underline":
            if underlined := _underlined(padded, previous, mark):
                level = 1 if mark["underline"][0] == "=" else 2
                sections.append(Section(underlined[0], trail.enter(level, _plain(underlined[1]))))
        elif kind in ("fence", "comment") and mark[kind] not in endless:
            end = _closing(mark[kind]).search(padded, position)
            if end is None:
                endless.add(mark[kind])
            elif not end.lastgroup:
                position = end.end()
                if kind == "fence":
                    blocks.append(Span(mark.start(), position - 1))
    return Document(path, text, sections, blocks)


def _parsed(path: str, text: str) -> Document:
    from citescout.documents.formats.markdown.blocks import parse  # few pages need it

    return document_of(path, text, parse(path, text))


def _underlined(padded: str, floor: int, mark: re.Match[str]) -> tuple[int, str] | None:
    """The start and title of the heading that `mark` underlines: one line, after a gap."""
    start = padded.rfind("\n", floor, mark.start())
    title = padded[start + 1 : mark.start()]
    if start < 0 or len(title) > HEADING_CHARACTERS or _NOT_A_TITLE.match(title):
        return None
    above_start = max(0, padded.rfind("\n", 0, start))
    above = padded[above_start:start].strip()
    if above == mark["underline"] != "---":  # a banner, ruled above as well
        return above_start, title
    return (start, title) if not above or (start == floor and above != "---") else None


@lru_cache(maxsize=32)
def _closing(opening: str) -> re.Pattern[str]:
    """Finds the end of a fence or comment; or, as a named group, a sign that it was left open."""
    if opening in _COMMENT_ENDS:
        return re.compile(re.escape(_COMMENT_ENDS[opening]))
    again = r"(?P<again>[A-Za-z][^`\n]*)"
    return re.compile(rf"\n[ \t]*+{opening}(?:{opening[0]}*+[ \t]*|{again})(?=\n)")


def _plain(title: str) -> str:
    title = _TITLE_MARKUP.sub("", title[: 4 * HEADING_CHARACTERS])
    return _LINK.sub(r"\1", title) if "](" in title else title
