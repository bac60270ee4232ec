"""One set of documents, with everything needed to search and read it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

from citescout.retrieval.encoders import Embeddings
from citescout.retrieval.errors import UsageError
from citescout.retrieval.folder import Folder
from citescout.retrieval.index import Index, IndexReport
from citescout.retrieval.models import Models
from citescout.retrieval.patterns import Patterns
from citescout.retrieval.progress import Progress, unwatched
from citescout.retrieval.ranking import SHORTLIST, Hit, Ranker, Ranking, Stages, stages_of
from citescout.retrieval.reader import Reader

EMBED_UNASKED = 500
"""The most passages that a question waits for: a few seconds' work on two cores."""
EMBED_WHEN_INDEXING = 50_000


class Library:
    """Safe to share between threads. Only `refresh` walks the folder."""

    def __init__(
        self,
        folder: Folder,
        index_dir: Path | None = None,
        *,
        ranking: Ranking | Stages = "hybrid",
        embeddings: Embeddings | None = None,
    ) -> None:
        self.folder = folder
        self._stages = stages_of(ranking)
        self.index = Index(folder, index_dir)
        self.reader = Reader(folder, self.index)
        self._models = Models(self.index, embeddings)
        self._filters: tuple[Sequence[str], ...] = ()

    def only(self, paths: Sequence[str]) -> Self:
        """A view whose searches see only the files that match one of these globs."""
        view = copy(self)
        view._filters += (tuple(paths),) if paths else ()
        return view

    def ranked_by(self, ranking: Ranking | Stages) -> Self:
        """A view with another ranking. Views share the index and the models."""
        view = copy(self)
        view._stages = stages_of(ranking)
        return view

    def allows(self, path: str) -> bool:
        """Whether the path passes the filters of `only`."""
        return all(_matching(globs, [path]) for globs in self._filters)

    def refresh(self, progress: Progress = unwatched) -> IndexReport:
        """Get ready for a question, or say that there is nothing to search."""
        report = self.index.refresh(progress)
        if not report.passages:
            skipped = f" ({len(report.skipped)} skipped)" if report.skipped else ""
            raise UsageError(
                f"There are no readable documents in {self.folder}{skipped}. "
                "Choose a folder that has some."
            )
        self.relevance("", [])  # loads the cross-encoder, so that a failure is in this report
        limit = EMBED_UNASKED if self._stages.keywords else EMBED_WHEN_INDEXING
        return replace(report, notices=(*report.notices, *self.embed(progress, limit)))

    def embed(
        self, progress: Progress = unwatched, limit: int | None = EMBED_WHEN_INDEXING
    ) -> tuple[str, ...]:
        """Give every passage a vector, unless more than `limit` lack one. Stop it at any time.

        Returns the notices about ranking that hold afterwards, in place of those from `refresh`.
        """
        if self._stages.vectors:
            self.index.guarded(lambda: self._models.embed(progress, limit))
        return self._models.notices() if self._stages.vectors or self._stages.rerank else ()

    def coverage(self) -> tuple[int, int]:
        """How many passages have a vector, and how many there are. Loads no model."""
        return self.index.guarded(self._models.coverage)

    def search(
        self,
        queries: Sequence[str],
        k: int,
        paths: Sequence[str] = (),
        *,
        ranking: Ranking | Stages | None = None,
        shortlist: int = SHORTLIST,
    ) -> list[Hit]:
        """The best `k` passages, none of them from a file that has changed since indexing."""
        stages = stages_of(ranking or self._stages)
        within = self.only(paths)._within()

        def search() -> list[Hit]:
            store = self.index.store
            version = store.version()
            hits = Ranker(store, self._models).rank(queries, k, stages, within, shortlist)
            current = set(filter(self.index.is_current, {hit.passage.path for hit in hits}))
            hits = [hit for hit in hits if hit.passage.path in current]
            if self.index.store.version() == version:
                return hits
            # Another thread has indexed since the ranking, so a current file may be a newer one.
            return [hit for hit in hits if self.reader.holds(hit.passage)]

        return self.index.guarded(search)

    def relevance(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The cross-encoder's logit for each text, or `None` where the ranking does without it."""
        return self._models.relevance(query, texts) if self._stages.rerank else None

    def _within(self) -> list[str] | None:
        if not self._filters:
            return None
        paths = self.index.paths()
        for globs in self._filters:
            if not (paths := _matching(globs, paths)):
                raise UsageError(
                    f"No document matches {' or '.join(globs)}. "
                    "Give a path or glob relative to the docs folder, such as 'guides/**'."
                )
        return paths


def _matching(globs: Sequence[str], paths: Sequence[str]) -> list[str]:
    matches = Patterns.typed(globs).match_path
    return [path for path in paths if path in globs or matches(path)]  # a name may hold `[`
