"""Finding a passage by its words, and a document by its name."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from citescout import CitescoutError
from citescout.serving.page.visit import Visit

HITS = 10
LISTED = 200


async def search(visit: Visit) -> Response:
    """While someone types it goes by keywords, which is quick. Enter ranks by meaning too."""
    values = await run_in_threadpool(_searched, visit, is_typing=bool(visit.text("typing")))
    if visit.text("part"):
        return await visit.part("parts/hits.html", **values)
    return await visit.page("search", **values)


async def documents(visit: Visit) -> Response:
    listing = await run_in_threadpool(visit.scout.documents.listing, scope=visit.scope)
    query, start = visit.text("q").strip(), max(visit.number("from", 0), 0)
    words = query.casefold().split()

    def matches(path: str) -> bool:
        return all(word in path.casefold() for word in words)

    def among(reasons: Mapping[str, str]) -> list[tuple[str, str]]:
        return [(path, why) for path, why in reasons.items() if matches(path)]

    values = {
        "query": query,
        "listing": listing,
        "paths": list(filter(matches, listing.paths)),
        "skipped": among(listing.skipped),
        "left_out": among(listing.left_out),
        "start": start,
        "size": LISTED,
    }
    if visit.text("part"):
        return await visit.part("parts/listing.html", **values)
    opened = {"path": visit.text("open"), "line": visit.number("line", 1)}
    return await visit.page("documents", opened=opened, **values)


def _searched(visit: Visit, *, is_typing: bool) -> dict[str, Any]:
    query = visit.text("q")
    values = {"query": query.strip(), "hits": [], "is_typing": is_typing, "error": ""}
    try:
        if is_typing:
            query = visit.scout.documents.completed(query, scope=visit.scope)
        if query.strip():
            ranking = "keyword" if is_typing else None
            hits = visit.scout.search(query, HITS, scope=visit.scope, ranking=ranking)
            sample = partial(visit.scout.documents.sample, scope=visit.scope)
            values["hits"] = [(hit, sample(hit)) for hit in hits]
    except CitescoutError as error:
        values["error"] = str(error)
    return values | {"sought": query.strip()}
