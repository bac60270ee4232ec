"""Lets a job of one model call end without a reply, and with its tokens still counted."""

from langchain_core.messages import AIMessage

from citescout.middleware._hooks import Request, Steps, StepsMiddleware
from citescout.middleware.faults import NoReplyError
from citescout.middleware.ledger import current_tab
from citescout.middleware.state import SearcherState


class DeclinedMiddleware(StepsMiddleware):
    """Turns `NoReplyError` into an empty reply, with the reason in `warnings`."""

    state_schema = SearcherState

    def steps(self, request: Request) -> Steps:
        try:
            return (yield request)
        except NoReplyError as reason:
            current_tab().warn(str(reason), partial=bool(current_tab().outage))
            return AIMessage("")
