"""Scores each block as the answer to one query."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from citescout.answers.quoting.blocks import has_code, is_counter_example
from citescout.answers.quoting.quotes import Block
from citescout.core.passage import Passage
from citescout.documents.sentences import is_source, plain
from citescout.documents.tables import is_row
from citescout.evidence.findings import first_search
from citescout.library import Library
from citescout.planning.questions import Topic, terms_of
from citescout.ranking.fusion import best_first
from citescout.text.words import terms

_READ, _READ_FOR_A_PART = 16, 10
"""How many blocks the cross-encoder reads."""

# Holding all of the query's words scores 1, and the other signals are weighed against that.
_PER_LOGIT = 0.1
_FROM_ABOVE = 0.6
"""What a word is worth when it stands only in the headings or the path above a block."""
_IN_TITLE = 0.3
_IN_SECTION = 0.6
"""For holding the whole question, which says what a part of it is about."""
_PER_RANK = 0.25
"""Lost each time that the rank of its passage grows by a factor of e."""
_ROW = 0.8
"""The cross-encoder was trained on prose, and rates a row far below a like sentence."""
_CAPTION = -0.8
"""Among rows of figures, one with none goes on with the header, or names the rows below it."""
_CODE = 0.1
_COUNTER_EXAMPLE = -0.7
_FIGURE = re.compile(r"(?<![\w(,.])(?!(?:19|20)\d\d\b)\d|\(\d\d")


@dataclass(frozen=True)
class Scored:
    block: Block
    score: float
    logit: float | None
    """The English cross-encoder's, since any other has a scale of its own."""


def ranked(
    library: Library,
    question: str,
    query: str,
    places: Mapping[Block, int],
    evidence: Sequence[Passage],
) -> list[Scored]:
    """The likeliest blocks for the question or a part of it, best first."""
    topic, whole = Topic.of(library, query), Topic.of(library, question)
    # The evidence is in the order of the whole question. A part has an order of its own.
    found = () if query == question else first_search(library, question, query)
    scores = {}
    of_figures = _tables_of_figures(places)
    for block, place in places.items():
        ranks = (n for n, passage in enumerate(found) if passage.overlaps(block.stretch))
        rank = next(ranks, len(found)) if found else place
        setting = _IN_SECTION * whole.covered_by(evidence[place]) - _PER_RANK * math.log1p(rank)
        is_caption = block.core.header in of_figures and not _has_figure(block)
        scores[block] = _by_words(topic, block) + setting + _CAPTION * is_caption
    likeliest = best_first(scores)[: _READ if query == question else _READ_FOR_A_PART]
    texts = [plain(f"{block.stretch.heading}: {block.core.text}") for block in likeliest]
    logits = library.logits(topic.corrected(query), texts)
    if not logits:
        scored = [
            Scored(block, scores[block] + _for_form(block, None), None) for block in likeliest
        ]
    else:
        is_english = library.relevance(query, []) is not None
        scored = [
            Scored(block, scores[block] + _for_form(block, logit), logit if is_english else None)
            for block, logit in zip(likeliest, logits, strict=True)
        ]
    return sorted(scored, key=lambda each: -each.score)


def _tables_of_figures(blocks: Iterable[Block]) -> set[Passage]:
    """By their headers, those in which most rows have a figure."""
    balance = Counter[Passage]()
    for block in blocks:
        if block.core.header:
            balance[block.core.header] += 1 if _has_figure(block) else -2
    return set(+balance)


def _has_figure(block: Block) -> bool:
    return bool(_FIGURE.search(block.stretch.text))


def _by_words(topic: Topic, block: Block) -> float:
    own, title = _terms(block)
    held = topic.share(own)
    above = topic.share(own | terms_of(block.stretch)) - held
    return held + _FROM_ABOVE * above + _IN_TITLE * topic.share(title)


def _for_form(block: Block, logit: float | None) -> float:
    score = _COUNTER_EXAMPLE * is_counter_example(block)
    if logit is None:
        return score
    if is_source(block.stretch):  # which it reads so badly that the order of the search counts more
        return score + _PER_LOGIT * logit / 2
    return score + _PER_LOGIT * logit + _ROW * is_row(block.stretch) + _CODE * has_code(block)


@lru_cache(maxsize=1024)
def _terms(block: Block) -> tuple[frozenset[str], frozenset[str]]:
    """Those of its text, and those of the heading next above it."""
    title = block.stretch.heading.rpartition(" > ")[2]
    return frozenset(terms(block.core.text)), frozenset(terms(title))
