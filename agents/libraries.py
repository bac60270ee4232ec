"""Opens the documents that the settings name."""

from citescout.agents.settings import Settings
from citescout.retrieval.errors import UsageError
from citescout.retrieval.folder import Folder
from citescout.retrieval.library import Library


def open_library(settings: Settings) -> Library:
    if not settings.docs:
        raise UsageError("No documents were named. Give --docs DIR, or set CITESCOUT_DOCS.")
    folder = Folder(settings.docs, include=settings.include, exclude=settings.exclude)
    return Library(folder, settings.index_dir, ranking=settings.ranking)
