"""An answer made of quotations, for when there is no model to write one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citescout.core.answer import Status
from citescout.core.passage import Passage
from citescout.documents.sentences import is_source, plain
from citescout.documents.tables import is_row
from citescout.evidence.answerability import answerability
from citescout.evidence.questions import Topic, parts, terms_of
from citescout.evidence.quoting.quotes import Quote, joined, quotes_in
from citescout.index.words import Phrase, holds_phrase, parse, terms, words
from citescout.library import Library
from citescout.ranking.duplicates import are_copies
from citescout.ranking.fusion import best_first

_ROOM = 800
"""Characters. Only the best quote, and the best for each part of a question, may run over."""
_MOST_QUOTES = 4
_READ = 16
"""How many quotes the cross-encoder reads."""
_MARGIN = 0.35
"""How far below the best a quote may score. Holding all of the question's words scores 1."""
_PER_LOGIT = 0.08
_FROM_HEADING = 0.6
"""What a word is worth when it stands only in the headings or the path above a quote."""


@dataclass(frozen=True)
class Extract:
    status: Status
    quotes: tuple[Quote, ...] = ()
    """In reading order. Each is one unbroken stretch of an evidence passage, with its own lines."""


def extract(library: Library, question: str, evidence: Sequence[Passage]) -> Extract:
    """The few sentences, rows or code blocks of the evidence that answer the question."""
    status = answerability(library, question, evidence)
    if status == "not_found":
        return Extract(status)
    sources: dict[Quote, int] = {}
    for n, passage in enumerate(evidence):
        for quote in quotes_in(passage, evidence):
            sources.setdefault(quote, n)
    if not sources:  # nothing but headings and links, which at least say where to look
        return Extract("partial", (Quote(evidence[0]),))

    pieces = parts(library, question)
    scores = _scores(library, question, sources, _READ // 2 if pieces else _READ)
    leaders = [best_first(_scores(library, part, sources, 4))[0] for part in pieces]
    best, *others = best_first(scores)
    topic, names = Topic.of(library, question), parse(question).compounds
    close = [quote for quote in others if scores[quote] >= scores[best] - _MARGIN]
    close = [quote for quote in close if not _is_lesser_row(names, topic, quote, best)]
    links = [] if pieces else _links(topic, best, sources, unsure=status == "partial")
    chosen = _fitting([best, *leaders, *links, *close], essential=1 + len(leaders))
    if _is_another_record(names, chosen):
        status = "partial"
    quotes = _in_reading_order(chosen, sources, evidence)
    if best.header and topic.covered_by(best.header, best.stretch) == topic.covered_by(best.header):
        quotes = [replace(quote, cites_header=quote.header == best.header) for quote in quotes]
    return Extract(status, tuple(quotes))


def _scores(
    library: Library, question: str, sources: dict[Quote, int], count: int
) -> dict[Quote, float]:
    """How well the `count` likeliest quotes answer: by shared words, then by the cross-encoder."""
    topic = Topic.of(library, question)
    scores = {}
    for quote, place in sources.items():
        own = topic.share(terms(quote.text))
        inherited = topic.share([*terms(quote.text), *terms_of(quote.stretch)]) - own
        # Source code is quoted a passage at a time, and those are ranked already.
        per_place = 0.1 if is_source(quote.stretch) else 0.015
        scores[quote] = own + _FROM_HEADING * inherited - per_place * place
    likeliest = best_first(scores)[:count]
    texts = [plain(f"{quote.stretch.heading}: {quote.text}") for quote in likeliest]
    logits = library.relevance(question, texts) or [0.0] * len(texts)
    return {q: scores[q] + _PER_LOGIT * logit for q, logit in zip(likeliest, logits, strict=True)}


def _is_lesser_row(names: Sequence[Phrase], topic: Topic, quote: Quote, best: Quote) -> bool:
    """Rows of one table share so many words that a small difference between them is the point."""

    def fit(row: Passage) -> tuple[float, int]:
        # `us-east` is not `ap-east`, though `us` is filler.
        return topic.covered_by(row), sum(holds_phrase(row.text, name) for name in names)

    is_sibling = quote.header is not None and quote.header == best.header
    return is_sibling and fit(quote.stretch) < fit(best.stretch)


def _is_another_record(names: Sequence[Phrase], quotes: Sequence[Quote]) -> bool:
    """Whether rows answer a question about `ORD-0042`, and none of them has it."""
    numbered = [name for name in names if any(map(str.isdigit, "".join(name)))]
    text = "\n".join(f"{q.stretch.path} {q.stretch.heading} {q.text}" for q in quotes)
    return is_row(quotes[0].stretch) and not all(holds_phrase(text, name) for name in numbered)


def _links(topic: Topic, best: Quote, sources: dict[Quote, int], *, unsure: bool) -> list[Quote]:
    """Quotes that hold what the best one lacks, as the steps of a chained question do."""
    chain = [best]
    for _ in range(2):
        held = [quote.stretch for quote in chain]
        worth = {
            quote: gain + 0.2 * _is_named_in(quote.stretch, held[-1]) - 0.02 * place
            for quote, place in sources.items()
            if place < 6
            and (unsure or _is_named_in(quote.stretch, held[-1]) or _shares_words(topic, quote))
            and (gain := topic.covered_by(*held, quote.stretch) - topic.covered_by(*held))
        }
        if max(worth.values(), default=0) < 0.2:
            break
        chain.append(best_first(worth)[0])
    return chain[1:]


def _shares_words(topic: Topic, quote: Quote) -> bool:
    """One word of the question alone is more often chance than a step."""
    return len(terms_of(quote.stretch).intersection(topic.weights)) > 1


def _is_named_in(passage: Passage, other: Passage) -> bool:
    title = tuple(words(passage.heading.rpartition(" > ")[2]))
    return bool(title) and passage.heading != other.heading and holds_phrase(other.text, title)


def _fitting(quotes: Sequence[Quote], essential: int) -> list[Quote]:
    """Those that add something and fit. The first `essential` may run over."""
    chosen: list[Quote] = []
    room = _ROOM
    for n, quote in enumerate(quotes):
        if len(chosen) >= _MOST_QUOTES or any(_repeats(quote.stretch, c.stretch) for c in chosen):
            continue
        size = len(quote.stretch.text)
        if quote.header and all(quote.header != other.header for other in chosen):
            size += len(quote.header.text)
        if size <= room or not chosen or (n < essential and size <= room + _ROOM):
            chosen.append(quote)
            room -= size
    return chosen


def _repeats(quote: Passage, other: Passage) -> bool:
    if quote.overlaps(other):  # on one line, two sentences are still two
        return (
            quote.text[-40:] in other.text
            or other.text[-40:] in quote.text
            or other.text in quote.text
        )
    if is_row(quote):
        return quote.text == other.text
    return set(terms(quote.text)) <= set(terms(other.text)) or are_copies(quote.text, other.text)


def _in_reading_order(
    chosen: Sequence[Quote], sources: dict[Quote, int], evidence: Sequence[Passage]
) -> list[Quote]:
    """Passage by passage, the best first; within one, as it reads, with neighbours joined."""
    quotes: list[Quote] = []
    for place in dict.fromkeys(sources[quote] for quote in chosen):
        passage, start = evidence[place], len(quotes)
        own = [quote for quote in chosen if sources[quote] == place]
        for quote in sorted(own, key=lambda quote: passage.text.find(quote.stretch.text)):
            if len(quotes) > start and _runs_on(passage, quotes[-1], quote):
                quotes[-1] = Quote(joined(passage, quotes[-1].stretch, quote.stretch))
            else:
                quotes.append(quote)
    return quotes


def _runs_on(passage: Passage, first: Quote, second: Quote) -> bool:
    after = passage.text.partition(first.stretch.text)[2].lstrip()
    return (
        not (first.header or second.header)
        and after.startswith(second.stretch.text)
        and 0 <= second.stretch.first_line - first.stretch.last_line <= 1
    )
