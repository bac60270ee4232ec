import pytest

from citescout import Scout
from citescout.core.passage import Passage
from citescout.planning.acronyms import Acronym, acronyms_in
from citescout.planning.question import read_question


@pytest.mark.parametrize(
    ("asked", "earlier", "context"),
    [
        ("What about unbinding?", ["How do I bind a bucket?"], "bind bucket"),
        ("Can I undo it later?", ["Delete a bucket"], "delete bucket"),
        ("And keys?", ["Rotate tokens", "How often is it due?"], "rotate tokens due"),
        (
            "And keys?",
            ["When are invoices sent?", "Hi, do tokens expire?", "Thanks!"],
            "tokens expire",
        ),
        ("What about Europe?", ["How long does Grove keep logs?"], "grove keep logs"),
        ("When are invoices sent?", ["How do I bind a bucket?"], ""),
        ("What is a vault?", ["How do I bind a bucket?"], ""),
        ("What about unbinding?", [], ""),
    ],
)
def test_a_follow_up_keeps_its_own_words_and_gains_context(asked, earlier, context):
    question = read_question(asked, tuple(earlier), ("cited.md",))
    assert (question.text, question.context) == (asked, context)
    assert question.query.startswith(asked)
    assert bool(question.cited) == bool(context)


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ("Hi there! How do I pay? Thanks in advance.", "How do I pay?"),
        ("hello how do I pay please", "how do I pay"),
        ("Good morning, quick question: `pay` fails", "`pay` fails"),
        ("Hey guys! How do I pay? Thanks for the help, all", "How do I pay?"),
        ("hello world example", "hello world example"),
        ("History of the hive", "History of the hive"),
        ("Thanks", "Thanks"),
    ],
)
def test_a_greeting_is_no_part_of_the_question(asked, text):
    assert read_question(asked).text == text


def test_a_follow_up_stays_with_the_page_that_was_cited(write_docs):
    docs = write_docs(
        {
            "kiln.md": "# Kiln\n\n## Firing\n\nTo fire glazed pots, set the dial to 6.\n\n"
            "## Faults\n\nIf the heat stops early, let everything cool and start again.",
            "wheel.md": "# Wheel\n\nWhat if it stops early? Press the pedal twice.",
        }
    )
    scout = Scout(docs, "none")
    scout.ask("How do I fire glazed pots?", thread="t")
    assert "let everything cool" in scout.ask("what if it stops early?", thread="t").text[:150]


@pytest.mark.parametrize(
    ("text", "asked", "expected"),
    [
        ("- **TOIL**: time off in lieu", "Does toil expire?", ("toil", "time off in lieu")),
        ("Sign the bill of lading (BL).", "who signs a BL", ("bl", "bill of lading")),
        ("A purchase order (PO) is due.", "purchase order limit", ("purchase order", "po")),
        ("The PO is late and nobody knows why.", "PO limit", None),
    ],
)
def test_an_acronym_is_known_by_the_initials_next_to_it(text, asked, expected):
    found = acronyms_in(asked, [Passage("a.md", 1, 1, "", text)])
    assert found == ([Acronym(*expected)] if expected else [])
