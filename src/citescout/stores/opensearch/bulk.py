"""Writes many documents at once, sending again those that the cluster was too busy for."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from citescout.stores.opensearch.connection import Cluster, Json, RefusedError, reason_of

REQUEST_BYTES = 5_000_000
_TOO_LARGE = 413


class Action(NamedTuple):
    verb: str
    """`index`, `update` or `delete`."""
    id: str
    body: Json | None = None

    def encode(self) -> bytes:
        lines = filter(None, [{self.verb: {"_id": self.id}}, self.body])
        return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def send(cluster: Cluster, index: str, actions: Iterable[Action]) -> dict[str, str]:
    """Returns the reason, for each id whose own content the cluster won't take."""
    rejected: dict[str, str] = {}
    request: list[tuple[str, bytes]] = []
    size = 0
    for action in actions:
        request.append((action.id, lines := action.encode()))
        if (size := size + len(lines)) >= REQUEST_BYTES:
            rejected |= _send(cluster, index, request)
            request, size = [], 0
    return rejected | _send(cluster, index, request) if request else rejected


def send_all(cluster: Cluster, index: str, actions: Iterable[Action]) -> None:
    """For actions that no file can be blamed for."""
    if rejected := send(cluster, index, actions):
        reason = next(iter(rejected.values()))
        raise cluster.failure("rejected a write", reason, "The cluster's log says more.")


def _send(cluster: Cluster, index: str, waiting: Sequence[tuple[str, bytes]]) -> dict[str, str]:
    rejected: dict[str, str] = {}
    for _ in cluster.attempts():
        try:
            reply = cluster.call("POST", f"{index}/_bulk", b"".join(lines for _, lines in waiting))
        except RefusedError as error:
            if error.status != _TOO_LARGE:
                raise
            if not (half := len(waiting) // 2):
                return rejected | {waiting[0][0]: "larger than http.max_content_length"}
            rejected |= _send(cluster, index, waiting[:half])
            return rejected | _send(cluster, index, waiting[half:])
        again = []
        for entry, item in zip(waiting, reply["items"], strict=True):
            (outcome,) = item.values()
            if "error" not in outcome:
                continue
            reason = reason_of(outcome)
            if outcome["status"] == 400:
                rejected[entry[0]] = cluster.address.scrubbed(reason)
            elif outcome["status"] == 429 or outcome["status"] >= 500:
                again.append(entry)
            else:
                raise cluster.failure("refused a write", reason, "Put that right, and index again.")
        if not (waiting := again):
            return rejected
    raise cluster.unavailable(reason)
