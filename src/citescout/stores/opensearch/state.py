"""The one small document that describes a shared index, and by which writers take turns."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from threading import Event, Lock, Thread
from typing import Any

from citescout.core.errors import ServiceError
from citescout.core.progress import Progress
from citescout.stores.opensearch.connection import Cluster, Json, RefusedError
from citescout.stores.opensearch.layout import LAYOUT, check_layout, create_indexes

_log = logging.getLogger(__name__)

LEASE_SECONDS = 30.0
"""A writer that has been silent for this long is taken for dead."""

_ID = "state"


@dataclass(frozen=True)
class State:
    layout: int = LAYOUT
    knn: bool = False
    probe: str = ""
    """Tells which model made the vectors."""
    as_of: str | None = None
    """When the last ingest that finished began; until one has, when the first did."""
    folder: str = ""
    """A digest of the identity of the folder that was ingested."""
    skipped: int = 0
    """Documents that could not be read. Images and the like don't count."""
    unfinished: bool = False
    changed_by: str = ""
    """The last writer that changed anything, which tells readers to count words afresh."""
    writer: str = ""
    journal: Sequence[tuple[str, str, int]] = ()
    """The path, edition and number of passages of each file that is being replaced or written."""


def read_state(cluster: Cluster) -> State:
    found = cluster.get(cluster.address.files, _ID, _source_excludes="state.journal")
    return _decode(cluster, found)


class Lease:
    """The right to write. Each change of state fails if another writer has taken over."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.token = os.urandom(8).hex()
        self.state = State()
        self._lock = Lock()

    def acquire(self, progress: Progress) -> None:
        """Waits on its own clock for the state to stand still, so no two clocks need agree."""
        knn = create_indexes(self.cluster)
        seen, since = None, time.monotonic()
        while True:
            found = self.cluster.get(self.cluster.address.files, _ID)
            state = _decode(self.cluster, found)
            if found != seen:
                seen, since = found, time.monotonic()
            if state.writer in ("", self.token) or time.monotonic() - since > LEASE_SECONDS:
                if self._swap(found, replace(state, writer=self.token, knn=knn)):
                    return
            else:
                progress("Waiting for other indexing", 0, 1)
                time.sleep(0.25)

    def save(self, **changes: Any) -> None:
        with self._lock:
            while True:
                found = self.cluster.get(self.cluster.address.files, _ID)
                if (state := _decode(self.cluster, found)).writer != self.token:
                    raise ServiceError(
                        f"Another writer has taken over {self.cluster.address}, since this one "
                        "was silent for too long. Let it finish, then index again."
                    )
                if self._swap(found, replace(state, **changes)):
                    return

    def renew_until(self, done: Event) -> None:
        while not done.wait(LEASE_SECONDS / 6):
            try:
                self.save()
            except ServiceError as error:  # the writer meets it too, at its next step
                _log.info("The lease was not renewed: %s", error)

    def _swap(self, found: Json | None, state: State) -> bool:
        unchanged = (
            {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
            if found
            else {"op_type": "create"}
        )
        path = f"{self.cluster.address.files}/_doc/{_ID}"
        try:
            self.cluster.call("PUT", path, {"state": asdict(state)}, **unchanged)
        except RefusedError as error:
            if error.status == 409:
                return False
            raise
        self.state = state
        return True


@contextmanager
def writing(cluster: Cluster, progress: Progress) -> Iterator[Lease]:
    """Be the only writer, across processes and machines."""
    # A cluster that is down from the start is more likely a wrong URL than a restart.
    cluster.call("GET", f"{cluster.address.files}/_mapping", ignore=404)
    lease, done = Lease(cluster.patient()), Event()
    lease.acquire(progress)
    Thread(target=lease.renew_until, args=(done,), daemon=True).start()
    try:
        yield lease
    finally:
        done.set()
        last = Lease(cluster)  # impatient, and not behind a renewal that is waiting out an outage
        last.token = lease.token
        try:
            last.save(writer="")
        except ServiceError as error:
            _log.info("The lease was not given back, and will lapse: %s", error)


def _decode(cluster: Cluster, found: Json | None) -> State:
    if found is None:
        return State()
    stored = found["_source"].get("state", {})
    check_layout(cluster, stored.get("layout"))
    return State(**stored)
