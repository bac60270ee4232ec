"""A paragraph or a cell of Markdown as its reader sees it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it.token import Token

from citescout.documents.formats.markdown.syntax import parser
from citescout.documents.formats.signs import lowered, note_mark, raised
from citescout.text.sentences import tidied, unwrapped

_MARKUP = re.compile(r"[\\`*_\[<&~{]")
_UNKNOWN = re.compile(r"(`+)[^`]+\1|\[\^(?P<note>[\w-]+)\]|(?P<comment>\{\s*/\*.*?\*/\s*\})", re.S)
"""To CommonMark: the mark of a footnote, and a comment in MDX."""
_TAG = re.compile(
    r"""<(?P<closes>/?)(?P<name>a|abbr|b|blockquote|br|center|code|del|div|em|figcaption|figure
        |font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p|picture|s|samp|section|small|source|span|strike
        |strong|sub|summary|sup|tt|u|ul|var|video)(?=[\s/>])""",
    re.VERBOSE | re.IGNORECASE,
)
_UNPAIRED = ("br", "hr", "p", "li", "ul", "ol", "div", "center", "figure", "blockquote")
_ALT = re.compile(r'\balt="([^"]*)"')
_SHIFTS = {"<sup>": raised, "<sub>": lowered}
_STRUCK = ("del", "s", "strike")
_FOR_TAG = {"br": "\n", "li": "\n", "p": "\n", "code": "`", "tt": "`"}


def as_read(source: str, references: dict[str, Any], *, is_cell: bool = False) -> str:
    """Without emphasis, tags, comments, struck text, and the targets of links within the docs.

    A picture gives its description where it stands for a word: in a cell, or amid other words.
    """
    source = unwrapped(source.split("\n"))
    if not _MARKUP.search(source):
        return source
    markdown = parser()
    tokens = markdown.inline.parse(_UNKNOWN.sub(_known, source), markdown, references, [])
    has_words = is_cell or any(t.type == "text" and t.content.strip() for t in tokens)
    pieces = [""]
    for piece in _shown(tokens, source, pictures=has_words):
        if pieces[-1] in _SHIFTS:
            piece = _SHIFTS[pieces.pop()](pieces[-1], piece)
        pieces += [piece] if piece else []
    return tidied("".join(piece for piece in pieces if piece not in _SHIFTS))


def _known(found: re.Match[str]) -> str:
    return note_mark(found["note"]) if found["note"] else "" if found["comment"] else found[0]


def _shown(tokens: Sequence[Token], source: str, *, pictures: bool) -> Iterator[str]:
    struck, target = 0, ""
    kept: list[str] = []
    for n, token in enumerate(tokens):
        tag = _tag(token, source)
        if token.tag == "s" or (tag and tag["name"].lower() in _STRUCK):
            struck = max(0, struck + (token.nesting or (-1 if tag and tag["closes"] else 1)))
        elif struck or (token.type == "html_inline" and token.content.startswith("<!--")):
            continue
        elif token.type == "image":
            yield token.content * pictures
        elif tag and (described := _ALT.search(token.content)):
            yield described[1] * pictures
        elif tag:
            is_shift = token.content in _SHIFTS
            yield token.content if is_shift else _FOR_TAG.get(tag["name"].lower(), "")
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            is_web = address.startswith(("http://", "https://")) and token.markup != "autolink"
            inside = tokens[n + 1]
            target = address if is_web and inside.type not in ("image", "link_close") else ""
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


def _tag(token: Token, source: str) -> re.Match[str] | None:
    """One that HTML lacks or that nothing closes, such as `<source>`, is a placeholder to show."""
    if token.type != "html_inline" or not (tag := _TAG.match(token.content)):
        return None
    name = tag["name"]
    is_bare = token.content == f"<{name}>" and name.lower() not in _UNPAIRED
    return None if is_bare and f"</{name}>" not in source else tag


def _is_literal(tokens: Sequence[Token], n: int) -> bool:
    """Whether what opens here is `2*3*4` or `__init__`, which would be misread without it."""
    before = next((t.content for t in reversed(tokens[max(0, n - 2) : n]) if t.content), " ")[-1]
    inside = next((t.content for t in tokens[n + 1 : n + 3] if t.content), "")
    is_dunder = tokens[n].markup == "__" and inside.isidentifier() and inside.islower()
    return is_dunder or (tokens[n].markup == "*" and before.isascii() and before.isalnum())
