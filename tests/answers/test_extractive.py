import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from citescout.answers.quoting.extractive import extract
from citescout.answers.quoting.quotations import cite_quoted
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.planning.question import read_question
from tests.conftest import HANDBOOK
from tests.evidence.test_planning import CHAIN
from tests.evidence.test_shares import evidence_for

SOURCE = '''\
def backoff(attempt):
    """Seconds to sleep before a retry."""

    return min(60, 2**attempt)'''
PAGES = HANDBOOK | {
    "retry.py": SOURCE,
    "regions.md": "# Regions\n\nThese regions are supported:\n\n- Dublin\n- Osaka\n\nAsk for more.",
    "zh.md": "日志保存九十天。其他内容无关。",
}


def cited_answer(library, question):
    evidence = evidence_for(library, question)
    return cite_quoted(
        extract(library, read_question(question), evidence).quotes, evidence, library.reader
    )


def stretches(found):
    return list(dict.fromkeys(s for q in found.quotes for s in (q.header, q.stretch) if s))


@pytest.fixture
def answer(ranking, library_of):
    def answer(question, pages=PAGES):
        library = library_of(pages, ranking)
        found = extract(library, read_question(question), evidence_for(library, question))
        assert all(map(library.reader.holds, stretches(found)))
        return found.status, "\n".join(stretch.text for stretch in stretches(found))

    return answer


@pytest.mark.parametrize(
    ("question", "wanted", "unwanted"),
    [
        ("How long are backups kept?", "kept for 35 days", "Starter"),
        ("When are invocies sent?", "of each month", "Backups"),
        ("How much storage does the Business plan have?", "| Plan | Storage |\n| Business", "key"),
        ("How do I restore a backup?", "acme backup restore --id 42\n```", "Starter"),
        ("Which regions are supported?", "- Dublin\n- Osaka", "# Regions"),
        ("日志保存多久？", "日志保存九十天。", "Backups"),
    ],
)
def test_the_answer_is_quoted_and_little_else(answer, question, wanted, unwanted):
    status, text = answer(question)
    assert status == "answered"
    assert wanted in text
    assert unwanted not in text


MARKDOWN = """\
# Backups

Backups are kept for 35 days. To restore a backup, run this command:

{code}

# Plans

| Plan | Seats
|---|---
| Gold | 10
| Iron | 2
"""
HTML = """\
<h1>Backups</h1>
<p>Backups are kept for 35 days. To restore a backup, run this command:</p>
<pre># first
acme restore

acme verify</pre>
<h1>Plans</h1>
<table><tr><th>Plan</th><th>Seats</th></tr>
<tr><td>Gold</td><td>10</td></tr>
<tr><td>Iron</td><td>2</td></tr></table>
"""
RESTRUCTURED = """\
Backups
=======

Backups are kept for 35 days. To restore a backup, run this command:{opener}

  # first
  acme restore

  acme verify

Plans
=====

.. list-table::

   * - Plan
     - Seats
   * - Gold
     - 10
"""
ASCIIDOC = """\
= Backups

Backups are kept for 35 days. To restore a backup, run this command:

[source,sh]
----
# first
acme restore

acme verify
----

= Plans

|===
|Plan |Seats

|Gold
|10
|===
"""
RULED = "====  =====\nPlan  Seats\n====  =====\nGold  10\n====  =====\n"
FENCED = MARKDOWN.format(code="```\n# first\nacme restore\n\nacme verify\n```")
FORMS = {
    "fenced.md": FENCED,
    "indented.md": MARKDOWN.format(code="    acme restore\n\n    acme verify"),
    "bare-cr.md": FENCED.replace("\n", "\r"),
    "plain.html": HTML,
    "minified.html": HTML.replace(">\n", ">"),
    "pretty.html": HTML.replace("<td>", "\n  <td>\n").replace("<th>", "\n  <th>"),
    "literal.rst": RESTRUCTURED.format(opener=":"),
    "sphinx.rst": RESTRUCTURED.format(opener="\n\n.. code-block:: sh"),
    "ruled.rst": RESTRUCTURED.format(opener=":").partition(".. list")[0] + RULED,
    "a.adoc": ASCIIDOC,
}


@pytest.mark.parametrize("name", FORMS)
def test_sentences_code_and_rows_are_quoted_whole_in_every_markup(library_of, name):
    library = library_of({name: FORMS[name], "logs.md": "Logs are kept for 7 days."}, "keyword")

    def answer(question):
        return cited_answer(library, question).text

    assert answer("How long are backups kept?").startswith("**Backups**\n\nBackups are kept for 35")
    assert re.search(r"acme restore\n\n *acme verify", answer("Which command restores a backup?"))
    seats = answer("How many seats does the Gold plan have?")
    assert re.search(r"Plan\W+Seats\W+Gold\W+10", seats.replace("[1]", ""))
    assert name.endswith((".rst", ".adoc")) or seats == (
        "**Plans**\n\n| Plan | Seats |\n|---|---|\n| Gold | 10 [1] |"
    )


def test_what_the_docs_do_not_say_is_not_found(answer):
    assert answer("What is the capital of France?")[0] == "not_found"


def test_a_near_miss_is_no_sure_answer(answer):
    assert answer("Does the database support live subscriptions?")[0] != "answered"


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("My key leaked. How do I shut it off?", "acme keys revoke"),
        ("When do I have to pay?", "due in 30 days"),
        ("How do I get my database back?", "acme backup restore"),
        ("When are old backups wiped?", "35 days"),
    ],
)
def test_a_question_in_everyday_words_is_not_refused(encoders, library_of, question, wanted):
    library = library_of(HANDBOOK, "hybrid")
    found = extract(library, read_question(question), evidence_for(library, question))
    assert wanted in " ".join(stretch.text for stretch in stretches(found))


def test_one_stray_word_in_common_adds_no_quotation(answer):
    pages = {
        "api.md": "# Versions\n\nThe old v1 API will go offline in June.",
        "sdk.md": "# Client\n\nBuffered events are thrown away at exit.",
    }
    status, text = answer("When will the v1 API go away?", pages)
    assert (status, text) == ("answered", "The old v1 API will go offline in June.")


def test_each_part_is_answered(answer):
    status, text = answer("How do I revoke a key, and when are invoices sent?")
    assert status == "answered"
    assert "acme keys revoke" in text
    assert "of each month" in text


def test_half_an_answer_is_partial(answer):
    status, text = answer("When are invoices sent, and which currencies does the shop accept?")
    assert status == "partial"
    assert "of each month" in text


def test_a_chained_question_is_not_refused(answer):
    status, text = answer("Who is the manager of the team that maintains checkout?", CHAIN)
    assert status != "not_found"
    assert "Team Osprey" in text
    assert "Dana Whitfield" in text


def test_source_code_is_quoted_whole(answer):
    assert answer("Where is the sleep before a retry worked out?")[1] == SOURCE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use v1.2, e.g. Foo. It is 5. Done", ["Use v1.2, e.g. Foo.", "It is 5.", "Done"]),
        ("One that is\nwrapped. Two.", ["One that is\nwrapped.", "Two."]),
        ("See [it](it.It). It *is* so. **Go**", ["See [it](it.It).", "It *is* so.", "**Go**"]),
        ("Steps:\n1. Open it\n2. Shut it", ["Steps:", "1. Open it", "2. Shut it"]),
        ("Run\n```\na. B\n\nc\n```\n|a|\n|b|", ["Run", "```\na. B\n\nc\n```", "|a|", "|b|"]),
    ],
)
def test_each_part_is_quoted_as_it_stands(text, expected):
    excerpt = Excerpt.alone(Passage("a.md", 1, 1, "", text))
    assert [excerpt.quote(part).text for part in excerpt.parts] == expected


_PIECES = st.sampled_from(
    [
        *(
            "quota",
            "Quota Limit",
            "It is 5.",
            "Run this:",
            "Why?",
            "and",
            "`x_y`",
            "数据",
            '"',
            "-",
        ),
        *(
            " ",
            " ",
            "\n",
            "\n\n",
            "\r",
            "\n# ",
            "\n- ",
            "\n```\n",
            "\n| a | quota |",
            "\n|---|---|",
        ),
        *("<!--", "\x0c", "word " * 80),
    ]
)
_TEXTS = st.lists(_PIECES, max_size=40).map("".join)


@settings(
    max_examples=30,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(page=_TEXTS, source=_TEXTS, question=_TEXTS)
def test_evidence_and_quotes_always_stand_at_their_lines(library_of, page, source, question):
    library = library_of({"a.md": f"{page} quota", "b.py": source, "c.csv": f"a,b\n{page}"})
    evidence = evidence_for(library, question)
    quotes = stretches(extract(library, read_question(question), evidence))
    assert all(map(library.reader.holds, [*evidence, *quotes]))
    assert all(any(quote.path == passage.path for passage in evidence) for quote in quotes)


def test_a_part_is_answered_where_the_leading_passages_have_nothing_to_quote(library_of):
    bare = {f"title-{n}.md": f"# Chapter {n}" for n in range(12)}
    library = library_of(bare | {"tea.md": "# Tea\n\nGreen tea steeps for two minutes."}, "keyword")
    evidence = [library.reader.lines(path) for path in [*bare, "tea.md"]]
    question = read_question("How long does green tea steep? Who supplies the coffee?")
    found = extract(library, question, evidence)
    assert [quote.stretch.path for quote in found.quotes] == ["tea.md"]
