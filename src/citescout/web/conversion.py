"""Turns what a server sent into Markdown."""

import re
from contextlib import suppress
from email.message import Message
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from citescout.core.errors import UnreadableError, WebError
from citescout.documents.formats import read_document
from citescout.documents.formats.html import read_html
from citescout.documents.formats.html.elements import is_hidden
from citescout.text.decoding import decode_text
from citescout.web.fetching import Response

_FURNITURE = (
    "script, style, nav, noscript, template, svg, iframe, select, title, [role=navigation], "
    "[role=search], body > footer, .headerlink, .hash-link, .linenos, .katex-html"
)
_MORE_THAN_WORDS = (
    "table:has([rowspan], [colspan]), math, input, [role=checkbox], sup, sub, "
    "a[class*=footnote-ref], [role=doc-noteref]"
)
"""What markdownify would drop or run together, and so is left to the reader of HTML files."""
_OFFICE = "application/vnd.openxmlformats-officedocument"
_DOCUMENTS = {
    "application/pdf": "pdf",
    f"{_OFFICE}.wordprocessingml.document": "docx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
    f"{_OFFICE}.presentationml.presentation": "pptx",
    "application/vnd.ms-excel": "xls",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.presentation": "odp",
    "application/rtf": "rtf",
    "text/rtf": "rtf",
    "application/epub+zip": "epub",
}
_BARE_PIPE = re.compile(r"(?<!\\)\|")


def as_markdown(response: Response) -> str:
    header = Message()
    header["Content-Type"] = response.headers.get("Content-Type", "")
    kind = header.get_content_type()
    try:
        if extension := _DOCUMENTS.get(kind):
            return read_document(f"page.{extension}", response.body).text.strip() + "\n"
        if kind.startswith("text/") or kind.endswith(("json", "xml", "yaml", "octet-stream")):
            text = _decoded(response.body, header.get_content_charset())
        else:
            raise WebError(f"{kind} is not text")
        if "html" in kind:
            text = _from_html(text, response.url)
    except UnreadableError as error:
        raise WebError(str(error)) from error
    except RecursionError as error:
        raise WebError("its HTML is nested too deeply") from error
    if not text.strip():
        raise WebError("it has no text, perhaps because it needs JavaScript")
    return re.sub(r"\r\n?", "\n", text).strip() + "\n"


def _decoded(body: bytes, charset: str | None) -> str:
    if charset:
        with suppress(LookupError, UnicodeError):  # servers mislabel; the bytes then decide
            return body.decode(charset).removeprefix("\ufeff")
    return decode_text(body)


def _from_html(html: str, url: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    title = page.title.get_text(strip=True) if page.title else ""
    for element in page.select(_FURNITURE):
        element.extract()
    for image in page.select("img"):
        image.replace_with(str(image.get("alt", "")))
    for cell in page.select("td, th"):
        for words in cell.find_all(string=_BARE_PIPE):
            words.replace_with(_BARE_PIPE.sub(r"\\|", words))
    for element in page.select("[hidden], [style]"):
        if is_hidden(element.name, {name: str(value) for name, value in element.attrs.items()}):
            element.extract()
    for element in page.select(_MORE_THAN_WORDS):
        _replace_with_text(element)
    for link in page.select("a[href]"):
        try:
            link["href"] = urljoin(url, str(link["href"]))
        except ValueError:  # a broken link keeps its words
            del link["href"]
    content = page.select_one("main, [role=main]") or page
    converter = MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        escape_underscores=False,  # `max_tokens` must be found as it is typed
        escape_asterisks=False,
        table_infer_header=True,
        code_language_callback=_language,
    )
    text: str = converter.convert_soup(content).strip()
    return f"# {title}\n\n{text}" if text and title and not content.find("h1") else text


def _replace_with_text(element: Tag) -> None:
    if element.name == "table":
        text = read_html("", str(element), keep_lines=False).text
        element.clear()
        element.name, element.string = "p", text
    elif element.parent:
        # What stands just before it decides whether raised or lowered text needs a sign.
        before = element.previous_sibling.text[-1:] if element.previous_sibling else ""
        before = "0" if before.isdigit() else "x" if before.strip() else "x "
        is_linked = element.parent.name == "a" and "#" in str(element.parent.get("href"))
        markup = f'<a href="#">{element}</a>' if is_linked else str(element)
        text = read_html("", f"{before}{markup}.", keep_lines=False).text
        element.replace_with(text[len(before) : -1])


def _language(block: Tag) -> str:
    classes = (block.find("code") or block).get_attribute_list("class")
    return next((name[9:] for name in classes if name.startswith("language-")), "")
