"""Ends a question that takes neither a search nor a model."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware, hook_config
from langgraph.runtime import Runtime

from citescout.answers.conclusion import Conclusion
from citescout.answers.footnotes import Cited
from citescout.library import Library
from citescout.middleware._steps import in_thread
from citescout.middleware.state import QuestionState, Update, update
from citescout.planning.intents import direct_reply, is_small_talk


class DirectReplyMiddleware(AgentMiddleware[QuestionState, Any, Any]):
    """Replies to a greeting, and to a request for the list of files if an index has one."""

    def __init__(self, library: Library, *, uses_index: bool = True) -> None:
        self._library = library
        self._uses_index = uses_index

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        question = state["turn"]["question"]
        if self._library.scope.reason:  # the run may see nothing
            return update(jump_to="end")
        is_possible = self._uses_index or is_small_talk(question)
        if is_possible and (reply := direct_reply(self._library, question)):
            conclusion = Conclusion("answered", Cited(reply, [], []))
            return update(conclusion=conclusion.to_dict(), jump_to="end")
        return None

    abefore_agent = in_thread(before_agent)
