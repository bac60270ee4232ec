"""The seam between a library and where its passages are kept: Tantivy on disk, or OpenSearch."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.filters import Filters, narrowed
from citescout.documents.scope import Scope
from citescout.stores.report import IndexReport

_T = TypeVar("_T")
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

    def completions(self, start: str) -> list[str]:
        """The docs' words that begin so, the commonest first; none if it can't list them."""

    def languages(self) -> tuple[str, ...]:
        """What the docs are written in, the main one first. There is always one."""

    def passage(self, passage_id: str) -> Passage | None: ...

    def passages_of(self, path: str) -> list[Passage]:
        """In the order of their lines."""

    def count(self) -> int:
        """How many passages there are."""


class DocumentIndex(Protocol):
    """Keeps a store in step with the documents. Safe to share between threads."""

    @property
    def store(self) -> IndexStore[Any]:
        """Ask for it each time, and use it under `guarded`."""

    @property
    def location(self) -> str:
        """Where it is kept, for a person to read."""

    @property
    def as_of(self) -> str | None:
        """When the text was copied from the files; `None` if they are read as they are now."""

    @property
    def is_read_only(self) -> bool:
        """Whether it is known that nothing can be taken in."""

    def refresh(
        self, progress: Progress = unwatched, *, insist: bool = False, thorough: bool = False
    ) -> IndexReport:
        """Get ready for a question. With `insist`, take in every change or raise."""

    def purge(self, progress: Progress = unwatched) -> None:
        """After a refresh, erase from this machine what is left of text that has gone."""

    def report(self) -> IndexReport:
        """All that there is to tell of the files. It writes nothing."""

    def guarded(self, use: Callable[[], _T]) -> _T:
        """Call `use`, and again if it meets damage that can be mended."""

    def within(self, scope: Scope, filters: Filters) -> Sequence[object] | None:
        """That part of the docs, as the store takes it. `None` is all, and an empty one nothing."""

    def within_file(self, path: str) -> Sequence[object]:
        """`within` for one file, in a time that doesn't grow with the docs. It may let in more."""

    def paths(self) -> list[str]:
        """Every indexed file, in order."""

    def sample(self, scope: Scope, filters: Filters) -> tuple[int, list[str]]:
        """How many files that part has, and their paths, or some of them."""

    def freshness(self) -> Callable[[Passage], bool]:
        """Taken before a search, it tells which of the passages found are still in their files."""

    def description(self, passage: Passage) -> str:
        """What the metadata says of the passage or its file."""


def allowed(scope: Scope, filters: Filters, paths: Iterable[str]) -> list[str]:
    """A filter that nothing passes is an error, unless the scope has left nothing to filter."""
    seen = list(filter(scope.allows, paths))
    return narrowed(filters, seen) if seen or not scope.is_limited else []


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
