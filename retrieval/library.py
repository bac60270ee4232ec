"""One set of documents, with everything needed to search and read it."""

from collections.abc import Sequence
from pathlib import Path

from citescout.retrieval.errors import UsageError
from citescout.retrieval.folder import Folder
from citescout.retrieval.index import Index, IndexReport
from citescout.retrieval.progress import Progress, unwatched
from citescout.retrieval.ranking import Hit, Ranker, Ranking
from citescout.retrieval.reader import Reader


class Library:
    """Safe to share between threads. Only `refresh` walks the folder."""

    def __init__(
        self, folder: Folder, index_dir: Path | None = None, *, ranking: Ranking = "hybrid"
    ) -> None:
        self.folder = folder
        self.index = Index(folder, index_dir)
        self.ranker = Ranker(self.index, ranking)
        self.reader = Reader(folder, self.index)

    def refresh(self, progress: Progress = unwatched) -> IndexReport:
        """Get ready for a question, or say that there is nothing to search."""
        report = self.index.refresh(progress)
        if not report.passages:
            skipped = f" ({len(report.skipped)} skipped)" if report.skipped else ""
            raise UsageError(
                f"There are no readable documents in {self.folder}{skipped}. "
                "Choose a folder that has some."
            )
        return report

    def search(self, queries: Sequence[str], k: int) -> list[Hit]:
        """The best `k` passages, none of them from a file that has changed since indexing."""
        hits = self.ranker.rank(queries, k)
        current = {path: self.index.is_current(path) for path in {h.passage.path for h in hits}}
        return [hit for hit in hits if current[hit.passage.path]]
