"""One set of documents, with everything needed to search and read it."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from citescout.config.address import Address
from citescout.config.settings import Settings
from citescout.core.errors import ServiceError, UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.core.protocols import Embeddings, Reranker
from citescout.documents.filters import passing
from citescout.documents.folder import Folder
from citescout.documents.formats.kinds import NO_DOCUMENT
from citescout.documents.readable import readable
from citescout.documents.reader import Match, Reader
from citescout.documents.scope import Scope
from citescout.ranking.models import LocalModels, Models
from citescout.ranking.ranker import SHORTLIST, Hit, Ranker, Ranking, Stages, stages_of
from citescout.ranking.retrieved import Retrievers, Warn, merged
from citescout.stores.protocol import DocumentIndex, allowed
from citescout.stores.report import IndexReport
from citescout.stores.tantivy.index import Index
from citescout.stores.tantivy.reader import FolderReader

if TYPE_CHECKING:
    from citescout.stores.opensearch.index import ClusterIndex

EMBED_UNASKED = 500
"""The most passages that a question waits for. Past that, it embeds only those its words find."""
EMBED_WHEN_INDEXING = 50_000
"""The most that `index` embeds unless it is told to, and that are embedded in the background."""
_BY_WORDS = Stages(file=0, vectors=0, rerank=0, demote_copies=False)


class Library:
    """Safe to share between threads. Only `refresh` walks the folder."""

    source: Folder | Address
    """Where the text is read from."""
    index: DocumentIndex
    reader: Reader
    _models: Models
    _local: Index | None = None

    def __init__(
        self,
        source: "Folder | ClusterIndex",
        index_dir: Path | None = None,
        *,
        ranking: Ranking | Stages = "hybrid",
        embeddings: Embeddings | None = None,
        reranker: Reranker | None = None,
        background_embedding: bool = False,
        retrievers: Retrievers | None = None,
    ) -> None:
        if isinstance(source, Folder):
            self._local = Index(source, index_dir)
            self.source, self.index = source, self._local
            self.reader = FolderReader(source, self._local)
            self._models = LocalModels(self._local, embeddings, reranker)
        else:
            from citescout.ranking.cluster_models import ClusterModels  # with its slow client

            self.source, self.index = source.address, source
            self.reader = source.reader()
            self._models = ClusterModels(source, embeddings, reranker)
        self._background_embedding = background_embedding
        self._retrievers = retrievers
        self._stages = stages_of(ranking)
        self._filters: tuple[Sequence[str], ...] = ()
        self.scope = Scope()

    @property
    def local_index(self) -> Index:
        """For work that needs the files themselves."""
        self.require_documents()
        if self._local is None:
            raise UsageError(
                f"This needs the files themselves, and {self.source} has only their text. "
                "Give --docs DIR without --index-url."
            )
        return self._local

    @property
    def retrievers(self) -> Sequence[str]:
        """The names of the user's own."""
        return self._retrievers.names if self._retrievers else ()

    @property
    def has_documents(self) -> bool:
        """Whether there is a folder or a shared index, and not only retrievers."""
        return self._local is None or self.source.has_files

    def require_documents(self) -> None:
        """For work that goes through the documents, which a retriever can't list or open."""
        if not self.has_documents:
            raise UsageError(
                "This needs a folder of documents, and there are only retrievers. Give docs too."
            )

    @property
    def folder(self) -> Folder:
        return self.local_index.folder

    @property
    def as_of(self) -> str | None:
        return self.index.as_of

    def only(self, paths: Sequence[str]) -> Self:
        """A view whose searches see only the files that match one of these globs."""
        view = copy(self)
        view._filters += (tuple(paths),) if paths else ()
        return view

    def within(self, scope: Scope | Sequence[str] | None) -> Self:
        """A view with a narrower scope, which holds for reading as well. `None` changes nothing."""
        view = copy(self)
        view.scope = self.scope & scope if isinstance(scope, Scope) else self.scope.narrowed(scope)
        view.reader = self.reader.within(view.scope)
        return view

    def ranked_by(self, ranking: Ranking | Stages) -> Self:
        """A view with another ranking. Views share the index and the models."""
        view = copy(self)
        view._stages = stages_of(ranking)
        return view

    def allowed(self, paths: Iterable[str]) -> list[str]:
        """Those in the scope that pass the filters of `only`."""
        return allowed(self.scope, self._filters, paths)

    def passing(self, paths: Iterable[str]) -> list[str]:
        """As `allowed`, for files of which it is no mistake that none passes."""
        return passing(self._filters, filter(self.scope.allows, paths))

    def sample(self) -> tuple[int, list[str]]:
        """How many files can be searched, and their paths; of a shared index, only some."""
        return self.index.sample(self.scope, self._filters)

    def lookup(self, word: str) -> tuple[str | None, float]:
        """How the docs spell a word, and how rare it is. Only those in the scope may use it."""
        known, rarity = self.index.guarded(lambda: self.index.store.lookup(word))
        if known and self.scope.is_limited and not self.search([known], 1, ranking=_BY_WORDS):
            return None, rarity
        return known, rarity

    def forms(self, word: str) -> list[str]:
        """The inflections of a word that the docs have."""
        return self.index.guarded(lambda: self.index.store.forms(word))

    def completions(self, start: str) -> list[str]:
        """The words that begin so, the commonest first. They may be from beyond the scope."""
        return self.index.guarded(lambda: self.index.store.completions(start))

    def rarity(self, word: str) -> float:
        return self.index.guarded(lambda: self.index.store.lookup(word))[1]

    def languages(self) -> tuple[str, ...]:
        """Of the documents, the commonest first."""
        return self.index.guarded(lambda: self.index.store.languages())

    def refresh(self, progress: Progress = unwatched) -> IndexReport:
        """Get ready for a question, or say that there is nothing to search."""
        report = self.index.refresh(progress)
        if not report.passages and self.has_documents:
            raise no_documents(self.source, len(report.skipped))
        self.index.within(self.scope, self._filters)  # finds a mistyped filter before it costs
        if self._stages.rerank:  # now, so that a failure is in this report
            self._models.load_cross_encoder("", progress)
        limit = EMBED_UNASKED if self._stages.keywords else EMBED_WHEN_INDEXING
        if self._stages.vectors:
            self.index.guarded(lambda: self._models.get_ready(progress, limit))
            if self._background_embedding:
                self._models.embed_when_idle(EMBED_WHEN_INDEXING)
        if self._models.own_reranker:
            self._models.own_reranker.trouble = ""  # each question gives it another try
        return self.in_scope(replace(report, notices=(*report.notices, *self.notices())))

    def in_scope(self, report: IndexReport) -> IndexReport:
        """Without the names of files that may not be seen."""
        if not self.scope.is_limited:
            return report
        # Even a reason may name a file outside the scope, such as a link's target.
        skipped = {
            path: why if why in NO_DOCUMENT else "can't be read"
            for path, why in report.skipped.items()
            if self.scope.allows(path)
        }
        return replace(report, skipped=skipped, left_out={}, remarks={})

    def embed(
        self, progress: Progress = unwatched, limit: int | None = EMBED_WHEN_INDEXING
    ) -> tuple[str, ...]:
        """Give every passage a vector, unless more than `limit` lack one. Stop it at any time.

        Returns the notices about ranking that hold afterwards, in place of those from `refresh`.
        """
        self._embed(progress, limit)
        return self.notices(of_backlog=True)

    def count_backlog(self) -> None:
        """Learn whether the vectors are all there, and leave any notice for `refresh` to give."""
        self._embed(unwatched, 0)

    def notices(self, query: str = "", *, of_backlog: bool = False) -> tuple[str, ...]:
        """What ranking has had to do without. A service may fail during a search, so ask after."""
        if not (self._stages.vectors or self._stages.rerank):
            return ()
        return self._models.notices(query, of_backlog=of_backlog)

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
        within = self.index.within(self.scope, self.only(paths)._filters)
        if within is not None and not within:
            return []
        return self._ranked(queries, k, stages_of(ranking or self._stages), within, shortlist)

    def add_retrieved(self, query: str, found: Sequence[Passage], warn: Warn) -> Sequence[Passage]:
        """What a search has `found`, in one ranking with what the user's retrievers find."""
        if self._retrievers is None:
            return found
        failures: list[str] = []
        theirs = self._retrievers.search(query, self.scope, failures.append)
        if not (theirs or self.has_documents):  # which must not pass for finding nothing
            raise ServiceError(" ".join(failures))
        for failure in failures:
            warn(failure)
        return merged([found, *theirs], partial(self._scores, query)) if any(theirs) else found

    def search_file(self, path: str, query: str, k: int) -> list[Passage]:
        """The best `k` passages of one file. The cross-encoder has yet to read them."""
        stages = replace(self._stages, file=0, demote_copies=False)
        hits = self._ranked([query], k, stages, self.index.within_file(path), 0)
        return [hit.passage for hit in hits if hit.passage.path == path]

    def grep(self, text: str, glob: str = "") -> Iterator[Match]:
        """`Reader.grep`, in the files that pass the filters of `only`."""
        return self.reader.grep(text, glob, filters=self._filters)

    def logits(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The cross-encoder's for each text, or `None` where the ranking does without it."""
        return self._models.logits(query, texts) if self._stages.rerank else None

    @property
    def reranks_locally(self) -> bool:
        """Whether the cross-encoder has the last word on the order, and no user's reranker."""
        own = self._models.own_reranker
        return bool(self._stages.rerank) and (own is None or bool(own.trouble))

    def is_name(self, word: str, query: str) -> bool:
        """Whether a word of the query is no everyday one. Without the cross-encoder, none is."""
        return bool(self._stages.rerank) and self._models.is_name(word, query)

    def is_english(self, query: str) -> bool:
        """Whether the query and the documents both are, so that the English models serve."""
        return self._models.is_english(query)

    def get_ready_for(self, query: str, progress: Progress = unwatched) -> tuple[str, ...]:
        """After `refresh`, load what the query's language needs. Returns notices about that."""
        if self._stages.rerank:
            self._models.load_cross_encoder(query, progress)
        if self._stages.vectors:
            self.index.guarded(lambda: self._models.get_ready_for(query, progress))
        return self.notices(query)

    def _scores(self, query: str, passages: list[Passage]) -> dict[Passage, float] | None:
        own = self._models.own_reranker
        if own and self._stages.rerank and (scores := own.scores(query, passages)):
            return scores
        logits = self.logits(query, list(map(readable, passages)))
        return dict(zip(passages, logits, strict=True)) if logits else None

    def _ranked(
        self, queries: Sequence[str], k: int, stages: Stages, within: object, shortlist: int
    ) -> list[Hit]:
        index = self.index

        def search() -> list[Hit]:
            is_fresh = index.freshness()
            hits = Ranker(index.store, self._models).rank(queries, k, stages, within, shortlist)
            return [h for h in hits if self.scope.allows(h.passage.path) and is_fresh(h.passage)]

        return index.guarded(search)

    def _embed(self, progress: Progress, limit: int | None) -> None:
        if self._stages.vectors:
            self.index.guarded(lambda: self._models.embed(progress, limit))


def open_library(settings: Settings, retrievers: Retrievers | None = None) -> Library:
    """The shared index if one is named, and otherwise the folder's own. Retrievers need neither."""
    if settings.index_url is None:
        folder = Folder([]) if retrievers and not settings.docs else _folder(settings)
        return _opened(folder, settings, retrievers)
    if (settings.include or settings.exclude) and not settings.docs:
        raise UsageError(
            "include and exclude choose what goes into a shared index. "
            "To search only a part of it, use --path."
        )
    from citescout.stores.opensearch.index import ClusterIndex

    index = ClusterIndex(settings.index_url, _folder(settings) if settings.docs else None)
    return _opened(index, settings, retrievers)


def source_of(settings: Settings) -> Folder | Address:
    """Where the text is read from, without opening an index."""
    return settings.index_url or _folder(settings)


def open_folder(settings: Settings) -> Library:
    """For work on the files themselves, which a shared index has no part in."""
    return _opened(_folder(settings), settings)


def index_fully(
    library: Library, progress: Progress, *, embed: bool = False, thorough: bool = False
) -> IndexReport:
    """What `index` does that a question wouldn't wait for: other writers, erasing, many vectors."""
    report = library.index.refresh(progress, insist=True, thorough=thorough)
    library.index.purge(progress)
    if not report.passages:
        return library.refresh()  # which says that there is nothing to search
    notices = library.embed(progress, None if embed else EMBED_WHEN_INDEXING)
    return replace(report, notices=(*report.notices, *notices))


def _opened(
    source: "Folder | ClusterIndex", settings: Settings, retrievers: Retrievers | None = None
) -> Library:
    return Library(
        source,
        settings.index_dir,
        ranking=settings.ranking,
        embeddings=settings.embeddings,
        reranker=settings.reranker,
        background_embedding=bool(settings.background_embedding),
        retrievers=retrievers,
    ).within(settings.scope)


def _folder(settings: Settings) -> Folder:
    if not settings.docs:
        raise UsageError("No documents were named. Give --docs DIR, or set CITESCOUT_DOCS.")
    return Folder(
        settings.docs,
        include=settings.include,
        exclude=settings.exclude,
        allow_secrets=settings.allow_secrets,
    )


def no_documents(source: object, skipped: int = 0) -> UsageError:
    count = f" ({skipped} skipped)" if skipped else ""
    return UsageError(
        f"There are no readable documents in {source}{count}. Add some, or choose another folder."
    )
