"""The conversation, and the threads that it is kept in."""

import secrets
from dataclasses import dataclass, field, replace
from datetime import date

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from citescout import Activity, Answer, Draft, Exchange, Indexing, Usage
from citescout.core.queries import checked
from citescout.serving.page.jobs import Job
from citescout.serving.page.visit import THREADS_LISTED, Visit


class Question(BaseModel):
    job: str = Field(min_length=1, max_length=64)
    question: str
    thread: str = Field("", max_length=1000)


class Deletion(BaseModel):
    thread: str


@dataclass(frozen=True)
class Searcher:
    node: str
    query: str = ""
    steps: list[str] = field(default_factory=list)
    found: str | None = None
    """`None` while it is still looking."""


class Asking(Job):
    template = "jobs/asking.html"

    def __init__(self, id: str, question: str, thread: str) -> None:
        super().__init__(id)
        self.question, self.thread = question, thread
        self.searchers: list[Searcher] = []
        self.reading = self.draft = self.plan = ""
        self.usage = Usage()
        self.answer: Answer | None = None
        self.is_deleted = False

    async def delete(self) -> None:
        """Only enough is kept to tell a tab that still watches it."""
        self.is_deleted = True
        await self.stop()
        self.question = self.reading = self.draft = self.plan = self.error = ""
        self.searchers, self.answer = [], None

    def note(self, event: Indexing | Activity | Usage | Draft | Answer) -> None:
        self.progress = None
        match event:
            case Indexing():
                self.report(event)
            case Activity(action="write"):
                self.reading = event.detail
            case Activity(action="plan"):
                self.plan = event.detail
            case Activity():
                self._note_step(event)
            case Usage():
                self.usage = event
            case Draft():
                self.draft = event.text
            case Answer():
                self.answer = replace(event, evidence=[])
        self.changed()

    def _note_step(self, step: Activity) -> None:
        searchers = {searcher.node: searcher for searcher in self.searchers}
        own = searchers.get(step.node, Searcher(step.node))
        if step.action == "found":
            own = replace(own, found=step.detail)
        elif step.action == "search" and not own.query:
            own = replace(own, query=step.detail)
        else:
            own = replace(own, steps=[*own.steps, step.detail])
        searchers[step.node] = own
        self.searchers = sorted(searchers.values(), key=lambda each: (len(each.node), each.node))


async def conversation(visit: Visit) -> Response:
    name = visit.text("thread")
    running = [job for job in _jobs_on(visit, name) if job.is_running]
    saved = await _exchanges(visit, name)
    # A first question may fail, or be stopped, before there is a thread to keep it in.
    unanswered = [job for job in _jobs_on(visit, name) if job in running or not job.answer]
    unsaved = running if saved else unanswered
    if name and not (saved or unsaved):
        raise HTTPException(404, "There is no such conversation. It may have been deleted.")

    def is_live(exchange: Exchange) -> bool:
        return any(
            exchange.asked >= job.started
            and (exchange.answer is None or exchange.question == job.question)
            for job in running
        )

    exchanges = [exchange for exchange in saved if not is_live(exchange)]
    return await visit.page("ask", thread=name, exchanges=exchanges, unsaved=unsaved)


async def ask(visit: Visit) -> Response:
    sent = await visit.body(Question)
    name = sent.thread or f"{date.today():%Y%m%d}-{secrets.token_hex(4)}"

    async def answer(job: Asking) -> None:
        thread, scope = visit.prefix + name, visit.scope
        stream = visit.scout.astream(job.question, thread=thread, approve=job.hold, scope=scope)
        async for event in stream:
            job.note(event)

    job = visit.start(Asking(sent.job, checked(sent.question), name), answer)
    return await visit.progress_of(job)


async def threads(visit: Visit) -> Response:
    listed = await run_in_threadpool(visit.threads, max(visit.number("most", 0), THREADS_LISTED))
    return await visit.part("parts/threads.html", **listed | {"thread": visit.text("thread")})


async def delete(visit: Visit) -> Response:
    name = (await visit.body(Deletion)).thread
    for job in _jobs_on(visit, name):
        await job.delete()
    await run_in_threadpool(
        lambda: visit.scout.threads.delete(visit.prefix + name, scope=visit.scope)
    )
    return Response(status_code=204)


def _jobs_on(visit: Visit, thread: str) -> list[Asking]:
    jobs = visit.jobs.of(visit.visitor, Asking)
    return [job for job in jobs if job.thread == thread and not job.is_deleted]


async def _exchanges(visit: Visit, name: str) -> list[Exchange]:
    if not name:
        return []
    thread = await run_in_threadpool(
        lambda: visit.scout.threads.get(visit.prefix + name, scope=visit.scope)
    )
    return thread.exchanges if thread else []
