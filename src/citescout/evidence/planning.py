"""Decides what to search for, without a model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from citescout.core.passage import Passage
from citescout.documents.sentences import plain, readable
from citescout.evidence.answerability import settles
from citescout.evidence.consolidation import FOUND, Finding
from citescout.evidence.hops import hop_query
from citescout.evidence.questions import Topic, parts, points_back, terms_of
from citescout.index.words import key_terms, key_words, stem
from citescout.library import Library
from citescout.ranking.fusion import best_first

_CONTINUES = re.compile(
    r"\W*(?:(?:what|how) about|and|but|or|also|then|so|same|i meant?|what if|what else)\b",
    re.IGNORECASE,
)
_ASKS_MEANING = re.compile(r"what (?:is|are) (?!the\b)", re.IGNORECASE)
_BORROWED_FROM_THREAD = 8


def standalone(question: str, earlier: Sequence[str]) -> str:
    """The question with what it takes for granted from the thread's earlier questions."""
    borrowed: list[str] = []
    later = question
    for previous in reversed(earlier):
        if not _is_follow_up(later):
            break
        borrowed, later = [*key_words(previous), *borrowed], previous
    own = key_terms(question)
    context = [word for word in dict.fromkeys(borrowed) if stem(word) not in own]
    return f"{question} ({' '.join(context[:_BORROWED_FROM_THREAD])})" if context else question


def too_alike(query: str, other: str) -> bool:
    """Whether two queries would find much the same."""
    ours, theirs = set(key_terms(query)), set(key_terms(other))
    return len(ours & theirs) >= 0.8 * len(ours | theirs)


def plan_variants(library: Library, question: str, taken: Sequence[str], count: int) -> list[str]:
    """`count` queries for the question, unlike each other and unlike those `taken`.

    There are fewer only if the docs hold next to nothing to make them from.
    """
    found = [hit.passage for hit in library.search([question], FOUND)]
    return _distinct(_variants(library, question, found), taken, count)


def next_hop(library: Library, question: str, findings: Sequence[Finding], count: int) -> list[str]:
    """Up to `count` queries for what the findings leave open; none if they leave nothing."""
    return _distinct(_sequels(library, question, findings), [f.query for f in findings], count)


def _variants(library: Library, question: str, found: Sequence[Passage]) -> Iterator[str]:
    """Most promising first, and lazily, since some take searches to make."""
    topic = Topic.of(library, question)
    pieces = parts(library, question)
    yield from sorted(pieces, key=lambda part: Topic.of(library, part).covered_by(*found[:1]))
    if not found:
        return
    if not settles(library, question, found[0]):
        yield from filter(
            None, (hop_query(library, topic, [anchor]) for anchor in _anchors(topic, found))
        )
    core = topic.rarest(max(2, len(topic.weights) * 2 // 3))
    vocabulary = _vocabulary(library, topic, found[:5])
    # The first stays near the question. The second reaches pages that use few of its words.
    yield " ".join([*core, *vocabulary[:4]])
    yield " ".join([*topic.rarest(2), *vocabulary[:6]])
    for passage in found:
        yield " ".join([*core, *plain(passage.heading).split(" > ")[-2:]]).strip()
    yield from (f"{' '.join(core[:1])} {word}".strip() for word in vocabulary)
    yield from topic.rarest(len(topic.weights))


def _anchors(topic: Topic, found: Sequence[Passage]) -> list[Passage]:
    """Where a chain may start: the best passage, and the best for the rarest word that it lacks."""
    lacking = topic.weights.keys() - topic.unknown - set(terms_of(found[0]))
    rarest = best_first({term: w for term, w in topic.weights.items() if term in lacking})[:1]
    holders = [p for p in found[1:] if set(rarest).intersection(terms_of(p))]
    return [found[0], *(holders or found[1:])[:1]]


def _sequels(library: Library, question: str, findings: Sequence[Finding]) -> Iterator[str]:
    if not findings or not findings[0].passages:
        return
    leaders = [finding.passages[0] for finding in findings if finding.passages]
    if pieces := parts(library, question):
        for part in pieces:
            if max(map(Topic.of(library, part).covered_by, leaders)) < 0.6:
                yield part
    elif not settles(library, question, leaders[0]):
        topic = Topic.of(library, question)
        others = [next((p for p in f.passages if p != leaders[0]), None) for f in findings[1:]]
        trails = [[leaders[0], other] for other in dict.fromkeys(others) if other]
        yield from filter(None, (hop_query(library, topic, trail) for trail in trails[:2]))


def _vocabulary(library: Library, topic: Topic, passages: Sequence[Passage]) -> list[str]:
    """The docs' own words for the topic: rare ones that its best passages share."""
    uses = Counter(word for passage in passages for word in key_words(readable(passage)))
    new = [(w, n) for w, n in uses.most_common() if stem(w) not in topic.weights and w.isalpha()]
    return best_first({w: n * n * library.index.store.lookup(w)[1] for w, n in new[:30]})


def _distinct(queries: Iterable[str], taken: Sequence[str], count: int) -> list[str]:
    chosen: list[str] = []
    remaining = iter(queries)
    while len(chosen) < count and (query := next(remaining, None)) is not None:
        if key_terms(query) and not any(too_alike(query, other) for other in (*taken, *chosen)):
            chosen.append(query)
    return chosen


def _is_follow_up(question: str) -> bool:
    size = len(key_terms(question))
    is_fragment = (size <= 1 and not _ASKS_MEANING.match(question)) or len(question.split()) <= 2
    return is_fragment or (
        size <= 4 and (bool(_CONTINUES.match(question)) or points_back(question))
    )
