"""Each test blocks some work on an event, and interrupts the question while it is blocked."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from langchain.agents.middleware import ModelRetryMiddleware, before_model
from langchain_core.retrievers import BaseRetriever

from citescout import Scout
from citescout.core.stopping import stop_flag
from citescout.threads.sqlite import open_threads
from citescout.threads.traces import read_trace
from tests.support.checks import QUESTION, SONNET, ask_by
from tests.support.script import Fault, Reply, by_role, cooperative

PATIENCE = 30


class Block:
    """The first to call it presses Ctrl-C. Every caller waits until the test lets it go."""

    def __init__(self):
        self.first, self.released, self.gave_up = threading.Lock(), threading.Event(), False

    def __call__(self, *_):
        if self.first.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        self.gave_up |= not self.released.wait(PATIENCE)
        return Reply(calls=[("search_docs", {"query": "keys"})])


@contextmanager
def interrupted():
    """Expects Ctrl-C to end the block first, and then every thread of the question to end."""
    block, before = Block(), set(threading.enumerate())
    try:
        with pytest.raises(KeyboardInterrupt):
            yield block
    finally:
        block.released.set()
    for thread in set(threading.enumerate()) - before:
        thread.join(PATIENCE)
        assert not thread.is_alive()
    assert not block.gave_up


@pytest.mark.parametrize(
    ("way", "role", "mode"),
    [("ask", "searcher", "fanout"), ("stream", "coordinator", "fanout"), ("ask", "writer", "rag")],
)
def test_ctrl_c_leaves_a_blocked_call_and_the_thread_goes_on(docs, model, way, role, mode):
    scout = Scout(docs, model, effort="high", searcher_middleware=[ModelRetryMiddleware()])
    with interrupted() as block:
        model.script = by_role(**{role: block})
        ask_by(way, scout, QUESTION, mode, thread="t")
    assert model.requests()[-1].role == role
    assert not any(request.results for request in model.requests())  # so none is a second step

    model.script = cooperative
    scout.ask(QUESTION, thread="t")
    statuses = [question.status for question in read_trace(open_threads(), "t").questions]
    assert statuses == ["unfinished", "answered"]


def test_what_was_left_behind_calls_no_model_and_saves_nothing(docs, model):
    @before_model
    def guardrail(state, runtime):
        block()
        model.invoke("Is this allowed?")

    with interrupted() as block:
        try:
            Scout(docs, model, middleware=[guardrail]).ask(QUESTION, thread="t")
        finally:
            open_threads().delete_thread("t")
    assert (model.requests(), open_threads().names()) == ([], [])


def test_cancelling_tells_the_threads_of_an_async_question_to_stop(docs):
    reached, was_told = threading.Event(), []

    class Slow(BaseRetriever):
        def _get_relevant_documents(self, query):
            reached.set()
            was_told.append(stop_flag().wait(PATIENCE))
            return []

    async def cancel():
        task = asyncio.create_task(Scout(docs, retrievers=[Slow()]).aask(QUESTION, "rag"))
        await asyncio.to_thread(reached.wait, PATIENCE)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel())
    assert was_told == [True]


@pytest.mark.slow
def test_a_program_exits_without_waiting_for_a_reply_or_a_retry(docs, provider):
    replies = [Fault(429, headers={"retry-after": "59"}), Reply("NONE", delay=600)]
    reached = threading.Event()

    def stall(request):
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, Reply):
            reached.set()
        return reply

    provider.script = by_role(searcher=stall)
    question = "How long are backups kept, and when are invoices sent?"
    code = f"import citescout as c; c.Scout('docs', {SONNET!r}, effort='high').ask({question!r})"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            assert reached.wait(PATIENCE)
            os.kill(process.pid, signal.SIGINT)
            assert process.communicate(timeout=50)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            process.kill()
