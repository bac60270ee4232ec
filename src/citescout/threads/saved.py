"""`Scout.threads`: the conversations that were held about one set of documents."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence

from citescout.core.arguments import with_checked_arguments
from citescout.core.errors import UsageError
from citescout.core.thread import Exchange, Thread
from citescout.documents.scope import Scope
from citescout.threads.store import DamagedThreadError, ThreadStore, config_of, reading
from citescout.threads.traces import trace_of

Globs = str | Sequence[str] | None


@with_checked_arguments
class SavedThreads:
    """Within a scope, a thread that has a question from beyond it is one that doesn't exist."""

    def __init__(self, store: ThreadStore, docs: str, scope_of: Callable[[Globs], Scope]) -> None:
        self._store, self._docs, self._scope_of = store, docs, scope_of

    def recent(self, prefix: str = "", *, scope: Globs = None) -> Iterator[Thread]:
        """Those whose names begin so, the last used first. Each is read when it is reached."""
        for name in self._store.names():
            try:
                if name.startswith(prefix) and (thread := self.get(name, scope=scope)):
                    yield thread
            except DamagedThreadError as error:
                logging.getLogger("citescout").warning(error)

    def get(self, name: str, *, scope: Globs = None) -> Thread | None:
        latest = self._store.latest(name)  # which is quick, however long the thread
        if latest is None or latest.metadata.get("docs") != self._docs:
            return None
        if (stored := self._store.get_tuple(config_of(name))) is None:
            return None
        allowed = self._scope_of(scope)
        with reading(name):
            messages = stored.checkpoint["channel_values"].get("messages", [])
            notes = (m.response_metadata for m in messages if "answer" in m.response_metadata)
            ledger = stored.checkpoint["channel_values"].get("ledger", {}).values()
            scopes = {e["turn"]: e.get("scope", "") for e in ledger if e["action"] == "question"}
            scopes |= {note.get("turn", id(note)): note.get("scope", "") for note in notes}
            if not all(_is_within(identity, allowed) for identity in scopes.values()):
                return None
            questions = trace_of(name, stored).questions
        return Thread(name, [Exchange(each.text, each.started, each.answer) for each in questions])

    def delete(self, name: str, *, scope: Globs = None) -> None:
        """Waits for any question that is running on it."""
        if self.get(name, scope=scope) is None:
            raise UsageError(f"There is no thread {name!r} about these documents.")
        self._store.turn(name).delete()


def _is_within(identity: str, scope: Scope) -> bool:
    """Whether the scope of that identity allowed no more than this one, going by their globs."""
    groups = json.loads(identity or "[]")
    return all(any(set(then) <= set(now) for then in groups) for now in scope.groups)
