import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from citescout import Scout
from citescout.middleware.tool_loop import ToolLoopMiddleware
from citescout.middleware.write_up import Writer
from tests.support.checks import QUESTION, assert_true_citations
from tests.support.script import Reply, by_role


def test_direct_searches_for_a_model_that_does_not(docs, model):
    model.script = by_role(direct=Reply("From memory, a fortnight."))
    answer = Scout(docs, model).ask(QUESTION, "direct")
    assert (answer.status, answer.queries) == ("answered", [QUESTION])
    assert answer.warnings == ["The model didn't use its tools, so its reply was dropped."]
    assert_true_citations(answer, docs)


def test_parallel_reads_get_distinct_numbers(docs, model):
    reads = [("read_docs", {"ids": [where]}) for where in ("billing.txt", "security/keys.md:5-8")]
    written = Reply("The old key works for 24 hours [2]. Payment is due in 30 days [1].")
    model.script = by_role(direct=[Reply(calls=reads), written])
    answer = Scout(docs, model).ask(QUESTION, "direct")
    assert [citation.path for citation in answer.citations] == ["security/keys.md", "billing.txt"]
    assert answer.warnings == []


@pytest.mark.parametrize("theirs", [{"rows": 3}, [1, 2], "text", None])
def test_another_tools_artifact_is_left_alone(theirs):
    result = ToolMessage("Sunny.", tool_call_id="1", artifact=theirs)
    loop = ToolLoopMiddleware("direct", Writer(None, 8000), max_calls=2)
    update = loop.before_model({"messages": [HumanMessage("Weather?"), result]}, None)
    assert update == {"messages": [], "sources": [], "evidence": [], "rounds": []}
