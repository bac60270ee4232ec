"""Opens and indexes the documents that the settings name."""

from dataclasses import replace

from citescout.agents.settings import Settings
from citescout.retrieval.errors import UsageError
from citescout.retrieval.folder import Folder
from citescout.retrieval.index import IndexReport
from citescout.retrieval.library import EMBED_WHEN_INDEXING, Library
from citescout.retrieval.progress import Progress


def open_library(settings: Settings) -> Library:
    if not settings.docs:
        raise UsageError("No documents were named. Give --docs DIR, or set CITESCOUT_DOCS.")
    folder = Folder(settings.docs, include=settings.include, exclude=settings.exclude)
    return Library(
        folder, settings.index_dir, ranking=settings.ranking, embeddings=settings.embeddings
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
