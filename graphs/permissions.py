"""What the callers of a LangGraph server may choose for a run.

On a developer's own machine that is anything. Anywhere else a caller may ask for less than the
operator set up, and never for more.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args
from urllib.parse import urlsplit

from citescout.agents.access import server_authenticates
from citescout.config.settings import Effort, Settings
from citescout.core.errors import UsageError
from citescout.llm.models import chosen_name

CALLERS = "CITESCOUT_SERVER_CALLERS"
MODELS = "CITESCOUT_SERVER_MODELS"


def settings_for(own: Settings, chosen: Mapping[str, Any]) -> Settings:
    """The server's `own` settings with a caller's choices, or `UsageError` if one goes too far."""
    if are_trusted():
        return (replace(own, index_url=None) if "docs" in chosen else own).updated(chosen)
    # Even `~name` is not expanded for a stranger, as the error would say who has an account.
    if "docs" in chosen and [chosen["docs"]] != [str(path) for path in own.docs]:
        raise _refusal("docs", "Leave it out")
    asked = own.updated(chosen)
    offered = ["none", *filter(None, map(str.strip, os.environ.get(MODELS, "").split(",")))]
    for name, spec in (("model", own.model), ("searcher_model", own.searcher_model or own.model)):
        allowed = dict.fromkeys([chosen_name(spec), *offered])
        if name in chosen and getattr(asked, name) not in allowed:
            raise _refusal(name, f"Use {' or '.join(allowed)}")
    if own.paths and asked.paths != own.paths:
        raise _refusal("paths", "Leave it out, and use scope to search less")
    if asked.fanout > own.fanout:
        raise _refusal("fanout", f"Use at most {own.fanout}")
    if get_args(Effort).index(asked.effort) > get_args(Effort).index(own.effort):
        raise _refusal("effort", f"Use at most {own.effort}")
    if own.max_tokens is not None and (asked.max_tokens or 0) > own.max_tokens:
        raise _refusal("max_tokens", f"Use at most {own.max_tokens}")
    if asked.web and not own.web:
        raise _refusal("web", "Leave it out")
    return asked


def are_trusted() -> bool:
    """Only under `langgraph dev` on loopback with no users, unless the operator says otherwise."""
    if choice := os.environ.get(CALLERS, "").strip().lower():
        if choice not in ("trusted", "limited"):
            raise UsageError(f"{CALLERS} must be trusted or limited, not {choice!r}.")
        return choice == "trusted"
    # `langgraph dev` sets both. Should it stop doing so, callers become limited, not trusted.
    is_dev = os.environ.get("LANGSMITH_LANGGRAPH_API_VARIANT") == "local_dev"
    host = urlsplit(os.environ.get("LANGGRAPH_API_URL", "")).hostname
    return is_dev and host in ("127.0.0.1", "::1", "localhost") and not server_authenticates()


def _refusal(name: str, advice: str) -> UsageError:
    return UsageError(f"This server's operator doesn't allow that value of {name}. {advice}.")
