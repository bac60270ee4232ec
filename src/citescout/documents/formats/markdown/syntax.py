"""CommonMark, with definition lists, MkDocs' indented boxes, and tables as people type them."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.deflist import deflist_plugin

RULE = re.compile(r"(?=.*\|)\|?(?:[ \t]*:?-+:?[ \t]*(?:\||$))+")
"""The line under a table's header."""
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
    return markdown


def _line(state: StateBlock, number: int, end: int) -> str:
    if number >= end or state.sCount[number] < state.blkIndent:
        return ""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _rows(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser's own rule wants a rule of the right width, and drops the cells past it."""
    first = _line(state, start, end)
    if "|" not in first or state.is_code_block(start):
        return False
    has_rule = bool(RULE.fullmatch(_line(state, start + 1, end)))
    if not has_rule and not (first.startswith("|") and "|" in first[1:]):
        return False
    if not silent:
        lines = [first]
        while "|" in (line := _line(state, start + len(lines), end)):
            if not has_rule and not line.startswith("|"):
                break
            lines.append(line)
        state.line = start + len(lines)
        token = state.push("rows", "", 0)
        token.map, token.content = [start, state.line], "\n".join(lines)
    return True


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
