import re

import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from citescout import Scout
from citescout.middleware.tool_loop import ToolLoopMiddleware
from citescout.prompts import Prompts
from tests.support.checks import QUESTION, assert_true_citations
from tests.support.script import Reply, by_role, ids_in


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
    loop = ToolLoopMiddleware("direct", Prompts(), 8000, max_calls=2)
    update = loop.before_model({"messages": [HumanMessage("Weather?"), result]}, None)
    assert update == {"messages": [], "sources": [], "evidence": [], "rounds": [], "warnings": {}}


def test_a_preview_can_be_cited_without_a_read(docs, model):
    def direct(request):
        if not request.results:
            return Reply(calls=[("search_docs", {"queries": ["invoices", "backup retention"]})])
        number = re.search(r"backups.md:\d+ \[(\d+)\].*35 days", request.results[0])[1]
        return Reply(f"Backups are kept for 35 days [{number}].")

    model.script = by_role(direct=direct)
    answer = Scout(docs, model).ask("How long are backups kept?", "direct")
    assert (answer.status, len(model.requests())) == ("answered", 2)
    assert answer.citations[0].reference == "[1] operations/backups.md:9-9"


def test_a_read_by_range_is_cited_section_by_section(docs, model):
    read = Reply(calls=[("read_docs", {"ids": ["operations/backups.md:1-24"]})])
    written = Reply("Database backups run every night [2]. Backups are kept for 35 days [3].")
    model.script = by_role(direct=[read, written])
    answer = Scout(docs, model).ask(
        "When do backups run, and for how long are they kept?", "direct"
    )
    assert [(c.first_line, c.last_line) for c in answer.citations] == [(5, 5), (9, 9)]


def test_a_preview_keeps_its_number_when_it_is_read_with_its_section(write_docs, model):
    steps = "\n\n".join(f"Step {n} of the purge {'takes a while and ' * 30}ends." for n in range(4))
    docs = write_docs({"purge.md": f"# Purge\n\n{steps}\n\nThe lock lasts for 9 hours.\n"})

    def direct(request):
        if not request.results:
            return Reply(calls=[("search_docs", {"queries": ["purge step"]})])
        if len(request.results) == 1:
            return Reply(calls=[("read_docs", {"ids": [ids_in(request.results[0])[1]]})])
        return Reply("The lock lasts for 9 hours [2].")

    model.script = by_role(direct=direct)
    answer = Scout(docs, model).ask("How long does the purge's lock last?", "direct")
    assert re.findall(r'<passage n="(\d+)"', model.requests()[-1].results[1]) == ["2"]
    assert (answer.status, answer.warnings) == ("answered", [])
