"""The same questions, put to every document."""

from contextlib import aclosing

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from citescout import Estimate, Indexing, Row, Survey, Usage, UsageError
from citescout.serving.page.jobs import Job
from citescout.serving.page.rendering import attachment
from citescout.serving.page.visit import Visit

_FORMATS = {"csv": Survey.to_csv, "xlsx": Survey.to_xlsx}


class Typed(BaseModel):
    job: str = Field(min_length=1, max_length=64)
    questions: str
    """One to a line."""
    paths: str = ""
    """Globs, with commas between them."""


class Surveying(Job):
    template = "jobs/surveying.html"

    def __init__(self, id: str, questions: list[str], paths: list[str]) -> None:
        super().__init__(id)
        self.paths = paths
        self.estimate: Estimate | None = None
        self.survey = Survey(questions, [], Usage(), [], "")
        """Until the end, it has the rows in the order in which they came, so that none moves."""
        self.is_complete = False


async def form(visit: Visit) -> Response:
    return await visit.page("survey", job=visit.named_or_latest(Surveying))


async def start(visit: Visit) -> Response:
    sent = await visit.body(Typed)
    questions, paths = _each(sent.questions, "\n"), _each(sent.paths, ",")
    if not questions:
        raise UsageError("There is no question. Type one on each line.")

    async def survey(job: Surveying) -> None:
        events = visit.scout.astream_survey(questions, paths=paths or None, scope=visit.scope)
        async with aclosing(events):
            async for event in events:
                job.progress = None
                match event:
                    case Indexing():
                        job.report(event)
                    case Estimate():
                        job.estimate = event
                        if event.is_large and not await job.hold(event):
                            return
                    case Row():
                        job.survey.rows.append(event)
                    case Survey():
                        job.survey, job.is_complete = event, True
                job.changed()

    job = visit.start(Surveying(sent.job, questions, paths), survey)
    return await visit.progress_of(job)


async def table(visit: Visit) -> Response:
    """Of one that was stopped, the rows that it had reached."""
    job, ending = visit.job(visit.text("job")), visit.text("format")
    if not isinstance(job, Surveying) or ending not in _FORMATS:
        raise HTTPException(404, "There is no such table.")
    return attachment(f"survey.{ending}", await run_in_threadpool(_FORMATS[ending], job.survey))


def _each(text: str, separator: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(separator)))))
