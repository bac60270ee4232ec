"""Turns what a server sent into Markdown."""

import re
from contextlib import suppress
from email.message import Message
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from citescout.core.decoding import decode_text
from citescout.core.errors import UnreadableError, WebError
from citescout.documents.formats import read_document
from citescout.documents.formats.html import is_exponent
from citescout.web.fetching import Response

_FURNITURE = (
    "script, style, nav, noscript, template, svg, iframe, select, title, [role=navigation], "
    "[role=search], body > footer, .headerlink, .hash-link, .linenos"
)
_BARE_PIPE = re.compile(r"(?<!\\)\|")


def as_markdown(response: Response) -> str:
    header = Message()
    header["Content-Type"] = response.headers.get("Content-Type", "")
    kind = header.get_content_type()
    try:
        if kind == "application/pdf":
            text = read_document("page.pdf", response.body).text
        elif kind.startswith("text/") or kind.endswith(("json", "xml", "yaml", "octet-stream")):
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
    for raised in page.select("sup"):
        if is_exponent(raised.get_text()):
            raised.insert(0, "^")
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


def _language(block: Tag) -> str:
    classes = (block.find("code") or block).get_attribute_list("class")
    return next((name[9:] for name in classes if name.startswith("language-")), "")
