"""Fills the templates. Every value is escaped unless `markup` made it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any
from urllib import parse

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from citescout import Answer, Citation, Element, Passage
from citescout.serving.page import markup

_NUMBERED = re.compile(r"\d|^sheet ")
"""Any other place, such as `extracted text`, would mean nothing to a reader."""
_FIGURE = re.compile(r"[-−+($€£¥ ]*\d[\d,. ]*[ %)€]*")
"""A cell that is set to the right."""


def html(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    text = _environment().get_template(template).render(values)
    return HTMLResponse(text.encode(errors="replace"), status)


def attachment(name: str, content: bytes) -> Response:
    """Always to be saved, and never shown: an HTML file would run as a part of this page."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{parse.quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        *(markup.answer_html, markup.draft_html, markup.element_html, markup.inline_html),
        *(markup.snippet_html, markup.result_html, markup.as_markdown),
        *(markup.text_html, markup.title_text),
        *(counted, dollars, address, wanted, where, runs, notes_on, without_folders),
    )
    environment.filters |= {function.__name__: function for function in filters}
    environment.tests["figure"] = _FIGURE.fullmatch
    return environment


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    return "$0" if not cost else f"${cost:.4f}" if cost < 1 else f"${cost:,.2f}"


def address(quote: Citation | Passage) -> str:
    """For a tab of its own. The words are in the fragment, which no server limits or logs."""
    cited = quote.passage if isinstance(quote, Citation) else quote
    then = asdict(quote.snapshot) if isinstance(quote, Citation) and quote.snapshot else {}
    query = {"open": cited.path, "line": cited.first_line}
    fragment = {"last_line": cited.last_line, "place": cited.place, "quote": cited.text, **then}
    return "documents?{}#{}".format(
        *(parse.urlencode(x, errors="replace") for x in (query, fragment))
    )


def wanted(quote: Citation | Passage) -> str:
    """What the script sends back to have the quote shown in its document."""
    if isinstance(quote, Passage):
        lines = quote.first_line, quote.last_line
        quote = Citation(0, quote.path, *lines, quote.text, quote.place, origin=quote.origin)
    citation = asdict(replace(quote, boxes=[]))  # which are found afresh
    return json.dumps({"path": quote.path, "citation": citation})


def where(quote: Citation | Passage) -> str:
    """Its page, row or lines, and how much of its table it stands for."""
    if quote.origin:
        return f"from {quote.origin}"
    first, last = quote.first_line, quote.last_line
    lines = f"line {first}" if first == last else f"lines {first}–{last}"
    place = lines if not quote.place else quote.place if _NUMBERED.search(quote.place) else ""
    use = quote.table if isinstance(quote, Citation) else None
    return " · ".join(filter(None, [place, use.extent if use else ""]))


def without_folders(paths: str) -> str:
    return ", ".join(path.rpartition("/")[2] or path for path in paths.split(", "))


def notes_on(answer: Answer) -> list[str]:
    """Its warnings, but for those that are told beside a claim."""
    told = [f": {claim.reason}." for claim in answer.claims if claim.is_flagged]
    return [warning for warning in answer.fresh_warnings if not warning.endswith(tuple(told))]


def runs(elements: Sequence[Element]) -> Iterator[list[Element]]:
    """Each alone, but for those that share a tag: a table's rows, a list's items, lines of code."""
    run: list[Element] = []
    for element in elements:
        is_in_table = element.kind in ("row", "group")
        is_alike = element.kind in ("item", "line") and run and run[0].kind == element.kind
        if run and not (is_in_table or is_alike):
            yield run
            run = []
        run.append(element)
    if run:
        yield run
