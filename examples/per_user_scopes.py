"""Lets each user of a LangGraph server see only their own part of the docs.

Add this to langgraph.json:

    "auth": {"path": "per_user_scopes.py:auth", "disable_studio_auth": true}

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


@auth.on
async def deny(ctx: Auth.types.AuthContext, value: Any) -> bool:
    """Whatever isn't allowed below, such as the store, or changing an assistant."""
    return False


@auth.on(resources=["threads", "crons"])
async def own_only(ctx: Auth.types.AuthContext, value: Any) -> dict[str, str] | bool:
    """A thread holds earlier answers, and a schedule holds a question."""
    if isinstance(ctx.user, Auth.types.StudioUser):  # whom `langgraph dev` lets in with no token
        return False
    owner = {"owner": ctx.user.identity}
    value.setdefault("metadata", {}).update(owner)
    return owner


@auth.on(resources="assistants", actions=["read", "search"])
async def the_servers_own(ctx: Auth.types.AuthContext, value: Any) -> dict[str, str]:
    """The server makes one assistant for each graph, and everybody shares those."""
    return {"created_by": "system"}
