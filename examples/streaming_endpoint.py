"""A web endpoint that streams an answer as server-sent events.

uvicorn streaming_endpoint:app
curl -N 'localhost:8000/ask?q=How+long+are+backups+kept'
"""

import json
from collections.abc import AsyncIterator

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from citescout import CitescoutError, Scout

scout = Scout("docs")


async def events(question: str) -> AsyncIterator[str]:
    try:
        async for event in scout.astream(question):
            yield f"event: {type(event).__name__}\ndata: {json.dumps(event.to_dict())}\n\n"
    except CitescoutError as error:
        yield f"event: Error\ndata: {json.dumps(str(error))}\n\n"


async def ask(request: Request) -> StreamingResponse:
    question = request.query_params.get("q", "")
    return StreamingResponse(events(question), media_type="text/event-stream")


app = Starlette(routes=[Route("/ask", ask)])
