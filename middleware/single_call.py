"""Lets a job of one model call end without a reply, and with its tokens still counted."""

import time
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from citescout.core.ledger import Turn
from citescout.llm.calls import call_of, with_purpose
from citescout.llm.faults import NoReplyError
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.middleware.state import SearcherState, Update, update


class SingleCallMiddleware(StepsMiddleware):
    """Opens the turn that the ledger needs. A failed call gives no text, and a warning."""

    state_schema = SearcherState

    def before_agent(self, state: SearcherState, runtime: Runtime[Any]) -> Update:
        own = Turn(id=uuid4().hex, question="", query="", started=time.time())
        return update(turn=state.get("turn", own))

    def steps(self, request: Request) -> Steps[Outcome]:
        try:
            return Outcome((yield with_purpose(request, "answer")))
        except NoReplyError as reason:
            meter = call_of(request).meter
            meter.warn(str(reason), partial=bool(meter.outage))
            return Outcome(AIMessage(""))
