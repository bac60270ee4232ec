"""The folder that `add` writes into, with its record of which files it may replace."""

import json
import re
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from citescout.core.errors import CitescoutError, WebError
from citescout.documents.web_pages import with_source, write_whole
from citescout.web.addresses import parsed
from citescout.web.fetching import Response

RECORD = ".citescout-add.json"
FORMAT = 1

Change = Literal["added", "updated", "unchanged"]

_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")  # not file names on Windows
_DEEPEST = 8


@dataclass(frozen=True)
class _Written:
    url: str
    digest: str
    etag: str
    last_modified: str


class Mirror:
    """A file's name is always worked out from its URL, so an edited record can't redirect it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._written = _read_record(self._folder / RECORD)

    def conditions(self, url: str) -> dict[str, str]:
        """Headers that let the server say "not modified", if our copy is still intact."""
        name = self.name_of(url)
        if not self._is_ours(name):
            return {}
        known = self._written[name]
        headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        return {header: value for header, value in headers.items() if value}

    def write(self, response: Response, markdown: str) -> Change:
        name = self.name_of(response.url)
        file = self._folder / name
        content = with_source(markdown, response.url).encode(errors="replace")
        if file.resolve() != file:
            raise WebError(f"{name} would be written through a symbolic link")
        change: Change = "added"
        if file.exists():
            change = "unchanged" if self._digest(name) == _digest(content) else "updated"
        if change == "updated" and not self._is_ours(name):
            raise WebError(f"{name} was written or edited by someone else; move it away first")
        if change != "unchanged":
            write_whole(file, content)
        etag, modified = (response.headers.get(key, "") for key in ("ETag", "Last-Modified"))
        self._written[name] = _Written(response.url, _digest(content), etag, modified)
        files = {name: asdict(written) for name, written in sorted(self._written.items())}
        record = json.dumps({"format": FORMAT, "files": files}, indent=1)
        write_whole(self._folder / RECORD, record.encode())
        return change

    def name_of(self, url: str) -> str:
        """`host/path.md`, with a digest of the URL added where another URL has that name."""
        parts = parsed(url)
        *folders, last = unquote(str(parts.path)).lower().split("/")
        last = re.sub(r"(?:\.(?:html?|mdx?|txt))+$", "", last) or "index"
        steps = [str(parts.netloc), *filter(None, folders[:_DEEPEST]), last]
        stem = "/".join(map(_harmless, steps))
        plain, distinct = f"{stem}.md", f"{stem}-{_digest(url.encode())[:8]}.md"
        is_taken = plain in self._written and self._written[plain].url != url
        return distinct if is_taken or parts.query else plain

    def _is_ours(self, name: str) -> bool:
        return name in self._written and self._written[name].digest == self._digest(name)

    def _digest(self, name: str) -> str | None:
        file = self._folder / name
        return _digest(file.read_bytes()) if file.is_file() else None


def _harmless(step: str) -> str:
    step = re.sub(r"[^\w.-]+", "-", step)[:50].strip(".-") or "_"
    return f"_{step}" if _DEVICES.match(step) else step


def _digest(content: bytes) -> str:
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git may change the line ends


def _read_record(file: Path) -> dict[str, _Written]:
    if not file.exists():
        return {}
    try:
        record = json.loads(file.read_bytes())
        if record["format"] > FORMAT:
            raise CitescoutError(f"{file} was written by a newer citescout. Upgrade citescout.")
        return {name: _Written(**fields) for name, fields in record["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CitescoutError(f"{file} is damaged. Restore or delete it.") from error
