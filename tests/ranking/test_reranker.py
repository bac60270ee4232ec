"""Someone's own reranker, through both of LangChain's interfaces."""

import pytest
from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.documents import BaseDocumentCompressor, Document

from citescout import Scout, UsageError

PAGES = {
    "a.md": "Backups are kept for 30 days. Backups are kept safe.",
    "b.md": "Old backups are kept on tape.",
    "c.md": "Zebras are kept away from the building that holds the backups.",
}
QUESTION = "How long are backups kept?"


class Pairs(BaseCrossEncoder):
    def __init__(self):
        self.queries, self.is_down = [], False

    def score(self, text_pairs):
        if self.is_down:
            raise ConnectionError("the service is down")
        self.queries.append(text_pairs[0][0])
        return [0.01 * ("Zebras" in text) for _, text in text_pairs]


class TopOne(BaseDocumentCompressor):
    keeps: str

    def compress_documents(self, documents, query, callbacks=None):
        (best,) = (document for document in documents if "Zebras" in document.page_content)
        if self.keeps == "text":
            return [Document(best.page_content)]
        return [Document("Shortened.", metadata=best.metadata)]


def paths(scout):
    return [passage.path for passage in scout.search(QUESTION)]


@pytest.mark.parametrize("reranker", [Pairs(), TopOne(keeps="text"), TopOne(keeps="metadata")])
def test_its_order_is_used_and_nothing_is_dropped(write_docs, reranker):
    docs = write_docs(PAGES)
    assert paths(Scout(docs, ranking="hybrid")) == ["a.md", "b.md", "c.md"]
    assert paths(Scout(docs, ranking="hybrid", reranker=reranker)) == ["c.md", "a.md", "b.md"]


def test_a_question_pays_once_for_each_query(write_docs):
    scout = Scout(write_docs(PAGES), "none", ranking="hybrid", reranker=(reranker := Pairs()))
    answer = scout.ask(QUESTION)
    assert "30 days" in answer.text
    assert sorted(reranker.queries) == sorted(answer.queries)


def test_an_outage_is_told_and_the_next_question_tries_again(write_docs):
    scout = Scout(write_docs(PAGES), "none", ranking="hybrid", reranker=(reranker := Pairs()))
    reranker.is_down = True
    answer = scout.ask(QUESTION)
    assert (answer.status, answer.evidence[0].path) == ("answered", "a.md")
    assert answer.warnings == ["Ranking without your reranker. It failed: the service is down."]

    reranker.is_down = False
    assert paths(scout)[0] == "c.md"
    assert scout.ask(QUESTION).warnings == []


def test_anything_else_is_refused(write_docs):
    with pytest.raises(UsageError, match="reranker must be a BaseDocumentCompressor"):
        Scout(write_docs(PAGES), reranker="cohere")
