"""Divides a text into sentences, each with its writer's marks and with what it claims."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from citescout.answers.marks import marks_in
from citescout.core.passage import Passage
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.formats.markdown.inline import as_read
from citescout.documents.structure.blocks import Block
from citescout.documents.structure.document import FRONT_MATTER, Document
from citescout.documents.structure.rendering import in_context
from citescout.text.sentences import ends_sentence, meant_breaks, sentence_ends, split_sentences
from citescout.text.words import key_words

_ANY_STOP = re.compile(r"[.!?](?= )|\n")
_ITEM = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s")
_MARKERS = re.compile(r"(?:[\s>]*(?:[-+*•]|#+|\d+[.)]|step \d+[:.])\s|\s*>)*", re.IGNORECASE)
_BOLD = re.compile(r"(\*\*|__)(?:(?!\1).)+\1")
_REDACTED = re.compile(r"\[REDACTED_[A-Z_]+\]")
"""What LangChain's PII middleware leaves in place of a value. No source would have it."""
_WHOLE = 5
"""Words. A shorter item is read with its lead-in, and a shorter sentence in bold is a title."""


@dataclass(frozen=True)
class Sentence:
    """A sentence, a list item, a table's row or a block of code, with the white space before it."""

    text: str
    """Without its marks."""
    marks: tuple[int, ...] = ()
    is_code: bool = False
    claim: str = ""
    """What it asserts, with no markup but backticks. Empty for a question, a "Yes." and so on."""
    lead_in: str = ""
    """What a block of code is said to do."""
    is_title: bool = False
    """A heading, a bold label or a lead-in names what follows, and counts only if it is false."""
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

    def lines_until(end: int) -> list[tuple[int, Sequence[Block]]]:
        after = cuts[-1][0] if cuts else 0
        return [(at, ()) for at in range(after, end + 1) if at == end or text[at] == "\n"]

    for span, same in groupby(blocks_of(Document("answer.md", text)), lambda block: block.span):
        blocks = list(same)  # several where tables stand side by side
        is_prose = blocks[0].kind in ("paragraph", "item")
        inner = _breaks(text[slice(*span)], {at - span.start for at in marked}) if is_prose else ()
        cuts += [*lines_until(span.start), *((span.start + at, blocks) for at in inner)]
        cuts.append((span.end, blocks))
    start = 0
    for end, own in [*cuts, *lines_until(len(text))]:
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
    """Only its place in the text's structure can keep a sentence from being judged."""
    block = blocks[0] if blocks else None
    if block and (block.kind in ("comment", "include") or block.place == FRONT_MATTER):
        return sentence
    label = block.label("lead_in") if block else None
    lead_in = split_sentences(label.text)[-1] if label else ""
    if block and block.kind == "code":
        return replace(sentence, claim=block.text, lead_in=_unnumbered(lead_in), is_code=True)
    if block and block.kind == "row":
        rows = " ".join(f"{in_context(row, ['caption', 'unit', 'group'])}." for row in blocks)
        return replace(sentence, claim=rows)
    written = _unnumbered(sentence.text)
    claim = _unnumbered(as_read(_REDACTED.sub("it", written), {})).replace("\n", " ")
    is_short = len(claim.split()) < _WHOLE
    is_bold = bool(_BOLD.fullmatch(written)) and (is_short or not ends_sentence(claim))
    is_title = not block or is_bold or claim.endswith((":", "："))
    if is_short and not is_title and lead_in.endswith(":") and _ITEM.match(sentence.text):
        claim = f"{lead_in} {claim}"
    says_enough = len(key_words(claim)) > 1 or any(c.isdigit() or c == "`" for c in claim)
    is_header = not block and written.startswith("|")
    if is_header or claim.endswith(("?", "？")) or not says_enough:
        return sentence
    return replace(sentence, claim=claim, is_title=is_title)


def _unnumbered(text: str) -> str:
    return _MARKERS.sub("", text, count=1).strip()
