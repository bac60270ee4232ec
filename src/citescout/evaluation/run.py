"""Puts every question to every arm, side by side, skipping what an earlier run has done."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, fields, replace
from functools import cache, partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from citescout.config.dirs import data_dir
from citescout.config.settings import Settings
from citescout.core.errors import CitescoutError, EncoderError
from citescout.core.progress import Progress, unwatched
from citescout.evaluation.arms.catalogue import Arm, Strategy
from citescout.evaluation.arms.outcome import ArmResult
from citescout.evaluation.corpora import Corpora
from citescout.evaluation.records import Journal, Record, Step
from citescout.evaluation.scoring import Scorer, gold_ranks
from citescout.evaluation.sets.layout import QuestionSet
from citescout.evaluation.sets.question import Question
from citescout.evaluation.storage import fingerprint
from citescout.evaluation.tracking import Tracker, Untracked
from citescout.library import EMBED_WHEN_INDEXING, Library
from citescout.stores.notices import warnings_of

if TYPE_CHECKING:
    from citescout.evaluation.judge import AnswerJudge

_SEARCH_SETTINGS = ("ranking", "embeddings", "reranker", "paths")
_WITHOUT_EFFECT = (
    "docs",
    "index_dir",
    "model",
    "tokens_per_minute",
    "timeout",
    "background_embedding",
)


@dataclass(frozen=True)
class EvalPlan:
    arms: Sequence[Arm]
    settings: Settings
    """`docs` is the corpus, and `evidence_chars` the budget that every arm is scored within."""
    depth: int = 30
    """How many passages an arm that only searches returns."""
    judge: str | None = None
    jobs: int = 4
    embed: bool = False
    """Whether to compute vectors however many there are."""
    folder: Path | None = None
    """Where records are kept, in place of the user's data folder."""
    fresh: bool = False


@dataclass(frozen=True)
class ArmRun:
    arm: Arm
    conditions: dict[str, Any]
    records: dict[str, Record] = field(default_factory=dict)
    """By the question's id."""
    resumed: set[str] = field(default_factory=set)
    handicaps: set[str] = field(default_factory=set)
    """What its ranking had to do without."""


@dataclass(frozen=True)
class EvalRun:
    questions: QuestionSet
    plan: EvalPlan
    corpus_hash: str
    folder: Path
    arms: dict[str, ArmRun] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def evaluate(
    questions: QuestionSet,
    plan: EvalPlan,
    progress: Progress = unwatched,
    tracker: Tracker | None = None,
) -> EvalRun:
    """Raises `CitescoutError` for what would spoil every question, such as a wrong key."""
    corpora = Corpora(plan.settings, questions.questions)
    folder = plan.folder or data_dir() / "evaluations" / questions.name
    run = EvalRun(questions, plan, corpora.digest, folder)
    runner = _ArmRunner(run, progress, tracker or Untracked())
    for library, asked in corpora:
        runner.run_on(library, asked, corpora.digests[asked[0].snapshot])
    return run


@dataclass(frozen=True)
class _PreparedArm:
    """An arm, set up for one corpus."""

    run: ArmRun
    strategy: Strategy
    journal: Journal
    library: Library
    judge: "AnswerJudge | None"
    circumstances: object


class _ArmRunner:
    def __init__(self, run: EvalRun, progress: Progress, tracker: Tracker) -> None:
        self._run, self._plan = run, run.plan
        self._progress = progress
        self._tracker = tracker
        self._journals: dict[str, Journal] = {}

    def run_on(self, library: Library, questions: Sequence[Question], digest: str) -> None:
        # Whatever can be refused is refused before any arm has spent anything.
        strategies = [arm.start(library, self._plan.depth) for arm in self._plan.arms]
        judge = self._judge(library)
        report = library.index.refresh(self._progress, insist=True)
        self._run.warnings.extend(w for w in warnings_of(report) if w not in self._run.warnings)
        prepared_arms = []
        for arm, strategy in zip(self._plan.arms, strategies, strict=True):
            handicaps = self._warm_up(arm, library)
            run, journal = self._register(arm, strategy)
            run.handicaps.update(handicaps)
            graded_by = judge if arm.answers else None
            prepared_arms.append(
                _PreparedArm(run, strategy, journal, library, graded_by, (digest, len(handicaps)))
            )
        for prepared in prepared_arms:
            self._put_all(prepared, list(filter(prepared.run.arm.takes, questions)))

    def _judge(self, library: Library) -> "AnswerJudge | None":
        if self._plan.judge is None:
            return None
        from citescout.evaluation.judge import AnswerJudge  # LangChain, which most runs do without
        from citescout.graphs.factory import create_dependencies

        # The limits on a question are part of what is being tested, and don't bind the judge.
        free = replace(self._plan.settings, max_tokens=None, max_cost=None, deadline=None)
        return AnswerJudge(create_dependencies(library, free.updated({"model": self._plan.judge})))

    def _warm_up(self, arm: Arm, library: Library) -> tuple[str, ...]:
        """Loads what the arm's ranking needs, so that no question's time includes it."""
        library = library.ranked_by(arm.settings.ranking)
        library.refresh(self._progress)
        handicaps = library.embed(self._progress, None if self._plan.embed else EMBED_WHEN_INDEXING)
        if arm.settings.ranking == "vector":
            try:
                library.search(["probe"], 1)
            except EncoderError as error:
                raise EncoderError(f"The arm {arm.name} can't run. {error}") from error
        return handicaps

    def _register(self, arm: Arm, strategy: Strategy) -> tuple[ArmRun, Journal]:
        if arm.name not in self._journals:
            conditions = _conditions(arm, strategy, self._plan)
            self._run.arms[arm.name] = ArmRun(arm, conditions)
            journal = self._journals[arm.name] = Journal(self._run.folder, arm.name, conditions)
            if journal.damaged:
                self._run.warnings.append(
                    f"Stored records of {arm.name} that were damaged and so dropped: "
                    f"{journal.damaged}."
                )
            self._tracker.begin(arm.name, conditions | {"corpus_hash": self._run.corpus_hash})
        return self._run.arms[arm.name], self._journals[arm.name]

    def _put_all(self, prepared: _PreparedArm, questions: Sequence[Question]) -> None:
        arm, records = prepared.run.arm, prepared.run.records
        total = sum(map(arm.takes, self._run.questions.questions))
        self._progress(arm.name, len(records), total)
        pool = ThreadPoolExecutor(self._plan.jobs)
        try:
            pending = {
                pool.submit(self._tracker.watch, arm.name, q, partial(self._settle, prepared, q)): q
                for q in questions
            }
            for future in as_completed(pending):
                records[pending[future].id] = future.result()
                self._progress(arm.name, len(records), total)
        finally:
            pool.shutdown(cancel_futures=True)  # those under way are paid for, so they finish

    def _settle(self, prepared: _PreparedArm, question: Question) -> Record:
        key = fingerprint([question.to_row(), prepared.circumstances])
        record = None if self._plan.fresh else prepared.journal.get(key)
        if record is None or record.error:
            prepared.journal.add(record := self._attempt(prepared, question, key))
        else:
            prepared.run.resumed.add(question.id)
        if (judge := prepared.judge) is None:
            return replace(record, verdict=None)
        if not record.verdict or record.verdict.error or record.verdict.judge != judge.model:
            record = replace(record, verdict=judge.grade(question, record.reply))
            prepared.journal.add(record)
        return record

    def _attempt(self, prepared: _PreparedArm, question: Question, key: str) -> Record:
        arm = prepared.run.arm
        outcome, seconds = _timed(lambda: prepared.strategy.attempt(question))
        scorer = Scorer(prepared.library.reader, question, self._plan.settings.evidence_chars)
        scores = scorer.score(outcome, retrieves=arm.retrieves, answers=arm.answers)
        return Record(
            key=key,
            scores=scores | {"seconds": seconds},
            gold_ranks=gold_ranks(question, outcome.passages or ()) if arm.retrieves else [],
            reply=outcome.reply,
            steps=[Step.of(event, question) for event in outcome.events],
            tools=outcome.tools,
            usage=outcome.usage,
            warnings=outcome.warnings,
            error=outcome.error,
            fell_back=outcome.fell_back,
        )


def _timed(attempt: Callable[[], ArmResult]) -> tuple[ArmResult, float]:
    started = time.perf_counter()
    try:
        outcome = attempt()
    except CitescoutError:  # the user has to put it right, or the next question would fail too
        raise
    except Exception as error:  # noqa: BLE001 (it is recorded, scored as nothing and warned of)
        outcome = ArmResult(error=f"{type(error).__name__}: {error}")
    return outcome, time.perf_counter() - started


def _conditions(arm: Arm, strategy: Strategy, plan: EvalPlan) -> dict[str, Any]:
    """All that decides an arm's results, besides the question and the documents."""
    names = [s.name for s in fields(Settings) if s.name not in _WITHOUT_EFFECT]
    settings = {n: getattr(arm.settings, n) for n in (names if arm.answers else _SEARCH_SETTINGS)}
    return {
        "strategy": arm.strategy,
        "model": strategy.model,
        "settings": {name: _plain(value) for name, value in settings.items()},
        "depth": None if arm.answers else plan.depth,
        "budget": plan.settings.evidence_chars,
        "citescout": version("citescout"),
        "code_hash": _code_hash(),
    }


def _plain(value: object) -> object:
    """A model given as an object is named by its class, since its text may hold a key."""
    return value if isinstance(value, str | int | float | tuple | None) else type(value).__name__


@cache
def _code_hash() -> str:
    """So that whoever edits a prompt or the ranking doesn't resume from the results before."""
    package = Path(str(files("citescout")))
    sources = sorted(file for kind in ("py", "md") for file in package.rglob(f"*.{kind}"))
    return fingerprint([file.read_bytes() for file in sources])
