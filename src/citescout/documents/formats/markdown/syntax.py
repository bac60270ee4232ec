"""CommonMark, with definition lists, MkDocs' indented boxes, and tables as people type them."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading
from mdit_py_plugins.deflist import deflist_plugin

from citescout.documents.formats.markup.pipes import table_at

_UNDERLINE = re.compile(r"={3,}|-{3,}")
_CLAUSE = re.compile(r"\**\d+(?:\.\d+)+[.)*]* +[^\sa-z]")
_BOX = re.compile(r'(?:(?:!!!|\?\?\?\+?) +(?P<name>[\w-]+)[^"]*|===[!+]* +(?="))(?P<title>".*")?')


@cache
def parser(*without: str) -> MarkdownIt:
    """Less the rules named. It leaves inline markup unparsed."""
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).use(deflist_plugin)
    markdown.enable("strikethrough").disable(["html_block", *without])
    markdown.core.ruler.disable(["inline"])
    interrupts = ["paragraph", "reference"]
    markdown.block.ruler.before("fence", "rows", _rows, {"alt": interrupts})
    markdown.block.ruler.before("fence", "box", _box, {"alt": interrupts})
    markdown.block.ruler.before("list", "numbered_title", _numbered_title)
    markdown.block.ruler.before("paragraph", "clause", _clause, {"alt": interrupts})
    return markdown


def _line(state: StateBlock, number: int, end: int) -> str:
    if number >= end or state.sCount[number] < state.blkIndent:
        return ""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _rows(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    lines = [] if state.is_code_block(start) else table_at(lambda n: _line(state, start + n, end))
    if lines and not silent:
        state.line = start + len(lines)
        token = state.push("rows", "", 0)
        token.map, token.content = [start, state.line], "\n".join(lines)
    return bool(lines)


def _numbered_title(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`1. Fees` with a line under it is meant for a heading, and not for an item and a rule."""
    is_numbered = _line(state, start, end)[:1].isdigit()
    is_underlined = is_numbered and bool(_UNDERLINE.fullmatch(_line(state, start + 1, end)))
    return is_underlined and lheading(state, start, end, silent)


def _clause(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends the paragraph above a clause that follows with no blank line. It reads nothing."""
    is_after_stop = silent and _line(state, start - 1, end).endswith((".", ";", ":"))
    return is_after_stop and bool(_CLAUSE.match(_line(state, start, end)))


def _box(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`!!! note "Title"` or `=== "Tab"`, with what is indented under it."""
    found = _BOX.fullmatch(_line(state, start, end))
    if found is None or state.is_code_block(start):
        return False
    if not silent:
        token = state.push("box_open", "", 1)
        token.map, token.info = [start, start + 1], found["name"] or "tab"
        token.content = found["title"] or ""
        body, outer = state.skipEmptyLines(start + 1), state.blkIndent
        state.line = start + 1
        if body < end and state.sCount[body] > state.sCount[start]:
            state.blkIndent = min(state.sCount[body], state.sCount[start] + 4)
            state.md.block.tokenize(state, start + 1, end)
            state.blkIndent = outer
        state.push("box_close", "", -1)
    return True
