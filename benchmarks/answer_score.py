"""Fits the score that says whether a text answers a question, and tests it on sets left out.

    python -m benchmarks.answer_score SET_DIR... [--write]

Each question is searched for as `ask` does with no model, once with the cross-encoder and once by
keywords. Every figure is for a set under weights that were fitted without it. `--write` puts the
weights that all the sets give into `evidence/weights.py`. The weights choose what is read, so run
it twice after a change to the signals.
"""

import argparse
import math
import random
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.keyless import searched
from citescout.answers.quoting.extractive import evidence_for_part
from citescout.documents.folder import Folder
from citescout.evaluation.sets.layout import read_set
from citescout.evaluation.sets.question import Question as Labelled
from citescout.evidence import weights
from citescout.evidence.judge import Judge, Judged
from citescout.evidence.quotes import Candidate
from citescout.evidence.score import SURE, UNLIKELY, Features, Fit, merit_features, trust_features
from citescout.library import Library
from citescout.planning.question import read_question
from citescout.ranking.ranker import Ranking
from citescout.text.languages import ENGLISH, language_of
from citescout.text.words import key_words

FITS: dict[str, Ranking] = {"WITH_CROSS_ENCODER": "hybrid", "BY_WORDS": "keyword"}
MOST_QUESTIONS = 110
"""Of a larger set, questions are taken at even steps."""
SET_WEIGHT = 70
"""No set counts for more than this many questions."""
UNANSWERABLE_WEIGHT = 2.5
WITHHELD_WEIGHT = 0.1
"""Few sets have unanswerable questions, so each question counts again without its gold sections."""
SHRINKAGE = 2.0
MADE, MADE_WEIGHT = "made unanswerable", 0.2
NEAR_MISSES, OFF_TOPIC = 12, 4
"""For each set: its own questions with a word changed, and other sets' questions."""
SMALL, SMALL_WEIGHT, SMALL_FOLDERS = "small folders", 0.7, 10

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Case:
    """The judged texts for one question, or for one of its parts."""

    set: str
    question: Labelled
    is_alone: bool
    texts: Sequence[Judged]
    is_gold: Sequence[bool]
    shows_gold: Sequence[bool]
    weight: float


def cases_in(
    name: str, library: Library, questions: Sequence[Labelled], strangers: Sequence[Labelled]
) -> Iterator[Case]:
    """`strangers` are questions of other sets."""
    weight = min(1, SET_WEIGHT / len(questions))
    for labelled in questions:
        yield from cases_for(name, library, labelled, weight)
    pick = random.Random(name)
    plain = [each for each in questions if each.answerable and not each.history]
    for labelled in pick.sample(plain, min(len(plain), NEAR_MISSES)):
        asked = _near_miss(library, labelled.question, pick.choice(strangers).question)
        yield from cases_for(MADE, library, Labelled(asked, asked, answerable=False), MADE_WEIGHT)
    for labelled in pick.sample(strangers, OFF_TOPIC):
        asked = labelled.question
        yield from cases_for(MADE, library, Labelled(asked, asked, answerable=False), MADE_WEIGHT)


def in_small_folders(
    corpus: Path, library: Library, questions: Sequence[Labelled]
) -> Iterator[tuple[Library, Labelled]]:
    """Some questions again, each in a folder of its nearest file and a few others.

    No set is as small as many users' folders, in which every word is rare and one page leads.
    """
    pick, paths = random.Random(corpus.parent.name), sorted(library.sample()[1])
    for is_answerable in (True, False):
        own = [each for each in questions if each.answerable == is_answerable and not each.history]
        for labelled in pick.sample(own, min(len(own), SMALL_FOLDERS * (3 - 2 * is_answerable))):
            hits = library.search([labelled.question], 1, shortlist=0)
            with tempfile.TemporaryDirectory() as scratch:
                docs = Path(scratch, "docs")
                for path in [*(hit.passage.path for hit in hits), *pick.sample(paths, 2)]:
                    (docs / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(corpus / path, docs / path)
                small = Library(Folder([docs]), Path(scratch, "index"))
                small.refresh()
                yield small, labelled


def _near_miss(library: Library, asked: str, other: str) -> str:
    """With its rarest word replaced by that of the other question."""
    own, theirs = (max(key_words(each), key=library.rarity) for each in (asked, other))
    return re.sub(rf"(?<![^\W_]){re.escape(own)}(?![^\W_])", theirs, asked, flags=re.IGNORECASE)


def cases_for(name: str, library: Library, labelled: Labelled, weight: float) -> Iterator[Case]:
    earlier = tuple(turn.text for turn in labelled.history if turn.role == "user")
    question = read_question(labelled.question, earlier)
    if name == MADE and question.parts:  # of which some would still have their answers
        return
    findings, evidence = (
        searched(library, question, 1, 0) if name == MADE else searched(library, question)
    )
    weight /= math.sqrt(1 + len(question.parts))
    for query in (question.query, *question.parts):
        passages = evidence
        if query != question.query:
            passages = evidence_for_part(library, question, query, evidence, findings)
        judge = Judge(library, question, query, passages)
        order = list(judge.places)
        gold = [labelled.has_as_gold(each.core.stretch) for each in order]
        if places := [order.index(each.candidate) for each in judge.ranked]:
            is_gold = [gold[at] for at in places]
            shows = [any(gold[n] for n in _shown_with(order, at)) for at in places]
            yield Case(name, labelled, not question.parts, judge.ranked, is_gold, shows, weight)


def _shown_with(order: Sequence[Candidate], at: int) -> list[int]:
    near = [at] if order[at].core.is_row else range(len(order))[max(0, at - 1) : at + 3]
    return [n for n in near if order[n].section == order[at].section]


def fitted(cases: Sequence[Case]) -> Fit:
    fit = Fit(_merits(cases), {}, -math.inf)
    rivals = [rival for case in cases if (rival := _best(fit, case)[1]) > -math.inf]
    fit = replace(fit, least_rival=float(np.quantile(rivals, 0.25)))
    rows, labels, sizes = [], [], []
    for case in [*cases, *filter(None, map(_without_gold, cases))]:
        at, rival = _best(fit, case)
        signals = case.texts[at].signals
        rows.append(trust_features(signals, fit.lead(fit.merit(signals), rival)))
        labels.append(case.shows_gold[at])
        sizes.append(case.weight * (1 if case.question.answerable else UNANSWERABLE_WEIGHT))
    # A logistic regression is a choice between two, of which the second has no features.
    choices = [[row, dict.fromkeys(row, 0.0)] for row in rows]
    return replace(fit, trusts=_conditional_logit(choices, [[y, not y] for y in labels], sizes))


def report(cases: Sequence[Case]) -> None:
    print(
        "| Set | Best is gold | AUC | Sure | Sure and right | Not refused | Unanswerable, refused |"
    )
    print("|---|---|---|---|---|---|---|")
    for name in dict.fromkeys(case.set for case in cases):
        fit = fitted([case for case in cases if case.set != name])
        own = [case for case in cases if case.set == name and case.is_alone]
        best = [_best(fit, case) for case in own]
        pairs = list(zip(own, best, strict=True))
        p = np.array(
            [fit.probability(case.texts[at].signals, rival) for case, (at, rival) in pairs]
        )
        right = np.array([case.shows_gold[at] for case, (at, _) in pairs])
        answerable = np.array([case.question.answerable for case in own])
        figures = [
            right[answerable],
            (p[right][:, None] > p[~right]).ravel(),
            p[answerable] >= SURE,
            right[p >= SURE],
            p[answerable] >= UNLIKELY,
            p[~answerable] < UNLIKELY,
        ]
        print(f"| {name} |", *(f"{fmean(each):.2f} |" if each.size else "|" for each in figures))


def _merits(cases: Sequence[Case]) -> Features:
    mixed = [case for case in cases if any(case.is_gold) and not all(case.is_gold)]
    choices = [[merit_features(each.signals) for each in case.texts] for case in mixed]
    return _conditional_logit(choices, [c.is_gold for c in mixed], [c.weight for c in mixed])


def _best(fit: Fit, case: Case) -> tuple[int, float]:
    """Where the best text stands, and the highest merit in another section."""
    merits = [fit.merit(each.signals) for each in case.texts]
    at = merits.index(max(merits))
    sections = [each.candidate.section for each in case.texts]
    others = (m for m, section in zip(merits, sections, strict=True) if section != sections[at])
    return at, max(others, default=-math.inf)


def _without_gold(case: Case) -> Case | None:
    pairs = zip(case.texts, case.shows_gold, strict=True)
    gold = {each.candidate.section for each, shows in pairs if shows}
    rest = [each for each in case.texts if each.candidate.section not in gold]
    if not (gold and rest and case.is_alone):
        return None
    none, weight = [False] * len(rest), case.weight * WITHHELD_WEIGHT
    return replace(case, texts=rest, is_gold=none, shows_gold=none, weight=weight)


def _conditional_logit(
    choices: Sequence[Sequence[Features]], right: Sequence[Sequence[bool]], sizes: Sequence[float]
) -> Features:
    """The weights under which a softmax over each choice most likely picks a right option."""
    names, widest = list(choices[0][0]), max(map(len, choices))
    x = np.zeros((len(choices), widest, len(names)))
    is_there, is_right = np.zeros(x.shape[:2], bool), np.zeros(x.shape[:2], bool)
    for n, (options, labels) in enumerate(zip(choices, right, strict=True)):
        x[n, : len(options)] = [list(option.values()) for option in options]
        is_there[n, : len(options)], is_right[n, : len(options)] = True, labels
    size, penalty = np.array(sizes), SHRINKAGE * np.diag(x[is_there].var(axis=0) + 1e-2)
    w = np.zeros(len(names))
    for _ in range(15):  # Newton's method
        odds = np.exp(x @ w) * is_there
        p, wanted = _shares(odds), _shares(odds * is_right)
        mean = np.einsum("nk,nkf->nf", p, x)
        centred = ((x - mean[:, None]) * np.sqrt(p * size[:, None])[..., None]).reshape(-1, len(w))
        slope = np.einsum("n,nk,nkf->f", size, p - wanted, x) + penalty @ w
        w -= np.linalg.solve(centred.T @ centred + penalty, slope)
    return {name: round(float(value), 2) for name, value in zip(names, w, strict=True) if value}


def _shares(odds: Array) -> Array:
    return odds / odds.sum(axis=1, keepdims=True)


def write(fits: dict[str, Fit]) -> None:
    lines = [f'"""{weights.__doc__}"""', "", "from citescout.evidence.score import Fit", ""]
    for name, fit in fits.items():
        lines.append(f"{name} = Fit(")
        for field, values in (("merits", fit.merits), ("trusts", fit.trusts)):
            lines += [
                f"    {field}={{",
                *(f'        "{k}": {v},' for k, v in values.items()),
                "    },",
            ]
        lines += [f"    least_rival={fit.least_rival:.2f},", ")"]
    Path(weights.__file__).resolve().write_text("\n".join([*lines, ""]), encoding="utf-8")


def strangers_to(folder: Path, sets: Mapping[Path, Sequence[Labelled]]) -> list[Labelled]:
    others = (
        each for other, questions in sets.items() if other != folder for each in questions[:40]
    )
    return [each for each in others if not each.history and language_of(each.question) == ENGLISH]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    cases: dict[str, list[Case]] = {name: [] for name in FITS}
    sets = {folder: read_set(folder).questions for folder in arguments.sets}
    for folder, questions in sets.items():
        questions = questions[:: math.ceil(len(questions) / MOST_QUESTIONS)]
        strangers = strangers_to(folder, sets)
        library = Library(Folder([folder / "corpus"]))
        library.refresh()
        library.embed()
        for name, ranking in FITS.items():
            cases[name] += cases_in(folder.name, library.ranked_by(ranking), questions, strangers)
        for small, labelled in in_small_folders(folder / "corpus", library, questions):
            for name, ranking in FITS.items():
                cases[name] += cases_for(SMALL, small.ranked_by(ranking), labelled, SMALL_WEIGHT)
    for name, own in cases.items():
        print(f"\n{name}\n")
        report(own)
    if arguments.write:
        write({name: fitted(own) for name, own in cases.items()})


if __name__ == "__main__":
    main()
