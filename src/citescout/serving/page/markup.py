"""Turns answers and documents into HTML, in which nothing that they say can be a tag."""

import re
from collections.abc import Callable, Container, Iterator, MutableMapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from citescout import Answer, Citation, Claim, Element, Passage
from citescout.answers.escaping import as_written
from citescout.answers.marks import marks_in
from citescout.documents.excerpts import Excerpt
from citescout.documents.formats.inline_markup import has_markup, is_markup_language
from citescout.documents.structure.blocks import Block
from citescout.evidence.previews import excerpt
from citescout.text.words import key_terms, terms

# Noncharacters stand for our own markup while the Markdown is parsed. No entity can spell them.
_MARK, _DOUBT, _REASON, _END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_RESERVED = re.compile("[\ufdd0-\ufdd3]")
_OURS = re.compile(f"([{_MARK}{_DOUBT}{_REASON}])(\\d+){_END}")

_ENDING = re.compile(r"(?:\\?[.!?:]| ?\|)?$")
_FLAGGED = r"(?:\s?(?:\[\d+\])*(?P<flag>\[(?:unsupported|contradicted)\])?)"
_OPENING = re.compile(r"[\s>#|*_]*")
_INLINE = re.compile(r"`(?P<code>[^`\n]+)`|\[(?P<name>[^\[\]\n]+)\]\((?P<url>https?://[^()\s]+)\)")
_COMMAND = re.compile(r"(?<![A-Za-z])`(?P<code>[^`\n]+)`")
_SIGN = re.compile(r"[\\`*_\[<&~{]")
_LINK = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
_SNIPPET = 280

Env = MutableMapping[str, Any]


def answer_html(
    answer: Answer, mark: Callable[[Citation], Markup], reason: Callable[[Claim], Markup]
) -> Markup:
    """With each mark as `mark` draws it, and each doubted claim followed by its `reason`."""
    text, unplaced = _with_doubts(_unreserved(answer.text), answer.claims)
    citations = {citation.number: citation for citation in answer.citations}
    text = as_written(_with_marks(text, citations), answer.citations, extractive=answer.extractive)
    env = {
        "mark": lambda number: mark(citations[number]),
        "reason": lambda number: reason(answer.claims[number]),
        "claims": answer.claims,
    }
    return Markup(_MARKDOWN.render(text, env)) + Markup("").join(map(reason, unplaced))


def draft_html(text: str) -> Markup:
    """Its marks lead nowhere, since nothing has been checked yet."""
    text = _with_marks(_unreserved(text), range(1000))
    return Markup(_MARKDOWN.render(text, {"mark": Markup('<span class="mark">{}</span>').format}))


def result_html(table: str) -> Markup:
    """A query's result, whose cells are a document's text and no Markdown."""
    return Markup(_MARKDOWN.render(re.sub(r"[*_`\[<&]|\\(?!\|)", r"\\\g<0>", _unreserved(table))))


def element_html(element: Element) -> Markup:
    """A part of a document, with the quote marked in it."""
    if element.marked is None:
        return text_html(element.text, element)
    start, end = element.marked
    parts = element.text[:start], element.text[start:end], element.text[end:]
    return Markup("{}<mark>{}</mark>{}").format(*(text_html(part, element) for part in parts))


def text_html(text: str, element: Element) -> Markup:
    """Some of an element's text, or one of its cells."""
    return _inline(text, _INLINE) if element.has_markup else escape(text)


def inline_html(message: str) -> Markup:
    """One of our own. It may quote a document or name a file, so nothing in it is a link."""
    return _inline(message, _COMMAND)


def title_text(title: str, path: str) -> str:
    """A heading, where it can't be shown with its code."""
    return _COMMAND.sub(r"\g<code>", title) if is_markup_language(path) else title


def snippet_html(quote: Citation | Passage, query: str = "") -> Markup:
    """The stretch that best matches, as a reader sees it, with the query's words marked."""
    passage = quote.passage if isinstance(quote, Citation) else quote
    text = " ".join(_as_seen(passage, b) for b in Excerpt.alone(passage).blocks) or passage.text
    wanted = set(key_terms(query))
    pieces = re.split(r"(\w+)", excerpt(text, query, _SNIPPET))
    return Markup("").join(
        Markup("<mark>{}</mark>").format(piece) if wanted.intersection(terms(piece)) else piece
        for piece in pieces
    )


def as_markdown(answer: Answer) -> str:
    """To paste elsewhere, with its sources."""
    sources = [f"- {citation.reference}" for citation in answer.citations]
    return "\n".join([answer.text, *["", "Sources:", ""] * bool(sources), *sources])


def _inline(text: str, markup: re.Pattern[str]) -> Markup:
    def pieces() -> Iterator[str]:
        position = 0
        for found in markup.finditer(text):
            yield text[position : found.start()]
            if found["code"]:
                yield Markup("<code>{}</code>").format(found["code"])
            else:
                yield _LINK.format(found["url"], _inline(found["name"], markup))
            position = found.end()
        yield text[position:]

    return Markup("").join(pieces())


def _as_seen(passage: Passage, block: Block) -> str:
    """The block was read as Markdown, which takes signs away that other formats only typed."""
    source = passage.text[slice(*block.span)]
    if block.kind == "code":
        return block.text
    if has_markup(passage.path, source):
        return _INLINE.sub(
            lambda found: found["code"] or found["name"].replace("`", ""), block.text
        )
    is_misread = not is_markup_language(passage.path) and _SIGN.search(source)
    return source if is_misread else block.text


def _unreserved(text: str) -> str:
    return _RESERVED.sub("\ufffd", text)


def _with_marks(text: str, numbers: Container[int]) -> str:
    def ours(found: re.Match[str]) -> str:
        return f"{_MARK}{found[1]}{_END}" if int(found[1]) in numbers else found[0]

    for mark in reversed(list(marks_in(text))):
        own = re.sub(r"\[(\d+)\]", ours, text[mark.start : mark.end])
        text = text[: mark.start] + own + text[mark.end :]
    return text


def _with_doubts(text: str, claims: Sequence[Claim]) -> tuple[str, list[Claim]]:
    """The text with each doubted claim's start and end noted, and those that it doesn't hold."""
    position, unplaced = 0, []
    for number, claim in enumerate(claims):
        body = _ENDING.sub("", claim.text, count=1).rstrip()
        found = re.compile(rf"{re.escape(body)}{_FLAGGED}[.!?:]?").search(text, position)
        if claim.verdict == "supported":
            position = found.end() if found else position
            continue
        if not found:
            unplaced.append(claim)
            continue
        own = found[0].replace(found["flag"] or "\0", "")
        if body.startswith(("```", "~~~")):
            own = f"{body}\n{own[len(body) :].strip()}"
        else:
            opening = len(own) - len(_OPENING.sub("", own, count=1))
            own = f"{own[:opening]}{_DOUBT}{number}{_END}{own[opening:]}"
        own = re.sub(r" +([.!?:]?)$", r"\1", own) + f"{_REASON}{number}{_END}"
        text, position = text[: found.start()] + own + text[found.end() :], found.start() + len(own)
    return text, unplaced


def _doubted(html: Markup, env: Env) -> Markup:
    """Each run of text has its own span, since a claim may begin inside bold and end outside."""
    if not html or not (claim := env.get("open")):
        return html
    return Markup('<span class="doubted {}">{}</span>').format(claim.verdict, html)


def _text(_: object, tokens: Sequence[Token], index: int, __: object, env: Env) -> str:
    joined = tokens[index].content.replace(
        f" {_MARK}", f"\xa0{_MARK}"
    )  # so no line begins with one
    first, *rest = _OURS.split(joined)
    html = _doubted(escape(first), env)
    for kind, number, after in zip(rest[::3], map(int, rest[1::3]), rest[2::3], strict=True):
        if kind == _MARK:
            html += env["mark"](number)
        elif kind == _DOUBT:
            env["open"] = env["claims"][number]
        else:
            env["open"] = None
            html += env["reason"](number)
        html += _doubted(escape(after), env)
    return str(html)


def _code(_: object, tokens: Sequence[Token], index: int, __: object, env: Env) -> str:
    code = Markup("<code>{}</code>").format(_OURS.sub("", tokens[index].content))
    return str(_doubted(code, env))


def _link(_: object, tokens: Sequence[Token], index: int, __: object, ___: Env) -> str:
    return str(_LINK.format(tokens[index].attrs["href"], "")).removesuffix("</a>")


def _block(_: object, tokens: Sequence[Token], index: int, __: object, ___: Env) -> str:
    """It may have to be scrolled, which takes the focus in some browsers."""
    code = _OURS.sub("", tokens[index].content)
    return str(Markup('<pre tabindex="0"><code>{}</code></pre>').format(code))


def _cell(_: object, tokens: Sequence[Token], index: int, __: object, ___: Env) -> str:
    """Without its alignment, which is a `style` and so against the page's policy."""
    return f"<{tokens[index].tag}>"


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.startswith(("http://", "https://"))


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table").disable("image")
for _name, _rule in {
    "text": _text,
    "code_inline": _code,
    "fence": _block,
    "code_block": _block,
    "link_open": _link,
    "th_open": _cell,
    "td_open": _cell,
}.items():
    _MARKDOWN.add_render_rule(_name, _rule)
