import asyncio
import json
import os
import random
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_anthropic import ChatAnthropic
from langgraph.checkpoint.memory import InMemorySaver

from citescout import Activity, Answer, CitescoutError, Draft, Indexing, Scout, Usage, UsageError
from citescout.config.dirs import data_dir
from citescout.stores.tantivy.store import Store
from tests.support.checks import QUESTION, SONNET, assert_true_citations
from tests.support.script import Fault, Reply, by_role, cooperative


def test_search_and_ask_refresh_the_index_and_write_nothing_in_the_docs(docs, write_docs):
    scout = Scout(docs)
    assert scout.search("penguins") == []
    write_docs({"zoo.md": "Penguins eat fish every morning."})
    before = set(docs.rglob("*"))
    assert scout.search("penguins")[0].text == "Penguins eat fish every morning."
    write_docs({"zoo.md": "Penguins eat krill every morning."})
    assert "krill" in scout.ask("What do penguins eat?").text
    assert set(docs.rglob("*")) == before


def test_a_stream_reports_work_then_drafts_then_the_answer(docs, provider):
    provider.script = by_role(coordinator=[None, Reply("PARTIAL: Old keys work 24 hours [2].")])
    *events, answer = Scout(docs, SONNET, effort="high").stream(QUESTION)
    kinds = list(dict.fromkeys(type(event) for event in events))
    assert (kinds, type(answer)) == ([Indexing, Usage, Activity, Draft], Answer)
    searches = {
        e.node: e.detail for e in events if isinstance(e, Activity) and e.action == "search"
    }
    assert searches == {f"searcher {n}": query for n, query in enumerate(answer.queries, 1)}
    spent = [event.total_tokens for event in events if isinstance(event, Usage)]
    assert spent == sorted(spent)
    assert (len(spent), spent[-1]) == (5, provider.billed())
    drafts = [event.text for event in events if isinstance(event, Draft)]
    assert (drafts[0], drafts[-1]) == ("Old", "Old keys work 24 hours [1].")


def test_a_reply_from_memory_is_never_streamed(docs, provider):
    provider.script = by_role(coordinator=Reply("From memory, a fortnight."))
    assert "fortnight" not in str(list(Scout(docs, SONNET).stream(QUESTION)))


def test_a_follow_up_uses_the_thread_with_no_model(docs):
    Scout(docs).ask("How do I rotate API keys?", thread="t")
    answer = Scout(docs).ask("What about revoking?", thread="t")
    assert "keys" in answer.queries[0]
    assert "acme keys revoke" in answer.text
    assert "keys" not in Scout(docs).ask("What about revoking?").queries[0]


def test_no_thread_is_stored_unless_one_is_named(docs):
    Scout(docs).ask(QUESTION)
    assert not data_dir().exists()


def test_threads_from_a_later_version_are_left_untouched(docs):
    Scout(docs).ask(QUESTION, thread="t")
    with sqlite3.connect(data_dir() / "threads.sqlite") as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(CitescoutError, match=r"format 99.*Upgrade citescout"):
        Scout(docs).ask(QUESTION, thread="t")


def test_the_graph_takes_a_checkpointer_and_a_ready_model(docs, provider):
    model = ChatAnthropic(model="claude-sonnet-5-5", max_tokens=500)
    graph = Scout(docs, model).graph(checkpointer=InMemorySaver())
    for _ in range(3):
        state = graph.invoke({"messages": [QUESTION]}, {"configurable": {"thread_id": "t"}})
    assert len(state["findings"]) == 3
    assert state["usage"]["thread"]["total_tokens"] == provider.billed()


def test_an_answer_survives_json(docs):
    answer = Scout(docs).ask(QUESTION)
    assert Answer.from_dict(json.loads(json.dumps(answer.to_dict()))) == answer


def test_settings_for_one_question_cannot_swap_the_documents(docs, tmp_path):
    with pytest.raises(UsageError, match="Make another Scout"):
        Scout(docs).ask(QUESTION, docs=tmp_path)


@pytest.mark.parametrize(
    ("way", "count"),
    [("threads", 32), ("tasks", 32), pytest.param("tasks", 200, marks=pytest.mark.slow)],
)
def test_many_questions_at_once_with_a_fifth_of_calls_failing(write_docs, provider, way, count):
    names = [f"zq{n}x" for n in range(count)]
    docs = write_docs({f"{name}.md": f"Item {name} is kept on its own shelf.\n" for name in names})
    chance = random.Random(0)
    faults = [Fault(500), Fault(529), Fault(429, headers={"retry-after": "0"})]
    provider.script = lambda r: chance.choice(faults) if chance.random() < 0.2 else cooperative(r)
    scout = Scout(docs, SONNET, effort="high", fanout=2)

    async def gather():
        slots = asyncio.Semaphore(16)

        async def ask(name):
            async with slots:
                return await scout.aask(name)

        return await asyncio.gather(*map(ask, names))

    with ThreadPoolExecutor(16) as pool:
        answers = asyncio.run(gather()) if way == "tasks" else list(pool.map(scout.ask, names))

    billed = dict.fromkeys(names, 0)
    for exchange in provider.exchanges:
        name = re.search(r"zq\d+x", exchange.request.question)[0]
        billed[name] += exchange.usage.get("input", 0) + exchange.usage.get("output", 0)
    for name, answer in zip(names, answers, strict=True):
        assert answer.queries[0] == name
        assert answer.citations[0].path == answer.evidence[0].path == f"{name}.md"
        assert answer.usage.total_tokens == billed[name]
        assert_true_citations(answer, docs)
    assert sum(exchange.status != 200 for exchange in provider.exchanges) > count / 2


@pytest.mark.parametrize("method", ["languages", "forms", "lookup", "search", "passages_of"])
def test_damage_is_mended_whichever_read_meets_it(docs, monkeypatch, encoders, method):
    def read(store, *arguments):
        if file.exists():
            raise ValueError("Data corruption")
        return sound(store, *arguments)

    Scout(docs, index_dir=docs.parent / "index").index()
    [file] = (docs.parent / "index").glob("**/*.pos")
    before, content = file.stat(), file.read_bytes()
    file.write_bytes(content[:20] + bytes([content[20] ^ 0xFF]) + content[21:])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    sound = getattr(Store, method)
    monkeypatch.setattr(Store, method, read)
    scout = Scout(docs, index_dir=docs.parent / "index", ranking="hybrid")
    assert scout.ask(QUESTION).citations[0].path == "security/keys.md"
    assert not file.exists()
