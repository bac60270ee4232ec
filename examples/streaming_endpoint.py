"""A web endpoint that streams an answer as server-sent events.

uvicorn streaming_endpoint:app
curl -N 'localhost:8000/ask?q=How+long+are+backups+kept'

In a browser:

    const source = new EventSource("/ask?q=" + encodeURIComponent(question));
    source.addEventListener("Answer", (event) => { show(JSON.parse(event.data)); source.close(); });

An `EventSource` that is left open connects again when its stream ends, and sends the id of the last
event. It is told that there is no more, or it would ask the same question for ever.
"""

import json
from collections.abc import AsyncIterator

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from citescout import CitescoutError, Scout

scout = Scout("docs")


def sent(kind: str, data: object) -> str:
    return f"event: {kind}\ndata: {json.dumps(data)}\nid: asked\n\n"


async def events(question: str) -> AsyncIterator[str]:
    try:
        async for event in scout.astream(question):
            yield sent(type(event).__name__, event.to_dict())
    except CitescoutError as error:
        yield sent("Error", str(error))


async def ask(request: Request) -> Response:
    if "last-event-id" in request.headers:
        return Response(status_code=204)
    question = request.query_params.get("q", "")
    return StreamingResponse(events(question), media_type="text/event-stream")


app = Starlette(routes=[Route("/ask", ask)])
