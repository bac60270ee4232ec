"""Watching a job, stopping it, and answering what it holds."""

from pydantic import BaseModel
from starlette.responses import Response

from citescout.serving.page.jobs import Job
from citescout.serving.page.visit import Visit

_PATIENCE = 1
"""Seconds that a request waits for news. Longer would hold up other tabs, and a shutdown."""


class Order(BaseModel):
    job: str


class Decision(Order):
    hold: int
    is_approved: bool


async def news(visit: Visit) -> Response:
    """The whole of the job as it stands, so that whatever a browser has missed doesn't matter."""
    job = visit.job(visit.text("id"))
    if not await job.has_news(visit.number("after", -1), _PATIENCE):
        return Response(status_code=204)
    return await visit.progress_of(job)


async def stop(visit: Visit) -> Response:
    if job := visit.jobs.find(visit.visitor, (await visit.body(Order)).job, Job):
        await job.stop()
    return Response(status_code=204)


async def decide(visit: Visit) -> Response:
    decision = await visit.body(Decision)
    visit.job(decision.job).decide(decision.hold, decision.is_approved)
    return Response(status_code=204)
