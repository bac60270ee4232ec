"""Checking a pasted text against the documents."""

from pydantic import BaseModel, Field
from starlette.responses import Response

from citescout import Claim, UsageError
from citescout.serving.page.jobs import Job
from citescout.serving.page.visit import Visit


class Pasted(BaseModel):
    job: str = Field(min_length=1, max_length=64)
    text: str


class Checking(Job):
    template = "jobs/checking.html"

    def __init__(self, id: str, text: str) -> None:
        super().__init__(id)
        self.text = text
        self.claims: list[Claim] | None = None
        self.warnings: list[str] = []


async def form(visit: Visit) -> Response:
    return await visit.page("check", job=visit.named_or_latest(Checking))


async def start(visit: Visit) -> Response:
    sent = await visit.body(Pasted)
    if not sent.text.strip():
        raise UsageError("The text is empty. Paste what you want to have checked.")

    async def check(job: Checking) -> None:
        warnings: list[str] = []
        job.claims = await job.in_thread(
            lambda progress: visit.scout.check(
                job.text, scope=visit.scope, progress=progress, on_warning=warnings.append
            )
        )
        job.warnings = warnings

    job = visit.start(Checking(sent.job, sent.text), check)
    return await visit.progress_of(job)
