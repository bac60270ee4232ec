"""Divides a text into sentences, each with its writer's marks and with what it claims."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from citescout.answers.claims.assertions import asserted, is_claim
from citescout.answers.claims.premises import row_in_words
from citescout.answers.marks import FENCE, SPAN, marks_in
from citescout.core.passage import Passage

_ABBREVIATIONS = "e.g i.e vs cf approx incl Mr Mrs Ms Dr Prof St Mt Jr Inc Ltd Co Fig"
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(each)})" for each in _ABBREVIATIONS.split())
_TOKEN = re.compile(
    rf"(?P<block>{FENCE})|(?P<aside>\A---\n(?s:.*?)\n---$|<!--(?s:.*?)-->|^\[[^]\n]+\]: .*)"
    rf"|(?P<row>^[ \t]*\|.*)|{SPAN}|^[ \t]*\d+\.(?= )|\bNo\. \d|(?P<line>\n)"
    rf"|(?P<stop>{_NO_ABBREVIATION}(?<!\b[A-Z])[.!?]+[\"'”’)*_]*(?=\s*$|[ \t]+[^\sa-z])|[。！？]"
    rf"|{_NO_ABBREVIATION}(?<!\betc)(?<!\bmin)(?<!\bmax)(?<=[\w`]{{3}})\.(?= [a-z]))"  # "uv is"
    r"|(?P<soft>[.!?](?= [a-z]))",
    re.MULTILINE,
)
_ITEM = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s")
_NEW_BLOCK = re.compile(r"[ \t]*(?:$|(?:[-+*•]|\d+[.)]|#{1,6})\s|[|<]|```|~~~|!!!|\*\*)", re.M)
_RULE = re.compile(r"\s*\|?[ :|-]*-[ :|-]*")
_CONTENTS_ROW = re.compile(r"\s*\| *\[[^]]+\]\([^)]+\) *\|[^|\d`]*(?:`[^`]*`[^|\d`]*)*\|?\s*$")
"""A link to a page, and a line on what the page covers."""
_PICTURE = re.compile(r"\[?!\[[^]]*\]\([^)]*\)(?:\]\([^)]*\))?|</?(?:p|h\d|img|a|div)\b[^>]*>")
_WRAPPED = 60
"""Characters. A shorter line was ended on purpose, if the next one starts with a capital."""


@dataclass(frozen=True)
class Sentence:
    """A sentence, a list item, a table's row or a block of code, with the white space before it."""

    text: str
    """Without its marks."""
    marks: tuple[int, ...] = ()
    is_code: bool = False
    claim: str = ""
    """What it asserts, in words that can stand alone. Empty for a heading, a lead-in and so on."""
    is_fragment: bool = False
    """Whether `claim` had to be pieced together, from a row's header or an item's lead-in."""
    line: int = 1

    @property
    def wording(self) -> str:
        """As a `Claim` gives it: without the bullet or the number of an item."""
        item = _ITEM.match(self.text)
        return self.text[item.end() if item else 0 :].strip()


def sentences(text: str, sources: Sequence[Passage]) -> list[Sentence]:
    """Their texts, joined, are the text less its marks."""
    bare, marks = _unmarked(text, sources)
    spans = list(_spans(bare, {position for position, _ in marks}))
    ends = [end for _, end, _ in spans]
    numbers: list[list[int]] = [[] for _ in spans]
    for position, given in marks if spans else ():
        numbers[min(bisect_left(ends, position), len(spans) - 1)] += given
    found, line = [], 1
    for (start, end, kind), own in zip(spans, numbers, strict=True):
        piece = bare[start:end]
        begins = line + piece.count("\n", 0, len(piece) - len(piece.lstrip()))
        found.append((Sentence(piece, tuple(own), kind == "block", line=begins), kind))
        line += piece.count("\n")
    return list(_with_claims(found))


def without_marks(text: str) -> str:
    return _unmarked(text, ())[0].rstrip()


def _unmarked(
    text: str, sources: Sequence[Passage]
) -> tuple[str, list[tuple[int, tuple[int, ...]]]]:
    """The text without its marks, and where in it each one's sentence has a character."""
    bare, position = "", 0
    marks = []
    for mark in marks_in(text, sources):
        bare += text[position : mark.start]
        position = mark.end
        opens_line = not bare[bare.rfind("\n") + 1 :].strip()
        if mark.noun:
            bare += mark.noun
        elif opens_line and (gap := re.compile(r"[ :]*(?=[^\s\[【])").match(text, position)):
            position = gap.end()
            marks.append((len(bare) + 1, mark.numbers))
            continue
        else:  # after its sentence's full stop, or below its code, it still belongs to that
            bare = bare.rstrip()
        marks.append((len(bare), mark.numbers))
    return bare + text[position:], marks


def _spans(text: str, marked: set[int]) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the kind of each piece."""
    start = 0
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        cuts = []
        if kind in ("block", "aside", "row"):
            cuts = [(token.start(), "prose"), (token.end(), kind)]
        elif kind == "stop" or (kind == "soft" and {token.start(), token.end()} & marked):
            cuts = [(token.end(), "prose")]
        elif kind == "line" and (token.start() in marked or _ends_line(text, token.start())):
            cuts = [(token.start(), "prose")]
        for end, name in cuts:
            if piece := text[start:end].rstrip():
                yield start, start + len(piece), name
                start += len(piece)
    if rest := text[start:].rstrip():
        yield start, start + len(rest), "prose"


def _ends_line(text: str, position: int) -> bool:
    """Whether the line break here is more than the wrapping of a paragraph."""
    line, after = text[text.rfind("\n", 0, position) + 1 : position], position + 1
    if re.compile(r"(?:===+|---+)$", re.MULTILINE).match(text, after):
        return False  # the rule belongs to the heading that it makes
    if line.lstrip().startswith(("#", "===", "---")) or line.endswith((":", "**", "  ")):
        return True
    starts_afresh = len(line) < _WRAPPED and text[after : after + 1].isupper()
    return starts_afresh or bool(_NEW_BLOCK.match(text, after))


def _with_claims(found: Sequence[tuple[Sentence, str]]) -> Iterator[Sentence]:
    header: list[str] = []
    lead_in = ""
    for (sentence, kind), (following, _) in pairwise([*found, (Sentence(""), "")]):
        text = _PICTURE.sub("", sentence.text)
        claim, is_fragment = "", False
        if kind == "block":
            claim = text.strip()
        elif kind == "row" and _RULE.fullmatch(following.text):
            header = _cells(text)
        elif kind == "row" and not (_RULE.fullmatch(text) or _CONTENTS_ROW.match(text)):
            claim, is_fragment = row_in_words(header, _cells(text)), True
        elif kind == "prose":
            is_item = bool(_ITEM.match(text))
            if is_claim(text, is_item=is_item and bool(lead_in)):
                claim = asserted(text)
                if is_fragment := is_item and len(claim.split()) < 5:
                    claim = f"{lead_in} {claim}".strip()
            if not is_item:
                header, lead_in = [], asserted(text) if text.rstrip("* ").endswith(":") else ""
        yield replace(sentence, claim=claim, is_fragment=is_fragment)


def _cells(row: str) -> list[str]:
    return [asserted(cell) for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]
