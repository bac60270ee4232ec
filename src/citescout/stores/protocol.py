"""The seam between ranking and where passages are kept: Tantivy on disk, or OpenSearch."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol, TypeVar

from citescout.core.passage import Passage

_Within = TypeVar("_Within", contravariant=True)

_K1, _B = 0.6, 0.75  # BM25's constants; K1 is half the usual, since it counts passages, not words


class IndexStore(Protocol[_Within]):
    """Each store has its own way to name a part of the docs, which its index's `within` gives."""

    def search(self, query: str, limit: int, within: _Within | None = None) -> dict[Passage, float]:
        """The best passages with their BM25 scores, best first. Words are OR-ed."""

    def score_files(self, query: str, paths: Collection[str]) -> dict[str, float]:
        """BM25 for whole files, which sees words that are spread over several passages."""

    def lookup(self, word: str) -> tuple[str | None, float]:
        """How the docs spell a word (`None` if they never use it), and how rare it is in them."""

    def forms(self, word: str) -> list[str]:
        """The docs' words that a word stands for: its inflections, or those of its correction."""

    def languages(self) -> tuple[str, ...]:
        """What the docs are written in, the main one first. There is always one."""

    def passage(self, passage_id: str) -> Passage | None: ...

    def passages_of(self, path: str) -> list[Passage]:
        """In the order of their lines."""

    def count(self) -> int:
        """How many passages there are."""


def file_scores(
    paths: Collection[str],
    sizes: Mapping[str, int],
    words: Iterable[tuple[float, Mapping[str, int]]],
) -> dict[str, float]:
    """BM25, from each file's number of passages and each word's rarity and passages per file.

    A word's frequency is the number of passages that hold it, so no text is indexed twice.
    """
    usual = sum(sizes.values()) / max(1, len(sizes))
    scores = dict.fromkeys(paths, 0.0)
    for rarity, counts in words:
        for path, n in counts.items():
            damping = _K1 * (1 - _B + _B * sizes.get(path, n) / usual)
            scores[path] += rarity * n / (n + damping)
    return scores


def best_then_by_place(scored: Iterable[tuple[Passage, float]]) -> dict[Passage, float]:
    """Ties are settled by place, so that the order doesn't depend on the index's history."""
    return dict(sorted(scored, key=lambda hit: (-hit[1], hit[0].path, hit[0].first_line)))
