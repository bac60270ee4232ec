"""Downloads a page, or the pages that an `llms.txt` or a sitemap lists, into a folder."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urljoin

from citescout.core.errors import CitescoutError, UsageError, WebError
from citescout.web.addresses import parsed
from citescout.web.conversion import as_markdown
from citescout.web.fetching import NOT_MODIFIED, Fetcher
from citescout.web.listings import is_llms_txt, links_in, sitemap_entries
from citescout.web.mirror import Change, Mirror
from citescout.web.site import OutOfTimeError, Site


@dataclass(frozen=True)
class Outcome:
    url: str
    status: Change | Literal["skipped", "stopped"]
    """`stopped` is for the first URL that a limit left out; it is the last outcome."""
    path: str = ""
    reason: str = ""


def download(
    url: str, folder: Path, fetcher: Fetcher, *, max_pages: int, seconds: float
) -> Iterator[Outcome]:
    """One outcome a page. Only a failure of `url` itself is an error."""
    try:
        start = parsed(url).url
    except WebError as error:
        raise UsageError(f"Can't add {url}: {error}. Give one like https://host/page.") from error
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Give --to a folder, or a new name.")
    crawl = _Crawl(start, Mirror(folder), Site(start, fetcher, seconds), fetcher.max_bytes)
    visits = 0
    while crawl.queue:
        url = crawl.queue.popleft()
        try:
            if not crawl.site.holds(url):
                raise WebError("it is on another site")
            if (visits := visits + 1) > max_pages:
                left = len(crawl.queue) + 1
                yield Outcome(url, "stopped", reason=f"{left} left at the limit; raise --max-pages")
                return
            yield from crawl.visit(url)
        except WebError as error:
            if url == start:
                raise CitescoutError(f"Can't add {url}: {error}.") from error
            if isinstance(error, OutOfTimeError):
                yield Outcome(url, "stopped", reason=f"{error}; raise --max-seconds")
                return
            yield Outcome(url, "skipped", reason=str(error))


class _Crawl:
    def __init__(self, start: str, mirror: Mirror, site: Site, max_bytes: int) -> None:
        self.site = site
        self.queue = deque([start])
        self._seen = {start}
        self._mirror = mirror
        self._max_bytes = max_bytes

    def visit(self, url: str) -> Iterator[Outcome]:
        # A list is always fetched whole: its pages may have changed though it hasn't.
        is_list = is_llms_txt(url)
        response = self.site.get(url) if is_list else self.site.get(url, self._mirror.conditions)
        name = self._mirror.name_of(response.url)
        if response.status == NOT_MODIFIED:
            yield Outcome(response.url, "unchanged", name)
        elif (entries := sitemap_entries(response, self._max_bytes)) is not None:
            yield from self._follow(entries, response.url)
        else:
            markdown = as_markdown(response)
            try:
                change = self._mirror.write(response, markdown)
            except (NotADirectoryError, IsADirectoryError, FileExistsError) as error:
                raise WebError(f"something else is in the way of {name}") from error
            yield Outcome(response.url, change, name)
            if is_list:
                yield from self._follow(links_in(markdown), response.url)

    def _follow(self, links: list[str], base: str) -> Iterator[Outcome]:
        for link in links:
            try:
                url = parsed(urljoin(base, link)).url
            except (WebError, ValueError) as error:
                yield Outcome(link, "skipped", reason=str(error))
                continue
            if url not in self._seen:
                self._seen.add(url)
                self.queue.append(url)
