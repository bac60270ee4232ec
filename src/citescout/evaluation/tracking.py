"""Who is told of each attempt: nobody, or LangSmith."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Protocol
from uuid import NAMESPACE_URL, UUID, uuid4, uuid5

import langsmith

from citescout.core.errors import CitescoutError
from citescout.evaluation.records import Record
from citescout.evaluation.sets.layout import QuestionSet
from citescout.evaluation.sets.question import Question
from citescout.evaluation.storage import fingerprint


class Tracker(Protocol):
    def begin(self, arm: str, conditions: Mapping[str, Any]) -> None: ...

    def watch(self, arm: str, question: Question, settle: Callable[[], Record]) -> Record: ...


class Untracked:
    """Sends nothing, even where the environment has tracing switched on for everyday questions."""

    def begin(self, arm: str, conditions: Mapping[str, Any]) -> None:
        """There is nobody to tell."""

    def watch(self, arm: str, question: Question, settle: Callable[[], Record]) -> Record:
        with langsmith.tracing_context(enabled=False):
            return settle()


class Experiments:
    """The set as a dataset, each arm as an experiment on it, and each score as feedback."""

    def __init__(self, questions: QuestionSet) -> None:
        self._questions = questions
        self._failures: list[Exception] = []
        self._client = langsmith.Client(tracing_error_callback=self._failures.append)
        if not self._client.api_key:
            raise CitescoutError("LANGSMITH_API_KEY is not set. Set it, or leave out --langsmith.")
        # An edited set is another dataset, so that old experiments keep their examples.
        rows = [question.to_row() for question in questions.questions]
        self.dataset = f"{questions.name}-{fingerprint(rows)[:8]}"
        self._dataset_id: UUID | None = None
        self._projects: dict[str, tuple[str, UUID]] = {}

    @property
    def names(self) -> dict[str, str]:
        """Each arm's experiment."""
        return {arm: name for arm, (name, _) in self._projects.items()}

    def begin(self, arm: str, conditions: Mapping[str, Any]) -> None:
        name = f"{arm}-{uuid4().hex[:8]}"
        with _explained():
            if self._dataset_id is None:
                self._upload()
            project = self._client.create_project(
                name, reference_dataset_id=self._dataset_id, metadata=dict(conditions)
            )
        self._projects[arm] = name, project.id

    def watch(self, arm: str, question: Question, settle: Callable[[], Record]) -> Record:
        name, project_id = self._projects[arm]
        with (
            langsmith.tracing_context(enabled=True, client=self._client, project_name=name),
            langsmith.trace(
                arm,
                inputs=_inputs(question),
                project_name=name,
                client=self._client,
                reference_example_id=self._example_id(question),
            ) as traced,
        ):
            record = settle()
            outputs = asdict(record.reply) if record.reply else {}
            outputs["steps"] = list(map(asdict, record.steps))
            traced.end(outputs=outputs, error=record.error or None)
        with _explained():
            for key, score in record.all_scores.items():
                # A score can't exceed 99,999 there, and a count of tokens may.
                amount: dict[str, Any] = {"score" if score < 99_999 else "value": round(score, 4)}
                self._client.create_feedback(
                    traced.id,
                    key,
                    trace_id=traced.trace_id,
                    session_id=project_id,
                    start_time=traced.start_time,
                    **amount,
                )
        return record

    def finish(self) -> None:
        """Wait until everything has been sent, and raise if some of it was turned away."""
        self._client.flush()
        with _explained():
            if self._failures:
                raise self._failures[0]

    def _upload(self) -> None:
        client, questions = self._client, self._questions
        if client.has_dataset(dataset_name=self.dataset):
            dataset = client.read_dataset(dataset_name=self.dataset)
        else:
            about = f"{questions.description} Labels: {questions.labels or 'not stated'}."
            dataset = client.create_dataset(self.dataset, description=about.strip())
        self._dataset_id = dataset.id
        present = {example.id for example in client.list_examples(dataset_id=dataset.id)}
        examples = [
            {
                "id": self._example_id(question),
                "inputs": _inputs(question),
                "reference_outputs": {
                    "answer": question.answer,
                    "gold": list(map(str, question.gold)),
                },
                "metadata": {"id": question.id, "kind": question.kind},
            }
            for question in questions.questions
            if self._example_id(question) not in present
        ]
        if examples:
            client.create_examples(dataset_id=dataset.id, examples=examples)

    def _example_id(self, question: Question) -> UUID:
        return uuid5(NAMESPACE_URL, f"citescout:{self._dataset_id}/{question.id}")


def _inputs(question: Question) -> dict[str, Any]:
    return {"question": question.question, "history": list(map(asdict, question.history))}


@contextmanager
def _explained() -> Iterator[None]:
    from langsmith.utils import LangSmithError

    try:
        yield
    except LangSmithError as error:
        raise CitescoutError(
            f"LangSmith failed ({str(error)[:200]}). Check LANGSMITH_API_KEY and "
            "LANGSMITH_ENDPOINT, or leave out --langsmith; finished questions are kept."
        ) from error
