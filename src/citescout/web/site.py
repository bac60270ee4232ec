"""Fetches from one site as a guest should: only there, and only as its robots.txt allows."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from urllib.parse import urljoin

from protego import Protego

from citescout.core.errors import WebError
from citescout.web.addresses import parsed
from citescout.web.fetching import AGENT, Fetcher, Response


class OutOfTimeError(WebError):
    """The time for the whole site is spent."""


class Site:
    def __init__(self, url: str, fetcher: Fetcher, seconds: float) -> None:
        self._name = _site_of(url)
        self._fetcher = fetcher
        self._seconds = seconds
        self._ends = time.monotonic() + seconds
        self._last_request = time.monotonic()
        self._robots: dict[str, Protego] = {}

    def holds(self, url: str) -> bool:
        return _site_of(url) == self._name

    def get(self, url: str, headers: Callable[[str], Mapping[str, str]] = lambda _: {}) -> Response:
        def prepare(hop: str) -> Mapping[str, str]:
            self._stay(hop)
            rules = self._rules(hop)
            if not rules.can_fetch(hop, AGENT):
                raise WebError("robots.txt forbids it")
            self._pause(rules.crawl_delay(AGENT) or 0)
            return headers(hop)

        return self._hurried().get(url, prepare)

    def _stay(self, url: str) -> Mapping[str, str]:
        if not self.holds(url):
            raise WebError(f"it leads to another site, {url}")
        return {}

    def _rules(self, url: str) -> Protego:
        """As RFC 9309 has it: a missing robots.txt allows all, and an unreachable one nothing."""
        location = urljoin(url, "/robots.txt")
        if location not in self._robots:
            try:
                # It may be served from another host, and is small whatever the limit on pages.
                body = replace(self._hurried(), max_bytes=1_000_000).get(location).body
            except WebError as error:
                if error.status is None:
                    raise
                if error.status >= 500 or error.status == 429:
                    raise WebError(f"robots.txt can't be read: {error}") from error
                body = b""
            self._robots[location] = Protego.parse(body.decode("utf-8-sig", errors="replace"))
        return self._robots[location]

    def _pause(self, delay: float) -> None:
        wait = max(0.0, self._last_request + delay - time.monotonic())
        self._left(after=wait)
        time.sleep(wait)
        self._last_request = time.monotonic()

    def _hurried(self) -> Fetcher:
        return replace(self._fetcher, seconds=min(self._fetcher.seconds, self._left()))

    def _left(self, after: float = 0) -> float:
        if (seconds := self._ends - time.monotonic() - after) <= 0:
            raise OutOfTimeError(f"the limit of {self._seconds:g} s was reached")
        return seconds


def _site_of(url: str) -> str:
    return str(parsed(url).netloc).removeprefix("www.")
