"""Divides a text into sentences, each with its writer's marks and with what it claims."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from citescout.answers.claims.assertions import asserted, is_claim
from citescout.answers.marks import marks_in
from citescout.core.passage import Passage
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.structure.blocks import Block
from citescout.documents.structure.document import FRONT_MATTER, Document
from citescout.documents.structure.rendering import in_context
from citescout.text.sentences import meant_breaks, sentence_ends

_ANY_STOP = re.compile(r"[.!?](?= )|\n")
_ITEM = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s")
_CONTENTS_ROW = re.compile(r"\s*\| *\[[^]]+\]\([^)]+\) *\|[^|\d`]*(?:`[^`]*`[^|\d`]*)*\|?\s*$")
"""A link to a page, and a line on what the page covers."""
_PICTURE = re.compile(r"\[?!\[[^]]*\]\([^)]*\)(?:\]\([^)]*\))?|</?(?:p|h\d|img|a|div)\b[^>]*>")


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
    for (start, end, blocks), own in zip(spans, numbers, strict=True):
        piece = bare[start:end]
        begins = line + piece.count("\n", 0, len(piece) - len(piece.lstrip()))
        found.append(_with_claim(Sentence(piece, tuple(own), line=begins), blocks))
        line += piece.count("\n")
    return found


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


def _spans(text: str, marked: set[int]) -> Iterator[tuple[int, int, Sequence[Block]]]:
    """The start and the end of each piece, and the blocks that it is of. A heading is of none."""
    cuts: list[tuple[int, Sequence[Block]]] = []
    for span, same in groupby(blocks_of(Document("answer.md", text)), lambda block: block.span):
        blocks = list(same)  # several where tables stand side by side
        is_prose = blocks[0].kind in ("paragraph", "item")
        inner = _breaks(text[slice(*span)], {at - span.start for at in marked}) if is_prose else ()
        cuts += [(span.start, ()), *((span.start + at, blocks) for at in inner), (span.end, blocks)]
    start = 0
    for end, own in [*cuts, (len(text), ())]:
        if piece := text[start:end].rstrip():
            yield start, start + len(piece), own
            start += len(piece)


def _breaks(paragraph: str, marked: set[int]) -> list[int]:
    """After each sentence, each line that was ended on purpose, and any stop that has a mark."""
    lines = paragraph.split("\n")
    ends = accumulate(len(line) + 1 for line in lines)
    meant = [
        end - 1
        for end, line, is_meant in zip(ends, lines, meant_breaks(lines), strict=False)
        if is_meant or line.endswith((":", "**", "  "))
    ]
    stops = (stop.end() for stop in _ANY_STOP.finditer(paragraph) if marked & set(stop.span()))
    return sorted({*sentence_ends(paragraph), *meant, *stops})


def _with_claim(sentence: Sentence, blocks: Sequence[Block]) -> Sentence:
    if not blocks or blocks[0].kind in ("comment", "include") or blocks[0].place == FRONT_MATTER:
        return sentence
    text = _PICTURE.sub("", sentence.text)
    if blocks[0].kind == "code":
        return replace(sentence, claim=text.strip(), is_code=True)
    if blocks[0].kind == "row":
        rows = " ".join(f"{asserted(in_context(row, ['caption', 'group']))}." for row in blocks)
        is_contents = _CONTENTS_ROW.match(text)
        return sentence if is_contents else replace(sentence, claim=rows, is_fragment=True)
    lead_in, is_item = blocks[0].label("lead_in"), bool(_ITEM.match(text))
    opening = asserted(lead_in.text) if lead_in and lead_in.text.endswith(":") else ""
    if not is_claim(text, is_item=is_item and bool(opening)):
        return sentence
    if is_item and len((claim := asserted(text)).split()) < 5:
        return replace(sentence, claim=f"{opening} {claim}".strip(), is_fragment=True)
    return replace(sentence, claim=asserted(text))
