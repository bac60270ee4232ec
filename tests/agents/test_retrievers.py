"""The user's retrievers serve wherever the folder does, and in its place."""

import asyncio
import threading

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda

from citescout import CitescoutError, Scout, UsageError

QUESTION = "How long does a VPN session last?"
FACT = "A VPN session lasts for 12 hours."
URL = "https://wiki.example.org/pages/7"
PAGES = [
    Document(FACT, metadata={"source": "it/vpn", "url": URL, "title": "Remote access"}),
    Document("Lunch is served at noon in the hall.", metadata={"source": "office/lunch"}),
]


class Wiki(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return PAGES


class Awaited(BaseRetriever):
    loops: list = []  # noqa: RUF012 (pydantic copies it)

    def _get_relevant_documents(self, query, *, run_manager):
        raise NotImplementedError

    async def _aget_relevant_documents(self, query, *, run_manager):
        self.loops.append(asyncio.get_running_loop())
        return await asyncio.to_thread(list, PAGES)


async def awaited(query):
    return PAGES


def down(query):
    raise ConnectionError("refused")


@pytest.fixture(params=["beside a folder", "alone"])
def folder(request):
    return None if request.param == "alone" else request.getfixturevalue("docs")


@pytest.mark.parametrize("retriever", [Wiki(), Awaited(), RunnableLambda(awaited)])
def test_every_method_finds_its_documents_and_links_to_them(folder, retriever):
    scout = Scout(folder, retrievers=[retriever])
    answer, [claim] = scout.ask(QUESTION), scout.check(FACT)
    assert (answer.status, answer.warnings, claim.verdict) == ("answered", [], "supported")
    for cited in (answer.citations[0], claim.citations[0], scout.search("VPN session")[0]):
        assert (cited.path, cited.url, cited.origin) == ("it/vpn", URL, retriever.get_name())
    assert scout.as_retriever().invoke("VPN")[0].metadata["heading"] == "Remote access"
    assert FACT in scout.as_tools()[0].invoke({"queries": ["VPN session"]})


@pytest.mark.parametrize("mode", ["fanout", "direct", "rag"])
def test_an_asynchronous_one_is_awaited_on_the_callers_loop(folder, model, mode):
    wiki = Awaited()
    scout = Scout(folder, model, retrievers=[wiki])

    async def use():
        answers = await asyncio.gather(*(scout.aask(QUESTION, mode) for _ in range(3)))
        await scout.as_retriever().ainvoke("VPN")
        await scout.as_tools()[0].ainvoke({"queries": ["VPN"]})
        return answers, asyncio.get_running_loop()

    answers, loop = asyncio.run(use())
    assert [answer.citations[0].url for answer in answers] == [URL] * 3
    assert set(wiki.loops) == {loop}


def test_the_cross_encoder_decides_between_the_sources(docs, encoders):
    scout = Scout(docs, ranking="hybrid", retrievers=[Wiki()])
    assert scout.search(QUESTION)[0].path == "it/vpn"
    assert [each.origin for each in scout.search("database backups", 3)] == ["", "", ""]
    alone = Scout(ranking="hybrid", retrievers=[Wiki()])
    assert alone.search("When is lunch?")[0].path == "office/lunch"
    answers = [alone.ask(question) for question in (QUESTION, "Who audits the payroll?")]
    assert [(each.status, each.warnings) for each in answers] == [
        ("answered", []),
        ("not_found", []),
    ]


def test_a_scope_holds_for_their_documents(folder):
    scout = Scout(folder, retrievers=[Wiki()])
    assert [each.path for each in scout.search("VPN", scope="office/**")] == ["office/lunch"]
    assert "12 hours" not in repr(scout.check("A VPN session lasts a day.", scope="office/**"))
    answer = scout.ask(QUESTION, scope="it/**")
    assert (answer.status, answer.warnings) == ("answered", [])


@pytest.mark.parametrize("key", ["source", "url"])
@pytest.mark.parametrize(
    ("scope", "is_seen"),
    [
        ("https://wiki.example.org/pages/**", True),
        ("https://wiki.example.org/", True),
        ("https://*.example.org/*/7", True),
        ("https://wiki.example", False),
        ("https://wiki.example.org/*", False),
    ],
)
def test_a_scope_can_name_the_addresses_that_stand_for_sources(key, scope, is_seen):
    wiki = RunnableLambda(lambda _: [Document(FACT, id="7f3a", metadata={key: URL})])
    found = Scout(retrievers=[wiki]).search("VPN", scope=scope)
    assert [(each.path, each.url) for each in found] == [(URL, URL)] * is_seen


def test_an_answer_does_not_claim_to_know_what_they_never_mention(folder):
    answer = Scout(folder, retrievers=[Wiki()]).ask("Who audits the payroll?")
    assert (answer.status, "never mention" in answer.text) == ("not_found", False)


def test_a_text_is_checked_against_the_documents_that_it_was_written_from(docs):
    [claim] = Scout(docs).check("A VPN session lasts for 20 hours [2].", PAGES[::-1])
    assert (claim.verdict, claim.citations[0].url) == ("contradicted", URL)


def test_a_search_of_some_paths_is_of_those_files_alone(docs):
    found = Scout(docs, retrievers=[Wiki()]).search("key", paths="security")
    assert {each.path for each in found} == {"security/keys.md"}


def test_only_an_address_on_the_web_becomes_a_link():
    page = Document(FACT, metadata={"source": "it/vpn", "url": "file:///vpn.txt"})
    assert Scout(retrievers=[RunnableLambda(lambda _: [page])]).search("VPN")[0].url == ""


def test_those_that_fail_are_named_and_the_others_still_count(docs):
    release, warnings = threading.Event(), []
    retrievers = [
        RunnableLambda(down),
        RunnableLambda(lambda _: [FACT], name="strings"),
        RunnableLambda(lambda _: release.wait(), name="silent"),
        Wiki(),
    ]
    try:
        scout = Scout(docs, retrievers=retrievers, timeout=1)
        [claim] = scout.check(FACT, on_warning=warnings.append)
    finally:
        release.set()
    assert claim.verdict == "supported"
    assert warnings == [
        "The retriever down failed (ConnectionError: refused).",
        "The retriever strings failed (TypeError: it must return a list of Documents).",
        "The retriever silent failed (TimeoutError: no reply in 1 seconds).",
    ]


@pytest.mark.parametrize("method", ["ask", "search", "check"])
def test_with_nothing_else_to_search_a_failure_is_an_error(method):
    with pytest.raises(CitescoutError, match="retriever down failed"):
        getattr(Scout(retrievers=[RunnableLambda(down)]), method)(FACT)


def test_without_a_folder_there_are_threads_but_no_files(model):
    scout = Scout(model=model, retrievers=[Wiki()])
    first, second = (scout.ask(QUESTION, thread="t").usage for _ in range(2))
    assert second.thread.total_tokens == first.total_tokens + second.total_tokens
    assert "what Wiki retrieves" in model.requests()[0].system
    assert scout.index().files == 0
    for use in (lambda: scout.read("it/vpn"), lambda: scout.ask(QUESTION, "files")):
        with pytest.raises(UsageError, match="only retrievers"):
            use()


def test_many_at_once_may_search_one_scout_through_another(docs):
    outer = Scout(model="none", retrievers=[Scout(docs, "none").as_retriever()], timeout=30)

    async def all_at_once():
        return await asyncio.gather(*(outer.as_retriever().ainvoke("backups") for _ in range(40)))

    assert all(asyncio.run(all_at_once()))
