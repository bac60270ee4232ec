"""What is kept in the cluster: an index each of passages, of files' records, and of words.

A passage counts only while its `edition` is that of its file's record, so writing the record
switches readers from all the old passages to all the new.
"""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, fields
from hashlib import sha1
from typing import Self

from citescout.core.errors import ServiceError
from citescout.core.passage import Passage
from citescout.stores.opensearch.connection import Cluster, Json, RefusedError
from citescout.stores.searchable import Notes, searchable
from citescout.text.words import analyzer

LAYOUT = 2
"""Raised whenever the mappings, the state or the way that text becomes words changes."""

WORDS, VECTOR = "words", "vector"

_KEY = {"type": "keyword"}
_SHOWN = {"type": "keyword", "index": False}
_PASSAGES = {
    "_source": {"excludes": [WORDS]},  # which can be made again from the rest
    "properties": {
        **dict.fromkeys(("id", "path", "folded_path", "edition", "writer"), _KEY),
        "number": {"type": "integer"},
        "embedded": {"type": "boolean"},
        # Text is cut into words here, so that both stores agree on what a word is.
        WORDS: {"type": "text", "analyzer": "whitespace"},
    },
}
_VOCABULARY = {"properties": {"roots": _KEY}}
_FILES = {
    "properties": {
        "path": _KEY,
        **dict.fromkeys(("stamp", "edition", "noted", "refused", "remark"), _SHOWN),
        "passages": {"type": "integer"},
    }
}


@dataclass(frozen=True)
class Record:
    """What is known of one file. Its text is stored beside this, as `document`."""

    path: str
    stamp: str = ""
    """Empty if the file is to be tried again whether or not it changes."""
    edition: str = ""
    """Names the file with all that its passages were made from. Empty if it was refused."""
    passages: int = 0
    noted: str = ""
    """The version of its metadata."""
    refused: str = ""
    remark: str = ""

    @classmethod
    def of(cls, hit: Json) -> Self:
        return cls(**{name: values[0] for name, values in hit["fields"].items()})

    def encode(self) -> Json:
        return {name: value for name, value in asdict(self).items() if value != ""}


# Doc values are read without unpacking the text that is stored with them.
_RECORDS = {"_source": False, "docvalue_fields": [field.name for field in fields(Record)]}


def having(field: str) -> Json:
    return {"exists": {"field": field}}


def records(cluster: Cluster, query: Json) -> Iterator[Record]:
    body = _RECORDS | {"query": query, "sort": ["path"]}
    return map(Record.of, cluster.scan(cluster.address.files, body))


def records_of(cluster: Cluster, paths: Collection[str]) -> dict[str, Record]:
    found = records(cluster, {"ids": {"values": list(map(file_id, paths))}}) if paths else ()
    return {record.path: record for record in found}


def file_id(path: str) -> str:
    """A path can be longer than an id may be."""
    return sha1(path.encode(errors="surrogatepass"), usedforsecurity=False).hexdigest()


def passage_id(edition: str, number: int) -> str:
    """The same at every attempt, so that writing twice makes no duplicate."""
    return f"{edition}-{number}"


def passage_of(source: Json) -> Passage:
    first, text = source["first_line"], source["text"]
    last = first + text.count("\n")
    return Passage(source["path"], first, last, source["heading"], text, source["place"])


def with_words(source: Json) -> Json:
    """A passage's stored fields, with the words by which it is found."""
    passage = passage_of(source)
    notes = Notes(source.get("file_note", ""), {passage.id: source.get("note", "")})
    return source | {WORDS: " ".join(analyzer().analyze(next(searchable([passage], notes))))}


def create_indexes(cluster: Cluster) -> bool:
    """Make those that are missing, and check the others. Returns whether k-NN can be used."""
    address = cluster.address
    settings = address.settings | {"codec": "best_compression"}
    try:
        # Asking is the one test for the plug-in that needs no rights over the whole cluster.
        meta = _create(cluster, address.passages, settings | {"knn": True}, _PASSAGES)
    except RefusedError as error:
        if "unknown setting [index.knn]" not in error.reason:
            raise
        meta = _create(cluster, address.passages, settings, _PASSAGES)
    _create(cluster, address.files, settings, _FILES)
    _create(cluster, address.words, settings | {"number_of_shards": 1}, _VOCABULARY)
    return bool(meta["knn"])


def check_layout(cluster: Cluster, layout: object) -> None:
    if layout is None:
        raise ServiceError(f"{cluster.address} is not citescout's index. Choose another name.")
    if layout != LAYOUT:
        raise ServiceError(
            f"The index at {cluster.address} has layout {layout}, and this citescout uses "
            f"{LAYOUT}. Use the citescout that made it, or index again under another name."
        )


def _create(cluster: Cluster, index: str, settings: Json, mappings: Json) -> Json:
    if index not in (found := cluster.call("GET", f"{index}/_mapping", ignore=404)):
        meta = {"citescout_layout": LAYOUT, "knn": "knn" in settings}
        body = {"settings": settings, "mappings": mappings | {"dynamic": False, "_meta": meta}}
        try:
            cluster.call("PUT", index, body)
        except RefusedError as error:
            if "resource_already_exists" not in error.reason:  # else another writer was quicker
                raise
        found = cluster.call("GET", f"{index}/_mapping")
    stored: Json = found.get(index, {}).get("mappings", {}).get("_meta", {})
    check_layout(cluster, stored.get("citescout_layout"))
    return stored
