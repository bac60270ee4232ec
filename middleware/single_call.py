"""Lets a job of one model call end without a reply, and with its tokens still counted."""

import time
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage
from langgraph.runtime import Runtime

from citescout.core.ledger import Turn
from citescout.llm.faults import NoReplyError
from citescout.llm.meter import current_meter
from citescout.llm.steps import Request, Steps
from citescout.middleware._steps import Outcome, StepsMiddleware
from citescout.middleware.state import SearcherState, State, Update


class SingleCallMiddleware(StepsMiddleware):
    """Opens the turn that the ledger needs. A failed call gives an empty reply and a warning."""

    state_schema = SearcherState

    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        own = Turn(id=uuid4().hex, question="", query="", started=time.time())
        return {"turn": state.get("turn", own)}

    def steps(self, request: Request) -> Steps[Outcome]:
        meter = current_meter()
        meter.is_answering = True
        try:
            return Outcome((yield request))
        except NoReplyError as reason:
            meter.warn(str(reason), partial=bool(meter.outage))
            return Outcome(AIMessage(""))
