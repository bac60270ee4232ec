"""The documents that a set's questions are put to: one folder, or a snapshot for each."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from citescout.config.dirs import cache_dir
from citescout.config.settings import Settings
from citescout.core.errors import UnreadableError, UsageError
from citescout.documents.folder import Folder
from citescout.documents.folder.held import patiently
from citescout.evaluation.sets.layout import copy_documents
from citescout.evaluation.sets.parsing import refuse
from citescout.evaluation.sets.question import Gold, Question
from citescout.evaluation.storage import fingerprint
from citescout.library import Library, open_folder


class Corpora:
    """Checks on construction that all gold exists, since a typo would pass for a failed search."""

    def __init__(self, settings: Settings, questions: Sequence[Question]) -> None:
        self._settings = settings
        self._questions: dict[str, list[Question]] = defaultdict(list)
        for question in questions:
            self._questions[question.snapshot].append(question)
        self._libraries = {name: self._open(name) for name in self._questions}
        self.digests: dict[str, str] = {}
        """Of the names and contents of each snapshot's files; `""` is the corpus itself."""
        problems = []
        for name, library in self._libraries.items():
            paths = dict.fromkeys(sorted(library.folder.walk().files))
            self.digests[name] = fingerprint([(p, _digest(library.folder, p)) for p in paths])
            problems += [
                f"{question.origin or question.id}: {problem}"
                for question in self._questions[name]
                for gold in question.gold
                if (problem := _problem(gold, library, paths))
            ]
        refuse(problems)

    @property
    def digest(self) -> str:
        return self.digests.get("") or fingerprint(self.digests)

    def __iter__(self) -> Iterator[tuple[Library, list[Question]]]:
        """Each corpus with its questions. A library is good only until the next is asked for.

        Snapshots differ by a few files, so they take turns in one folder with one index, where
        an index for each would embed the same text again and again.
        """
        stage = cache_dir() / "snapshots" / fingerprint(self._settings.docs)
        for name, questions in self._questions.items():
            if not name:
                yield self._libraries[name], questions
                continue
            stage.mkdir(parents=True, exist_ok=True)
            with FileLock(stage.with_suffix(".lock")):
                _mirror(self._libraries[name].folder, stage)
                yield open_folder(replace(self._settings, docs=(stage,))), questions

    def _open(self, snapshot: str) -> Library:
        docs = tuple(root / snapshot for root in self._settings.docs)
        return open_folder(replace(self._settings, docs=docs))


def _digest(folder: Folder, path: str) -> str:
    try:
        return sha256(folder.read(path)).hexdigest()
    except UnreadableError as reason:
        return str(reason)


def _problem(gold: Gold, library: Library, paths: dict[str, None]) -> str:
    if gold.path not in paths:
        name = gold.path.rpartition("/")[2]
        namesakes = [path for path in paths if path.rpartition("/")[2] == name]
        near = namesakes or get_close_matches(gold.path, list(paths)[:2000], 1, 0.8)
        hint = f"Did you mean {near[0]}?" if near else "Give a path relative to the corpus."
        return f"the gold file {gold.path} is not among the documents. {hint}"
    try:
        if gold.lines and not library.reader.lines(gold.path, *gold.lines).text.strip():
            return f"the gold lines {gold} are blank. Correct them."
    except UsageError as error:
        return str(error)
    return ""


def _mirror(source: Folder, target: Path) -> None:
    wanted = {target / path for path in source.walk().files}
    # Removal comes first, since a file of one snapshot may be a folder in the next.
    for parent, _, names in os.walk(target, topdown=False):
        for file in {Path(parent, name) for name in names} - wanted:
            patiently(file.unlink)
        if Path(parent) != target and not any(Path(parent).iterdir()):
            Path(parent).rmdir()
    copy_documents(source, target)
