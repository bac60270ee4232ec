"""The outline of Markdown, MDX and plain text: front matter, headings, code fences and tables.

A full parser would spend most of the indexing time on inline markup that is never used, so this
scans only for the few kinds of line that decide where a passage may end.
"""

import re
from functools import lru_cache

from citescout.core.limits import HEADING_CHARACTERS
from citescout.documents.formats.kinds import Kind
from citescout.documents.formats.markup.aliases import aliases_in
from citescout.documents.formats.markup.html_rows import row_spans
from citescout.documents.formats.markup.tabs import with_tabs
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import FRONT_MATTER, Document, Section, Trail

_LANDMARK = re.compile(
    r"""\n(?P<indent>[ \t\f]*+)(?=[-#`~|=<{*+:/\d])(?:
        (?P<hashes>\#{1,6})(?:[ \t\xa0\u3000]+(?P<title>[^\n]*))?(?=\n)
      | (?:(?:[-*+]|\d+[.)])[ ]+)?(?P<fence>`{3,}+(?=[^`\n]*\n)|~{3,})
      | (?P<table>\|[^\n]*(?:\n[ \t]*+\|[^\n]*)++)
      | (?P<underline>={2,}+|-{2,}+)[ \t]*(?=\n)
      | (?P<rows>:?-++:?[ ]*\|[-:| ]*+(?:\n[^\n|]*+\|[^\n]*)++)   # a table without outer bars
      | (?P<html>(?i:<table\b))
      | (?P<tab>===[!+]*[ ]"|<Tab|[:/]{3,}+[ ]?\{?tab|\{[{<%]++[ ]tab)
      | (?P<comment><!--|\{/\*)
    )""",
    re.VERBOSE,
)
_COMMENT_ENDS = {"<!--": "-->", "{/*": "*/}"}
_FRONT_MATTER = re.compile(
    r"""\n++(?:
        ---[ \t]*(?=\n(?:(?:\#[^\n]*)?\n)*+["']?[\w$-][\w "'.-]*:)   # a key, or it is only a rule
        (?P<yaml>.*?)\n(?:---|\.\.\.)
      | \+\+\+[ \t]*(?P<toml>\n.*?)\n\+\+\+
    )[ \t]*(?=\n)""",
    re.VERBOSE | re.DOTALL,
)
_FRONT_TITLE = re.compile(r"\n[Tt]itle[ ]*[:=][ \t]*(?:[>|][-+]?\s+)?([^\n]*)")
_TITLE_MARKUP = re.compile(r"</?a\b[^>]*>|\{(?:#|/\*)[^}]*\}| #+\s*$|\\(?=[^\w\s])")
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
_NOT_A_TITLE = re.compile(r"[ ]{4}|\s*(?:$|[-*+][ ]|[#>|<]|```|~~~|[-=]{2})")
_TABLE_END = re.compile(r"</table>[^\n]*", re.IGNORECASE)
_SHORT_TABLE = 1000
_WRAPPER = re.compile(r"\n[ \t]*<[A-Z][a-z]")


def read_markdown(path: str, text: str) -> Document:
    # With a newline in front, a match's offset is that of its line in `text`.
    padded = "\n" + text.replace("\r", "\n") + "\n"
    title, position = _front_matter(padded)
    trail = Trail(title)
    sections = [Section(0, str(trail), FRONT_MATTER)] if position else []
    sections.append(Section(min(position, len(text)), str(trail)))
    blocks: list[Span] = []
    tables, has_tabs = [], False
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
            heading = trail.enter(len(mark["hashes"]), _plain(mark["title"] or ""))
            sections.append(Section(mark.start(), heading))
        elif kind == "table":
            blocks.append(Span(mark.start(), position - 1))
        elif kind == "tab":
            has_tabs = True
        elif kind == "rows":
            if (start := padded.rfind("\n", previous, mark.start())) >= 0:
                tables.append(Span(start, position - 1))
        elif kind == "html" and kind not in endless:
            if closed := _TABLE_END.search(padded, position):
                blocks += _html_blocks(padded, Span(mark.start(), closed.end() - 1))
                position = closed.end()
            else:
                endless.add(kind)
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
    document = Document(path, text, sections, blocks)
    if tables:
        from citescout.documents.formats.markup.text_rows import with_tables  # few files have one

        document = with_tables(document, Kind.MARKDOWN, tables)
    return with_tabs(document) if has_tabs else document


def _html_blocks(padded: str, table: Span) -> list[Span]:
    """The table if it fits in a passage, and otherwise the lines of each row."""
    if table.end - table.start <= _SHORT_TABLE:
        return [table]
    text = padded[table.start + 1 : table.end + 2]  # with its last line's end
    blocks: list[Span] = []
    for row in row_spans(text):
        start = table.start + (text.rfind("\n", 0, row.start) + 1 if blocks else 0)
        end = table.start + text.find("\n", row.end - 1)
        blocks.append(
            Span(blocks.pop().start if blocks and start <= blocks[-1].end else start, end)
        )
    return blocks


def _front_matter(padded: str) -> tuple[str, int]:
    """The front matter's aliases and title, and where it ends; 0 if there is none."""
    found = _FRONT_MATTER.match(padded)
    if found is None:
        return "", 0
    settings = found["yaml"] or found["toml"]
    title = given[1].strip().strip("\"'") if (given := _FRONT_TITLE.search(settings)) else ""
    aliases = ", ".join(aliases_in(settings))
    return f"({aliases}) {title}" if aliases else title, found.end()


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
