"""A document beside the answer: its text, its pages and the file itself."""

from typing import Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from citescout import Citation, UsageError
from citescout.serving.page.rendering import attachment
from citescout.serving.page.visit import Visit


class Wanted(BaseModel):
    path: str
    citation: Citation | None = None
    line: int | None = Field(None, ge=1, le=10**9)
    """Where to open the document, if not at the quote."""
    part: int | None = Field(None, ge=0, le=10**9)
    as_text: bool = False
    """For a PDF, in place of its pictures."""


async def source(visit: Visit) -> Response:
    wanted = await visit.body(Wanted)
    values = await run_in_threadpool(_opened, visit, wanted)
    if wanted.part is None:
        return await visit.part("parts/source.html", wanted=wanted, **values)
    if values["error"]:
        raise UsageError(values["error"])
    return await visit.part("parts/elements.html", **values)


async def picture(visit: Visit) -> Response:
    path, page, width = visit.text("path"), visit.number("page", 1), visit.number("width", 1400)
    draw = visit.scout.documents.picture
    png = await run_in_threadpool(draw, path, page, width, scope=visit.scope)
    return Response(png, media_type="image/png")


async def original(visit: Visit) -> Response:
    path = visit.text("path")
    content = await run_in_threadpool(visit.scout.documents.original, path, scope=visit.scope)
    return attachment(path.rpartition("/")[2], content)


def _opened(visit: Visit, wanted: Wanted) -> dict[str, Any]:
    """Where there is no document to show, the quote still is."""
    documents, cited = visit.scout.documents, wanted.citation
    values: dict[str, Any] = {"view": None, "sizes": [], "error": ""}
    if cited and cited.origin:
        return values
    try:
        values["view"] = documents.view(
            wanted.path, cited, line=wanted.line, part=wanted.part, scope=visit.scope
        )
        if wanted.part is None and not wanted.as_text:
            values["sizes"] = documents.page_sizes(wanted.path, scope=visit.scope)
    except UsageError as error:
        values["error"] = str(error)
    return values
