"""What the LangGraph run in hand may see. Where that is unknown, it sees nothing."""

import json
import os
from collections.abc import Mapping
from functools import reduce
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._config import ensure_config
from langgraph._internal._constants import CONFIG_KEY_RUNTIME

from citescout.config.settings import Settings
from citescout.documents.scope import Scope

USER = "langgraph_auth_user"
"""Where a LangGraph server puts a run's user. It lets no caller set this."""
USER_SCOPE = "docs_scope"
UNKNOWN_USER = (
    f"No documents were searched, because this run's user has no {USER_SCOPE}. Scheduled runs and "
    f"Studio's user never have one. Ask as a user to whom the server's `authenticate` gives it; "
    '["**"] allows everything.'
)
_ABSENT = object()


def scope_of_run(config: RunnableConfig | None = None, context: Any = None) -> Scope:
    """The user's scope, and each that the caller gives. None of them can widen another.

    A run inside another, such as a subagent's or a tool's, has those of the outer run too.
    """
    configs = [each.get("configurable", {}) for each in (ensure_config(), config or {})]
    runtimes = [each.get(CONFIG_KEY_RUNTIME) for each in configs]
    callers = [context, *configs, *(getattr(runtime, "context", None) for runtime in runtimes)]
    users = [_field(each[USER], USER_SCOPE, _ABSENT) for each in configs if USER in each]
    if _ABSENT in users and server_authenticates():
        return Scope.nothing(UNKNOWN_USER)
    # A user's that is there and `None`, as from a lookup that missed, allows nothing.
    given = [own or [] for own in users if own is not _ABSENT]
    given += [_field(caller, "scope", None) for caller in callers]
    checked = (Settings().updated({"scope": globs}).scope for globs in given if globs is not None)
    return reduce(Scope.narrowed, checked, Scope())


def _field(holder: Any, name: str, default: object) -> Any:
    """Of a dictionary, of an object, or of one of the server's users, which may act as either."""
    if isinstance(holder, Mapping) or (hasattr(holder, "keys") and name in holder):
        return holder[name] if name in holder else default  # noqa: SIM401 (not all have `get`)
    return getattr(holder, name, default)


def server_authenticates() -> bool:
    return bool(json.loads(os.environ.get("LANGGRAPH_AUTH") or "{}").get("path"))
