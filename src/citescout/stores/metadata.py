"""Keywords and descriptions for files and passages: searched and previewed, but never quoted.

They are user data, kept as JSON Lines apart from the index. Lines are only ever appended, and a
later one replaces an earlier one about the same thing.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from threading import Lock

from citescout.config.dirs import data_dir
from citescout.core.errors import CitescoutError
from citescout.core.passage import Passage
from citescout.documents.folder import Folder
from citescout.documents.folder.disk import digest_of
from citescout.stores.searchable import Notes

FORMAT = 1


@dataclass(frozen=True)
class Record:
    filename: str
    keywords: Sequence[str]
    description: str
    scope: str = "file"
    """`file` or `passage`."""
    digest: str = ""
    """Of the content described, for which alone it holds. An imported record has none."""
    model: str = ""

    @property
    def words(self) -> str:
        return " ".join([*self.keywords, self.description])


_Records = dict[tuple[str, str], Record]
"""One file's, by scope and digest."""


def passage_digest(passage: Passage) -> str:
    return digest_of(f"{passage.heading}\n{passage.text}".encode())


class Metadata:
    def __init__(self, folder: Folder) -> None:
        name = digest_of(json.dumps([str(root) for root in folder.roots]).encode())
        self.file = data_dir() / "metadata" / f"{name}.jsonl"
        self.damaged: list[int] = []
        """The numbers of the lines that can't be read."""
        self._records: dict[str, _Records] = {}
        self._versions: dict[str, str] = {}
        self._stamp: tuple[int, int] | None = None
        self._lock = Lock()

    def versions(self) -> Mapping[str, str]:
        """Read the file if it has changed. Each path's value changes when its records do."""
        stat = self.file.stat() if self.file.exists() else None
        stamp = stat and (stat.st_size, stat.st_mtime_ns)
        with self._lock:
            if stamp != self._stamp:
                self._load(self.file.read_bytes() if stat else b"")
                self._stamp = stamp
            return self._versions

    def notices(self) -> list[str]:
        lines = ", ".join(map(str, self.damaged[:5]))
        return [f"Can't read line {lines} of {self.file}. Mend or remove it."] if lines else []

    def find(self, path: str, scope: str, digest: str) -> Record | None:
        return self._records.get(path, {}).get((scope, digest))

    def notes(self, path: str, digest: str, passages: Sequence[Passage]) -> Notes | None:
        """What to index beside the passages of the file whose content has this digest."""
        if path not in self._records:
            return None
        whole = filter(None, [self.find(path, "file", digest), self.find(path, "file", "")])
        parts = {p.id: self.find(path, "passage", passage_digest(p)) for p in passages}
        return Notes(
            " ".join(record.words for record in whole),
            {passage_id: record.words for passage_id, record in parts.items() if record},
        )

    def description(self, passage: Passage, digest: str) -> str:
        keys = [("passage", passage_digest(passage)), ("file", digest), ("file", "")]
        records = filter(None, (self.find(passage.path, *key) for key in keys))
        return next((record.description for record in records if record.description), "")

    def append(self, records: Iterable[Record]) -> None:
        lines = "".join(f"{json.dumps({'format': FORMAT} | asdict(r))}\n" for r in records)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self._lock, self.file.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            torn = file.read(1) not in (b"", b"\n")  # by a crash; it must not spoil the next line
            file.write(b"\n" * torn + lines.encode())

    def _load(self, content: bytes) -> None:
        records: dict[str, _Records] = {}
        self.damaged = []
        for number, line in enumerate(content.splitlines(), 1):
            try:
                if line.strip():
                    record = self._parse(line)
                    records.setdefault(record.filename, {})[record.scope, record.digest] = record
            except (ValueError, TypeError, KeyError, AttributeError):
                self.damaged.append(number)
        self._records = records
        self._versions = {path: digest_of(repr(found).encode()) for path, found in records.items()}

    def _parse(self, line: bytes) -> Record:
        fields = json.loads(line)
        if (version := fields.pop("format")) > FORMAT:
            raise CitescoutError(
                f"{self.file} has format {version}, and this citescout reads up to {FORMAT}. "
                "Upgrade citescout."
            )
        record = Record(**fields)
        record.words.encode()  # raises unless it is all text
        return record
