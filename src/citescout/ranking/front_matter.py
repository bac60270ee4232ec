"""Keeps front matter searchable, but behind the prose that it describes."""

from collections.abc import Sequence

from citescout.core.passage import Passage
from citescout.documents.structure.document import FRONT_MATTER
from citescout.text.words import key_terms, terms


def prose_first(passages: Sequence[Passage], query: str) -> list[Passage]:
    """The same order, but with front matter after all prose that holds as much of the query.

    Short and all keywords, it scores high on words that the prose explains. It keeps its rank
    where it alone has the answer, such as a page's owner or status.
    """
    if all(passage.place != FRONT_MATTER for passage in passages):
        return list(passages)
    wanted = set(key_terms(query))
    held = [len(wanted.intersection(terms(f"{p.heading}\n{p.text}"))) for p in passages]
    prose = [rank for rank, passage in enumerate(passages) if passage.place != FRONT_MATTER]

    def position(rank: int) -> float:
        if rank in prose:
            return rank
        return max([rank, *(other + 0.5 for other in prose if held[other] >= held[rank])])

    return [passages[rank] for rank in sorted(range(len(passages)), key=position)]
