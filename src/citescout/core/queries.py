"""What counts as a question."""

from collections.abc import Sequence

from citescout.core.errors import UsageError

LONGEST_QUESTION = 10_000
MOST_QUESTIONS = 30
"""Of a survey, whose searchers answer them all in one reply."""


def checked(question: str) -> str:
    """The question, trimmed and encodable, or `UsageError` if it can't be one."""
    question = question.encode(errors="replace").decode().strip()
    if not question:
        raise UsageError("The question is empty. Say what you want to know.")
    if len(question) > LONGEST_QUESTION:
        raise UsageError(
            f"The question has {len(question):,} characters and the limit is "
            f"{LONGEST_QUESTION:,}. Shorten it."
        )
    return question


def checked_questions(questions: str | Sequence[str]) -> list[str]:
    """Those of a survey. One that is given twice keeps both its columns."""
    listed = [questions] if isinstance(questions, str) else list(questions)
    if not listed:
        raise UsageError("A survey needs a question, such as 'When does it end?'. Give one.")
    if len(listed) > MOST_QUESTIONS:
        raise UsageError(
            f"The survey has {len(listed):,} questions and the limit is {MOST_QUESTIONS}. "
            "Make several surveys."
        )
    return list(map(checked, listed))
