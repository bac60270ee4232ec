"""The tools that search and read the docs. None writes, and none reaches outside them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, wraps
from itertools import groupby, islice
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from citescout.core.errors import CitescoutError, ServiceError, UsageError
from citescout.core.passage import Passage
from citescout.core.workers import in_worker
from citescout.documents.reader import Match
from citescout.evidence.previews import as_shown, one_line, preview, results, tagged
from citescout.evidence.units import widened
from citescout.library import Library
from citescout.middleware.reporting import traced_search
from citescout.middleware.search import AddRetrieved
from citescout.middleware.state import Artifact, artifact

RESULTS = 6
"""Previews. So few hold most of a simple question's gold, and each is paid for at every call."""
RESULTS_EACH = 4
"""When there are several queries."""
MOST_QUERIES = 6
SECTION_CHARS = 2500
GREP_MATCHES = 15
COUNTED_MATCHES = 2000
"""To count on, a common word would have every file read."""
READ_CHARS = 6000

Output = tuple[str, Artifact]


def doc_tools(library: Library, add_retrieved: AddRetrieved | None = None) -> list[BaseTool]:
    return [as_tool(function) for function in doc_functions(library, add_retrieved)]


def doc_functions(
    library: Library, add_retrieved: AddRetrieved | None = None
) -> list[Callable[..., Output]]:
    def search_docs(queries: list[str], skip: int = 0) -> Output:
        """Search by meaning and words. Gives each query's passages: id, place, preview."""
        queries, skip = list(dict.fromkeys(queries))[:MOST_QUERIES], min(max(skip, 0), 100)
        end = skip + (RESULTS if len(queries) == 1 else RESULTS_EACH)
        rows, seen, has_more = [], list[Passage](), False
        warnings: list[str] = []
        for query in queries:
            found = traced_search(query, partial(_search, library, query, end + 1))
            if add_retrieved:
                found = add_retrieved(query, found, warnings.append)
            page = [passage for passage in found[skip:end] if passage not in seen]
            shown = results(
                list(map(library.reader.excerpt, page)), query, library.index.description
            )
            rows += [one_line(f"For {query}:")] * (len(queries) > 1)
            repeats = [passage.id for passage in found[skip:end] if passage in seen]
            rows += [shown] * bool(page or not repeats)
            rows += [f"Also, from above: {' '.join(repeats)}"] * bool(repeats)
            seen, has_more = seen + page, has_more or len(found) > end
        rows += [f"More: skip={end}."] * has_more
        behind = artifact(seen=seen, queries=queries)
        behind["warnings"] = warnings
        return "\n".join(rows) or "Give at least one query.", behind

    def read_docs(ids: list[str], neighbours: int = 0) -> Output:
        """Read sections by id, or lines as path:first-last; `neighbours` adds passages around."""
        passages: list[Passage] = []
        by_id: list[Passage] = []
        problems = []
        for wanted in ids:
            try:
                passage = library.reader.locate(wanted)
                if neighbours > 0:
                    passages += library.reader.around(passage, neighbours)
                elif passage.id == wanted:
                    by_id.append(passage)
                else:  # section by section, so that it can be cited closely
                    passages += library.reader.excerpt(passage).sections()
            except UsageError as error:
                problems.append(one_line(str(error)))
        passages = [*widened(library, by_id, SECTION_CHARS), *passages]
        shown, rest = first_chars(list(dict.fromkeys(passages)), READ_CHARS)
        if rest:
            unread = one_line(", ".join(passage.location for passage in _runs(rest)[:10]))
            problems.append(f"Cut at {READ_CHARS} characters. For the rest, read {unread}.")
        excerpts = map(library.reader.excerpt, shown)
        text = "\n".join([*(tagged(each.passage, as_shown(each)) for each in excerpts), *problems])
        return text or "Give at least one id.", artifact(read=shown) | {"ids": ids}

    def grep_docs(text: str, glob: str = "") -> Output:
        """Find lines that hold this exact text, in files that match the glob if one is given."""
        shown, cut = first_matches(library.grep(text, glob), GREP_MATCHES)
        rows = [preview(match.passage, match.line, match.text, text) for match in shown]
        found = artifact(seen=[match.passage for match in shown], queries=[text])
        return "\n".join([*rows, *cut]) or "No matches.", found

    return [search_docs, read_docs, grep_docs]


def first_matches(matches: Iterator[Match], most: int) -> tuple[list[Match], list[str]]:
    """With a line that says of how many, if there are more."""
    shown = list(islice(matches, most))
    count = len(shown) + sum(1 for _ in islice(matches, COUNTED_MATCHES + 1 - most))
    total = f"over {COUNTED_MATCHES:,}" if count > COUNTED_MATCHES else f"{count:,}"
    cut = f"These are {most} of {total} matching lines. For others, give longer text or a glob."
    return shown, [cut] * (count > most)


def _search(library: Library, query: str, k: int) -> list[Passage]:
    return [hit.passage for hit in library.search([query], k)]


def _runs(passages: list[Passage]) -> list[Passage]:
    """One range for each file's, so that the rest can be asked for in few words."""
    runs = [list(run) for _, run in groupby(passages, lambda passage: passage.path)]
    return [
        replace(
            run[0],
            first_line=min(p.first_line for p in run),
            last_line=max(p.last_line for p in run),
        )
        for run in runs
    ]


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

    @wraps(function)
    async def arun(*args: Any, **kwargs: Any) -> Output:
        return await in_worker(run, *args, **kwargs)

    return StructuredTool.from_function(
        run, arun, response_format="content_and_artifact", handle_tool_error=True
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
