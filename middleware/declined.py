"""Lets a job of one model call end without a reply, and with its tokens still counted."""

from langchain_core.messages import AIMessage

from citescout.llm.faults import NoReplyError
from citescout.llm.meter import current_meter
from citescout.middleware._steps import Request, Steps, StepsMiddleware
from citescout.middleware.state import SearcherState


class DeclinedMiddleware(StepsMiddleware):
    """Turns `NoReplyError` into an empty reply, with the reason in `warnings`."""

    state_schema = SearcherState

    def steps(self, request: Request) -> Steps:
        try:
            return (yield request)
        except NoReplyError as reason:
            current_meter().warn(str(reason), partial=bool(current_meter().outage))
            return AIMessage("")
