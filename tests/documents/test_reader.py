import pytest

from citescout.core import limits
from citescout.core.errors import UsageError
from citescout.documents.formats import isolation
from tests.support.indexed import Indexed
from tests.support.samples import cell, notebook, pdf


def grep(docs, *args, **options):
    return [(m.passage.path, m.line, m.text) for m in Indexed(docs).reader.grep(*args, **options)]


def test_lines_are_cut_short_where_the_file_ends(docs):
    reader = Indexed(docs).reader
    passage = reader.lines("security/keys.md", 10, 99)
    assert (passage.last_line, passage.heading) == (12, "API keys > Revoking keys")
    with pytest.raises(UsageError, match="has lines 1 to 12"):
        reader.lines("security/keys.md", 13)


def test_a_passage_is_read_by_id_with_its_neighbours_until_it_changes(docs, write_docs):
    indexed = Indexed(docs)
    stored = indexed.stored()["security/keys.md"]
    assert indexed.reader.around(indexed.reader.passage(stored[1].id), 1) == stored
    write_docs({"security/keys.md": "\n" + (docs / "security/keys.md").read_text()})
    with pytest.raises(UsageError, match="Search again"):
        indexed.reader.passage(stored[1].id)


def test_read_shows_the_extracted_text_that_the_lines_refer_to(write_docs):
    book = notebook(cell("markdown", "One."), cell("code", "two()"))
    indexed = Indexed(write_docs({"a.pdf": pdf(["One."], ["Two."]), "a.ipynb": book}))
    for *_, last in indexed.stored().values():
        assert last.place in ("page 2", "cell 2")
        assert indexed.reader.lines(last.path, last.first_line, last.last_line) == last


def test_extraction_is_cached_by_content_and_never_stale(write_docs, monkeypatch):
    docs = write_docs({"a.pdf": pdf(["Thirty days."])})
    [passage] = Indexed(docs).stored()["a.pdf"]
    with monkeypatch.context() as patch:
        patch.delattr(isolation, "convert")
        later = Indexed(docs)
        assert later.reader.holds(passage)
    write_docs({"a.pdf": pdf(["Ninety days."])})
    assert not later.reader.holds(passage)
    later.index.refresh()
    [saved] = (later.index.directory / "extracted").iterdir()
    saved.write_bytes(b"garbage")
    assert Indexed(docs).reader.document("a.pdf").text == "Ninety days."


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (r"Use db\.t2\.medium or max\_size\.", "db.t2.medium"),
        (r"Use db\.t2\.medium", r"db\.t2"),
        (r"C:\Users\*.txt", r"C:\Users\*"),
        ("Cafe\u0301 au lait", "café"),
        ("Café au lait", "cafe\u0301"),
        ("Café au lait".encode("cp1252"), "café au"),
        ("Café au lait".encode("utf-16"), "au lait"),
        ("設定をテストする".encode("shift_jis"), "テスト"),
        ("rows[1] (a+)", "[1] (a+"),
    ],
)
def test_grep_finds_text_however_the_file_spells_it(write_docs, content, text):
    assert len(grep(write_docs({"a.md": content, "b.md": "Other."}), text)) == 1


def test_grep_looks_at_extracted_text(write_docs):
    docs = write_docs({"a.html": "<script>A&B</script>\n<p><b>A</b>&amp;B", "b.pdf": pdf(["A&B"])})
    assert grep(docs, "A&B") == [("a.html", 2, "A&B"), ("b.pdf", 1, "A&B")]


def test_grep_minds_case_only_for_a_capital_and_keeps_to_its_glob(write_docs):
    docs = write_docs({"a/x.md": "Key 1\nkey 2", "b/x.md": "KEY 3"})
    assert len(grep(docs, "key")) == len(grep(docs, r"key\W\S$", regex=True)) == 3
    assert grep(docs, "Key") == grep(docs, "^K[a-z]", regex=True) == [("a/x.md", 1, "Key 1")]
    assert grep(docs, "key", "b/**") == [("b/x.md", 1, "KEY 3")]


def test_grep_finds_text_across_a_cut_in_a_long_line(write_docs):
    words = [f"w{number:04}" for number in range(900)]
    indexed = Indexed(write_docs({"a.txt": " ".join(words)}))
    left, right, *_ = indexed.stored()["a.txt"]
    [match] = indexed.reader.grep(f"{left.text.split()[-1]} {right.text.split()[0]}")
    assert match.passage == left


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "Give some text"),
        ("(", "not a valid regular expression"),
        ("(" * 450 + ")" * 450, "not a valid regular expression"),
        ("a" * 1001, "over 1000 characters"),
        ("((a{999}){999}){999}", "repeats too much"),
    ],
    ids=["empty", "invalid", "deep", "long", "repeats"],
)
def test_a_bad_pattern_is_refused_at_once(docs, pattern, message):
    with pytest.raises(UsageError, match=message):
        Indexed(docs).reader.grep(pattern, regex=True)


def test_a_runaway_regular_expression_is_stopped(write_docs, monkeypatch):
    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.05)
    with pytest.raises(UsageError, match=r"took over 0\.05 seconds"):
        grep(write_docs({"a.md": "a" * 99 + "!"}), "^(a|aa)+$", regex=True)
