"""The tools that search and read the docs. None writes, and none reaches outside them."""

from collections.abc import Callable
from functools import wraps
from itertools import islice
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from citescout.core.errors import CitescoutError, ServiceError, UsageError
from citescout.core.passage import Passage
from citescout.evidence.previews import one_line, preview, previews, tagged
from citescout.library import Library
from citescout.middleware.reporting import traced_search
from citescout.middleware.tool_calls import Artifact, artifact

RESULTS = 6
MOST_QUERIES = 5
GREP_MATCHES = 15
READ_CHARS = 6000

Output = tuple[str, Artifact]


def doc_tools(library: Library) -> list[BaseTool]:
    return [as_tool(function) for function in doc_functions(library)]


def doc_functions(library: Library) -> list[Callable[..., Output]]:
    def search_docs(queries: list[str], skip: int = 0) -> Output:
        """Search the docs by meaning and words. Gives a line per passage: id, place, preview."""
        queries, skip = queries[:MOST_QUERIES], min(max(skip, 0), 100)
        end, wanted = skip + RESULTS, " ".join(queries)
        found = traced_search(
            " | ".join(queries), lambda: [hit.passage for hit in library.search(queries, end + 1)]
        )
        more = f"\nMore: skip={end}." if len(found) > end else ""
        page = found[skip:end]
        return previews(page, wanted, library.index.description) + more, artifact(
            seen=page, queries=queries
        )

    def read_docs(ids: list[str], neighbours: int = 0) -> Output:
        """Read passages by id or as path:first-last, with that many neighbours on each side."""
        passages: list[Passage] = []
        problems = []
        for wanted in ids:
            try:
                passage = library.reader.locate(wanted)
                around = library.reader.around(passage, neighbours) if neighbours > 0 else [passage]
                passages += around
            except UsageError as error:
                problems.append(one_line(str(error)))
        shown, rest = first_chars(list(dict.fromkeys(passages)), READ_CHARS)
        if rest:
            unread = one_line(", ".join(passage.location for passage in rest[:10]))
            problems.append(f"Cut at {READ_CHARS} characters. For the rest, read {unread}.")
        text = "\n".join([*map(tagged, shown), *problems])
        return text or "Give at least one id.", artifact(read=shown)

    def grep_docs(text: str, glob: str = "") -> Output:
        """Find lines that hold this exact text, in files that match the glob if one is given."""
        matches = list(islice(library.grep(text, glob), GREP_MATCHES + 1))
        shown = matches[:GREP_MATCHES]
        rows = [preview(match.passage, match.line, match.text, text) for match in shown]
        if len(matches) > GREP_MATCHES:
            rows.append(f"Cut at {GREP_MATCHES} lines. For others, give longer text or a glob.")
        found = artifact(seen=[match.passage for match in shown], queries=[text])
        return "\n".join(rows) or "No matches.", found

    return [search_docs, read_docs, grep_docs]


def as_tool(function: Callable[..., Output], *, reports_outages: bool = False) -> BaseTool:
    """A tool whose mistakes go back to the model as text, for it to correct.

    An outage is raised unless `reports_outages`: a model might take it for the docs' silence.
    """

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Output:
        try:
            return function(*args, **kwargs)
        except CitescoutError as error:
            if isinstance(error, ServiceError) and not reports_outages:
                raise
            raise ToolException(one_line(str(error))) from error

    return StructuredTool.from_function(
        run, response_format="content_and_artifact", handle_tool_error=True
    )


def first_chars(passages: list[Passage], limit: int) -> tuple[list[Passage], list[Passage]]:
    """What fits in `limit` characters, and what is left over."""
    for position, passage in enumerate(passages):
        if len(passage.text) > limit:
            head, tail = passage.cut(limit)
            return [*passages[:position], head], [tail, *passages[position + 1 :]]
        if (limit := limit - len(passage.text)) < 200:
            return passages[: position + 1], passages[position + 1 :]
    return passages, []
