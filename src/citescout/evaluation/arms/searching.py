"""The arms that only retrieve."""

from citescout.evaluation.arms.grep import Grep
from citescout.evaluation.arms.outcome import ArmResult, Attempt, Event
from citescout.evaluation.sets.question import Question
from citescout.library import Library
from citescout.planning.question import read_question


def grep_arm(library: Library, depth: int) -> Attempt:
    grep = Grep(library)

    def attempt(question: Question) -> ArmResult:
        found = grep.search(query := query_for(question), depth)
        return ArmResult(found, events=[Event("grep", query, found)])

    return attempt


def ranking_arm(library: Library, depth: int) -> Attempt:
    def attempt(question: Question) -> ArmResult:
        hits = library.search([query := query_for(question)], depth)
        found = [hit.passage for hit in hits]
        signals = sorted({signal for hit in hits for signal in hit.ranks})
        return ArmResult(found, events=[Event("search", query, found)], tools=signals)

    return attempt


def query_for(question: Question) -> str:
    """A follow-up is completed just as `ask` completes it, so that no arm has an edge."""
    earlier = [said.text for said in question.history if said.role == "user"]
    return read_question(question.question, tuple(earlier)).query
