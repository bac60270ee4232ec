"""The `DocumentIndex` in a cluster, which many machines share."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from citescout.config.address import Address
from citescout.core.errors import ServiceError, UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.filters import Filters, nothing_matches, passing
from citescout.documents.folder import Folder
from citescout.documents.scope import Scope
from citescout.stores.metadata import Metadata
from citescout.stores.opensearch.connection import Cluster
from citescout.stores.opensearch.globs import path_queries
from citescout.stores.opensearch.ingest import Ingest, identity_of
from citescout.stores.opensearch.layout import having, records
from citescout.stores.opensearch.reader import ClusterReader
from citescout.stores.opensearch.state import State, read_state, writing
from citescout.stores.opensearch.store import ClusterStore
from citescout.stores.report import IndexReport

_T = TypeVar("_T")
_SAMPLE = 200


class ClusterIndex:
    """Safe to share between threads. Only the process that ingests needs the `folder`."""

    is_read_only = False

    def __init__(self, address: Address, folder: Folder | None = None) -> None:
        self.address = address
        self.cluster = Cluster(address)
        self.store = ClusterStore(self.cluster)
        self.state = State()
        self._folder = folder
        self._files = 0

    @property
    def location(self) -> str:
        return str(self.address)

    @property
    def as_of(self) -> str | None:
        return self.state.as_of

    def reader(self) -> ClusterReader:
        return ClusterReader(self.cluster, self.store)

    def description(self, passage: Passage) -> str:
        return self.store.description(passage)

    def within(self, scope: Scope, filters: Filters) -> Filters | None:
        """The globs themselves. The cluster matches them in either case, so it may find more."""
        if scope.is_limited:
            return [*scope.groups, *filters] if all(scope.groups) else []
        for n, globs in enumerate(filters, 1):
            query = {"bool": {"filter": path_queries(filters[:n])}}
            body = {"query": query, "size": 0, "track_total_hits": 1}
            if not self.cluster.search(self.address.passages, body)["hits"]["total"]["value"]:
                raise nothing_matches(globs)
        return filters or None

    def within_file(self, path: str) -> Filters:
        return [["/" + re.sub(r"[^\w./-]", "?", path)]]

    def paths(self) -> list[str]:
        return sorted(record.path for record in records(self.cluster, having("edition")))

    def sample(self, scope: Scope, filters: Filters) -> tuple[int, list[str]]:
        """No list of all the files is fetched."""
        if not all(scope.groups):
            return 0, []
        filters = [*scope.groups, *filters]
        query = {"bool": {"filter": [having("edition"), *path_queries(filters)]}}
        body = {"query": query, "size": _SAMPLE, "_source": ["path"], "track_total_hits": True}
        hits = self.cluster.search(self.address.files, body | {"sort": ["edition"]})["hits"]
        found = [hit["_source"]["path"] for hit in hits["hits"]]
        paths = sorted(passing(filters, filter(scope.allows, found)))  # queries match only roughly
        return hits["total"]["value"] if paths == sorted(found) else len(paths), paths

    def freshness(self) -> Callable[[Passage], bool]:
        """There are no files to compare with."""
        return lambda passage: True

    def purge(self, progress: Progress = unwatched) -> None:
        """Nothing is kept on this machine, and the cluster merges its segments by itself."""

    def guarded(self, use: Callable[[], _T]) -> _T:
        """A replica can mend nothing."""
        return use()

    def refresh(
        self, progress: Progress = unwatched, *, insist: bool = False, thorough: bool = False
    ) -> IndexReport:
        """Catch up with the cluster. Only with `insist` is the folder ingested first.

        A question never writes, since every replica would see what it did.
        """
        if insist:
            return self._ingest(progress, thorough=thorough)
        report = self.catch_up()
        if not (skipped := self.state.skipped):
            return report
        notice = f"Files not searched: {skipped:,}. `citescout status` lists them."
        return replace(report, notices=(*report.notices, notice))

    def catch_up(self) -> IndexReport:
        """A few small requests, however large the index."""
        state = read_state(self.cluster)
        if state.unfinished or self.state.unfinished or state.changed_by != self.state.changed_by:
            self.store.reload()
            self._files = self.cluster.count(self.address.files, having("edition"))
        self.state = state
        if state.as_of is None or not (self._files or state.skipped):
            raise ServiceError(
                f"The index at {self.address} is empty. "
                "Fill it with `citescout index --docs DIR --index-url URL`."
            )
        notices = []
        if state.unfinished:
            notices.append("An ingest is under way or was cut off, so files may be missing or old.")
        if self._folder and state.folder != identity_of(self._folder):
            notices.append(f"Searching {self.address}, which was not made from {self._folder}.")
        count = self.store.count()
        return IndexReport(self._files, count, notices=tuple(notices), as_of=state.as_of)

    def report(self) -> IndexReport:
        """As `catch_up`, with the files that were skipped or have a remark."""
        report = self.catch_up()
        query = {"bool": {"should": [having("refused"), having("remark")]}}
        noted = list(records(self.cluster, query))
        return replace(
            report,
            skipped={record.path: record.refused for record in noted if record.refused},
            remarks={record.path: record.remark for record in noted if record.remark},
        )

    def _ingest(self, progress: Progress, *, thorough: bool) -> IndexReport:
        if self._folder is None:
            raise UsageError(f"There is no folder to copy into {self.address}. Give --docs DIR.")
        metadata, notices = Metadata(self._folder), []
        with writing(self.cluster, progress) as lease:
            ingest = Ingest(lease, self._folder, metadata, thorough=thorough)
            ingest.run(progress)
            if not self._adds_up(lease.cluster):
                notices.append("The index was damaged, so every file was written again.")
                Ingest(lease, self._folder, metadata, thorough=True).run(progress)
        return replace(
            self.report(),
            added=ingest.tally["added"],
            changed=ingest.tally["changed"],
            removed=ingest.tally["removed"],
            left_out=dict(sorted(ingest.listing.left_out.items())),
            notices=(*notices, *metadata.notices()),
        )

    def _adds_up(self, cluster: Cluster) -> bool:
        """Whether there are as many passages as the files' records say."""
        body = {"size": 0, "aggs": {"passages": {"sum": {"field": "passages"}}}}
        recorded = cluster.search(self.address.files, body)["aggregations"]["passages"]["value"]
        return bool(recorded == cluster.count(self.address.passages, {"match_all": {}}))
