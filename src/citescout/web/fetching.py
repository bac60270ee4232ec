"""One GET, bounded in size and time, with every redirect checked like the first URL."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urljoin

from urllib3 import BaseHTTPResponse, HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import ConnectTimeoutError, HTTPError
from urllib3.util import Url

from citescout.core.errors import WebError
from citescout.web.addresses import PORTS, addresses_of, parsed

AGENT = "citescout"
NOT_MODIFIED = 304
MOST_REDIRECTS = 5

_HEADERS = {
    "User-Agent": AGENT,
    "Accept": "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.1",
    "Accept-Encoding": "gzip",
}


@dataclass(frozen=True)
class Response:
    url: str
    """After any redirects."""
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Fetcher:
    allow_private: bool = False
    max_bytes: int = 5_000_000
    seconds: float = 30

    def get(
        self, url: str, prepare: Callable[[str], Mapping[str, str]] = lambda url: {}
    ) -> Response:
        """`prepare` sees each URL before it is requested, and gives extra headers or raises."""
        ends = time.monotonic() + self.seconds
        for _ in range(MOST_REDIRECTS + 1):
            target = parsed(url)
            try:
                with self._open(target, prepare(target.url), ends) as reply:
                    if location := reply.get_redirect_location():
                        url = urljoin(target.url, location)
                        continue
                    if reply.status >= 300 and reply.status != NOT_MODIFIED:
                        raise WebError(f"the server answered HTTP {reply.status}", reply.status)
                    body = self._read(reply, ends)
                    return Response(target.url, reply.status, reply.headers, body)
            except (HTTPError, OSError, ValueError) as error:
                cause = error.__cause__ or error
                raise WebError(f"the request failed ({cause!s:.200})") from error
        raise WebError(f"more than {MOST_REDIRECTS} redirects")

    @contextmanager
    def _open(self, url: Url, extra: Mapping[str, str], ends: float) -> Iterator[BaseHTTPResponse]:
        """Connects to an address that was checked: a second look-up might give another."""
        host, port = str(url.host), url.port or PORTS[str(url.scheme)]
        addresses = addresses_of(host, allow_private=self.allow_private)
        for untried, address in zip(range(len(addresses), 0, -1), addresses, strict=True):
            pool = (
                HTTPSConnectionPool(address, port, server_hostname=host.strip("[]"))
                if url.scheme == "https"
                else HTTPConnectionPool(address, port)
            )
            with pool:
                try:
                    reply = pool.urlopen(
                        "GET",
                        url.request_uri,
                        headers={**_HEADERS, **extra, "Host": str(url.netloc)},
                        timeout=self._left(ends) / min(untried, 2),
                        retries=False,
                        redirect=False,
                        preload_content=False,
                    )
                except ConnectTimeoutError:  # a refusal too; the next address may answer
                    if untried == 1:
                        raise
                    continue
                with reply:
                    yield reply
                return

    def _read(self, reply: BaseHTTPResponse, ends: float) -> bytes:
        body = bytearray()
        while chunk := reply.read1(65_536, decode_content=True):
            self._left(ends)
            body += chunk
            if len(body) > self.max_bytes:
                raise WebError(f"larger than {self.max_bytes:,} bytes")
        return bytes(body)

    def _left(self, ends: float) -> float:
        if (seconds := ends - time.monotonic()) <= 0:
            raise WebError(f"not finished after {self.seconds:g} s")
        return seconds
