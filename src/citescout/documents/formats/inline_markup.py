"""Tells the backticks and links that a reader wrote into a block from those that were typed."""

import html
import re

from citescout.documents.formats.kinds import Kind, is_markdown, kind_of

_ENTITY = re.compile(r"&#?\w+;")
_LINK = r"\]\\?\(https?:"
_TYPED = {
    Kind.MARKDOWN: re.compile(r"\\`|(?:\\\[[^\[\]]*\]|\\\]\\?|\]\\)\(https?:"),
    Kind.HTML: re.compile(rf"`|{_LINK}"),
    Kind.LATEX: re.compile(_LINK),
    Kind.RESTRUCTURED: re.compile(rf"\\`|[^\W_]`[^\W_]|{_LINK}"),
    Kind.ASCIIDOC: re.compile(rf"\\`|[^\W_]`[^\W_]|{_LINK}"),
}
"""How each language says that such a sign is only text. In any other format, it always is."""


def is_markup_language(path: str) -> bool:
    return _language(path) in _TYPED


def has_markup(path: str, source: str) -> bool:
    """Whether backticks mean code, and `[a](https://b)` a link, in the text read from `source`."""
    typed = _TYPED.get(_language(path))
    return typed is not None and not typed.search(_ENTITY.sub(_as_escape, source))


def _language(path: str) -> Kind:
    return Kind.MARKDOWN if is_markdown(path) else kind_of(path)


def _as_escape(entity: re.Match[str]) -> str:
    return f"\\{html.unescape(entity[0])}"
