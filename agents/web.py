"""The tools that reach the web. They are never given out without `ApprovalMiddleware`."""

import os
from importlib.util import find_spec
from typing import Any

from langchain_core.tools import BaseTool

from citescout.agents.tools import READ_CHARS, Output, as_tool, first_chars
from citescout.core.errors import UsageError, WebError
from citescout.core.stopping import in_background, result_of
from citescout.documents.structure.splitting import split
from citescout.evidence.previews import excerpt, one_line, tagged
from citescout.library import Library
from citescout.middleware.state import artifact

RESULTS = 5
SECTIONS_LISTED = 20


def web_tools(library: Library, *, allow_private: bool) -> list[BaseTool]:
    """`fetch_url`, and `web_search` if the user has a key for it."""
    from citescout.web.conversion import as_markdown  # with an HTML parser, which few runs need
    from citescout.web.fetching import Fetcher

    def fetch_url(url: str) -> Output:
        """Fetch a web page as passages. The user must approve."""
        try:
            response = result_of(in_background(lambda: Fetcher(allow_private).get(url)))
            library.reader.pages.keep(response.url, as_markdown(response))
        except (WebError, OSError) as error:
            raise WebError(f"Can't fetch {url}: {error}.") from error
        shown, rest = first_chars(split(library.reader.document(response.url)), READ_CHARS)
        rows = [tagged(p, text) for p in shown if (text := library.reader.excerpt(p).text)]
        if rest:
            starts = {passage.heading: passage.first_line for passage in reversed(rest)}
            outline = [
                f"{line} {heading.rpartition(' > ')[2]}"
                for heading, line in reversed(starts.items())
            ]
            notice = (
                f"Cut at {READ_CHARS} characters. For the rest, give read_docs a part of "
                f"{response.url}:{rest[0].first_line}-{rest[-1].last_line} . "
                f"Sections, by line: {'; '.join(outline[:SECTIONS_LISTED])}"
            )
            rows.append(one_line(notice))
        return "\n".join(rows), artifact(read=shown)

    return [
        as_tool(fetch_url),
        *([as_tool(web_search)] if os.environ.get("TAVILY_API_KEY") else []),
    ]


def check_web_search() -> None:
    """Says before a question begins that a key is there and its package is not."""
    if os.environ.get("TAVILY_API_KEY") and not find_spec("langchain_tavily"):
        raise UsageError(
            "Web search needs an extra package. Install citescout[web], or unset TAVILY_API_KEY."
        )


def web_search(query: str) -> Output:
    """Search the web for URLs; only a fetched page can be used. The user must approve."""
    from langchain_tavily import TavilySearch  # an extra

    endpoint = os.environ.get("TAVILY_BASE_URL")
    provider = TavilySearch(max_results=RESULTS, api_base_url=endpoint, handle_tool_error=True)
    found: str | dict[str, Any] = result_of(
        in_background(lambda: provider.invoke({"query": query}))
    )
    if isinstance(found, str):  # the provider's advice, about options that the model lacks
        return "No matches.", artifact()
    if "error" in found:
        raise WebError(f"The web search failed: {found['error']}.")
    rows = [
        one_line(f"{hit['url']} ({hit['title']}): {excerpt(hit['content'], query, 240)}")
        for hit in found["results"]
    ]
    return "\n".join(rows), artifact()
