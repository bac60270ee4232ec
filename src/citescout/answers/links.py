"""Links a citation to where its text is published."""

import re
import unicodedata
from dataclasses import replace
from urllib.parse import quote

from citescout.core.citation import Citation
from citescout.core.errors import UsageError
from citescout.documents.reader import Reader
from citescout.documents.web_pages import is_url

_OWN_ID = re.compile(r"^#{1,6} .*?(?:\{:? ?#([\w:.-]+) ?\}|<a (?:name|id)=\"([^\"]+)\")")


def linked(citation: Citation, reader: Reader, template: str | None) -> Citation:
    """A page from the web keeps its own URL. Any other file gets one from the template."""
    if citation.origin:
        return replace(citation, url=citation.path if is_url(citation.path) else "")
    if (url := reader.url_of(citation.path)) or not template:
        return replace(citation, url=url)
    path = quote(citation.path)
    stem = re.sub(r"(?<=[^/])\.[^./]+$", "", path)
    url = template.format(path=path, stem=stem, anchor=quote(_anchor(citation, reader)))
    return replace(citation, url=url.removesuffix("#"))


def _anchor(citation: Citation, reader: Reader) -> str:
    """The heading's own id if it has one, or else the one that site generators make."""
    try:
        above = reader.lines(citation.path, 1, citation.first_line).text
        heading = reader.lines(citation.path, citation.first_line, citation.first_line).heading
    except UsageError:  # gone a moment ago, so the page is the best that can be named
        return ""
    title = heading.rpartition(" > ")[2].strip()
    headings = [line for line in above.split("\n") if line.startswith("#") and title in line]
    if title and headings and (own := _OWN_ID.match(headings[-1])):
        return own[1] or own[2]
    words = re.sub(r"[^\w\s-]", "", unicodedata.normalize("NFC", title).lower())
    return re.sub(r"\s+", "-", words.strip())
