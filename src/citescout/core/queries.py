"""What counts as a question."""

from citescout.core.errors import UsageError

LONGEST_QUESTION = 10_000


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
