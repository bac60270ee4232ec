"""Lets each user of a LangGraph server see only their own part of the docs.

Add this to langgraph.json: "auth": {"path": "per_user_scopes.py:auth"}

A caller may send a `scope` in a run's context, which narrows the user's and never widens it.
"""

import os
from hmac import compare_digest
from typing import Any

from langgraph_sdk import Auth

SCOPES = {"support": ["operations/**", "billing.txt"], "security": ["security/**"]}

auth = Auth()


@auth.authenticate
async def authenticate(authorization: str | None) -> dict[str, Any]:
    """Each team's token is in a variable such as SUPPORT_TOKEN. Ask your own directory instead."""
    for team, scope in SCOPES.items():
        token = os.environ.get(f"{team.upper()}_TOKEN")
        if token and compare_digest(f"Bearer {token}".encode(), (authorization or "").encode()):
            return {"identity": team, "docs_scope": scope}
    raise Auth.exceptions.HTTPException(status_code=401, detail="Unknown token.")


@auth.on.threads
async def own_threads_only(ctx: Auth.types.AuthContext, value: Any) -> dict[str, str]:
    """A thread holds earlier answers, so nobody else may open it."""
    owner = {"owner": ctx.user.identity}
    value.setdefault("metadata", {}).update(owner)
    return owner
