"""What an index URL says: the cluster, the index's name, and how to make it."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

from citescout.config.endpoint import Endpoint
from citescout.core.errors import UnreadableError

DEFAULT_NAME = "citescout"
_LEAST = {"shards": 1, "replicas": 0}


class Address(Endpoint):
    """`https://HOST:PORT/NAME?shards=N&replicas=N`. It stands in for a `Folder` on a replica."""

    has_files = False

    def __init__(self, url: str) -> None:
        super().__init__(url, "https", "http")
        try:
            self.port = self.parts.port or (443 if self.parts.scheme == "https" else 80)
        except ValueError:
            raise ValueError("a URL whose port is a number") from None
        self.prefix, _, name = self.parts.path.rstrip("/").rpartition("/")
        self.name = name or DEFAULT_NAME
        if not self.parts.hostname or not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,200}", self.name):
            raise ValueError("https://HOST:PORT/NAME, with a name of a-z, 0-9, `-`, `_` and `.`")
        self.settings: dict[str, int] = {}
        """For a new index; the cluster's defaults and templates decide the rest."""
        for option, value in parse_qsl(self.parts.query, keep_blank_values=True):
            if option not in _LEAST or not value.isdecimal() or int(value) < _LEAST[option]:
                raise ValueError("a URL with no options but shards=N and replicas=N")
            self.settings[f"number_of_{option}"] = int(value)

    def __str__(self) -> str:
        host = self.parts.netloc.rpartition("@")[2]
        return f"{self.parts.scheme}://{host}{self.prefix}/{self.name}"

    @property
    def passages(self) -> str:
        return f"{self.name}-passages"

    @property
    def files(self) -> str:
        return f"{self.name}-files"

    @property
    def words(self) -> str:
        return f"{self.name}-words"

    @property
    def identity(self) -> str:
        """In the form of `Folder.identity`, by which a thread remembers its docs."""
        return json.dumps([[str(self)], [], []])

    def locate(self, path: str) -> Path:
        raise UnreadableError(f"{path} is in {self}, not on this machine.")
