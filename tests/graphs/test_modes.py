import pytest

from citescout import Scout, UsageError
from tests.support.checks import QUESTION, SONNET, ask_by, assert_true_citations
from tests.support.script import Reply, by_role


@pytest.mark.parametrize("way", ["ask", "astream"])
@pytest.mark.parametrize(("mode", "calls"), [("direct", 3), ("rag", 1), ("files", 3)])
def test_every_mode_gives_the_same_kind_of_answer(docs, provider, mode, calls, way):
    answer = ask_by(way, Scout(docs, SONNET), QUESTION, mode)
    assert (answer.status, answer.extractive, answer.warnings) == ("answered", False, [])
    assert "24 hours" in answer.citations[0].quote
    assert "24 hours" in answer.evidence[0].text
    assert_true_citations(answer, docs)
    assert [(node.name, node.calls) for node in answer.usage.nodes] == [(mode, calls)]
    assert answer.usage.total_tokens == provider.billed()
    assert {"cache_control" in str(r.body) for r in provider.requests()} == {mode != "rag"}


@pytest.mark.parametrize("mode", ["direct", "files"])
def test_a_mode_that_needs_a_model_says_so(docs, mode):
    with pytest.raises(UsageError, match=f"The mode {mode} needs a model"):
        Scout(docs).ask(QUESTION, mode)


def test_direct_is_a_graph_with_a_tool_node(docs, model):
    assert {"model", "tools"} <= Scout(docs, model).graph("direct").get_graph().nodes.keys()


def test_files_mode_can_only_read_and_builds_no_index(docs, model, tmp_path):
    Scout(docs, model, index_dir=tmp_path / "index").ask(QUESTION, "files")
    tools = set(model.requests()[0].tools)
    assert tools == {"ls", "glob", "grep", "read_file", "write_todos"}
    assert not (tmp_path / "index").exists()


def test_files_mode_keeps_a_todo_list(docs, model):
    todos = [{"content": "Find the rotation rules", "status": "in_progress"}]
    look = Reply(
        calls=[("write_todos", {"todos": todos}), ("read_file", {"path": "security/keys.md"})]
    )
    model.script = by_role(files=[look])
    state = Scout(docs, model).graph("files").invoke({"messages": [QUESTION]})
    assert (state["todos"], state["answer"]["status"]) == (todos, "answered")


def test_a_thread_can_change_mode(docs, provider):
    scout = Scout(docs, SONNET)
    for mode in ("files", "fanout", "direct", "rag", "files"):
        answer = scout.ask(QUESTION, mode, thread="t")
        assert_true_citations(answer, docs)
    assert answer.usage.thread.total_tokens == provider.billed()
    assert [role for role, _ in provider.requests()[-1].messages].count("user") == 5
