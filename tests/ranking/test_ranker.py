import unicodedata

import pytest

from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.ranking.ranker import Stages
from citescout.stores.searchable import Notes
from citescout.stores.tantivy.store import Store

PAGES = {
    "snake.md": "Set `max_retry_count` in the settings.",
    "camel.md": "Call `setPoolIdleTimeout` before connecting.",
    "loose.md": "The count of a retry is at its max. Count each retry. A run may be dry: run it.",
    "flag.md": "Pass `--dry-run` to see what would change, without changing anything at all.",
    "a.md": "ADR-0007 chose the queue.",
    "b.md": "ADR-0008 replaced ticket 0007.",
    "new.md": "Fixed in v3.11.2 of the agent.",
    "old.md": "Fixed in v3.2.11.",
    "plus.md": "Bindings for C++ are built with the agent.",
    "sharp.md": "Bindings for C# are built.",
    "plain.md": "Bindings for C.",
    "medium.md": r"The db\.t2\.medium class has room for small databases.",
    "large.md": r"db\.t2\.large, db\.t3\.medium",
    "accent.md": unicodedata.normalize("NFD", "The résumé parser."),
    "chinese.md": "数据库备份每天晚上运行。",
    "japanese.md": "パスワードを変更する方法",
    "phrase.md": "After some hours of waiting, a cold start follows the deployment.",
    "words.md": "Start it cold. Cold is how to start.",
    "forms.md": "Certificates are rotated by policies.",
    "keyword.md": "The `with` statement closes files.",
    "statement.md": "A statement.",
    "digits.md": "Make an OAuth2Widget.",
    "hyphenated.md": "Inter\xadnational rates.",
    "russian.md": "Учётная запись.",
    "greek.md": "Ο καφές.",
}


def paths(library, query, k=10, **options):
    return [hit.passage.path for hit in library.search([query], k, **options)]


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("max_retry_count", "snake.md"),
        ("maxRetryCount", "snake.md"),
        ("setPoolIdleTimeout", "camel.md"),
        ("set_pool_idle_timeout", "camel.md"),
        ("idle timeout", "camel.md"),
        ("--dry-run", "flag.md"),
        ("ADR-0007", "a.md"),
        ("v3.11.2", "new.md"),
        ("C++ bindings", "plus.md"),
        ("c# bindings", "sharp.md"),
        ("C bindings", "plain.md"),
        ("db.t2.medium", "medium.md"),
        ("resume", "accent.md"),
        ("résumé", "accent.md"),
        ("备份", "chinese.md"),
        ("如何备份数据库？", "chinese.md"),
        ("パスワード", "japanese.md"),
        ('"cold start"', "phrase.md"),
        ("“cold start”", "phrase.md"),
        ("rotating policy", "forms.md"),
        ("certficates", "forms.md"),
        ("certifiactes", "forms.md"),
        ("`with` statement", "keyword.md"),
        ("widget", "digits.md"),
        ("oauth2widget", "digits.md"),
        ("international", "hyphenated.md"),
        ("учетная", "russian.md"),
        ("ΚΑΦΕΣ", "greek.md"),
    ],
)
def test_words_as_developers_type_them(library_of, ranking, query, path):
    assert paths(library_of(PAGES, ranking), query)[0] == path


def test_a_short_unknown_word_is_not_taken_for_a_typo(library_of):
    assert paths(library_of(PAGES), "cord") == []


def test_a_file_is_found_by_its_name(library_of):
    assert paths(library_of({"ops/failover.md": "Promote it.", "x.md": "Hi."}), "failover") == [
        "ops/failover.md"
    ]


def test_the_file_signal_sees_words_spread_over_passages(library_of):
    library = library_of(
        {
            "a.md": "# One\n\nThe quota.\n\n# Two\n\nOther things.\n\n# Three\n\nMore things.",
            "b.md": "# One\n\nThe quota.\n\n# Two\n\nEach tenant.\n\n# Three\n\nEach tenant.",
        }
    )

    def first_about_quota(file):
        hits = library.search(["tenant quota"], 9, ranking=Stages(file=file, vectors=0, rerank=0))
        return next(hit.passage.path for hit in hits if "quota" in hit.passage.text)

    assert (first_about_quota(0), first_about_quota(0.6)) == ("a.md", "b.md")


def test_copies_of_a_page_do_not_fill_the_results(library_of):
    page = "To upgrade the cluster, drain each node, upgrade it, and let the cluster settle in {}."
    copies = {f"v{n}/page.md": page.format(n) for n in range(12)}
    library = library_of(copies | {"notes.md": "An upgrade needs a licence, and takes an hour."})
    found = paths(library, "upgrade cluster", 20)
    assert found.index("notes.md") == 2
    assert len(found) == 13


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        (["guides/**"], {"guides/a.md", "guides/deep/b.txt"}),
        (["guides"], {"guides/a.md", "guides/deep/b.txt"}),
        (["*.txt", "api/*"], {"guides/deep/b.txt", "api/[id].md"}),
        (["api/[id].md"], {"api/[id].md"}),
    ],
)
def test_path_filters(library_of, globs, expected):
    crowd = {f"other/{n}.md": f"token token {n}" for n in range(120)}
    wanted = {p: f"One token of {p}" for p in ["guides/a.md", "guides/deep/b.txt", "api/[id].md"]}
    library = library_of(crowd | wanted)
    assert set(paths(library, "token", paths=globs)) == expected
    assert set(paths(library.only(globs), "token")) == expected
    assert set(library.only(globs).allowed(library.index.paths())) == expected
    assert paths(library, "token")[0].startswith("other/")


def test_a_filter_that_matches_nothing_is_refused(library_of):
    with pytest.raises(UsageError, match="No document matches gides"):
        library_of(PAGES).search(["agent"], 5, ["gides/**"])


def test_an_unknown_ranking_is_refused(library_of):
    with pytest.raises(UsageError, match="hybrid, keyword, vector"):
        library_of(PAGES, "semantic")


def test_notes_are_searched_and_never_quoted(tmp_path):
    first, second = Passage("a.md", 1, 1, "", "One."), Passage("a.md", 3, 3, "", "Two.")
    store = Store(tmp_path / "store")
    with store.writing() as batch:
        batch.add([first, second], Notes("walrus", {second.id: "penguin"}))
        batch.commit(b"{}")
    assert set(store.search("walrus", 5)) == {first, second}
    assert list(store.search("penguin", 5)) == [second]
    assert store.passage(second.id) == second
    assert store.passage("no such id") is None
