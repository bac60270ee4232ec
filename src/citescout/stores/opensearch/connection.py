"""Talks to OpenSearch: waits out what may pass, and never takes part of a reply for the whole."""

import json
import os
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any, Self
from urllib.parse import unquote

from citescout.config.address import Address
from citescout.config.endpoint import needing_extra
from citescout.core.errors import ServiceError, UsageError

with needing_extra("opensearch"):
    import opensearchpy
    from urllib3 import Timeout

Json = dict[str, Any]

READER_PATIENCE = 1.5
WRITER_PATIENCE = 120.0
"""Seconds of trying again. A writer's are enough for a node to restart."""
PASSING = (429, 502, 503, 504)

_TLS_FILES = ("ca_certs", "client_cert", "client_key")


class RefusedError(ServiceError):
    """The cluster understood, and said no."""

    def __init__(self, message: str, status: int, reason: str) -> None:
        super().__init__(message)
        self.status, self.reason = status, reason


class Cluster:
    """Safe to share between threads. Every failure is a `ServiceError`."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._patience, self._timeout = READER_PATIENCE, Timeout(connect=5, read=30)
        parts = address.parts
        user = unquote(parts.username or "") or os.environ.get("OPENSEARCH_USERNAME")
        self._password = unquote(parts.password or "") or os.environ.get("OPENSEARCH_PASSWORD", "")
        self._client = opensearchpy.OpenSearch(
            # The client logs its hosts, so the credentials are kept out of them.
            [{"host": parts.hostname, "port": address.port, "url_prefix": address.prefix}],
            http_auth=(user, self._password) if user else None,
            use_ssl=parts.scheme == "https",
            max_retries=0,  # its retries don't wait
            pool_maxsize=16,
            **_tls_files(),
        )

    def patient(self) -> Self:
        """The same connections, for a writer."""
        other = copy(self)
        other._patience, other._timeout = WRITER_PATIENCE, Timeout(connect=5, read=120)
        return other

    def attempts(self) -> Iterator[None]:
        """Yields at once, then after longer and longer pauses until patience runs out."""
        yield
        deadline, pause = time.monotonic() + self._patience, 0.1
        while time.monotonic() < deadline:
            time.sleep(pause * random.uniform(0.5, 1))
            yield
            pause = min(2 * pause, 5)

    def call(self, method: str, path: str, body: Json | bytes | None = None, **params: Any) -> Json:
        """Any request must be safe to repeat: a reply can be lost after the work is done."""
        headers = {"content-type": "application/x-ndjson"} if isinstance(body, bytes) else None
        for _ in self.attempts():
            try:
                reply = self._client.transport.perform_request(
                    method,
                    f"/{path}",
                    params | {"request_timeout": self._timeout},
                    body,
                    headers=headers,
                )
            except opensearchpy.SSLError as error:
                advice = "For a private authority, set OPENSEARCH_CA_CERTS."
                raise self.failure("has no trusted TLS", error.error, advice) from None
            except opensearchpy.ConnectionError as error:
                trouble = _cause(error)
            except opensearchpy.TransportError as error:
                trouble = reason_of(error.info) or f"HTTP {error.status_code}"
                if error.status_code not in PASSING and not _lacks_shards(error):
                    raise self._refusal(int(error.status_code), trouble) from None
            except opensearchpy.SerializationError:
                raise self._stranger() from None
            else:
                if not isinstance(reply, dict):
                    raise self._stranger()
                if not (trouble := _missing_from(reply)):
                    return reply
        raise self.unavailable(trouble)

    def search(self, index: str, body: Json, **params: str) -> Json:
        path = f"{index}/_search"
        return self.call("POST", path, body, allow_partial_search_results="false", **params)

    def count(self, index: str, query: Json) -> int:
        return int(self.search(index, _counting(query))["hits"]["total"]["value"])

    def counts(self, index: str, queries: Sequence[Json]) -> list[int]:
        lines = "".join(f"{{}}\n{json.dumps(_counting(query))}\n" for query in queries)
        replies = self.call("POST", f"{index}/_msearch", lines.encode())["responses"]
        return [reply["hits"]["total"]["value"] for reply in replies]

    def scan(self, index: str, body: Json, page: int = 2000) -> Iterator[Json]:
        """Every hit, a page at a time. The body's `sort` must tell any two apart."""
        after: Json = {}
        while True:
            hits = self.search(index, body | after | {"size": page})["hits"]["hits"]
            yield from hits
            if len(hits) < page:
                return
            after = {"search_after": hits[-1]["sort"]}

    def get(self, index: str, document_id: str, **params: str) -> Json | None:
        """A document as it is this instant, which a search may not see yet."""
        reply = self.call("GET", f"{index}/_doc/{document_id}", None, ignore=404, **params)
        if "error" in reply:
            raise self._refusal(404, reason_of(reply))
        if "found" not in reply:
            raise self._stranger()
        return reply if reply["found"] else None

    def refresh(self, index: str) -> None:
        """Let searches see what has been written."""
        self.call("POST", f"{index}/_refresh")

    def failure(self, what: str, cause: object, advice: str) -> ServiceError:
        cause = self.address.scrubbed(cause, self._password)
        return ServiceError(f"OpenSearch at {self.address} {what} ({cause}). {advice}")

    def unavailable(self, cause: str) -> ServiceError:
        return self.failure("is unavailable", cause, "Check the URL and the cluster's health.")

    def _stranger(self) -> ServiceError:
        return ServiceError(f"{self.address} doesn't reply as OpenSearch does. Check the URL.")

    def _refusal(self, status: int, reason: str) -> RefusedError:
        if status in (401, 403):
            advice = "Check OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, and that user's rights."
        elif status == 404:
            advice = "Check the URL, or fill it with `citescout index --docs DIR --index-url URL`."
        else:
            advice = "The cluster's log says more."
        reason = self.address.scrubbed(reason, self._password)
        return RefusedError(str(self.failure("refused", reason, advice)), status, reason)


def reason_of(reply: object) -> str:
    """The cluster's own words in a reply, or in one item of a bulk reply."""
    error = reply.get("error") if isinstance(reply, Mapping) else None
    if not isinstance(error, Mapping):
        return str(error or "")
    error = (error.get("root_cause") or [error])[0]
    return f"{error.get('type')}: {error.get('reason')}"


def _counting(query: Json) -> Json:
    return {"query": query, "size": 0, "track_total_hits": True}


def _missing_from(reply: Json) -> str:
    for part in reply.get("responses", ()):
        if trouble := reason_of(part) or _missing_from(part):
            return trouble
    if reply.get("timed_out"):
        return "it timed out"
    shards = reply.get("_shards", {})
    if "hits" in reply and shards["successful"] < shards["total"]:
        return f"{shards['successful']} of {shards['total']} shards answered"
    return ""


def _lacks_shards(error: opensearchpy.TransportError) -> bool:
    """A search across a restart fails with a 500, though it will work a moment later."""
    signs = ("missing shards", "no_shard_available", "illegal_index_shard_state", "node_closed")
    return any(sign in str(error.info) for sign in signs)


def _cause(error: opensearchpy.ConnectionError) -> str:
    if isinstance(error, opensearchpy.ConnectionTimeout):
        return "no reply in time"
    return str(getattr(error.info, "__cause__", None) or error.error)


def _tls_files() -> dict[str, Any]:
    files = {}
    for name in _TLS_FILES:
        if file := os.environ.get(variable := f"OPENSEARCH_{name.upper()}"):
            if not os.access(file, os.R_OK):
                raise UsageError(f"Can't read {file}. Check {variable}.")
            files[name] = file
    return files
