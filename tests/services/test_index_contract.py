"""What holds wherever passages are kept. With OpenSearch the reader has no folder."""

from dataclasses import dataclass

import pytest

from citescout import Scout
from citescout.core.errors import UsageError
from citescout.documents.folder import Folder
from citescout.stores.metadata import Metadata, Record
from tests.support.checks import QUESTION, SONNET, assert_true_citations

WORDS = {
    "rotation.md": "Policies are rotated yearly.",
    "snake.md": "Set max_retry_count to three.",
    "camel.md": "The poolIdleLimit is ten.",
    "flag.md": "Pass --dry-run first.",
    "weather.md": "Run when it is dry. A start in the cold.",
    "phrase.md": "A cold start takes a second, or longer on a small machine.",
    "cpp.md": "Written in C++ throughout.",
    "c.md": "Written in C throughout.",
    "accents.md": "Send a résumé.",
    "chinese.md": "数据库备份每天进行。",
    "certificate.md": "Renew the certificate.",
    "escaped.md": "Choose db\\.t2\\.medium here.",
}
PLACES = ["a.md", "a.txt", "Guides/b.md", "Guides/deep/c.txt", "old/guides/d.md", "x[1] (y)+.md"]


@dataclass
class Pair:
    writer: Scout
    reader: Scout

    def paths(self, query, **options):
        return [passage.path for passage in self.reader.search(query, **options)]

    def tool(self, name, **arguments):
        return next(t for t in self.reader.as_tools() if t.name == name).invoke(arguments)


@pytest.fixture(params=["tantivy", pytest.param("opensearch", marks=pytest.mark.services)])
def indexed(request, write_docs):
    url = request.getfixturevalue("index_url") if request.param == "opensearch" else None

    def indexed(files=None):
        docs = write_docs(files or {})
        writer = Scout(docs, index_url=url)
        writer.index()
        return Pair(writer, Scout(None if url else docs, "none", index_url=url))

    return indexed


def test_words_are_found_as_developers_type_them(indexed):
    pair = indexed(WORDS)
    expected = {
        "rotating policy": "rotation.md",
        "maxRetryCount": "snake.md",
        "idle limit": "camel.md",
        "pool_idle_limit": "camel.md",
        "--dry-run": "flag.md",
        '"cold start"': "phrase.md",
        "C++": "cpp.md",
        "resume": "accents.md",
        "备份": "chinese.md",
        "库": "chinese.md",
        "certficate": "certificate.md",
        "db.t2.medium": "escaped.md",
    }
    assert {query: pair.paths(query)[0] for query in expected} == expected
    assert pair.paths("xylophone") == pair.paths('*:* ("') == []
    assert "snake.md" in pair.paths(" ".join(["three", *(f"w{n}_x{n}" for n in range(900))]))


def test_the_store_knows_its_words_files_and_passages(indexed, docs):
    store = indexed().reader._backend.library.index.store
    passages = store.passages_of("operations/backups.md")
    assert [p.first_line for p in passages] == sorted({p.first_line for p in passages})
    assert store.count() == len(passages) + len(store.passages_of("security/keys.md")) + 1
    assert store.passage(passages[1].id) == passages[1]
    assert store.passage("aaaaaaaa") is None
    assert store.lookup("xylophone")[0] is None
    assert store.lookup("invoices")[1] > store.lookup("backups")[1] > 0
    scores = store.score_files("restore nightly backups", ["operations/backups.md", "billing.txt"])
    assert scores["operations/backups.md"] > scores["billing.txt"] == 0


def test_edits_are_taken_in_and_nothing_else_is_redone(indexed, docs, write_docs):
    pair = indexed()
    assert pair.paths("walrus") == []
    write_docs({"new.md": "A walrus.", "billing.txt": "Bills come weekly.", "a.pdf": b"%PDF-1"})
    (docs / "security/keys.md").unlink()
    (docs / "operations/backups.md").touch()
    report = pair.writer.index()
    assert (report.files, report.added, report.changed, report.removed) == (3, 1, 1, 1)
    assert (list(report.skipped), report.notices) == (["a.pdf"], ())
    assert pair.paths("walrus") == ["new.md"]
    assert pair.paths("invoices") == pair.paths("revoke") == []
    assert pair.reader.read("billing.txt").text == "Bills come weekly."
    again = pair.writer.index()
    assert (again.passages, again.added, again.changed, again.removed) == (report.passages, 0, 0, 0)


def test_path_filters_mean_the_same(indexed):
    pair = indexed({p: f"Walrus {n}." for n, p in enumerate(PLACES)})
    a_md, a_txt, b, c, d, odd = PLACES
    expected = {
        ("guides",): {b, c, d},
        ("./guides",): {b, c},
        ("guides/*.md",): {b},
        ("guides/**/*.txt",): {c},
        ("a.{md,txt}",): {a_md, a_txt},
        ("?.txt", "old/"): {a_txt, c, d},
        ("[ab].md",): {a_md, b},
        ("*.txt", "!c.*"): {a_txt},
        (odd,): {odd},
    }
    assert {globs: set(pair.paths("walrus", paths=globs)) for globs in expected} == expected
    with pytest.raises(UsageError, match="No document matches nowhere"):
        pair.paths("walrus", paths="nowhere")


def test_exact_text_is_found_even_mid_word(indexed, docs):
    pair = indexed(WORDS)
    expected = {
        "acme keys rotate": "security/keys.md",
        "ackups are kep": "operations/backups.md",
        "IdleLim": "camel.md",
        "db.t2.med": "escaped.md",
        "in C++ through": "cpp.md",
        "a résumé": "accents.md",
        "库备份": "chinese.md",
    }
    for text, path in expected.items():
        (row,) = pair.tool("grep_docs", text=text).splitlines()
        assert f" {path}:" in row
    assert pair.tool("grep_docs", text="rotate keys acme") == "No matches."
    assert "backups.md" not in pair.tool("grep_docs", text="days", glob="*.txt")


def test_text_is_read_by_id_and_by_lines(indexed, docs):
    pair = indexed({"page.html": "<h1>Title</h1>\n<p>A <b>bold</b> walrus.</p>", ".env": "KEY=1"})
    (found,) = pair.reader.search("kept for 35", k=1)
    assert "Backups are kept for 35 days" in pair.tool("read_docs", ids=[found.id])
    assert "acme backup restore" in pair.tool("read_docs", ids=[found.id], neighbours=1)
    assert pair.reader.read("./billing.txt", 2).text == "Payment is due in 30 days."
    assert pair.reader.read("page.html", 2).text == "A bold walrus."
    for path in (".env", "../docs/billing.txt", "nowhere.md"):
        with pytest.raises(UsageError, match="not one of the documents"):
            pair.reader.read(path)


def test_metadata_is_searched_and_previewed(indexed, docs):
    Metadata(Folder([docs])).append([Record("billing.txt", ["penguin"], "When money moves.")])
    assert "When money moves." in indexed().tool("search_docs", queries=["penguin"])


@pytest.mark.parametrize(("mode", "model"), [("fanout", "none"), ("direct", SONNET)])
def test_answers_quote_the_documents(indexed, docs, provider, mode, model):
    answer = indexed().reader.ask(QUESTION, mode, model=model)
    assert (answer.status, "24 hours" in answer.text) == ("answered", True)
    assert_true_citations(answer, docs)


def test_a_passage_that_was_replaced_no_longer_holds(indexed, docs, write_docs):
    pair = indexed()
    (passage,) = pair.reader.search("invoices", k=1)
    holds = pair.reader._backend.library.reader.holds
    assert holds(passage)
    write_docs({"billing.txt": "Bills come weekly.\nPay soon.\n"})
    pair.writer.index()
    assert not holds(passage)
