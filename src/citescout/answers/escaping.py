"""Escapes an answer for a renderer of Markdown, so that quoted text keeps every character.

The answer itself stays unescaped, since programs and models read it without rendering it.
"""

import re
from collections.abc import Sequence

from citescout.answers.marks import FENCE, SPAN
from citescout.answers.quoting.quotations import CUT
from citescout.core.citation import Citation
from citescout.documents.formats.inline_markup import has_markup
from citescout.documents.formats.kinds import is_markdown, is_source

_TITLE = r"\*\*(?:\\.|`[^`\n]*`|[^*\\\n])+\*\*"
_OURS = (
    rf"{FENCE}|^(?:(?P<title>{_TITLE})|{re.escape(CUT)} .*|[ |]*---[-|]*)$"
    r"|^ *(?:-|\d+[.)]) |\\\[\^?[\d\s,;–-]+\\\]|\\?\|"
)
"""Code, a title, a rule, the marker of an item, a disarmed mark, and the bars of a row."""
_LINK = r"\[[^\[\]\n]+\]\(https?://[^()\s]+\)"
_PUNCTUATION = r"(?P<sign>[!-/:-@\[-`{-~])|(?P<end>(?<=[^\n|])\n(?=[^\n]))"
_MARKUP_IN_WORD = re.compile(r"\w[*\\~<&]|[*\\~<&]\w|\b_|\w`\w|\]\(")


def as_written(text: str, citations: Sequence[Citation], *, extractive: bool) -> str:
    if not extractive:
        return _with_words_escaped(text, [c for c in citations if not is_markdown(c.path)])
    typed = [c for c in citations if not (has_markup(c.path, c.quote) or is_source(c.path))]
    has_links = not typed and all(is_markdown(citation.path) for citation in citations)
    has_spans = not typed or (typed != list(citations) and all("`" not in c.quote for c in typed))
    kept = [_OURS, *[SPAN] * has_spans, *[_LINK] * has_links, _PUNCTUATION]

    def escaped(found: re.Match[str]) -> str:
        return _without_spans(found[0]) if found["title"] and not has_spans else _escaped(found)

    return re.sub("|".join(kept), escaped, text, flags=re.MULTILINE)


def _without_spans(title: str) -> str:
    """A title comes escaped, but for what stands between backticks."""
    pieces = re.compile(r"\\.|(?P<span>`[^`\n]*`)")
    return pieces.sub(lambda m: re.sub(_PUNCTUATION, _escaped, m[0]) if m["span"] else m[0], title)


def _escaped(found: re.Match[str]) -> str:
    if found["end"]:
        return "  \n"  # two spaces keep the line break
    return f"\\{found[0]}" if found["sign"] else found[0]


def _with_words_escaped(text: str, citations: Sequence[Citation]) -> str:
    """A model writes Markdown, but copies `2*3*4` into it as it stands."""
    quoted = {w.strip(".:\"'") for c in citations for w in re.split(r"[\s,;|]+", c.quote)}
    words = sorted(filter(_MARKUP_IN_WORD.search, quoted), key=len, reverse=True)
    if not words:
        return text
    pattern = re.compile(f"{FENCE}|{SPAN}|(?P<word>{'|'.join(map(re.escape, words))})", re.M)
    return pattern.sub(lambda m: re.sub(_PUNCTUATION, _escaped, m[0]) if m["word"] else m[0], text)
