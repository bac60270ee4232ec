"""Makes tasks of a repository's history: given what a commit says, find the files it changed."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from citescout.config.settings import Settings
from citescout.core.progress import Progress
from citescout.documents.folder import Folder
from citescout.documents.folder.held import patiently
from citescout.evaluation.arms.catalogue import parse_arms
from citescout.evaluation.run import EvalPlan, evaluate
from citescout.evaluation.sets.git import Commit, Repository
from citescout.evaluation.sets.layout import QuestionSet
from citescout.evaluation.sets.question import Gold, Question
from citescout.evaluation.sets.scrubbing import scrub
from citescout.text.words import key_terms

FEWEST_TERMS = 3
LONGEST_MESSAGE = 2000


class TaskMaker:
    """Each task's documents are its commit's parent, written into a folder of `corpus`."""

    def __init__(self, repository: Repository, corpus: Path, *, most_files: int) -> None:
        self._repository = repository
        self._corpus = corpus
        self._most_files = most_files
        self.passed_over: Counter[str] = Counter()

    def make(self, revision: str, count: int, progress: Progress) -> list[Question]:
        tasks: list[Question] = []
        for commit in self._repository.commits(revision):
            if isinstance(task := self._task(commit), str):
                self.passed_over[task] += 1
                continue
            tasks.append(task)
            progress("Reading history", len(tasks), count)
            if len(tasks) == count:
                break
        return tasks

    def _task(self, commit: Commit) -> Question | str:
        """The task, or why the commit makes none."""
        changes = self._repository.changes(commit)
        existing = [path for path, status in changes.items() if status != "A"]
        if not existing:
            return "changed no existing file"
        if len(existing) > self._most_files:
            return f"changed more than {self._most_files} files"
        text = scrub(commit.message, existing, self._repository.patch(commit))[:LONGEST_MESSAGE]
        if len(key_terms(text)) < FEWEST_TERMS:
            return "said too little once names were removed"

        name = commit.parent[:12]
        if not (snapshot := self._corpus / name).exists():
            self._repository.export(commit.parent, snapshot)
        searchable = Folder([snapshot]).walk().files
        if not (gold := tuple(Gold(path) for path in existing if path in searchable)):
            return "changed only files that are not searched"
        return Question(commit.id[:12], text, gold, kind="localisation", snapshot=name)


def semantic_gaps(
    tasks: Sequence[Question], corpus: Path, settings: Settings, progress: Progress
) -> dict[str, float]:
    """For each task, by how much meaning beats keywords in average precision; 0 if it doesn't."""
    settings = replace(settings, docs=(corpus.absolute(),))
    with TemporaryDirectory() as scratch:
        plan = EvalPlan(parse_arms(["keyword", "vector"], settings), settings, folder=Path(scratch))
        run = evaluate(QuestionSet("candidates", tuple(tasks), corpus), plan, progress)
    lexical, semantic = run.arms["keyword"].records, run.arms["vector"].records
    return {
        task.id: max(0.0, semantic[task.id].scores["map"] - lexical[task.id].scores["map"])
        for task in tasks
    }


def widest(tasks: Sequence[Question], gaps: dict[str, float], count: int) -> list[Question]:
    """Up to `count` tasks that have a gap, in their own order, in which snapshots differ least."""
    chosen = set(sorted(filter(gaps.get, gaps), key=lambda name: -gaps[name])[:count])
    return [task for task in tasks if task.id in chosen]


def remove_unused(corpus: Path, tasks: Sequence[Question]) -> None:
    for snapshot in set(corpus.glob("*")) - {corpus / task.snapshot for task in tasks}:
        patiently(partial(shutil.rmtree, snapshot))
    if not tasks and corpus.exists():
        corpus.rmdir()  # so that the same command can be tried again
