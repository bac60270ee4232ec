"""Reads the two kinds of file that list a site's pages: sitemaps and `llms.txt`."""

import re
import zlib
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from citescout.core.errors import WebError
from citescout.web.fetching import Response

_GZIP = b"\x1f\x8b"
_SITEMAP = re.compile(rb"\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex)\b")
_LINK = re.compile(r"\]\(<?((?:[^\s()<>]|\([^\s()]*\))+)")


def is_llms_txt(url: str) -> bool:
    return urlsplit(url).path.endswith("/llms.txt")


def links_in(markdown: str) -> list[str]:
    return _LINK.findall(markdown)


def sitemap_entries(response: Response, max_bytes: int) -> list[str] | None:
    """The pages or further sitemaps that a sitemap lists; `None` if this is not one."""
    body = response.body
    try:
        if body.startswith(_GZIP):
            body = zlib.decompressobj(wbits=31).decompress(body, max_bytes + 1)
            if len(body) > max_bytes:
                raise WebError(f"larger than {max_bytes:,} bytes once unpacked")
        body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
        if not _SITEMAP.match(body[:4096]):
            return None
        entries = fromstring(body).findall("./*/{*}loc")
    except (ParseError, ValueError, LookupError, zlib.error) as error:
        raise WebError(f"not a valid sitemap ({error})") from error
    return [entry.text.strip() for entry in entries if entry.text]
