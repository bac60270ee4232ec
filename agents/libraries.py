"""Opens and indexes the documents that the settings name."""

from dataclasses import replace

from citescout.agents.settings import Settings
from citescout.retrieval.errors import UsageError
from citescout.retrieval.folder import Folder
from citescout.retrieval.index import IndexReport
from citescout.retrieval.library import EMBED_WHEN_INDEXING, Library
from citescout.retrieval.progress import Progress


def open_library(settings: Settings) -> Library:
    """The shared index if one is named, and otherwise the folder's own."""
    if settings.index_url is None:
        return open_folder(settings)
    if (settings.include or settings.exclude) and not settings.docs:
        raise UsageError(
            "include and exclude choose what goes into a shared index. "
            "To search only a part of it, use --path."
        )
    from citescout.retrieval.cluster.index import ClusterIndex

    index = ClusterIndex(settings.index_url, _folder(settings) if settings.docs else None)
    return Library(index, ranking=settings.ranking, embeddings=settings.embeddings)


def open_folder(settings: Settings) -> Library:
    """For work on the files themselves, which a shared index has no part in."""
    return Library(
        _folder(settings),
        settings.index_dir,
        ranking=settings.ranking,
        embeddings=settings.embeddings,
    )


def index_fully(
    library: Library, progress: Progress, *, embed: bool = False, thorough: bool = False
) -> IndexReport:
    """What `index` does that a question wouldn't wait for: other writers, and many vectors."""
    report = library.index.refresh(progress, insist=True, thorough=thorough)
    if not report.passages:
        return library.refresh()  # which says that there is nothing to search
    notices = library.embed(progress, None if embed else EMBED_WHEN_INDEXING)
    return replace(report, notices=(*report.notices, *notices))


def _folder(settings: Settings) -> Folder:
    if not settings.docs:
        raise UsageError("No documents were named. Give --docs DIR, or set CITESCOUT_DOCS.")
    return Folder(settings.docs, include=settings.include, exclude=settings.exclude)
