"""Reads a BEIR folder: `corpus.jsonl`, `queries.jsonl` and `qrels/`."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import file_digest
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import quote

from citescout.config.dirs import cache_dir
from citescout.core.errors import UsageError
from citescout.documents.folder.held import patiently
from citescout.evaluation.sets.rows import Row, json_rows
from citescout.text.decoding import read_text

SPLITS = ("test", "dev", "train")


def is_beir(folder: Path) -> bool:
    return (folder / "queries.jsonl").is_file() and (folder / "corpus.jsonl").is_file()


def beir_rows(folder: Path) -> Iterator[Row]:
    """The queries that have a relevant document in the first split that exists."""
    relevant = _judgements(folder)
    for query in json_rows(folder / "queries.jsonl"):
        if gold := relevant.get(name := _id_of(query)):
            yield Row(
                query.origin, {"id": name, "question": query.fields.get("text"), "gold": gold}
            )


def unpack_corpus(folder: Path) -> Path:
    """A folder in the cache with a Markdown file for each document."""
    with (folder / "corpus.jsonl").open("rb") as source:
        unpacked = cache_dir() / "beir" / file_digest(source, "sha256").hexdigest()[:16]
    if not unpacked.is_dir():
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(dir=unpacked.parent))  # so that half a corpus never passes for whole
        for document in json_rows(folder / "corpus.jsonl"):
            title, text = document.fields.get("title"), document.fields.get("text", "")
            content = (f"# {title}\n\n" if title else "") + f"{text}\n"
            (draft / _file_name(_id_of(document))).write_bytes(content.encode(errors="replace"))
        patiently(lambda: draft.rename(unpacked))
    return unpacked


def _judgements(folder: Path) -> dict[str, list[dict[str, object]]]:
    candidates = (folder / "qrels" / f"{split}.tsv" for split in SPLITS)
    if (file := next(filter(Path.is_file, candidates), None)) is None:
        raise UsageError(f"{folder} has no qrels/test.tsv. Add the relevance judgements.")
    relevant = defaultdict(list)
    for number, line in enumerate(read_text(file, "Save it as TSV").split("\n"), 1):
        match line.strip().split("\t"):
            case [query, document, score] if score.removeprefix("-").isdecimal():
                if int(score) > 0:
                    relevant[query].append({"path": _file_name(document), "grade": int(score)})
            case _ if number > 1 and line.strip():
                raise UsageError(
                    f"{file}, line {number}: expected a query id, a document id and a whole "
                    "score, with tabs between. Correct it."
                )
    return relevant


def _id_of(row: Row) -> str:
    if "_id" not in row.fields:
        raise UsageError(f"{row.origin}: there is no _id. Add one.")
    return str(row.fields["_id"])


def _file_name(document_id: str) -> str:
    return quote(document_id, safe="").replace(".", "%2E") + ".md"  # a leading dot would hide it
