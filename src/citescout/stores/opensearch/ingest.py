"""One pass of copying a folder into the cluster, which can be cut off at any point and run again.

Each batch goes in four steps: note its editions in the journal, write the new passages, write the
files' records, and delete the journal's editions that no record names. The next pass begins with
that last step, so nothing is left over from a batch that stopped half-way.
"""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from citescout.core.errors import UnavailableError, UnreadableError, UsageError
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.documents import formats
from citescout.documents.cache import parse
from citescout.documents.folder import Folder
from citescout.documents.folder.disk import digest_of
from citescout.documents.formats.kinds import NO_DOCUMENT
from citescout.documents.patterns import fold
from citescout.documents.structure.packing import pack
from citescout.documents.structure.splitting import split
from citescout.stores.metadata import Metadata
from citescout.stores.opensearch import layout
from citescout.stores.opensearch.bulk import Action, send, send_all
from citescout.stores.opensearch.connection import Json
from citescout.stores.opensearch.layout import Record, file_id, having, passage_id
from citescout.stores.opensearch.state import Lease
from citescout.stores.opensearch.vocabulary import VocabularyWriter

BATCH = 2000
"""Files and passages together: the most work that an interruption loses."""


@dataclass(frozen=True)
class _Change:
    path: str
    old: Record | None
    new: Record | None
    passages: Sequence[Json] = ()
    document: str = ""
    """Empty if the text is to stay as it is, or there is none."""

    def refused(self, reason: str) -> "_Change":
        return _Change(self.path, self.old, Record(self.path, refused=f"OpenSearch: {reason}"))

    def action(self) -> Action:
        if self.new is None:
            return Action("delete", file_id(self.path))
        if self.new.edition and not self.document:
            return Action("update", file_id(self.path), {"doc": self.new.encode()})
        return Action("index", file_id(self.path), self.new.encode() | {"document": self.document})


def identity_of(folder: Folder) -> str:
    return digest_of(folder.identity.encode())


class Ingest:
    """`thorough` writes every file again, and deletes whatever else the index holds."""

    def __init__(self, lease: Lease, folder: Folder, metadata: Metadata, *, thorough: bool) -> None:
        self._lease, self._cluster, self._address = lease, lease.cluster, lease.cluster.address
        self._folder, self._metadata, self._thorough = folder, metadata, thorough
        self._vocabulary = VocabularyWriter(lease.cluster)
        self._noted = metadata.versions()
        self._began = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.listing = folder.walk()
        self.tally = Counter[str]()
        """Of the files `added`, `changed` and `removed`."""

    def run(self, progress: Progress) -> None:
        if not self.listing.files:  # such as a drive that isn't mounted
            raise UsageError(
                f"There are no readable documents in {self._folder}, so {self._address} was left "
                "as it is. Choose a folder that has some."
            )
        self._sweep(self._lease.state.journal)
        pending = self._pending()
        self._folder.settle(self.listing, (p for p in pending if p in self.listing.files))
        batch, size = list[_Change](), 0
        for done, (path, old) in enumerate(pending.items(), 1):
            change = self._examine(path, old)
            if change.new != old or change.document:
                batch.append(change)
                size += 1 + len(change.passages)
            if size >= BATCH or (batch and done == len(pending)):
                self._write(batch)
                batch, size = [], 0
            progress("Indexing", done, len(pending))
        self._finish()

    def _pending(self) -> dict[str, Record | None]:
        """The paths to look at, each with its record. Those that are gone come last."""
        files, skipped = self.listing.files, self.listing.skipped
        pending: dict[str, Record | None] = dict.fromkeys(sorted([*files, *skipped]))
        gone, known = {}, 0
        for record in layout.records(self._cluster, having("path")):
            known += 1
            if (path := record.path) not in pending:
                gone[path] = record
            elif self._thorough or record != self._stamped(record):
                pending[path] = record
            else:
                del pending[path]
        if 2 * len(gone) > known and self._lease.state.folder != identity_of(self._folder):
            raise UsageError(
                f"{self._address} holds other documents, and {len(gone):,} of its {known:,} files "
                f"are not in {self._folder}. Check --docs, or give the index another name."
            )
        return pending | gone

    def _stamped(self, record: Record) -> Record:
        """The record as it would be now, were the file's content the same."""
        if (path := record.path) in self.listing.skipped:
            return Record(path, refused=self.listing.skipped[path])
        stamp = f"{self.listing.files[path]} {self._reading(path)}"
        return replace(record, stamp=stamp, noted=self._noted.get(path, ""))

    def _reading(self, path: str) -> str:
        """Changes when the same bytes must be read again, as by a newer reader."""
        return f"{formats.VERSION}{' with secrets' * self._folder.allows_secret(path)}"

    def _examine(self, path: str, old: Record | None) -> _Change:
        if path not in self.listing.files and path not in self.listing.skipped:
            return _Change(path, old, None)
        if (record := self._stamped(Record(path))).refused:
            return _Change(path, old, record)
        try:
            digest = digest_of(content := self._folder.read(path))
            edition = file_id(f"{path}\0{digest}\0{record.noted}\0{self._reading(path)}")[:24]
            if old and old.edition == edition and not self._thorough:
                return _Change(path, old, self._stamped(old))
            document = parse(self._folder, path, content)
        except UnavailableError as error:
            return _Change(path, old, Record(path, refused=str(error)))
        except UnreadableError as error:
            return _Change(path, old, replace(record, refused=str(error)))
        sources = list(self._sources(split(document), path, digest, edition))
        record = replace(record, edition=edition, passages=len(sources), remark=document.remark)
        return _Change(path, old, record, sources, b64encode(pack(document)).decode())

    def _sources(
        self, passages: Sequence[Passage], path: str, digest: str, edition: str
    ) -> Iterator[Json]:
        notes = self._metadata.notes(path, digest, passages)
        shared = {"path": path, "folded_path": fold(path), "edition": edition}
        for number, passage in enumerate(passages):
            source: Json = shared | {"writer": self._lease.token}
            source |= {"number": number, "id": passage.id, "first_line": passage.first_line}
            source |= {"heading": passage.heading, "place": passage.place, "text": passage.text}
            if notes:
                source |= {"file_note": notes.file, "note": notes.passages.get(passage.id, "")}
                source["description"] = self._metadata.description(passage, digest)
            yield source

    def _write(self, batch: list[_Change]) -> None:
        records = (record for change in batch for record in (change.old, change.new) if record)
        journal = list(dict.fromkeys((r.path, r.edition, r.passages) for r in records if r.edition))
        self._lease.save(
            journal=journal,
            unfinished=True,
            changed_by=self._lease.token,
            as_of=self._lease.state.as_of or self._began,
            folder=self._lease.state.folder or identity_of(self._folder),
        )
        sources = [layout.with_words(source) for change in batch for source in change.passages]
        self._vocabulary.add({word for source in sources for word in source[layout.WORDS].split()})
        actions = (Action("index", passage_id(s["edition"], s["number"]), s) for s in sources)
        rejected = send(self._cluster, self._address.passages, actions)
        reasons = {name.partition("-")[0]: reason for name, reason in rejected.items()}
        batch = [
            c.refused(reasons[c.new.edition]) if c.new and c.new.edition in reasons else c
            for c in batch
        ]
        if replaces := any(change.old for change in batch):
            self._cluster.refresh(self._address.passages)  # or readers would see neither edition
        self._lease.save()  # the passages may have taken long enough for another writer to begin
        reasons = send(self._cluster, self._address.files, (change.action() for change in batch))
        refused = {c.path: c.refused(why) for c in batch if (why := reasons.get(file_id(c.path)))}
        send_all(self._cluster, self._address.files, (c.action() for c in refused.values()))
        if replaces or rejected or refused:
            self._sweep(journal)
        for change in (refused.get(change.path, change) for change in batch):
            old, new = (record.edition if record else "" for record in (change.old, change.new))
            if old != new:
                self.tally["changed" if old and new else "added" if new else "removed"] += 1

    def _sweep(self, journal: Sequence[tuple[str, str, int]]) -> None:
        self._cluster.refresh(self._address.files)
        kept = layout.records_of(self._cluster, {path for path, _, _ in journal})
        actions = (
            Action("delete", passage_id(edition, number))
            for path, edition, passages in journal
            if path not in kept or kept[path].edition != edition
            for number in range(passages)
        )
        send_all(self._cluster, self._address.passages, actions)

    def _finish(self) -> None:
        cluster, address = self._cluster, self._address
        cluster.refresh(address.passages)
        if self._thorough:
            others = {"bool": {"must_not": {"term": {"writer": self._lease.token}}}}
            body = {"query": others, "_source": False, "sort": ["edition", "number"]}
            strays = (Action("delete", hit["_id"]) for hit in cluster.scan(address.passages, body))
            send_all(cluster, address.passages, strays)
            cluster.refresh(address.passages)
        cluster.refresh(f"{address.files},{address.words}")
        skipped = layout.records(cluster, having("refused"))
        self._lease.save(
            journal=(),
            unfinished=False,
            as_of=self._began,
            folder=identity_of(self._folder),
            skipped=sum(record.refused not in NO_DOCUMENT for record in skipped),
        )
