"""The arm that is handed the gold, to show the most that better search could gain."""

from itertools import zip_longest

from citescout.agents.dependencies import Dependencies
from citescout.agents.rag import create_rag
from citescout.core.passage import Passage
from citescout.documents.structure.splitting import split
from citescout.evaluation.arms.asking import put
from citescout.evaluation.arms.outcome import ArmResult, Attempt
from citescout.evaluation.arms.searching import query_for
from citescout.evaluation.sets.question import Gold, Question

NODE = "oracle"


def oracle_arm(deps: Dependencies) -> Attempt:
    """`rag` mode with a perfect search: the same writer, budget and checks."""

    def attempt(question: Question) -> ArmResult:
        return put(create_rag(deps, NODE, lambda *_: _gold_passages(deps, question)), question)

    return attempt


def _gold_passages(deps: Dependencies, question: Question) -> list[Passage]:
    """The golds take turns, so that a long one can't use up the budget."""
    candidates = [_passages_of(deps, gold, question) for gold in question.gold]
    chosen: list[Passage] = []
    room = deps.evidence_chars
    for passage in (p for turn in zip_longest(*candidates) for p in turn if p is not None):
        if len(passage.text) <= room and not any(map(passage.overlaps, chosen)):
            chosen.append(passage)
            room -= len(passage.text)
    return chosen


def _passages_of(deps: Dependencies, gold: Gold, question: Question) -> list[Passage]:
    passages = split(deps.library.reader.document(gold.path))
    if gold.lines:  # whole passages, as a search gives them: a bare line may mean nothing
        return list(filter(gold.is_touched_by, passages))
    # The label doesn't say where in the file to look, so the reference answer helps to find out.
    query = f"{query_for(question)} {question.answer}"
    best = deps.library.search([query], 10, [gold.path], ranking="keyword")
    return [*(hit.passage for hit in best), *passages]
