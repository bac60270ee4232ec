"""Decides what to search for, without a model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from citescout.core.passage import Passage
from citescout.documents.readable import readable
from citescout.evidence.findings import Finding, settles
from citescout.library import Library
from citescout.planning.acronyms import acronyms_in
from citescout.planning.hops import hop_query
from citescout.planning.parts import asks, scene_of
from citescout.planning.question import Question
from citescout.planning.topic import Topic, terms_of
from citescout.ranking.fusion import best_first
from citescout.text.stems import stem
from citescout.text.words import key_terms, key_words

_WORDINGS = 2
_NEARLY_ALL = 0.8


def too_alike(query: str, other: str) -> bool:
    """Whether two queries would find much the same."""
    ours, theirs = set(key_terms(query)), set(key_terms(other))
    return len(ours & theirs) >= 0.8 * len(ours | theirs)


@dataclass(frozen=True)
class Round:
    queries: list[str]
    parts: list[str]
    """Those of the queries that are parts of the question; none if it asks one thing."""


def first_round(
    library: Library,
    question: Question,
    first: Finding,
    wanted: Sequence[str],
    width: int,
    thorough: bool = False,
) -> Round:
    """The question as asked, a query for each part, and other wordings if it is left open.

    `first` is what the question as asked has found. A model's `wanted` queries come before those
    of code. With `thorough`, even a question that seems settled gets other wordings.
    """
    asked, pieces = question.query, question.parts
    queries = distinct(wanted, [asked], width - 1)
    named = _parts_among(library, asked, queries)
    if pieces and not named:
        named = distinct(pieces, [asked], len(pieces))  # any beyond the width wait a round
        queries = distinct([*named, *queries], [asked], width - 1)
        named = named if len(named) > 1 else []
    elif pieces:
        covered = {term for query in wanted for term in key_terms(query)}
        forgotten = [p for p in pieces if asks(p) and covered.isdisjoint(key_terms(p))]
        added = distinct(forgotten, [asked, *queries], width - 1 - len(queries))
        queries, named = [*queries, *added], [*named, *added]
    if not pieces and (room := min(width - 1 - len(queries), _WORDINGS)):
        found = first.passages
        is_open = bool(found) and not settles(library, first)
        spelt_out = (each.in_other_words(asked) for each in acronyms_in(asked, found))
        hops = _hops(library, asked, found) if is_open else ()
        rewords = bool(found) and not queries and (thorough or not first.is_clear)
        wordings = chain(spelt_out, hops, _wordings(library, asked, found) if rewords else ())
        queries += distinct(wordings, [asked, *queries], room)
    return Round([asked, *queries], named)


def next_hop(
    library: Library, question: Question, findings: Sequence[Finding], count: int
) -> list[str]:
    """Up to `count` queries for what the findings leave open; none if they leave nothing."""
    return distinct(_sequels(library, question, findings), [f.query for f in findings], count)


def new_leads(wanted: Sequence[str], taken: Sequence[str], count: int) -> list[str]:
    """Of a model's later queries, those worth a search. One new name is enough to differ by."""
    known = {term for query in taken for term in key_terms(query)}
    fresh = (q for q in wanted if not known.issuperset(key_terms(q)) or distinct([q], taken, 1))
    return distinct(fresh, [], count)


def _parts_among(library: Library, question: str, queries: Sequence[str]) -> list[str]:
    """A query is a part if most of what it takes from the question is in no earlier part."""
    whole, found = Topic.of(library, question), []
    taken: set[str] = set()
    for query in queries:
        terms = Topic.of(library, query).weights.keys()
        own = whole.share(terms)
        if own < _NEARLY_ALL and whole.share(terms - taken) > own / 3:
            found.append(query)
            taken |= terms
    return found if len(found) > 1 else []


def _hops(library: Library, question: str, found: Sequence[Passage]) -> Iterator[str]:
    topic = Topic.of(library, question)
    yield from filter(None, (hop_query(library, topic, [p]) for p in _anchors(topic, found)))


def _wordings(library: Library, question: str, found: Sequence[Passage]) -> Iterator[str]:
    """The question as someone who knows the docs might type it: a few words, or a title."""
    topic = Topic.of(library, question)
    core = topic.rarest(min(5, max(2, len(topic.weights) * 2 // 3)))
    vocabulary = _vocabulary(library, topic, found[:5])
    yield " ".join([*core, *vocabulary[:2]])
    # A title reaches pages that use few of the question's words.
    for title in (passage.heading.rpartition(" > ")[2] for passage in found[:5]):
        if set(key_terms(title)) - topic.weights.keys():
            lacking = [word for word in topic.rarest(2) if stem(word) not in key_terms(title)]
            yield " ".join([title, *lacking])
    yield " ".join([*topic.rarest(2), *vocabulary[2:4]])


def _anchors(topic: Topic, found: Sequence[Passage]) -> list[Passage]:
    """Where a chain may start: the best passage, and the best for the rarest word that it lacks."""
    lacking = topic.weights.keys() - topic.unknown - set(terms_of(found[0]))
    rarest = best_first({term: w for term, w in topic.weights.items() if term in lacking})[:1]
    holders = [p for p in found[1:] if set(rarest).intersection(terms_of(p))]
    return [found[0], *(holders or found[1:])[:1]]


def _sequels(library: Library, question: Question, findings: Sequence[Finding]) -> Iterator[str]:
    if not findings or not findings[0].passages:
        return
    leaders = [finding.passages[0] for finding in findings if finding.passages]
    if question.parts:
        scene = " ".join(key_words(scene_of(question.text)))
        searched = {finding.query: finding for finding in findings}
        for part in question.parts:
            if part not in searched:
                yield part
            elif scene and not searched[part].is_clear:
                yield f"{part.rstrip('?.')} {scene}"
    elif not settles(library, findings[0]):
        topic = Topic.of(library, question.query)
        others = [next((p for p in f.passages if p != leaders[0]), None) for f in findings[1:]]
        trails = [[leaders[0], other] for other in dict.fromkeys(others) if other]
        yield from filter(None, (hop_query(library, topic, trail) for trail in trails[:2]))


def _vocabulary(library: Library, topic: Topic, passages: Sequence[Passage]) -> list[str]:
    """The docs' own words for the topic: rare ones that its best passages share."""
    uses = Counter(word for passage in passages for word in key_words(readable(passage)))
    new = [(w, n) for w, n in uses.most_common() if stem(w) not in topic.weights and w.isalpha()]
    return best_first({w: n * n * library.rarity(w) for w, n in new[:30]})


def distinct(queries: Iterable[str], taken: Sequence[str], count: int) -> list[str]:
    """The first `count` that are unlike each other and those `taken`. It reads no further."""
    chosen: list[str] = []
    remaining = iter(queries)
    while len(chosen) < count and (query := next(remaining, None)) is not None:
        if key_terms(query) and not any(too_alike(query, other) for other in (*taken, *chosen)):
            chosen.append(query)
    return chosen
