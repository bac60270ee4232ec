"""A set on disk: `questions.jsonl` or `questions.csv`, `corpus/`, and optionally `set.json`."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from citescout.core.errors import UnreadableError, UsageError
from citescout.documents.cache import parse
from citescout.documents.folder import Folder
from citescout.documents.folder.held import patiently
from citescout.evaluation.sets.beir import beir_rows, is_beir, unpack_corpus
from citescout.evaluation.sets.parsing import parse_questions
from citescout.evaluation.sets.question import Question
from citescout.evaluation.sets.rows import line_rows, read_rows
from citescout.evaluation.storage import read_versioned, write_versioned

VERSION = 1
ABOUT, CORPUS, QUESTIONS = "set.json", "corpus", "questions.jsonl"


@dataclass(frozen=True)
class QuestionSet:
    name: str
    questions: tuple[Question, ...]
    corpus: Path | None
    """`None` if the set leaves it to `--docs`."""
    labels: str = ""
    """Who or what chose the gold, such as `model-labelled`."""
    description: str = ""


def read_set(source: Path, *, needs_gold: bool = True) -> QuestionSet:
    """From a set's folder, a BEIR folder, or a file of questions."""
    source = source.expanduser()
    if not source.exists():
        raise UsageError(f"There is no set at {source}. Name one, or make one with `eval make`.")
    folder = source if source.is_dir() else source.parent
    about = read_versioned(folder / ABOUT, VERSION) if (folder / ABOUT).is_file() else {}
    corpus: Path | None
    if is_beir(source):
        questions, corpus = parse_questions(beir_rows(source)), unpack_corpus(source)
    else:
        file = _file_in(source) if source.is_dir() else source
        is_list = not needs_gold and file.suffix.lower() == ".txt"
        rows = line_rows(file) if is_list else read_rows(file)
        questions = parse_questions(rows, needs_gold=needs_gold)
        corpus = folder / CORPUS if (folder / CORPUS).is_dir() else None
    if not questions:
        raise UsageError(f"{source} has no questions. Add some.")
    labels, description = str(about.get("labels", "")), str(about.get("description", ""))
    return QuestionSet(source.resolve().name, questions, corpus, labels, description)


def write_set(
    folder: Path,
    questions: Iterable[Question],
    *,
    labels: str,
    description: str = "",
    docs: Folder | None = None,
) -> None:
    """Write a set that `read_set` reads. `docs` are copied in, so that gold lines stay true."""
    if (folder / QUESTIONS).exists():
        raise UsageError(f"{folder} already holds a set. Choose another folder, or remove it.")
    folder.mkdir(parents=True, exist_ok=True)
    if docs is not None:
        copy_documents(docs, folder / CORPUS)
    write_versioned(folder / ABOUT, VERSION, {"labels": labels, "description": description})
    rows = (json.dumps(question.to_row(), ensure_ascii=False) + "\n" for question in questions)
    (folder / QUESTIONS).write_bytes("".join(rows).encode(errors="replace"))


def require_vacant(folder: Path) -> None:
    """For those who are about to spend time or money on a set to put there."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Choose another place for the set.")


def copy_documents(docs: Folder, target: Path) -> None:
    """A copy that is already right is left alone, so an index needn't redo it."""
    for path in docs.walk().files:
        try:
            content = docs.read(path)
            if (copy := target / path).is_file() and copy.read_bytes() == content:
                continue
            parse(docs, path, content)  # which refuses a secret
        except UnreadableError:  # no search could read it either
            patiently(partial((target / path).unlink, missing_ok=True))
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)


def _file_in(folder: Path) -> Path:
    names = (QUESTIONS, "questions.csv", "questions.tsv")
    found = sorted(file for file in folder.iterdir() if file.name.lower() in names)
    if len(found) > 1:
        raise UsageError(f"{folder} has {found[0].name} and {found[1].name}. Name the one to use.")
    if not found:
        raise UsageError(f"{folder} has no {QUESTIONS} or questions.csv. Name a set's folder.")
    return found[0]
