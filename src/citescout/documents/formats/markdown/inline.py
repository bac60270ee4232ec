"""A paragraph or a cell of Markdown as its reader sees it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it.token import Token

from citescout.documents.formats.markdown.syntax import parser
from citescout.text.sentences import is_wide, meant_breaks

_MARKUP = re.compile(r"[\\`*_\[<&~]")
_TAG = re.compile(
    r"""<(?P<closes>/?)(?P<name>a|abbr|b|blockquote|br|center|code|del|div|em|figcaption|figure
        |font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p|picture|s|samp|section|small|source|span|strike
        |strong|sub|summary|sup|tt|u|ul|var|video)(?=[\s/>])""",
    re.VERBOSE | re.IGNORECASE,
)
"""Any other, such as `<region>`, is a placeholder that its writer meant to be seen."""
_STRUCK = ("del", "s", "strike")
_FOR_TAG = {"br": "\n", "li": "\n", "p": "\n", "code": "`", "tt": "`"}


def as_read(source: str, references: dict[str, Any]) -> str:
    """Without emphasis, tags, pictures, struck text, and the targets of links within the docs."""
    source = unwrapped(source)
    if not _MARKUP.search(source):
        return source
    markdown = parser()
    tokens = markdown.inline.parse(source, markdown, references, [])
    return _tidy("".join(_shown(tokens)))


def unwrapped(source: str) -> str:
    """With only the line ends that were meant."""
    lines = source.split("\n")
    pieces = [lines[0]]
    for is_meant, above, line in zip(meant_breaks(lines), lines, lines[1:], strict=False):
        gap = "" if is_wide(above[-1:]) and is_wide(line[:1]) else " "
        pieces += ["\n" if is_meant or above.endswith(("  ", "\\")) else gap, line]
    return _tidy("".join(pieces))


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _shown(tokens: Sequence[Token]) -> Iterator[str]:
    struck, target = 0, ""
    kept: list[str] = []
    for n, token in enumerate(tokens):
        tag = _TAG.match(token.content) if token.type == "html_inline" else None
        if token.tag == "s" or (tag and tag["name"].lower() in _STRUCK):
            struck = max(0, struck + (token.nesting or (-1 if tag and tag["closes"] else 1)))
        elif struck or token.type == "image":
            continue
        elif tag:
            is_power = tag["name"] == "sup" and not tag["closes"]
            yield "^" if is_power else _FOR_TAG.get(tag["name"].lower(), "")
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            is_web = address.startswith(("http://", "https://")) and token.markup != "autolink"
            has_words = any(t.type in ("text", "code_inline") and t.content for t in tokens[n:][:4])
            target = address if is_web and has_words and tokens[n + 1].type != "image" else ""
            yield "[" * bool(target)
        elif token.type == "link_close":
            yield f"]({target})" * bool(target)
        elif token.nesting == 1:
            kept.append(token.markup * _is_literal(tokens, n))
            yield kept[-1]
        elif token.nesting == -1:
            yield kept.pop() if kept else ""
        elif token.type == "code_inline":
            gap = " " * ("`" in token.content)
            yield f"{token.markup}{gap}{token.content}{gap}{token.markup}"
        else:
            yield "\n" if token.tag == "br" else token.content


def _is_literal(tokens: Sequence[Token], n: int) -> bool:
    """Whether what opens here is `2*3*4` or `__init__`, which would be misread without it."""
    before = next((t.content for t in reversed(tokens[max(0, n - 2) : n]) if t.content), " ")[-1]
    inside = next((t.content for t in tokens[n + 1 : n + 3] if t.content), "")
    is_dunder = tokens[n].markup == "__" and inside.isidentifier() and inside.islower()
    return is_dunder or (tokens[n].markup == "*" and before.isascii() and before.isalnum())
