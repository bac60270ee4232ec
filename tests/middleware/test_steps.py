import asyncio
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy

from citescout.middleware._steps import Outcome, StepsMiddleware
from tests.support.script import Reply


@dataclass
class Days:
    days: int


class PassThrough(StepsMiddleware):
    def steps(self, request):
        return Outcome((yield request))


@pytest.mark.parametrize("is_async", [False, True])
def test_a_structured_response_survives(model, is_async):
    model.script = lambda request: Reply(calls=[("Days", {"days": 35})])
    agent = create_agent(model, response_format=ToolStrategy(Days), middleware=[PassThrough()])
    asked = {"messages": ["How long?"]}
    state = asyncio.run(agent.ainvoke(asked)) if is_async else agent.invoke(asked)
    assert state["structured_response"] == Days(35)
    assert [message.type for message in state["messages"]] == ["human", "ai", "tool"]
