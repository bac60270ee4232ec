"""Adds the labels that no format has markup for, and that a reader takes from the words alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from citescout.documents.structure.blocks import Block, Label
from citescout.documents.structure.document import NOTES
from citescout.text.sentences import split_sentences

_CLAUSE = re.compile(r"(\d{1,3}(?:\.\d{1,3})+)[.)]?(?:$|\s+(?![a-z\d]))")
_WHOLE_NUMBER = re.compile(r"(\d{1,3})\.\s")
_NOTE = re.compile(rf"({'|'.join(sorted(NOTES))})(?:[:!]\s+|:?\n|:?\Z)", re.IGNORECASE)
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below)\b")
_LONGEST_LEAD_IN, _LONGEST_TITLE = 300, 100
"""Characters."""


def with_implied_labels(blocks: Sequence[Block]) -> list[Block]:
    """The blocks of a document within this one have them already, and get them anew."""
    return list(_with_lead_ins(_with_notes(_with_clauses(list(map(_bare, blocks))))))


def leads_in(block: Block) -> bool:
    """Whether it can't stand without what follows, as "Run this command:" can't."""
    return block.kind in ("paragraph", "item") and block.text.endswith((":", "："))


def _bare(block: Block) -> Block:
    labels = tuple(label for label in block.labels if label.kind not in ("lead_in", "clause"))
    return block if len(labels) == len(block.labels) else replace(block, labels=labels)


def _with_clauses(blocks: Sequence[Block]) -> Iterator[Block]:
    """A clause runs from its number to the next, such as 7.3 or 8, or to the next heading."""
    numbers = _clause_numbers(blocks)
    clause: Label | None = None
    above: tuple[Label, ...] = ()
    listed = 0  # the last number of a list within the clause
    for n, block in enumerate(blocks):
        if n in numbers:
            clause, above, listed = Label("clause", numbers[n]), block.labels, 0
        own = block.labels[len(above) :]
        is_title = (
            n not in numbers
            and block.kind == "paragraph"
            and block.text.isupper()
            and block.text[-1].isalnum()
        )
        if block.labels[: len(above)] != above or (own and own[0].kind == "heading") or is_title:
            clause = None
        elif clause and (number := _WHOLE_NUMBER.match(f"{block.marker} {block.text}".lstrip())):
            is_next = int(number[1]) == int(clause.text.partition(".")[0]) + 1 != listed + 1
            clause, listed = None if is_next else clause, int(number[1])
        yield replace(block, labels=(*above, clause, *own)) if clause else block


def _clause_numbers(blocks: Sequence[Block]) -> dict[int, str]:
    """By the block's position. Unless it is one of a series, `2.5` may as well be an amount."""
    found = {
        n: number[1]
        for n, block in enumerate(blocks)
        if block.kind in ("paragraph", "item")
        and (number := _CLAUSE.match(block.marker) or _CLAUSE.match(block.text))
    }
    in_series = (pair for pair in pairwise(found) if _follows(found[pair[1]], found[pair[0]]))
    return {n: found[n] for pair in in_series for n in pair}


def _follows(number: str, previous: str) -> bool:
    """As 7.3, 7.2.1 and 8.1 may each follow 7.2."""
    own, other = ([int(part) for part in each.split(".")] for each in (number, previous))
    successors = [other, *([*other[:n], other[n] + 1] for n in range(len(other)))]
    return own != other and any(own == [*s, *[1] * (len(own) - len(s))] for s in successors)


def _with_notes(blocks: Iterable[Block]) -> Iterator[Block]:
    """The word "Warning:" labels the rest of its paragraph or, standing alone, the next."""
    note: Label | None = None
    for block in blocks:
        is_plain = block.kind == "paragraph" and not (note or block.label("note"))
        if is_plain and (title := _NOTE.match(block.text)):
            note = Label("note", title[1].capitalize(), block.span)
            block = replace(block, text=block.text[title.end() :])
        if block.text:
            yield replace(block, labels=(*block.labels, note)) if note else block
            note = None


def _with_lead_ins(blocks: Iterable[Block]) -> Iterator[Block]:
    """A paragraph leads in to the list, code or table after it, and an item to what is inside."""
    parents: list[tuple[Block, Label]] = []
    last: Block | None = None
    for block in blocks:
        if block.kind == "comment":
            yield block
            continue
        if last and _introduces(last, block):
            parents.append((last, _lead_in(last)))
        else:
            while parents and not (last and _goes_on(parents[-1][0], last, block)):
                parents.pop()
        labels = block.labels
        for parent, label in reversed(parents):
            at = len(parent.labels)
            labels = (*labels[:at], label, *labels[at:])
        yield replace(block, labels=labels) if parents else block
        last = block


def _introduces(block: Block, following: Block) -> bool:
    if block.kind not in ("paragraph", "item") or not _is_under(following, block):
        return False
    if block.kind == "item":
        return following.depth > block.depth
    is_prose = following.kind == "paragraph" and not _enters_tab(following, block)
    if is_prose or following.depth < block.depth:
        return False
    is_title = len(block.text) <= _LONGEST_TITLE and block.text[-1].isalnum()
    return leads_in(block) or is_title or bool(_POINTS_AHEAD.search(block.text[-_LONGEST_TITLE:]))


def _goes_on(parent: Block, last: Block, block: Block) -> bool:
    """Whether the block is more of what the parent leads in to."""
    if not _is_under(block, parent):
        return False
    if block.depth > parent.depth or parent.kind == "item":
        return block.depth > parent.depth
    if _enters_tab(last, parent):
        return _enters_tab(block, parent)
    if block.kind == "item":
        return last.kind == "item" or last.depth > block.depth
    is_same_table = block.label("header") == last.label("header")
    return block.kind == last.kind != "paragraph" and is_same_table


def _is_under(block: Block, other: Block) -> bool:
    """Whether it has the other's labels, and begins no section."""
    depth = len(other.labels)
    begins = any(label.kind in ("heading", "term", "clause") for label in block.labels[depth:])
    return block.labels[:depth] == other.labels and not begins


def _enters_tab(block: Block, parent: Block) -> bool:
    return any(label.kind == "tab" for label in block.labels[len(parent.labels) :])


def _lead_in(block: Block) -> Label:
    """Of a long paragraph only the end leads in, and of a long item only the start."""
    text = block.text
    if len(text) > _LONGEST_LEAD_IN:
        is_at_end = block.kind == "paragraph" or leads_in(block)
        text = split_sentences(text)[-1 if is_at_end else 0][: 2 * _LONGEST_LEAD_IN]
    return Label("lead_in", text, block.span)
