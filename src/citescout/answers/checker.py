"""Checks claims against one set of documents: in our own answers, and in anyone's text."""

import re
import threading
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from citescout.answers.claims import names
from citescout.answers.claims.models import LocalModels, Models
from citescout.answers.claims.sentences import Sentence, sentences
from citescout.answers.claims.verdicts import FOREIGN, TOO_LONG, Judge, Judgement
from citescout.answers.footnotes import Cited, Footnotes, cite_written, in_parallel, marked_by
from citescout.answers.links import linked
from citescout.answers.marks import without_bibliography
from citescout.answers.tables import of_result, with_row_count
from citescout.config.settings import Settings
from citescout.core.citation import Citation
from citescout.core.claim import Claim
from citescout.core.errors import EncoderError
from citescout.core.passage import Passage
from citescout.core.progress import Progress, unwatched
from citescout.documents.excerpts import Excerpt
from citescout.evidence.previews import is_computed
from citescout.evidence.tables import Catalogue, Tables
from citescout.library import Library
from citescout.ranking.ranker import Ranking
from citescout.ranking.retrieved import Warn

Passages = str | Passage | Sequence[str | Passage]

SEARCHED = 4
"""How many passages a claim is judged by, when they have to be searched for."""
_SHORTLIST = 12
_LONGEST_QUERY = 500
_PRONOUNS = ("It ", "Its ", "They ", "Their ", "This ", "These ", "That ")


class Checker:
    """Safe to share between threads. The entailment model is loaded when a claim first needs it."""

    def __init__(self, library: Library, settings: Settings) -> None:
        self._library = library.only(settings.paths)
        self._uses_model, self._model = settings.entailment, settings.entailment_model
        self._template = settings.url_template
        self._trouble = ""
        self._loading = threading.Lock()

    def cite(
        self,
        answer: str,
        sources: Sequence[Passage],
        others: Sequence[Passage],
        question: str = "",
        progress: Progress = unwatched,
        tables: Catalogue | None = None,
    ) -> Cited:
        """`cite_written`, against the files as they are now. The models' scores are remembered.

        A result of a query on the `tables` is computed again, and is cited as its table.
        """
        reader, queried = self._library.reader, Tables(self._library, tables or {})
        results = {p: found for p in (*sources, *others) if (found := queried.behind(p))}
        by_origin = {passage.origin: found for passage, found in results.items()}

        def holds(passage: Passage) -> bool:
            return passage in results if is_computed(passage) else reader.holds(passage)

        def finished(citations: Sequence[Citation]) -> list[Citation]:
            return self.linked(
                [
                    of_result(c.number, by_origin[c.origin], reader) if is_computed(c) else c
                    for c in citations
                ]
            )

        models = partial(self._models_if_able, progress)
        judge = Judge(models, question, cache(self.excerpt), results.get)
        cited = cite_written(answer, sources, others, holds, judge)
        return Cited(
            cited.text,
            finished(cited.citations),
            [*cited.warnings, *self._warnings()],
            [replace(claim, citations=finished(claim.citations)) for claim in cited.claims],
        )

    def check(
        self,
        text: str,
        passages: Passages | None = None,
        *,
        is_own: Callable[[str], bool] = lambda path: False,
        progress: Progress = unwatched,
    ) -> Cited:
        """The claims in a text, which is left as it is. Refresh the library first.

        With no passages, the documents are searched for each claim. `is_own` tells the path of the
        text itself, if it is among them, since any text supports itself.

        Raises `EncoderError` if a claim needs the entailment model and that can't be had. Without
        it a flat contradiction is merely `unclear`, and the text would seem to have passed. For
        the same reason there is a warning for each claim that is beyond the model.
        """
        given = None if passages is None else as_passages(passages)
        self._trouble = ""  # a server outlives an outage
        judge = Judge(partial(self._models, progress), excerpt=cache(self.excerpt))
        body = without_bibliography(_tidied(text))
        found = [sentence for sentence in sentences(body, given or ()) if sentence.claim]

        warnings: list[str] = []

        def weigh(n: int) -> Judgement:
            if given is not None:
                return judge.weigh(found[n], marked_by(found[n], given), given)
            sentence = judge.asserted(found[n])
            refers_back = n > 0 and sentence.claim.startswith(_PRONOUNS)
            before = found[n - 1].claim if refers_back else sentence.lead_in
            query = f"{before} {sentence.claim}".strip()[-_LONGEST_QUERY:]
            sources = self._sources(judge, sentence, query, is_own, warnings.append)
            return judge.judge(found[n], sources)

        claims = []
        for n, judgement in enumerate(in_parallel(weigh, range(len(found)))):
            if judgement.counts_for(sentence := found[n]):
                claims.append(self._claim(sentence, judgement, is_searched=given is None))
                is_beyond = judgement.reason in (FOREIGN, TOO_LONG) and not sentence.is_code
                if is_beyond and self._uses_model:
                    warnings.append(f"Line {sentence.line} was not judged: {judgement.reason}.")
            progress("Checking claims", n + 1, len(found))
        return Cited(text, [], list(dict.fromkeys(warnings)), claims)

    def _sources(
        self,
        judge: Judge,
        sentence: Sentence,
        query: str,
        is_own: Callable[[str], bool],
        warn: Warn,
    ) -> list[Passage]:
        def search(text: str, ranking: Ranking | None = None) -> list[Passage]:
            hits = self._library.search([text], _SHORTLIST, ranking=ranking, shortlist=_SHORTLIST)
            return [hit.passage for hit in hits if not is_own(hit.passage.path)]

        found = list(self._library.add_retrieved(query, search(query), warn)[:SEARCHED])
        # A name that isn't in the best few passages may still be documented somewhere else.
        comparison = judge.compare(sentence, found)
        absent = [name.text for name in comparison.lacking_names if name.is_fixed]
        for name in [*absent, *comparison.lacking_nouns][:SEARCHED]:
            found += [p for p in search(name, "keyword") if names.stands_in(name, p.text)][:1]
        return list(dict.fromkeys(found))

    def _claim(self, sentence: Sentence, judgement: Judgement, *, is_searched: bool) -> Claim:
        notes = Footnotes(lambda passage: True)
        for statement in judgement.statements:
            notes.add_near(statement.source, statement.quote)
        citations = self.linked(notes.citations()) if is_searched else notes.citations()
        verdict, reason = judgement.verdict, judgement.reason
        return Claim(sentence.wording, verdict, citations, reason, sentence.line)

    def _models(self, progress: Progress) -> Models | None:
        if not self._uses_model:
            return None
        with self._loading:
            if self._trouble:  # one failed download is enough to wait for
                raise _unjudged(self._trouble)
            try:
                return LocalModels(progress, self._model)
            except EncoderError as error:
                self._trouble = str(error)
                raise _unjudged(self._trouble) from error

    def _models_if_able(self, progress: Progress) -> Models | None:
        """An answer that has been paid for is still given, and `_warnings` says what it lacks."""
        try:
            return self._models(progress)
        except EncoderError:
            return None

    @property
    def lacks_model(self) -> bool:
        """Whether the entailment model was wanted, and couldn't be had."""
        return bool(self._trouble)

    def _warnings(self) -> list[str]:
        alone = f"Claims were checked for their names and figures alone. {self._trouble}"
        return [alone] if self._trouble else []

    def excerpt(self, passage: Passage) -> Excerpt:
        return self._library.reader.excerpt(passage)

    def linked(self, citations: Sequence[Citation]) -> list[Citation]:
        reader = self._library.reader
        return [with_row_count(linked(c, reader, self._template), reader) for c in citations]


def _unjudged(trouble: str) -> EncoderError:
    return EncoderError(
        f"The claims were not judged. {trouble} To check names and figures alone, "
        "give --no-entailment, or set entailment to false."
    )


def _tidied(text: str) -> str:
    """Without what pasting or piping leaves behind. A colour code would pass for a figure."""
    text = re.sub(r"\x1b\[[\d;]*m|\ufeff", "", unicodedata.normalize("NFC", text))
    return re.sub(r"[ \t]*(?:\r\n?|\n)", "\n", re.sub("[\xa0\u202f]", " ", text))


def as_passages(passages: Passages) -> list[Passage]:
    """A string becomes a passage whose path is `passage 1`, `passage 2` and so on."""
    found = []
    for n, each in enumerate([passages] if isinstance(passages, str | Passage) else passages, 1):
        if isinstance(each, str):
            each = Passage(f"passage {n}", 1, 1 + each.count("\n"), "", each)
        found.append(each)
    return found
