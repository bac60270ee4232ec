"""Scores one outcome against one question. docs/evaluation.md defines each figure."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cache
from statistics import fmean

from citescout.core.citation import Citation
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.reader import Reader
from citescout.evaluation.arms.outcome import ArmReply, ArmResult
from citescout.evaluation.rank_metrics import rank_metrics
from citescout.evaluation.sets.question import Question
from citescout.text.words import key_terms, terms

Scores = dict[str, float]
Places = Sequence[Passage | Citation]

ADAPTIVE_FLOOR = 10
SHORT_ANSWER = 58
"""Characters up to which a right answer can be expected to hold the reference word for word."""
CHARS_PER_TOKEN = 4
ANSWER_BUDGET = 1500
"""Characters of cited lines, about what a reader takes in."""


def ranking_scores(question: Question, passages: Sequence[Passage]) -> Scores:
    """Over the distinct files, in order of first appearance."""
    files = list(dict.fromkeys(passage.path for passage in passages))
    grades = {gold.path: gold.grade for gold in sorted(question.gold, key=lambda g: g.grade)}
    adaptive = files[: max(ADAPTIVE_FLOOR, len(grades))]
    scores = {"adaptive_recall": len(grades.keys() & adaptive) / len(grades)}
    return scores | rank_metrics(files, grades)


def gold_ranks(question: Question, passages: Sequence[Passage]) -> list[int | None]:
    """For each gold, the rank of the first passage that touches it."""
    return [
        next((rank for rank, found in enumerate(passages, 1) if gold.is_touched_by(found)), None)
        for gold in question.gold
    ]


class Scorer:
    """Reads the files itself, so that no arm's word is taken for what they hold."""

    def __init__(self, reader: Reader, question: Question, budget: int) -> None:
        self._question = question
        self._budget = budget
        self._lines = cache(lambda path: reader.document(path).text.split("\n"))

    def score(self, outcome: ArmResult, *, retrieves: bool, answers: bool) -> Scores:
        """What an arm should have given and didn't counts as nothing, so failing never helps."""
        question, passages = self._question, outcome.passages or ()
        scores: Scores = {"tokens": outcome.usage.total_tokens}
        if outcome.usage.cost is not None:
            scores["cost"] = outcome.usage.cost
        if retrieves:
            scores["text_tokens"] = sum(len(found.text) for found in passages) / CHARS_PER_TOKEN
        if retrieves and question.gold:
            scores |= ranking_scores(question, passages) | self._evidence(passages)
        if answers:
            scores |= self._answer(outcome.reply)
        if answers and retrieves:
            scores |= self._sources(outcome) | self._confidence(outcome.reply)
        if retrieves and outcome.usage.total_tokens:
            scores["tool_share"] = outcome.tool_tokens / outcome.usage.total_tokens
        return scores

    def _evidence(self, passages: Sequence[Passage]) -> Scores:
        reached = self._reached(passages, self._budget)
        if shares := self._gold_shares(reached):
            return {"evidence": fmean(shares)}
        if not self._is_quotable():
            return {}
        in_gold = sorted(place for place in reached if place[0] in self._question.gold_files)
        text = " ".join(reached[place] for place in in_gold)
        return {"evidence": float(_holds(text, self._question.answer))}

    def _gold_shares(self, reached: Container[tuple[str, int]]) -> list[float]:
        """For each gold that names lines, how much of their text was reached."""
        shares = []
        for gold in self._question.gold:
            if gold.lines:
                first, last = gold.lines
                lines = dict(enumerate(self._lines(gold.path)[first - 1 : last], first))
                found = [line for n, line in lines.items() if (gold.path, n) in reached]
                shares.append(_size(found) / _size(lines.values()))
        return shares

    def _reached(self, passages: Places, budget: int) -> dict[tuple[str, int], str]:
        """The lines that someone reads who goes down the passages until the budget runs out."""
        reached: dict[tuple[str, int], str] = {}
        left = budget
        for passage in passages:
            lines = self._lines(passage.path)[passage.first_line - 1 : passage.last_line]
            for number, line in enumerate(lines, passage.first_line):
                left -= 0 if (passage.path, number) in reached else len(line) + 1
                if left < 0:
                    return reached
                reached[passage.path, number] = line
        return reached

    def _answer(self, reply: ArmReply | None) -> Scores:
        question = self._question
        refused = reply is not None and reply.status == "not_found"
        if not question.answerable:
            return {"refused_unanswerable": float(refused)}
        text = reply.text if reply and not refused else ""
        text = re.sub(r"(?<!\w)\[\d+\]", " ", text)  # or the mark [3] would match the answer "3"
        scores = {"answered_answerable": float(reply is not None and not refused)}
        if wanted := set(key_terms(question.answer)):
            scores["answer_terms"] = len(wanted.intersection(terms(text))) / len(wanted)
        is_short = 0 < len(_words(question.answer)) <= SHORT_ANSWER
        if is_short and (self._is_quotable() or not question.gold):
            references = (question.answer, *question.answer_aliases)
            scores["answer_match"] = float(any(_holds(text, answer) for answer in references))
        return scores

    def _sources(self, outcome: ArmResult) -> Scores:
        """A refusal's citations must be true, but they point at places and answer nothing."""
        question, reply = self._question, outcome.reply
        shown = reply.citations if reply else ()
        cited = () if reply and reply.status == "not_found" else shown
        read: Places = [*outcome.read, *shown]
        scores: Scores = {"files_read": len({found.path for found in read})}
        if shown:
            scores["citation_validity"] = fmean(map(self._is_true, shown))
        if cited and question.gold:
            scores["citation_precision"] = fmean(map(question.has_as_gold, cited))
        if question.gold:
            seen = [*read, *outcome.seen, *(outcome.passages or ())]
            stages: dict[str, Places] = {"seen": seen, "read": read, "cited": cited}
            for stage, found in stages.items():
                touched = (any(map(gold.is_touched_by, found)) for gold in question.gold)
                scores[f"gold_{stage}"] = fmean(touched)
        if shares := self._gold_shares(self._taken_in(cited)):
            scores["gold_quoted"] = fmean(shares)
        return scores

    def _taken_in(self, cited: Sequence[Citation]) -> Container[tuple[str, int]]:
        """The first line counts however long it is, since a paragraph may be one line."""
        true = [citation for citation in cited if self._is_true(citation)]
        first = {(citation.path, citation.first_line) for citation in true[:1]}
        return first | self._reached(true, ANSWER_BUDGET).keys()

    def _confidence(self, reply: ArmReply | None) -> Scores:
        """How often the status is `answered`, and how often that can be relied on."""
        question, is_sure = self._question, reply is not None and reply.status == "answered"
        scores = {"sure": float(is_sure)} if question.answerable else {}
        if reply and is_sure and (question.gold or not question.answerable):
            scores["sure_and_right"] = float(any(map(question.has_as_gold, reply.citations)))
        return scores

    def _is_true(self, citation: Citation) -> bool:
        try:
            lines = self._lines(citation.path)[citation.first_line - 1 : citation.last_line]
        except UsageError:  # a citation of no document is as false as can be
            return False
        quote = citation.quote.split()
        return bool(quote) and " ".join(quote) in " ".join(" ".join(lines).split())

    def _is_quotable(self) -> bool:
        texts = (" ".join(self._lines(path)) for path in self._question.gold_files)
        return any(_holds(text, self._question.answer) for text in texts)


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.strip()) for line in lines)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _holds(text: str, phrase: str) -> bool:
    """Word for word, whatever the case and punctuation."""
    return bool(wanted := _words(phrase)) and f" {wanted} " in f" {_words(text)} "
