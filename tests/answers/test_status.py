"""What a person reads when no model writes, and how far its status can be trusted."""

import random

import pytest

from citescout import Scout
from tests.conftest import HANDBOOK
from tests.evidence.test_shares import quoted

TOWER = (
    "# Ashby Tower\n\nAshby Tower stands on the hill east of the village. It was finished in 1788, "
    "and its roof was replaced in 1920 after a storm. A trust looks after it, and opens it on "
    "Sundays in summer. The bell was taken down in the war, and now lies in the county museum."
)
QUESTIONS = [
    "How long are backups kept",
    "When was Ashby Tower finished",
    "What is the height of Ashby Tower",
    "Are backups encrypted with GPG",
    "How do I revoke a key, and when are invoices sent",
    "I don't know how many seats the Business plan has",
]


@pytest.fixture
def ask(encoders, library_of):
    return lambda files, question: quoted(library_of(HANDBOOK | files, "hybrid"), question)


def test_the_end_mark_capitals_and_a_greeting_change_no_status(encoders, write_docs):
    scout = Scout(write_docs(HANDBOOK | {"tower.md": TOWER}), "none", ranking="hybrid")
    pick, statuses = random.Random(22).choice, set()
    for question in QUESTIONS:
        statuses.add(status := scout.ask(f"{question}?").status)
        for _ in range(5):
            greeting = pick(["", "Hi, ", "hello ", "Good morning! ", "Hey there. ", "Hi folks, "])
            typed = pick([str, str.lower, str.upper, str.title])(greeting + question)
            typed += pick(["", ".", "??", "!", " ?", "? Thanks!"])
            assert scout.ask(typed).status == status, typed
    assert {"answered", "not_found"} <= statuses


@pytest.mark.parametrize(
    "asked", ["What is the height of Ashby Tower?", "Who designed Ashby Tower?"]
)
def test_a_page_on_the_subject_is_not_thereby_an_answer(ask, asked):
    assert ask({"tower.md": TOWER}, asked).status != "answered"


def test_shorthand_that_the_docs_lack_does_not_hide_the_answer(ask):
    found = ask({}, "how long are backups kept approx")
    assert found.status != "not_found"
    assert "35 days" in found.cited.text


def test_a_refusal_names_the_closest_places_and_what_is_lacking(ask):
    found = ask({}, "Do backups go to Backblaze or Wasabi?")
    opening, heading, places = found.cited.text.split("\n\n")
    assert (found.status, heading) == ("not_found", "The closest places are:")
    assert opening.endswith("`Backblaze` or `Wasabi`.")
    assert "backups" in found.cited.citations[0].path
    assert len(places.splitlines()) == len(found.cited.citations) <= 3


def test_a_long_paragraph_opens_at_the_sentence_that_answers(ask):
    filler = "The barge was built for the coal trade and was later sold to a farmer. " * 5
    page = f"# The Heron\n\n{filler}Her mast is 14 metres high. It folds down for bridges."
    text = ask({"heron.md": page}, "How high is the mast of the Heron?").cited.text
    assert text == "**The Heron**\n\nHer mast is 14 metres high. It folds down for bridges [1]."


def test_an_error_comes_with_its_remedy(ask):
    page = (
        "# Trouble\n\n## Sync stops\n\nYou may see this:\n\n```\nE41: journal is sealed\n```\n\n"
        "Run `acme unseal`, and try once more.\n\n## Slow start\n\nBuy a faster disk."
    )
    text = ask({"trouble.md": page}, "E41: journal is sealed").cited.text
    assert ("acme unseal" in text, "faster disk" in text) == (True, False)


def test_a_question_about_two_things_gets_both_or_names_the_one_that_is_missing(ask):
    page = "# {} store\n\n## Hours\n\nThe store closes at {}.\n\n## Parking\n\nThere is none."
    files = {"a.md": page.format("Elm Park", "18:00"), "b.md": page.format("Bay View", "21:30")}
    both = ask(files, "What are the closing hours of Elm Park and Bay View?")
    assert all(hour in both.cited.text for hour in ("18:00", "21:30"))
    one = ask(files, "What are the closing hours of Elm Park and Gorse Wick?")
    assert (one.status, "18:00" in one.cited.text) == ("partial", True)
    assert "Gorse" in one.cited.text


@pytest.mark.parametrize(
    ("part", "status"),
    [("when was it finished", "answered"), ("who rings it", "partial"), ("is it lit", "partial")],
)
def test_a_part_is_not_answered_by_the_words_that_it_borrows(ask, part, status):
    files = {"tower.md": TOWER, "town.md": "# Town\n\nThe sexton rings at noon. The lane is lit."}
    assert ask(files, f"Where does Ashby Tower stand, and {part}?").status == status


def test_editions_that_disagree_are_both_shown_the_later_first(ask):
    page = "# Fees\n\n## Lockers\n\n{}\n\n## Towels\n\nTowels are free."
    files = {
        "fees-2021.md": page.format("The locker deposit is 10 pounds."),
        "fees-2024.md": page.format("Leave 25 pounds for a key."),
    }
    text = ask(files, "What is the locker deposit?").cited.text
    places = [text.index(each) for each in ("(2024)", "25 pounds", "(2021)", "10 pounds")]
    assert places == sorted(places)
    assert ask(files, "Are towels free?").cited.text.count("Towels are free") == 1
    text = ask(files, "What was the locker deposit in 2021?").cited.text
    assert text.index("10 pounds") < text.index("25 pounds")


def test_what_a_later_edition_lacks_is_shown_with_its_date_and_alone(ask):
    files = {
        "fees-2021.md": "# Fees\n\n## Sauna\n\nThe sauna costs 6 pounds.",
        "fees-2024.md": "# Fees\n\n## Towels\n\nTowels cost 2 pounds.",
    }
    text = ask(files, "What does the sauna cost?").cited.text
    assert text == "**Fees › Sauna (2021)**\n\nThe sauna costs 6 pounds [1]."


def test_one_of_two_things_that_the_docs_lack_is_named(ask):
    found = ask({}, "How long are backups and tickets kept?")
    assert (found.status, "never mention `tickets`" in found.cited.text) == ("partial", True)


def test_a_new_question_in_a_thread_is_not_answered_by_the_last_answer(encoders, docs):
    scout = Scout(docs, "none", ranking="hybrid")
    assert scout.ask("How long are backups kept?", thread="t").status == "answered"
    assert scout.ask("Where is the gym?", thread="t").status != "answered"


def test_an_acronym_that_only_the_glossary_spells_out_is_followed(ask):
    rules = [("Time off in lieu", "TOIL", 90), ("Paid study leave", "PSL", 365)]
    files = {f"{n}.md": f"# {name}\n\n{name} expires after {n} days." for name, _, n in rules}
    files["terms.md"] = "# Terms\n\n" + "".join(f"- {s}: {name}\n" for name, s, _ in rules)
    text = ask(files, "When does PSL expire?").cited.text
    assert ("365 days" in text, "90 days" in text) == (True, False)
