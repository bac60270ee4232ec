"""One request, with who sent it and what they may see."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from citescout import CitescoutError, Indexing, Scout, UsageError
from citescout.serving.page.jobs import Job, Jobs
from citescout.serving.page.rendering import html

THREADS_LISTED = 30

_Body = TypeVar("_Body", bound=BaseModel)
_Job = TypeVar("_Job", bound=Job)
_EVERYBODY = "everybody"


@dataclass(frozen=True)
class Visitor:
    name: str
    """Stays the same for one person. Their threads are kept as `name/…`, and only they see them."""
    scope: Sequence[str]
    """Globs of all that they may see. `["**"]` is everything."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise UsageError(f"A visitor needs a name, not {self.name!r}.")
        # One that is `None`, as from a lookup that missed, allows nothing.
        globs = [self.scope] if isinstance(self.scope, str) else self.scope or ()
        object.__setattr__(self, "scope", tuple(globs))


class Preparing(Job):
    """Indexing and downloads, which all visitors wait for together."""

    template = "jobs/preparing.html"
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class Visit:
    request: Request
    scout: Scout
    jobs: Jobs
    visitor: Visitor | None

    @property
    def scope(self) -> Sequence[str] | None:
        return self.visitor.scope if self.visitor else None

    @property
    def prefix(self) -> str:
        """Of the names under which this visitor's threads are kept."""
        return f"{quote(self.visitor.name, safe='@')}/" if self.visitor else ""

    def text(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def number(self, name: str, default: int) -> int:
        try:
            return int(self.text(name) or default)
        except ValueError:
            raise HTTPException(400, f"{name} must be a whole number.") from None

    async def body(self, shape: type[_Body]) -> _Body:
        try:
            return shape.model_validate_json(await self.request.body())
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "request"
            raise HTTPException(400, f"The {where} won't do: {problem['msg']}.") from None

    def job(self, id: str) -> Job:
        if job := self.jobs.find(self.visitor, id, Job) or self.jobs.find(_EVERYBODY, id, Job):
            return job
        raise HTTPException(410, "citescout was restarted while this ran. Reload the page.")

    def named_or_latest(self, kind: type[_Job]) -> _Job | None:
        """The job for a tab to show, so that going to another tab and back loses nothing."""
        latest = next(reversed(self.jobs.of(self.visitor, kind)), None)
        return self.jobs.find(self.visitor, self.text("job"), kind) or latest

    def preparation(self, *, afresh: bool = False) -> Preparing:
        """Begun by the first visit, and again by any after a failure."""

        async def prepare(job: Preparing) -> None:
            job.notices = await job.in_thread(self.scout.documents.prepare)

        last = self.jobs.find(_EVERYBODY, "preparing", Preparing)
        if last and not last.is_running and (afresh or last.error or last.was_stopped):
            self.jobs.forget(_EVERYBODY, last)
        return self.jobs.start(_EVERYBODY, Preparing("preparing"), prepare)

    def start(self, job: _Job, work: Callable[[_Job], Awaitable[None]]) -> _Job:
        """It waits for indexing to end, or it would be answered from a part of the documents."""

        async def when_ready(job: _Job) -> None:
            if (preparation := self.preparation()).is_running:
                job.report(Indexing("Waiting for the documents to be ready", 0, 0))
                await preparation.ended()
                job.report(None)
            await work(job)

        return self.jobs.start(self.visitor, job, when_ready)

    async def part(self, template: str, **values: Any) -> Response:
        """HTML for the script to put into the page."""
        return await run_in_threadpool(lambda: html(template, **values))

    async def progress_of(self, job: Job) -> Response:
        return await self.part(job.template, job=job)

    async def page(self, tab: str, **values: Any) -> Response:
        preparation = self.preparation(afresh=tab == "documents")

        def render() -> Response:
            around = {"folder": self.scout.documents.name, "model": self.scout.model}
            around |= self.threads(THREADS_LISTED)
            return html(f"{tab}.html", tab=tab, preparation=preparation, **around | values)

        return await run_in_threadpool(render)

    def threads(self, most: int) -> dict[str, Any]:
        """What the list of threads shows. If their store is down, all else still works."""
        listed: dict[str, Any] = {"threads": [], "trouble": "", "most": most, "thread": ""}
        try:
            recent = self.scout.threads.recent(self.prefix, scope=self.scope)
            for each in islice((thread for thread in recent if thread.exchanges), most + 1):
                first = each.exchanges[0].question
                listed["threads"].append((each.name.removeprefix(self.prefix), first))
        except CitescoutError as error:
            listed["trouble"] = str(error)
        return listed
