"""What the LangGraph run in hand may see. Where that is unknown, it sees nothing."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._config import ensure_config
from langgraph._internal._constants import CONFIG_KEY_RUNTIME

from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.documents.scope import Scope

USER = "langgraph_auth_user"
"""Where a LangGraph server puts a run's user. It lets no caller set this."""
USER_SCOPE = "docs_scope"
UNKNOWN_USER = (
    f"No documents were searched, because this run's user has no {USER_SCOPE}. Scheduled runs and "
    "Studio's user never have one, and nor has code that runs outside a run's context. Ask as a "
    'user to whom the server\'s `authenticate` gives it; ["**"] allows everything.'
)
_ABSENT = object()


def users_scope(*configs: RunnableConfig | None) -> Scope:
    users = [each[USER] for each in _configurables(configs) if USER in each]
    own = [field_of(user, USER_SCOPE, _ABSENT) for user in users]
    if (not own or _ABSENT in own) and server_authenticates():
        return Scope.nothing(UNKNOWN_USER)
    # One that is there and `None`, as from a lookup that missed, allows nothing.
    return _within_all(globs or [] for globs in own if globs is not _ABSENT)


def callers_scope(*configs: RunnableConfig | None, context: Any = None) -> Scope | None:
    """From the context and the config, and those of any run around this one. `None` if unnamed."""
    given = _configurables(configs)
    contexts = [getattr(each.get(CONFIG_KEY_RUNTIME), "context", None) for each in given]
    named = [field_of(holder, "scope") for holder in (context, *given, *contexts)]
    return _within_all(found) if (found := [x for x in named if x is not None]) else None


def scope_of_run(config: RunnableConfig | None = None) -> Scope:
    """For a call that has no answer in which to say why it saw nothing, and so raises."""
    if (scope := users_scope(config)).reason:
        raise UsageError(scope.reason)
    return scope & (callers_scope(config) or Scope())


def field_of(holder: Any, name: str, default: object = None) -> Any:
    """Of a dictionary, of an object, or of one of the server's users, which may act as either."""
    if isinstance(holder, Mapping):
        return holder.get(name, default)
    is_keyed = hasattr(holder, "__contains__") and hasattr(holder, "keys") and name in holder
    return holder[name] if is_keyed else getattr(holder, name, default)


def server_authenticates() -> bool:
    return bool(json.loads(os.environ.get("LANGGRAPH_AUTH") or "{}").get("path"))


def _configurables(configs: Iterable[RunnableConfig | None]) -> list[dict[str, Any]]:
    return [each.get("configurable", {}) for each in (ensure_config(), *filter(None, configs))]


def _within_all(scopes: Iterable[Any]) -> Scope:
    checked = (Settings().updated({"scope": globs}).scope for globs in scopes)
    return reduce(Scope.narrowed, checked, Scope())
