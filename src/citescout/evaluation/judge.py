"""Has a model grade an answer. Its grades are opinions, and are labelled as such."""

import re

from citescout.agents.dependencies import Dependencies
from citescout.evaluation.arms.outcome import ArmReply
from citescout.evaluation.model_calls import ModelCaller
from citescout.evaluation.records import Verdict
from citescout.evaluation.sets.question import Question
from citescout.evidence.previews import one_line
from citescout.prompts import prompt

GOLD_CHARS = 4000

_GRADE = re.compile(r"^\W*(correct|supported)\W+(yes|no)\b", re.IGNORECASE | re.MULTILINE)


class AnswerJudge:
    """It is never told which arm wrote an answer."""

    def __init__(self, deps: Dependencies) -> None:
        self._reader = deps.library.reader
        self._caller = ModelCaller(deps, "judge", prompt("judge"))
        self.model = deps.model.name

    def grade(self, question: Question, reply: ArmReply | None) -> Verdict:
        if reply is None or reply.status == "not_found" or not question.answerable:
            refused = reply is not None and reply.status == "not_found"
            right = refused and not question.answerable  # which needs no opinion
            return Verdict(self.model, {"judged_correct": float(right)})
        said = self._caller.ask(self._case(question, reply))
        grades = {name.lower(): word.lower() == "yes" for name, word in _GRADE.findall(said.text)}
        wanted = ["correct", "supported"] if reply.citations else ["correct"]
        if not grades.keys() >= set(wanted):
            error = said.error or f"{self.model} gave no grade"
            return Verdict(self.model, {}, said.text, said.usage, error)
        scores = {f"judged_{name}": float(grades[name]) for name in wanted}
        return Verdict(self.model, scores, said.text, said.usage)

    def _case(self, question: Question, reply: ArmReply) -> str:
        """A line for each part, so that no part can pass itself off as another."""
        parts = [(f"Earlier, {said.role}", said.text) for said in question.history[-4:]]
        parts += [("Question", question.question), ("Reference", self._reference(question))]
        parts += [("Answer", reply.text)]
        parts += [(f"Quote [{cited.number}]", cited.quote) for cited in reply.citations]
        return "\n".join(f"{label}: {one_line(text)}" for label, text in parts)

    def _reference(self, question: Question) -> str:
        if question.answer:
            return question.answer
        gold = [self._reader.lines(gold.path, *gold.lines or ()) for gold in question.gold]
        return " ".join(passage.text[: GOLD_CHARS // len(gold)] for passage in gold)
